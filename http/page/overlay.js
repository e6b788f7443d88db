/** @import {Reading} from "./clock.js" */
import { clock, milliseconds } from "./format.js";
import { linkToken } from "./parts.js";
import { sleep } from "./sleep.js";
import { Tickline, hasCode } from "./tickline.js";
import { DelayedTimer } from "./timer.js";
import { Viewer } from "./viewer.js";

/** Stands in for the viewer while a prefix has no match. */
class Nobody {
  shown = null;
  /** @type {unknown} */
  trouble = null;
  isCutOff = false;
  draw = () => new DelayedTimer().draw(0, 0);
  close() {}
}

const options = new URLSearchParams(location.search);
const token = linkToken() ?? sessionStorage.getItem("token");
const prefix = options.get("prefix");
let id = decodeURIComponent(location.pathname.slice(location.pathname.lastIndexOf("/") + 1));
const delay_s = Number(options.get("delay") ?? 2);
const idle_after_s = Number(options.get("idle_after") ?? 60);
const showsHud = options.get("timer") === "hud";
const decimals = options.has("tenths") ? 1 : 0;
const service = new Tickline({ token });
const view = () => new Viewer(service.match(id), Math.round(delay_s * 1e6), Math.round(idle_after_s * 1e6));
/** @type {Pick<Viewer, "shown" | "trouble" | "isCutOff" | "draw" | "close">} */
let viewer = id ? view() : new Nobody();
const [period, timer, state, debug] = ["period", "timer", "state", "debug"].map(
  (name) => /** @type {HTMLElement} */ (document.getElementById(name)),
);

/** @returns {string} What the audience reads under the timer. */
function caption() {
  const { shown, trouble } = viewer;
  if (hasCode(trouble, "unauthorized")) return "Add #token= and a read token to this address";
  if (hasCode(trouble, "forbidden")) return "This address's token does not cover the match";
  if (hasCode(trouble, "no_such_match") || (!id && !trouble)) return `Waiting for ${prefix ? "a match" : id}`;
  if (shown?.outcome) return shown.outcome === "ended" ? "Final" : "Abandoned";
  if (trouble || viewer.isCutOff || shown?.idle) return "No signal";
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

/**
 * Goes from each match to the next: the newest that is live, or else the newest of all.
 * @param {string} prefix
 */
async function follow(prefix) {
  /** @type {(filter: {active_within_s?: number}) => Promise<string | undefined>} */
  const newest = async (filter) =>
    (await service.matches({ prefix, order: "newest", limit: 1, ...filter })).matches[0]?.id;
  for (; ; await sleep(1000)) {
    try {
      const latest = (await newest({ active_within_s: 6 * 3600 })) ?? (await newest({})) ?? "";
      if (latest === id && id) continue;
      viewer.close();
      id = latest;
      viewer = id ? view() : new Nobody();
    } catch (error) {
      if (!id) viewer.trouble = error;
    }
  }
}

function draw() {
  const reading = viewer.draw();
  const us = showsHud ? roundedAsGamesDo(reading.hud_us) : reading.match_us;
  show(timer, us === null ? "" : clock(us, decimals, true));
  show(period, showsHud ? [viewer.shown?.period, viewer.shown?.hud_label].filter(Boolean).join(" · ") : "");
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
else if (!id === !prefix) show(state, "Give either a match's id or ?prefix= in this address");
else {
  if (prefix) follow(prefix);
  draw();
}
