/** @import {Reading} from "./clock.js" */
import { clock, milliseconds } from "./format.js";
import { Tickline, hasCode } from "./tickline.js";
import { Viewer } from "./viewer.js";

const options = new URLSearchParams(location.search);
// Tokens often hold a plus sign, which a query's rules would read as a space.
const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
const id = decodeURIComponent(location.pathname.slice(location.pathname.lastIndexOf("/") + 1));
const delay_s = Number(options.get("delay") ?? 2);
const viewer = new Viewer(new Tickline({ token }).match(id), Math.round(delay_s * 1e6));
const [timer, state, debug] = ["timer", "state", "debug"].map(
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

function draw() {
  const reading = viewer.draw();
  show(timer, reading.match_us === null ? "" : clock(reading.match_us, options.has("tenths") ? 1 : 0, true));
  show(state, caption());
  if (!debug.hidden) show(debug, diagnosis(reading));
  timer.dataset.matchUs = String(reading.match_us ?? "");
  requestAnimationFrame(draw);
}

debug.hidden = !options.has("debug");
addEventListener("hashchange", () => location.reload());
if (delay_s >= 0 && delay_s <= 3600) draw();
else show(state, "Give delay in seconds, from 0 to 3600");
