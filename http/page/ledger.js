/** How the official duration follows from the time that passed. */
/** @import {Axis, Durations} from "./tickline.js" */
import { h, swatch } from "./dom.js";
import { KINDS, clock } from "./format.js";

const LEAST_SHOWN_US = 1000;

/** @typedef {[name: string, us: number, kind?: string]} Line A total, or with a kind, time that is taken off. */

/** @type {(line: Line, decimals: number) => HTMLElement} */
function row([name, us, kind], decimals) {
  const amount = kind ? `${us < 0 ? "+" : "−"} ${clock(Math.abs(us), decimals, true)}` : clock(us, decimals, true);
  return h(
    "tr",
    kind ? "" : "total",
    h("th", { scope: "row" }, kind ? swatch(kind, name) : name),
    h("td", "number", amount),
  );
}

/**
 * @param {Durations} durations
 * @param {Axis} axis
 * @returns {HTMLElement}
 */
export function ledger(durations, axis) {
  const { wall_us, lobby_us, post_us, paused_us, superseded_us, played_us, recorded_us } = durations;
  const recordedPlay = played_us + paused_us + superseded_us;
  const outages = axis.outages().filter(({ after }) => after.phase === "play");
  // What the wall time has beyond the recording is outages, or a wall clock that was corrected.
  const gap = wall_us === null ? 0 : wall_us - recordedPlay;
  const known = outages.reduce((sum, outage) => sum + (outage.length_us ?? 0), 0);
  const outage = outages.some(({ length_us }) => length_us === null) ? Math.max(gap, 0) : wall_us === null ? 0 : known;
  const correction = Math.abs(gap - outage) < LEAST_SHOWN_US ? 0 : gap - outage;
  /** @type {Line[]} */
  const lines = [
    [KINDS.lobby, lobby_us, "lobby"],
    [KINDS.post, post_us, "post"],
    [wall_us === null ? "Recorded since the start" : "Wall time of the match", recordedPlay + gap],
    ["Pauses", paused_us, "pause"],
    ["Play that a restore took back", superseded_us, "superseded"],
    ["Server outages", outage, "outage"],
    ["Corrections to the wall clock", correction, "none"],
    ["Play that was not recorded", -durations.unrecorded_us, "none"],
    ["Official duration", durations.match_us],
  ];
  if (lobby_us + post_us > 0) lines.unshift(["The whole recording", recorded_us + gap]);
  const shown = lines.filter(([, us, kind]) => !kind || us !== 0);
  // Tenths that are cut off would not add up.
  const decimals = shown.every(([, us]) => us % 100_000 === 0) ? 1 : 3;
  const table = { className: "ledger", ariaLabel: "From the time that passed to the official duration" };
  return h("table", table, ...shown.map((line) => row(line, decimals)));
}
