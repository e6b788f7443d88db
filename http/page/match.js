/** One match: its duration, its timeline and its tables, kept fresh while it grows. */
/** @import {Match, Summary} from "./tickline.js" */
import { fill, h, swatch } from "./dom.js";
import { KINDS, calendar, clock, counted } from "./format.js";
import { Health } from "./health.js";
import { ledger } from "./ledger.js";
import { IDLE_AFTER_S, problem, stateBadge, tagLinks } from "./parts.js";
import { Cursor } from "./position.js";
import { Scrubber } from "./scrubber.js";
import { sleep } from "./sleep.js";
import { matchTables } from "./tables.js";
import { Axis } from "./tickline.js";
import { Tracks } from "./tracks.js";

const LIVE_POLL_MS = 1000;
const QUIET_POLL_MS = 10_000;
const KEYS = "Drag, or use ← and →. Comma and full stop step a frame, Page Up and Page Down a span. + and − zoom.";

/** @type {(summary: Summary) => string} */
function facts({ start_utc, phase, frames, epochs, durations }) {
  const started = phase !== "lobby" && durations.recorded_us > durations.lobby_us + durations.post_us;
  return [
    start_utc ? `Started ${calendar(start_utc)} UTC` : started ? "No calendar time" : "No start is recorded",
    counted(frames, "frame"),
    counted(epochs.length, "epoch"),
  ].join(" · ");
}

class MatchPage {
  #axis = new Axis([]);
  #summary = "";
  #heardAt = -Infinity;
  #badge = h("span");
  #tags = h("span");
  #result = h("section", "card result");
  #trouble = h("div");

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.cursor = new Cursor(match, (instant) => this.scrubber.show(instant));
    this.health = new Health(match, (recorded_us) => this.cursor.seek({ recorded_us }));
    this.tables = matchTables(
      (instant) => (this.scrubber.element.scrollIntoView({ block: "nearest" }), this.cursor.goTo(instant)),
    );
    /** @type {Scrubber} */
    this.scrubber = new Scrubber({
      below: h("div", {}, h("h3", {}, "Tick health: time between frames"), this.health.plot),
      onView: (view) => this.health.show(view),
      onStep: (frames) => this.cursor.step(frames),
      onMove: (recorded_us, dragging) => {
        const guess = this.#axis.at(recorded_us);
        if (guess) this.cursor.preview(guess, dragging);
      },
    });
  }

  elements() {
    const { cursor, scrubber, match } = this;
    const legend = Object.entries({ ...KINDS, outage: "Outage" }).map(([kind, name]) => swatch(kind, name));
    const overlay = h("a", { href: `overlay/${encodeURIComponent(match.id)}`, className: "button" }, "Overlay");
    return [
      h("div", "title", h("h1", {}, match.id), this.#badge, this.#tags, overlay),
      this.#trouble,
      this.#result,
      h(
        "section",
        "card",
        h("h2", {}, "Timeline, by recorded time"),
        h("div", "toolbar", h("div", "legend", ...legend), scrubber.buttons),
        scrubber.element,
        this.health.summary,
        cursor.readout,
        cursor.box,
        h("p", "quiet keys", KEYS),
      ),
      this.tables.element,
    ];
  }

  /** @param {Summary} summary */
  async load(summary) {
    const { match, tables } = this;
    const [spans, periods, marks, pauses] = await Promise.all([
      match.spans(),
      match.periods(),
      match.marks(),
      match.pauses(),
    ]);
    this.#axis = new Axis(spans, summary.epochs);
    this.#summary = JSON.stringify(summary);
    this.scrubber.load(this.#axis, new Tracks(this.#axis, periods, marks));
    this.cursor.setVideos(Object.keys(summary.videos));
    tables.periods.show(periods);
    tables.pauses.show(pauses.by_label);
    if (this.#tags.textContent !== tagLinks(summary.tags).textContent) fill(this.#tags, [tagLinks(summary.tags)]);
    fill(this.#result, [
      h(
        "div",
        {},
        h("h2", {}, summary.outcome ? "Official duration" : "Official duration so far"),
        h("p", "duration", clock(summary.durations.match_us, 1, true)),
        h("p", "quiet", facts(summary)),
      ),
      ledger(summary.durations, this.#axis),
    ]);
  }

  /** @param {Summary} summary */
  async follow(summary) {
    if (!summary.outcome && !(await this.#latestSnapshot())?.idle) this.#heardAt = performance.now();
    for (let clientsAt = -Infinity; ;) {
      const live = performance.now() - this.#heardAt < IDLE_AFTER_S * 1000;
      fill(this.#badge, [stateBadge(summary, live)]);
      if (performance.now() - clientsAt >= QUIET_POLL_MS && !document.hidden) {
        clientsAt = performance.now();
        this.match.clients().then(this.tables.clients.show, () => null);
      }
      await sleep(live ? LIVE_POLL_MS : QUIET_POLL_MS);
      if (!document.hidden) summary = await this.#refresh(summary);
    }
  }

  async #latestSnapshot() {
    const stream = this.match.snapshots();
    const first = await stream.next().catch(() => null);
    await stream.return(null);
    return first?.done === false ? first.value : null;
  }

  /** @type {(before: Summary) => Promise<Summary>} */
  async #refresh(before) {
    try {
      const summary = await this.match.summary();
      if (summary.next_seq !== before.next_seq) this.#heardAt = performance.now();
      if (JSON.stringify(summary) !== this.#summary) await this.load(summary);
      fill(this.#trouble, []);
      return summary;
    } catch (error) {
      fill(this.#trouble, [problem(error)]);
      return before;
    }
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
  page.tables.clients.show([]);
  await page.load(summary);
  document.title = `${match.id} · Tickline`;
  fill(main, page.elements());
  page.follow(summary);
  await page.cursor.seek(summary.durations.match_us > 0 ? { match_us: 0, snap: true } : { recorded_us: 0 }, false);
  if (query.has("session_us"))
    await page.cursor.seek({ epoch: query.get("epoch"), session_us: query.get("session_us") });
}
