/** How the official duration follows from the time that was recorded, and from the time on the wall clock. */
/** @import {Contents} from "./contents.js" */
/** @import {Axis, Durations, Instant, Span} from "./tickline.js" */
import { button, h, swatch } from "./dom.js";
import { KINDS, clock, kindOf } from "./format.js";
import { isEnd } from "./naming.js";

const LEAST_STEP_US = 1000;

/**
 * A total, or with a kind, time that is added to the one before. `places` are where that time lies.
 * @typedef {{name: string, us: number, kind?: string, places?: Instant[]}} Term
 */

/** @type {(terms: Term[]) => number} The fewest decimals with which the printed terms still add up. */
function decimalsFor(terms) {
  const [total, ...parts] = terms.map(({ us }) => Math.trunc(us / 1000)).reverse();
  if (terms.every(({ us }) => us % 100_000 === 0)) return 1;
  return parts.reduce((sum, ms) => sum + ms, 0) === total ? 3 : 6;
}

/** @type {(term: Term) => string} */
const signOf = ({ us }) => (us < 0 ? "−" : "+");

/** @type {(terms: Term[]) => Term[]} */
const needed = (terms) => terms.filter(({ us, kind }) => !kind || us !== 0);

/** @type {(durations: Durations) => HTMLElement} */
function fromRecording(durations) {
  const terms = needed([
    { name: "Recorded", us: durations.recorded_us },
    { name: KINDS.lobby, us: -durations.lobby_us, kind: "lobby" },
    { name: "Pauses", us: -durations.paused_us, kind: "pause" },
    { name: "Play that a restore took back", us: -durations.superseded_us, kind: "superseded" },
    { name: KINDS.post, us: -durations.post_us, kind: "post" },
    { name: "Play that was not recorded", us: durations.unrecorded_us, kind: "none" },
    { name: "Official duration", us: durations.match_us },
  ]);
  const decimals = decimalsFor(terms);
  const rows = terms.map((term) =>
    h(
      "tr",
      term.kind ? "" : "total",
      h("th", { scope: "row" }, term.kind ? swatch(term.kind, term.name) : term.name),
      h("td", "number", `${term.kind ? `${signOf(term)} ` : ""}${clock(Math.abs(term.us), decimals, true)}`),
    ),
  );
  return h("table", { className: "ledger", ariaLabel: "From the recorded time to the official duration" }, ...rows);
}

/** @type {(axis: Axis, kind: string) => Span[]} Where each run of that kind of time begins. */
const runsOf = ({ spans }, kind) =>
  spans.filter((span, index) => kindOf(span) === kind && (index === 0 || kindOf(spans[index - 1]) !== kind));

/** @type {(axis: Axis) => Span[]} Where the official clock was set forward. */
function jumpsOf({ spans }) {
  let reached_us = 0;
  return spans.filter((span) => {
    if (span.phase !== "play" || span.superseded || span.match_us === null) return false;
    const jumps = span.match_us > reached_us;
    reached_us = span.match_us + (span.paused ? 0 : span.length_us);
    return jumps;
  });
}

/**
 * What the wall time has beyond the recording is outages, or a wall clock that was corrected.
 * @type {(contents: Contents) => Term[]}
 */
function wallTerms({ summary, axis, events }) {
  const { wall_us, played_us, paused_us, superseded_us, unrecorded_us, match_us } = summary.durations;
  const start = events.find(({ phase }) => phase !== "lobby");
  const end = events.find(isEnd);
  const outages = axis
    .outages()
    .filter(({ after }) => after.epoch > (start?.epoch ?? 0) && !(end && after.epoch > end.epoch));
  const inside_us = played_us + paused_us + superseded_us;
  const gap_us = (wall_us ?? inside_us) - inside_us;
  const known_us = outages.reduce((sum, { length_us }) => sum + (length_us ?? 0), 0);
  const outage_us = outages.some(({ length_us }) => length_us === null) ? Math.max(gap_us, 0) : known_us;
  const stepped_us = gap_us - outage_us;
  const step = Math.abs(stepped_us) < LEAST_STEP_US ? "drift" : stepped_us > 0 ? "set forward" : "set back";
  return needed([
    {
      name: wall_us === null ? "recorded from the start" : "on the wall clock",
      us: wall_us ?? inside_us,
      places: start && [start],
    },
    { name: "server down", us: -outage_us, kind: "outage", places: outages.map(({ after }) => after) },
    { name: `wall clock ${step}`, us: -stepped_us, kind: "none" },
    { name: "paused", us: -paused_us, kind: "pause", places: runsOf(axis, "pause") },
    { name: "taken back", us: -superseded_us, kind: "superseded", places: runsOf(axis, "superseded") },
    { name: "not recorded", us: unrecorded_us, kind: "none", places: jumpsOf(axis) },
    { name: "official", us: match_us, places: end && [end] },
  ]);
}

/** @type {(contents: Contents, visit: (places: Instant[]) => unknown) => HTMLElement | false} */
function fromWallClock(contents, visit) {
  const terms = wallTerms(contents);
  const decimals = decimalsFor(terms);
  const parts = terms.flatMap((term, index) => {
    const { name, us, kind, places = [] } = term;
    const amount = clock(Math.abs(us), decimals);
    const named = h("small", "quiet", places.length > 1 ? `${name}, in ${places.length} places` : name);
    const shown = h("span", {}, places.length > 0 ? button(amount, () => visit(places), "link") : amount, named);
    return [h("span", "term", index > 0 && h("span", "sign", kind ? signOf(term) : "="), shown)];
  });
  return terms.length > 2 && h("p", "sum", ...parts);
}

/** @type {(contents: Contents, visit: (places: Instant[]) => unknown) => (HTMLElement | false)[]} */
export const ledger = (contents, visit) => [fromRecording(contents.summary.durations), fromWallClock(contents, visit)];
