/** @import {Reading} from "./clock.js" */
import { clock, milliseconds } from "./format.js";
import { linkToken } from "./parts.js";
import { Tickline, hasCode } from "./tickline.js";
import { Viewer } from "./viewer.js";

const options = new URLSearchParams(location.search);
const token = linkToken();
const id = decodeURIComponent(location.pathname.slice(location.pathname.lastIndexOf("/") + 1));
const delay_s = Number(options.get("delay") ?? 2);
const idle_after_s = Number(options.get("idle_after") ?? 60);
const showsHud = options.get("timer") === "hud";
const decimals = options.has("tenths") ? 1 : 0;
const viewer = new Viewer(new Tickline({ token }).match(id), Math.round(delay_s * 1e6), Math.round(idle_after_s * 1e6));
const [period, timer, state, debug] = ["period", "timer", "state", "debug"].map(
  (name) => /** @type {HTMLElement} */ (document.getElementById(name)),
);

/** @returns {string} What the audience reads under the timer. */
function caption() {
  const { shown, trouble } = viewer;
  if (hasCode(trouble, "unauthorized")) return "Add #token= and a read token to this address";
  if (hasCode(trouble, "no_such_match")) return `Waiting for ${id}`;
  if (shown?.outcome) return shown.outcome === "ended" ? "Final" : "Abandoned";
  if (trouble || shown?.idle) return "No signal";
  if (shown?.phase === "lobby") return "Not started";
  return shown?.paused ? ["Paused", shown.label].filter(Boolean).join(": ") : "";
}

/**
 * @param {Reading} reading
 * @returns {string}
 */
function diagnosis({ server_us, bound_us, snapshot_age_us }) {
  const local_us = Date.now() * 1000;
  /** @type {(us: ?number) => string} */
  const timeOfDay = (us) => (us === null ? "–" : new Date(us / 1000).toISOString().slice(11));
  return [
    `server time   ${timeOfDay(server_us)}`,
    `local time    ${timeOfDay(local_us)}`,
    `offset        ${milliseconds(server_us === null ? null : server_us - local_us)} ± ${milliseconds(bound_us)}`,
    `snapshot age  ${milliseconds(snapshot_age_us)}`,
  ].join("\n");
}

/** @type {(element: HTMLElement, text: string) => void} */
function show(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A countdown that is stopped by a setting is still rounded as one.
let countsDown = false;

/**
 * Games show a digit for as long as the clock has not passed it, so a countdown reads 0:00 only when it is over.
 * @param {?number} hud_us
 * @returns {?number}
 */
function roundedAsGamesDo(hud_us) {
  const runs = viewer.shown?.hud_runs;
  if (runs !== "no") countsDown = runs === "down";
  const step = 10 ** (6 - decimals);
  return hud_us === null ? null : (countsDown ? Math.ceil : Math.floor)(hud_us / step) * step;
}

function draw() {
  const reading = viewer.draw();
  const us = showsHud ? roundedAsGamesDo(reading.hud_us) : reading.match_us;
  show(timer, us === null ? "" : clock(us, decimals, true));
  show(period, showsHud ? (viewer.shown?.period ?? "") : "");
  timer.dataset.hudLabel = viewer.shown?.hud_label ?? "";
  show(state, caption());
  if (!debug.hidden) show(debug, diagnosis(reading));
  timer.dataset.matchUs = String(reading.match_us ?? "");
  requestAnimationFrame(draw);
}

debug.hidden = !options.has("debug");
addEventListener("hashchange", () => location.reload());
if (!(delay_s >= 0 && delay_s <= 3600)) show(state, "Give delay in seconds, from 0 to 3600");
else if (!(idle_after_s >= 1 && idle_after_s <= 1e6)) show(state, "Give idle_after in seconds, from 1");
else if (!["match", "hud", null].includes(options.get("timer"))) show(state, "Give timer as match or hud");
else draw();
