/** The list of matches: the live ones, whose timers run, and then the others, newest first. */
/** @import {Filter} from "./filter.js" */
/** @import {Brief, Tickline} from "./tickline.js" */
import { h, patch, table } from "./dom.js";
import { addressWith, whose } from "./filter.js";
import { calendar, clock, counted } from "./format.js";
import { IDLE_AFTER_S, address, stateBadge, tagLinks } from "./parts.js";
import { sleep } from "./sleep.js";
import { spellingsOf } from "./spellings.js";

const PAGE_SIZE = 25;
const SEARCH_PATIENCE_MS = 300;
const MOST_LATE_US = 3_000_000;

/** @typedef {{matches: Brief[], live: Set<string>, hasAllLive: boolean, next: ?string}} Page */
/** @typedef {{text: string, changes: Partial<Filter>}} Lead Other matches that are worth a look. */

/** What the latest search found. While the prefix fits as it was typed, the list waits only briefly for the next. */
let found = { typed: "", spellings: /** @type {string[]} */ ([]) };

/** @type {(service: Tickline, filter: Filter) => Promise<{filter: Filter, leads: Lead[]}>} With ids as they are spelt. */
export async function respelt(service, filter) {
  const typed = filter.prefix;
  if (!typed) return { filter, leads: [] };
  const search = spellingsOf(service, typed).then(
    (spellings) => (found = { typed, spellings }),
    () => null,
  );
  const fits = (await service.matches({ prefix: typed, limit: 1 })).matches.length > 0;
  await (fits ? Promise.race([search, sleep(SEARCH_PATIENCE_MS)]) : search);
  const spellings = found.typed === typed ? found.spellings : [];
  const prefix = fits ? typed : (spellings[0] ?? typed);
  const others = spellings.filter((each) => each !== prefix);
  return {
    filter: { ...filter, prefix },
    leads: others.map((each) => ({ text: `Other ids begin with ${each}`, changes: { prefix: each } })),
  };
}

/** @type {(service: Tickline, filter: Filter) => Promise<Lead[]>} The matches that wait for a referee. */
export async function fetchLeads(service, filter) {
  /** @type {(state: string, one: string, many: string) => Promise<Lead[]>} */
  async function lead(state, one, many) {
    const { matches, next } = await service.matches({
      ...whose({ ...filter, state }),
      day: filter.day,
      limit: PAGE_SIZE,
    });
    const text = `${next ? "Over " : ""}${counted(matches.length, one, many)}`;
    return matches.length > 0 ? [{ text, changes: { state } }] : [];
  }
  if (filter.state) return [];
  const leads = [
    lead("doubts", "match has doubts", "matches have doubts"),
    lead("unfinished", "match is unfinished", "matches are unfinished"),
  ];
  return (await Promise.all(leads)).flat();
}

/**
 * Live ones are asked for apart, since one in its lobby or without a date is not among the newest.
 * @param {Tickline} service
 * @param {Filter} filter
 * @returns {Promise<Page>}
 */
export async function fetchPage(service, filter) {
  const query = { ...whose(filter), day: filter.day, order: "newest", limit: PAGE_SIZE };
  const [page, active] = await Promise.all([
    service.matches({ ...query, after: filter.after }),
    filter.state === "live" ? null : service.matches({ ...query, active_within: IDLE_AFTER_S }),
  ]);
  const live = new Set((active ?? page).matches.map(({ id }) => id));
  const matches = active
    ? [...(filter.after ? [] : active.matches), ...page.matches.filter(({ id }) => !live.has(id))]
    : page.matches;
  return { matches, live, hasAllLive: !active?.next, next: page.next };
}

export class List {
  element = h("div", "matches");
  /** @type {?{page: Page, filter: Filter, leads: Lead[]}} */
  #shown = null;
  /** @type {Map<string, {match: Brief, heardAt: number, us: number}>} Each running timer, by its match's id. */
  #timers = new Map();
  /** While the service is out of reach, nothing is known to be live. */
  isInContact = true;

  /** @type {(page: Page, filter: Filter, leads: Lead[]) => void} */
  show(page, filter, leads) {
    const running = page.matches.filter(({ id, phase, paused }) => page.live.has(id) && phase === "play" && !paused);
    this.#timers = new Map(
      running.map((match) => {
        const timer = this.#timers.get(match.id);
        const isNews = timer?.match.durations.match_us !== match.durations.match_us;
        return [match.id, isNews ? { match, heardAt: performance.now(), us: timer?.us ?? 0 } : timer];
      }),
    );
    this.#shown = { page, filter, leads };
    this.draw();
  }

  /**
   * A timer runs on between uploads. It waits for one that comes late, and steps back only for a restore.
   * @param {Brief} match
   * @returns {string}
   */
  #durationOf({ id, outcome, durations }) {
    const timer = this.isInContact ? this.#timers.get(id) : undefined;
    if (!timer) return outcome ? clock(durations.match_us, 1, true) : clock(durations.match_us, 0);
    const us = durations.match_us + Math.round((performance.now() - timer.heardAt) * 1000);
    timer.us = timer.us - us > MOST_LATE_US ? us : Math.max(us, timer.us);
    return clock(timer.us, 0);
  }

  draw() {
    if (!this.#shown) return;
    const { page, filter, leads } = this.#shown;
    /** @type {(id: string) => ?boolean} */
    const isLive = (id) => (this.isInContact && (page.live.has(id) || page.hasAllLive) ? page.live.has(id) : null);
    const rows = page.matches.map((match) => [
      h("a", { href: address({ match: match.id }), className: "id" }, match.id),
      h(
        "span",
        "tags",
        stateBadge(match, isLive(match.id)),
        match.doubts > 0 && h("span", "badge doubt", counted(match.doubts, "doubt")),
      ),
      h("b", {}, this.#durationOf(match)),
      clock(match.durations.paused_us, 0),
      h("time", {}, calendar(match.start_utc)),
      tagLinks(match.tags),
    ]);
    /** @type {(text: string, changes: Partial<Filter>) => HTMLElement} */
    const link = (text, changes) => h("a", { href: addressWith(filter, changes), className: "button" }, text);
    const headings = ["Match", "State", "Duration ", "Paused ", "Started (UTC)", "Tags"];
    const ids = page.matches.map(({ id }) => `match-${id}`);
    const more = { text: `More than these ${PAGE_SIZE} are live`, changes: { state: "live" } };
    const shown = [...leads, ...(page.hasAllLive ? [] : [more])];
    patch(this.element, [
      h(
        "p",
        "leads buttons",
        ...shown.map(({ text, changes }) => h("a", { href: addressWith(filter, changes) }, text)),
      ),
      rows.length > 0 ? table(headings, rows, ids) : h("p", "quiet", "No match fits these filters."),
      h(
        "nav",
        { ariaLabel: "Pages of matches" },
        filter.after && link("Newest", {}),
        page.next && link("Older", { after: page.next }),
      ),
    ]);
  }
}
