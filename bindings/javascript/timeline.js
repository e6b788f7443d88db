/** The mapper. */
import { Library } from "./library.js";
import { Problem, Tickline } from "./tickline.js";

/**
 * @import {Annotation, Durations, Mark, Match, Pauses, Period, Position, Span, StoredEvent, Summary, Version, Video,
 *   Warning} from "./tickline.js"
 *
 * @typedef {{in?: Video | string, [argument: string]: string | number | boolean | Date | Video | null | undefined}} Seek
 * @typedef {string | number | boolean | string[] | undefined} Option
 * @typedef {{token?: string, name?: string, [option: string]: Option}} OpenOptions
 */

const AS_FILE = { headers: { Accept: "application/vnd.tickline" } };

/** @type {(reply: Blob | Response) => Promise<Uint8Array>} */
const bytesOf = async (reply) => new Uint8Array(await reply.arrayBuffer());

/** @type {(ms: number) => Promise<void>} */
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** @type {(summary: Partial<Summary>) => string} What a match has beside its records, for comparing. */
const beside = ({ version, doubts, tags, videos, annotations }) =>
  JSON.stringify([version, doubts, ...[tags, videos, annotations].map((named) => Object.entries(named ?? {}).sort())]);

/** One match, from `open`. Its answers need no service, and come at once. */
export class Timeline {
  #library;
  #handle = { pointer: 0 };
  /** @type {{id?: string}} */
  #served = {};
  /** The service's match, if it was opened by its URL. @type {?Match} */
  remote = null;
  /** The log's fields that were not used. @type {string[]} */
  ignored = [];
  /** What was read, but perhaps not as it was meant. @type {Warning[]} */
  warnings = [];
  /** All matches of a server log. The option `pick` chooses among them. @type {Record<string, string | number | null>[]} */
  matches = [];

  /**
   * @param {Library} library
   * @param {Uint8Array} bytes
   * @param {OpenOptions} options
   */
  constructor(library, bytes, options) {
    this.#library = library;
    this.#replace(bytes, options);
  }

  /** @type {(handle: {pointer: number}, bytes: Uint8Array, options: OpenOptions) => object} */
  #read = (handle, bytes, { name = "", ...options }) => {
    const pairs = Object.entries(options).flatMap(([key, values]) => [values ?? []].flat().map((v) => [key, `${v}`]));
    return this.#library.call("tl_bridge_read", handle, name, bytes, bytes.length, JSON.stringify(pairs));
  };

  /** @type {(bytes: Uint8Array, options: OpenOptions) => void} */
  #replace = (bytes, options) => {
    const handle = this.#library.own("tl_timeline_new", "tl_timeline_free");
    Object.assign(this, this.#read(handle, bytes, options));
    this.#handle = handle;
  };

  /** @type {(route: string, query?: object, video?: ?Video) => any} */
  #ask = (route, query = {}, video = null) =>
    this.#library.call("tl_bridge_ask", this.#handle, route, JSON.stringify(query), JSON.stringify(video));

  /**
   * Takes the arguments of a seek, as in `{match: "12:34"}`. `in` is the name of one of the match's videos, or a description.
   * @param {Seek} query
   * @returns {Position}
   */
  seek({ in: video, ...query }) {
    if (!video || typeof video === "string") return this.#ask("seek", { ...query, in: video || undefined });
    // The library's videos have an address. One that is played from memory has none, and so gets no links.
    const position = this.#ask(
      "seek",
      { ...query, in: "video" },
      { ...video, url: video.url ?? "https://video.invalid" },
    );
    return video.url ? position : { ...position, video_url: null };
  }

  /** @type {() => Omit<Summary, "id" | "next_seq">} */
  summary = () => ({ ...this.#ask(""), ...this.#served });
  /** @type {() => Durations} */
  durations = () => this.#ask("durations");
  /** @type {() => Span[]} */
  spans = () => this.#ask("spans").spans;
  /** @type {() => Mark[]} */
  marks = () => this.#ask("marks").marks;
  /** @type {() => Period[]} */
  periods = () => this.#ask("periods").periods;
  /** @type {() => Pauses} */
  pauses = () => this.#ask("pauses");
  /** @type {() => StoredEvent[]} */
  events = () => this.#ask("events").events;

  /** @type {(name: string) => Video} */
  video = (name) => this.#ask(`videos/${name}`);
  /** Each by its name. @type {() => Record<string, Video>} */
  videos = () => Object.fromEntries(Object.keys(this.summary().videos).map((name) => [name, this.video(name)]));
  /** @type {(set: string, options?: {in?: string}) => Annotation[]} */
  annotations = (set, options) => JSON.parse(this.#ask(`annotations/${set}`, options)).annotations;
  /** @type {(options: {format: "youtube" | "webvtt" | "ffmetadata", in?: string, from?: string}) => string} */
  chapters = (options) => this.#ask("chapters", options);
  /** @type {() => Version[]} */
  versions = () => this.#ask("versions").versions;

  /**
   * Fetches what the service has gained, and says whether there was any.
   * @param {AbortSignal} [signal]
   */
  async refresh(signal) {
    if (!this.remote) throw new TypeError("only a match that was opened by its URL can be refreshed");
    const theirs = await this.remote.service.json(this.remote.path, {}, { signal });
    const ours = this.summary();
    const isNews = theirs.digest !== ours.digest || beside(theirs) !== beside(ours);
    if (isNews) await this.#catchUp(this.remote, theirs, signal);
    this.#served = { id: theirs.id };
    return isNews;
  }

  /** @type {(remote: Match, theirs: Summary, signal?: AbortSignal) => Promise<void>} */
  #catchUp = async ({ service, path }, theirs, signal) => {
    if (beside(theirs) === beside(this.summary()) && theirs.stored >= this.summary().stored) {
      const rest = await service.request(`${path}/records`, { after: this.#ask("entries") }, { signal });
      const bytes = await bytesOf(rest);
      try {
        this.#read(this.#handle, bytes, { name: "rest.jsonl" });
        if (this.summary().stored > theirs.stored || this.summary().digest === theirs.digest) return;
      } catch {
        // The match was replaced meanwhile, so all of it is fetched.
      }
    }
    this.#replace(await bytesOf(await service.request(`${path}/records`, {}, { ...AS_FILE, signal })), {});
  };

  /**
   * Keeps up with a live match, and gives its summary at each change, until it is over. It waits out a service that is away.
   * @param {{signal?: AbortSignal, every_ms?: number}} [options]
   */
  async *follow({ signal, every_ms = 1000 } = {}) {
    /** @type {(error: any) => false} */
    const waitOut = (error) => {
      if (error.code !== "unavailable" && !signal?.aborted) throw error;
      return false;
    };
    yield this.summary();
    while (this.summary().outcome === null && !signal?.aborted) {
      if (await this.refresh(signal).catch(waitOut)) yield this.summary();
      if (this.summary().outcome === null) await sleep(every_ms);
    }
  }
}

/** @type {(url: string, token?: string) => Promise<Response>} */
async function fetchFile(url, token) {
  if (!/^(https?|blob|data):/.test(url))
    throw new Problem({ code: "bad_request", detail: "this is no web address; for a path, give the file's bytes" });
  return fetch(url, { headers: token ? { Authorization: `Bearer ${token}` } : {} }).catch(() => {
    throw new Problem({ code: "unavailable", detail: "the file's server cannot be reached; check the URL and CORS" });
  });
}

/** @type {(library: Library, reply: Response, options: OpenOptions) => Promise<Timeline>} */
async function openReply(library, reply, options) {
  if (reply.ok) return new Timeline(library, await bytesOf(reply), { name: reply.url.split(/[?#]/)[0], ...options });
  if (reply.headers.get("Content-Type") === "application/problem+json") throw new Problem(await reply.json());
  throw new Problem({ code: "unavailable", detail: `the file's server answered ${reply.status}; check the URL` });
}

/**
 * Opens a timeline, a log or a game's file, by its bytes or its URL, or a match by its URL on a service.
 * @param {Uint8Array | ArrayBuffer | Blob | Response | Promise<Response> | string | URL} given
 * @param {OpenOptions} [options] A URL's `token`, a file's `name`, and a log's options, such as `zone`.
 */
export async function open(given, { token, ...options } = {}) {
  const [source, library] = await Promise.all([given, Library.load()]);
  if (source instanceof Response) return openReply(library, source, options);
  if (source instanceof Blob)
    return new Timeline(library, await bytesOf(source), { name: /** @type {File} */ (source).name, ...options });
  if (typeof source !== "string" && !(source instanceof URL))
    return new Timeline(library, source instanceof Uint8Array ? source : new Uint8Array(source), options);

  const address = String(globalThis.location ? new URL(source, location.href) : source);
  const [, url, id] = /^(.*)\/v1\/matches\/([^/?#]+)\/?$/.exec(address) ?? [];
  if (!id) return openReply(library, await fetchFile(address, token), options);
  const remote = new Tickline({ url, token }).match(decodeURIComponent(id));
  const timeline = new Timeline(
    library,
    await bytesOf(await remote.service.request(`${remote.path}/records`, {}, AS_FILE)),
    options,
  );
  timeline.remote = remote;
  await timeline.refresh();
  return timeline;
}
