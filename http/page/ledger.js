/** How the official duration follows from the time that was recorded, and how long the match took on the wall clock. */
/** @import {Axis, Durations, StoredEvent} from "./tickline.js" */
import { h, swatch } from "./dom.js";
import { KINDS, clock } from "./format.js";

const LEAST_SHOWN_US = 1000;

/** @typedef {[name: string, us: number, kind?: string]} Line A total, or with a kind, time that is added to the one above. */

/** @type {(line: Line, decimals: number) => HTMLElement} */
function row([name, us, kind], decimals) {
  const amount = kind ? `${us < 0 ? "−" : "+"} ${clock(Math.abs(us), decimals, true)}` : clock(us, decimals, true);
  return h(
    "tr",
    kind ? "" : "total",
    h("th", { scope: "row" }, kind ? swatch(kind, name) : name),
    h("td", "number", amount),
  );
}

/**
 * What the wall time has beyond the recording is outages, or a wall clock that was corrected.
 * @type {(durations: Durations, axis: Axis, events: StoredEvent[]) => string}
 */
function wallTime({ wall_us, played_us, paused_us, superseded_us }, axis, events) {
  if (wall_us === null) return "";
  const first = events.find(({ phase }) => phase !== "lobby")?.epoch ?? 0;
  const last = events.find(({ event }) => ["end", "abandon"].includes(event))?.epoch ?? Infinity;
  const outages = axis.outages().filter(({ after }) => after.epoch > first && after.epoch <= last);
  const gap_us = wall_us - played_us - paused_us - superseded_us;
  const known_us = outages.reduce((sum, { length_us }) => sum + (length_us ?? 0), 0);
  const outage_us = outages.some(({ length_us }) => length_us === null) ? Math.max(gap_us, 0) : known_us;
  const stepped_us = gap_us - outage_us;
  return [
    `From its start, the match took ${clock(wall_us)} on the wall clock.`,
    outage_us > 0 &&
      `That includes ${outages.length > 1 ? "outages" : "an outage"} of ${clock(outage_us)}, when the server was down.`,
    Math.abs(stepped_us) >= LEAST_SHOWN_US &&
      `That clock was set ${stepped_us > 0 ? "forward" : "back"} by ${clock(Math.abs(stepped_us), 3)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @type {(durations: Durations, axis: Axis, events: StoredEvent[]) => HTMLElement} */
export function ledger(durations, axis, events) {
  /** @type {Line[]} */
  const lines = [
    ["Recorded", durations.recorded_us],
    [KINDS.lobby, -durations.lobby_us, "lobby"],
    ["Pauses", -durations.paused_us, "pause"],
    ["Play that a restore took back", -durations.superseded_us, "superseded"],
    [KINDS.post, -durations.post_us, "post"],
    ["Play that was not recorded", durations.unrecorded_us, "none"],
    ["Official duration", durations.match_us],
  ];
  const shown = lines.filter(([, us, kind]) => !kind || us !== 0);
  // Tenths that are cut off would not add up.
  const decimals = shown.every(([, us]) => us % 100_000 === 0) ? 1 : 3;
  const table = { className: "ledger", ariaLabel: "From the recorded time to the official duration" };
  return h(
    "div",
    {},
    h("table", table, ...shown.map((line) => row(line, decimals))),
    h("p", "quiet wall", wallTime(durations, axis, events)),
  );
}
