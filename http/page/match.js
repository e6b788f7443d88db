/** One match: its duration, its timeline and its tables, kept fresh while it grows. */
/** @import {Contents} from "./contents.js" */
/** @import {Cause} from "./cursor.js" */
/** @import {Child} from "./dom.js" */
/** @import {Instant, Match, Summary} from "./tickline.js" */
import { Annotations } from "./annotations.js";
import { Closing } from "./closing.js";
import { fetchContents } from "./contents.js";
import { Corrections } from "./corrections.js";
import { Cursor } from "./cursor.js";
import { button, fill, h, patch, swatch } from "./dom.js";
import { KINDS, calendar, clock, counted, milliseconds } from "./format.js";
import { Health } from "./health.js";
import { ledger } from "./ledger.js";
import { notices } from "./notices.js";
import { IDLE_AFTER_S, address, guestSuffix, lostContact, stateBadge, tagLinks, withoutToken } from "./parts.js";
import { Player } from "./player.js";
import { Readout } from "./readout.js";
import { Scrubber } from "./scrubber.js";
import { SeekBox } from "./seekbox.js";
import { sleep } from "./sleep.js";
import { matchTables } from "./tables.js";
import { Tracks } from "./tracks.js";
import { queue } from "./turns.js";

const LIVE_POLL_MS = 1000;
const QUIET_POLL_MS = 3000;
const CLIENTS_POLL_MS = 10_000;
const SETTLE_MS = 150;
const KEYS = "Drag, or use ← and →. Comma and full stop step a frame, Page Up and Page Down a span. + and − zoom.";

/** @type {(summary: Summary) => string} */
function facts({ start_utc, phase, frames, epochs, durations, thinned, version }) {
  const started = phase !== "lobby" && durations.recorded_us > durations.lobby_us + durations.post_us;
  return [
    start_utc
      ? `Started ${calendar(start_utc)} UTC`
      : started
        ? "No calendar time"
        : "No start is recorded, so all of it is lobby",
    thinned
      ? `${counted(thinned.frames, "frame")}, thinned to within ${milliseconds(thinned.within_us)}`
      : frames > 0 && counted(frames, "frame"),
    counted(epochs.length, "epoch"),
    version > 0 && `version ${version}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @type {(summary: Summary) => Child} */
const headline = (summary) =>
  h(
    "div",
    {},
    h("h2", {}, summary.outcome ? "Official duration" : "Official duration so far"),
    h("p", "duration", clock(summary.durations.match_us, 1, true)),
    h("p", "quiet", facts(summary)),
  );

/** @type {(address: () => string) => HTMLElement} A page that is not served securely has no clipboard, and shows the link. */
function copyButton(link) {
  const said = h("span", { role: "status" });
  async function copy() {
    const input = h("input", { value: link(), readOnly: true, ariaLabel: "The link" });
    try {
      await navigator.clipboard.writeText(input.value);
      fill(said, ["Copied"]);
      setTimeout(() => fill(said, []), 2000);
    } catch {
      fill(said, [input]);
      input.select();
    }
  }
  return h("span", "buttons", button("Copy the link to this moment", copy), said);
}

class MatchPage {
  /** @type {Contents | undefined} */
  #contents;
  #heardAt = -Infinity;
  #hasMoved = false;
  #addressTimer = 0;
  #badge = h("span");
  #tags = h("span");
  #trouble = h("div");
  #notices = h("div");
  #result = h("section", "card result");
  #readout = new Readout();
  #enqueue = queue();
  /** One at a time, so that an older state is never shown over a newer one. */
  #refresh = () => this.#enqueue(() => this.#lookAgain());

  /** @param {Match} match */
  constructor(match) {
    /** @type {(instant: Instant) => unknown} */
    this.goTo = (instant) => (this.scrubber.element.scrollIntoView({ block: "nearest" }), this.cursor.goTo(instant));
    this.match = match;
    this.cursor = new Cursor(match, (cause) => this.#showCursor(cause));
    this.player = new Player(this.cursor);
    this.seekBox = new SeekBox(this.cursor, [
      copyButton(() => new URL(this.#address(), location.href).href),
      this.player.controls,
    ]);
    this.health = new Health(match, (epoch, frame) => this.cursor.tryTo({ epoch, frame }));
    this.healthPanel = h("div", {}, h("h3", {}, "Tick health: time between frames"), this.health.plot);
    this.tables = matchTables(this.goTo);
    this.annotations = new Annotations(match, this.goTo);
    this.corrections = new Corrections(this.cursor, this.goTo, this.#refresh);
    this.closing = new Closing(this.cursor, this.#refresh);
    /** @type {Scrubber} */
    this.scrubber = new Scrubber({
      below: this.healthPanel,
      onView: (view) => (this.health.show(view), this.#keepInAddress()),
      onStep: (frames) => this.cursor.step(frames),
      onMove: (recorded_us, dragging) => {
        const guess = this.#contents?.axis.at(recorded_us);
        if (guess) this.cursor.preview(guess, dragging);
      },
    });
  }

  elements() {
    const { scrubber, match } = this;
    const { periods, pauses, marks, clients } = this.tables;
    const lists = [periods, pauses, marks, this.annotations.list, clients].map(({ element }) => element);
    const legend = Object.entries({ ...KINDS, outage: "Outage" }).map(([kind, name]) => swatch(kind, name));
    const href = `overlay/${encodeURIComponent(match.id)}${guestSuffix()}`;
    return [
      h(
        "div",
        "title",
        h("h1", {}, match.id),
        this.#badge,
        this.#tags,
        h("span", "buttons last", h("a", { href, className: "button" }, "Overlay"), this.closing.buttons),
      ),
      this.#trouble,
      this.closing.element,
      this.#notices,
      this.#result,
      h(
        "section",
        "card timeline",
        h("h2", {}, "Timeline, by recorded time"),
        h("div", "toolbar", h("div", "legend", ...legend), scrubber.buttons),
        h("div", "beside", h("div", {}, scrubber.element, this.health.summary), this.player.element),
        this.#readout.element,
        this.seekBox.element,
        h("p", "quiet keys", KEYS),
        this.corrections.desk,
      ),
      h("div", "columns flowing", ...lists),
      this.corrections.element,
    ];
  }

  #address() {
    const { id, version } = this.match;
    const all = {
      match: id,
      version,
      ...this.cursor.query,
      view_us: this.scrubber.width_us,
      video: this.player.chosen,
    };
    return address(Object.fromEntries(Object.entries(all).map(([name, value]) => [name, String(value ?? "")])));
  }

  /** Browsers limit how often a page may do this, and Firefox drops a click on a link that comes just before it. */
  #keepInAddress() {
    clearTimeout(this.#addressTimer);
    const address = withoutToken(this.#address());
    if (this.#hasMoved && this.cursor.position && address !== location.search)
      this.#addressTimer = setTimeout(() => history.replaceState(null, "", address), SETTLE_MS);
  }

  /** @type {(places: Instant[]) => unknown} Each call goes on to the next. */
  #visit = (places) => {
    const here = places.map(({ recorded_us }) => recorded_us).lastIndexOf(this.cursor.instant?.recorded_us ?? -1);
    return this.goTo(places[(here + 1) % places.length]);
  };

  /** @param {Cause} cause */
  #showCursor(cause) {
    this.#hasMoved ||= cause !== "page";
    if (cause === "user") this.seekBox.clear();
    // A refresh must not pull the view back to the cursor.
    if (this.cursor.instant) this.scrubber.show(this.cursor.instant, cause !== "page");
    this.#readout.show(this.cursor);
    this.closing.showCursor();
    this.player.show(cause);
    this.#keepInAddress();
  }

  /** @param {Summary} summary */
  async load(summary) {
    const [contents] = await Promise.all([
      fetchContents(this.match, summary, this.#contents),
      this.player.load(summary.videos),
    ]);
    const { axis, events, sets, marks, periods, pauses } = (this.#contents = contents);
    this.cursor.epochs = summary.epochs;
    this.healthPanel.hidden = this.health.summary.hidden = summary.frames === 0;
    this.scrubber.load(axis, new Tracks(contents));
    this.#readout.load(events);
    this.seekBox.load(axis, periods, events);
    this.tables.periods.show(periods);
    this.tables.pauses.show(pauses.by_label);
    this.tables.marks.show(marks);
    this.annotations.load(sets);
    this.corrections.load(contents);
    this.closing.load(summary);
    patch(this.#tags, [tagLinks(summary.tags)]);
    patch(
      this.#notices,
      notices(this.match, contents, this.goTo, (code) => this.corrections.settle(code)),
    );
    patch(this.#result, [headline(summary), ...ledger(contents, this.#visit)]);
    this.cursor.refresh();
  }

  /** @param {Summary} summary */
  async follow(summary) {
    await this.#noteUpload(summary);
    this.#showState(summary);
    for (let clientsAt = -Infinity; ;) {
      if (performance.now() - clientsAt >= CLIENTS_POLL_MS && !document.hidden) {
        clientsAt = performance.now();
        this.match.clients().then(this.tables.clients.show, () => null);
      }
      await sleep(this.#isLive() ? LIVE_POLL_MS : QUIET_POLL_MS);
      if (!document.hidden) await this.#refresh();
    }
  }

  #isLive = () => performance.now() - this.#heardAt < IDLE_AFTER_S * 1000;

  /** @type {(summary: Summary, error?: unknown) => void} */
  #showState(summary, error) {
    patch(this.#badge, [stateBadge(summary, error ? null : this.#isLive())]);
    patch(this.#trouble, [Boolean(error) && lostContact(error)]);
  }

  /** @param {Summary} summary Only the service knows whether its records came live, or in a finished file. */
  async #noteUpload({ outcome }) {
    const isLive = !outcome && this.match.version === null && (this.#isLive() || (await this.#isActive()));
    this.#heardAt = isLive ? performance.now() : -Infinity;
  }

  async #isActive() {
    const stream = this.match.snapshots();
    const first = await stream.next().catch(() => null);
    await stream.return(null);
    return first?.done === false && !first.value.idle;
  }

  async #lookAgain() {
    const before = /** @type {Contents} */ (this.#contents).summary;
    try {
      const summary = await this.match.summary();
      if (summary.next_seq !== before.next_seq) await this.#noteUpload(summary);
      if (JSON.stringify(summary) !== JSON.stringify(before)) await this.load(summary);
      else if (!this.cursor.position) this.cursor.refresh();
      this.#showState(summary);
    } catch (error) {
      this.#showState(before, error);
    }
  }

  /** @param {URLSearchParams} query */
  async goToLinked(query) {
    const [epoch, frame, session_us] = ["epoch", "frame", "session_us"].map((name) => query.get(name));
    if (frame === null && session_us === null) {
      const hasPlay = Boolean(this.#contents?.summary.durations.match_us);
      await this.cursor.tryTo(hasPlay ? { match_us: 0, snap: true } : { recorded_us: 0 }, "page");
      return;
    }
    await this.seekBox.seek(frame !== null ? { epoch, frame } : { epoch, session_us });
    this.scrubber.width_us = Number(query.get("view_us"));
    this.#readout.element.scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {HTMLElement} main
 * @param {Match} match
 * @param {URLSearchParams} query
 */
export async function showMatch(main, match, query) {
  const page = new MatchPage(match);
  const summary = await match.summary();
  page.cursor.video = query.get("video") ?? "";
  await page.load(summary);
  document.title = `${match.id} · Tickline`;
  fill(main, page.elements());
  page.follow(summary);
  await page.goToLinked(query);
}
