/** A client for Tickline's HTTP API. Every time is a whole number of microseconds. */
export { Axis } from "./axis.js";

/**
 * @typedef {"lobby" | "play" | "post"} Phase
 * @typedef {"ended" | "abandoned" | null} Outcome
 * @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query
 *
 * @typedef {{epoch: number, session_us: number, recorded_us: number, frame: ?number, match_us: ?number, utc: ?string,
 *   phase: Phase, paused: boolean, superseded: boolean}} Instant
 * @typedef {Instant & {logic_us: ?number, recorded_frame: ?number, next_frame: ?number, snapped?: boolean,
 *   period: ?string, elapsed_us: ?number, hud_us: ?number, hud_label: ?string,
 *   video_us?: ?number, video_url?: ?string}} Position
 * @typedef {Position & {label: ?string}} Mark
 * @typedef {Mark & {length_us: number}} Span
 * @typedef {Mark & {played_us: number, paused_us: number, played_logic_us: ?number}} Period
 * @typedef {{url?: string, length_us?: number, speed?: number, points: Record<string, string | number>[]}} Video
 * @typedef {{count: number, total_us: number}} Tally
 * @typedef {Tally & {pauses: Span[], by_label: (Tally & {label: ?string})[]}} Pauses
 *
 * @typedef {{match_us: number, played_us: number, unrecorded_us: number, superseded_us: number, paused_us: number,
 *   lobby_us: number, post_us: number, recorded_us: number, logic_us: ?number, outage_us: ?number,
 *   wall_us: ?number}} Durations
 * @typedef {{epoch: number, from_us: number, to_us: number, first_frame: ?number, last_frame: ?number,
 *   frames: number}} Epoch
 * @typedef {{id: string, phase: Phase, paused: boolean, outcome: Outcome, day: ?string, start_utc: ?string,
 *   end_utc: ?string, frames: number, next_seq: number, stored: number, digest: string, durations: Durations,
 *   tags: Record<string, string>, videos: Record<string, string>, annotations: Record<string, string>, version: number,
 *   doubts: number, claims?: number, thinned: ?{within_us: number, frames: number, digest: string}}} Brief
 * @typedef {Brief & {epochs: Epoch[], warnings: {code: string, detail: string, at: ?Position, doubt: boolean}[],
 *   original?: {stored: number, digest: string}}} Summary
 * @typedef {Mark & {number: number, event: string}} StoredEvent
 * @typedef {Mark & {data: unknown}} Annotation
 * @typedef {{drop?: number, relabel?: number, label?: ?string, move?: number, to?: Query, add?: Query, at?: Query,
 *   settle?: string}} Edit
 * @typedef {{reason: string, edits?: Edit[], revert?: number}} Correction
 * @typedef {{version: number, before: Durations, after: Durations, warnings: Warning[]}} Corrected
 * @typedef {{version: number, reason: ?string, made_utc: ?string, by: ?string, edits: Edit[], revert: ?number,
 *   brought: ?{by: ?string, utc: string}, digest: string, durations: Durations}} Version
 * @typedef {{id: string, deleted: boolean, phase: ?Phase, outcome: Outcome, version: ?number, match_us: ?number,
 *   day: ?string, old_day: ?string, days: string[], old_days: string[], cursor: string}} Change
 * @typedef {{start_utc: ?string, end_utc: ?string, rounds: number, map: ?string, outcome: Outcome,
 *   picked: boolean}} LoggedMatch
 * @typedef {{summary: Summary, ignored: string[], skipped: number, warnings: Warning[], columns?: Record<string, string>,
 *   matches?: LoggedMatch[]}} Inspection
 * @typedef {{name: string, last_post_utc: string, map: ?string, match: ?string}} Server
 * @typedef {{total: number, min: number, p50: number, p95: number, max: number}} Spread Of a day's ended matches.
 * @typedef {{day: string, matches: number, ended: number, match_us: ?Spread, played_us: number, paused_us: number}} Day
 * @typedef {{recorded_us: number, length_us: number, count: number, min_us: ?number, mean_us: ?number,
 *   max_us: ?number, max_epoch: ?number, max_frame: ?number}} Bucket
 * @typedef {{client: string, verdict: string, rate_ppm: ?number, since_us: ?number, epoch: ?number,
 *   claims: number, next_seq?: number}} Verdict
 * @typedef {{code: string, line: ?number, detail: string, remedy?: string[]}} Warning
 * @typedef {{records: number, skipped: number, clamped: number, ignored: string[], warnings: Warning[],
 *   duplicate: boolean, next_seq: number, stored: number, digest: string,
 *   original?: {stored: number, digest: string}}} Receipt
 * @typedef {{epoch: number, server_us: number, frame: ?number, match_us: number, paused: boolean, restores: number,
 *   phase: Phase, outcome: Outcome, label: ?string, idle: boolean, recording_epoch: number, period: ?string,
 *   hud_us: ?number, hud_label: ?string, hud_runs: "up" | "down" | "no" | null, hud_paused: boolean,
 *   hud_setting: ?number}} Snapshot
 */

/** A refusal by the service, or the code "unavailable" if it could not be reached. */
export class Problem extends Error {
  /**
   * @param {{code: string, detail: string, line?: number, candidates?: Position[], ignored?: string[],
   *   columns?: Record<string, string>, remedy?: string[]}} problem
   */
  constructor({ code, detail, line, candidates = [], ignored = [], columns = {}, remedy = [] }) {
    super(detail);
    this.code = code;
    this.line = line;
    this.candidates = candidates;
    this.ignored = ignored;
    this.columns = columns;
    /** The options of a log that might mend it. */
    this.remedy = remedy;
  }
}

/** @type {(error: unknown, code: string) => boolean} */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/** It has a name of its own, or a bundler would take the folder above it for a file to bundle. */
const HERE = import.meta.url;

export class Tickline {
  /**
   * @param {{url?: string | URL, token?: ?string, patience_ms?: ?number}} [options] By default, the service that this
   *   module came from. With `patience_ms`, a GET that has no reply by then fails as "unavailable".
   */
  constructor({ url = new URL("..", HERE), token = null, patience_ms = null } = {}) {
    this.url = String(url).replace(/\/$/, "");
    this.token = token;
    this.patience_ms = patience_ms;
  }

  /**
   * @param {string} path
   * @param {Query} [query] Empty values are left out, and an array repeats its name.
   * @param {RequestInit} [init]
   * @returns {Promise<Response>} It throws a Problem unless the status is 2xx.
   */
  async request(path, query = {}, init = {}) {
    const url = new URL(this.url + path);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values].flat()) if ((value ?? "") !== "") url.searchParams.append(name, String(value));
    }
    const headers = new Headers(init.headers);
    if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
    /** @type {(cause: string) => {code: string, detail: string}} */
    const unavailable = (cause) => ({ code: "unavailable", detail: `${cause}; check that it runs, and try again` });
    const giveUp = new AbortController();
    const timer = this.patience_ms && !init.method ? setTimeout(() => giveUp.abort(), this.patience_ms) : undefined;
    const reply = await fetch(url, { signal: giveUp.signal, ...init, headers })
      .catch(() => {
        throw new Problem(
          unavailable(giveUp.signal.aborted ? "the service does not answer" : "the service cannot be reached"),
        );
      })
      .finally(() => clearTimeout(timer));
    if (reply.ok) return reply;
    throw new Problem(await reply.json().catch(() => unavailable(`the service answered ${reply.status}`)));
  }

  /** @type {(path: string, query?: Query, init?: RequestInit) => Promise<any>} */
  json = async (path, query, init) => (await this.request(path, query, init)).json();

  /** @type {(query?: Query) => Promise<{matches: Brief[], next: ?string}>} */
  matches = (query) => this.json("/v1/matches", query);
  /** @type {(query?: Query) => Promise<Day[]>} */
  days = async (query) => (await this.json("/v1/days", query)).days;
  /** @type {(query?: Query) => Promise<{changes: Change[], next: string}>} */
  changes = (query) => this.json("/v1/changes", query);

  /** @type {() => Promise<Server[]>} */
  servers = async () => (await this.json("/v1/servers")).servers;

  /** @type {(body: BodyInit, headers: Record<string, string>, query?: Query, signal?: AbortSignal) => Promise<Inspection>} */
  inspect = (body, headers, query, signal) =>
    this.json("/v1/inspect", query, { method: "POST", body, headers, signal });

  /** @type {(signal?: AbortSignal) => Promise<{received_us: number, sent_us: number}>} */
  time = (signal) => this.json("/v1/time", {}, { signal });
  /** @type {(id: string, version?: ?number) => Match} */
  match = (id, version) => new Match(this, id, version);
}

export class Match {
  /**
   * @param {Tickline} service
   * @param {string} id
   * @param {?number} [version] An earlier one to read, in place of the latest.
   */
  constructor(service, id, version = null) {
    this.version = version;
    this.service = service;
    this.id = id;
    this.path = `/v1/matches/${encodeURIComponent(id)}`;
  }

  /** @type {(route: string, query?: Query) => Promise<any>} */
  get = (route, query) => this.service.json(this.path + route, { version: this.version, ...query });

  /** @type {() => Promise<Summary>} */
  summary = () => this.get("");
  /** @type {(query: Query) => Promise<Position>} */
  seek = (query) => this.get("/seek", query);
  /** @type {() => Promise<Span[]>} */
  spans = async () => (await this.get("/spans")).spans;
  /** @type {() => Promise<Mark[]>} */
  marks = async () => (await this.get("/marks")).marks;
  /** @type {() => Promise<Period[]>} */
  periods = async () => (await this.get("/periods")).periods;
  /** @type {() => Promise<StoredEvent[]>} */
  events = async () => (await this.get("/events")).events;

  /** @type {() => Promise<Version[]>} */
  versions = async () => (await this.get("/versions")).versions;

  /** @type {(set: string, query?: Query) => Promise<{annotations: Annotation[], next: ?string}>} */
  annotations = (set, query) => this.get(`/annotations/${encodeURIComponent(set)}`, query);

  /** @type {(correction: Correction, query?: Query, headers?: Record<string, string>) => Promise<Corrected>} */
  correct = (correction, query, headers) =>
    this.service.json(`${this.path}/corrections`, query, {
      method: "POST",
      body: JSON.stringify(correction),
      headers: { ...headers, "Content-Type": "application/json" },
    });

  /** @type {(name: string) => Promise<Video>} */
  video = (name) => this.get(`/videos/${encodeURIComponent(name)}`);
  /** @type {() => Promise<Pauses>} */
  pauses = () => this.get("/pauses");
  /** @type {() => Promise<Verdict[]>} */
  clients = async () => (await this.get("/clients")).clients;
  /** @type {(query?: Query) => Promise<Bucket[]>} */
  intervals = async (query) => (await this.get("/intervals", query)).buckets;
  /** @type {(body: BodyInit, headers: Record<string, string>, query?: Query) => Promise<Receipt>} */
  append = (body, headers, query) =>
    this.service.json(`${this.path}/records`, query, { method: "POST", body, headers });
  /**
   * @type {(file: BodyInit, headers: Record<string, string>, query?: Query, signal?: AbortSignal) =>
   *   Promise<{records: number, changed: boolean, digest: string, version: number, warnings: Warning[]}>}
   */
  merge = (body, headers, query, signal) =>
    this.service.json(`${this.path}/merge`, query, { method: "POST", body, headers, signal });
  /** @type {(headers?: Record<string, string>) => Promise<unknown>} */
  delete = (headers) => this.service.request(this.path, {}, { method: "DELETE", headers });

  /**
   * The live stream, until it ends or has been silent for longer than its heartbeats allow.
   * @param {Query} [query] With `delay_us`, it begins that far in the past.
   * @returns {AsyncGenerator<Snapshot>}
   */
  async *snapshots(query = {}) {
    const SILENCE_MS = 12000;
    const stop = new AbortController();
    const giveUpLater = () => setTimeout(() => stop.abort(), SILENCE_MS);
    let timer = giveUpLater();
    try {
      const reply = await this.service.request(`${this.path}/live`, query, { signal: stop.signal, cache: "no-store" });
      const reader = /** @type {ReadableStream} */ (reply.body).pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", piece; !(piece = await reader.read()).done;) {
        clearTimeout(timer);
        timer = giveUpLater();
        const events = (rest + piece.value).split("\n\n");
        rest = events.pop() ?? "";
        for (const event of events) if (event.startsWith("data:")) yield JSON.parse(event.slice("data:".length));
      }
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }
}
