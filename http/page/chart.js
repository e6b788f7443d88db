/** Played and paused time by UTC day. */
/** @import {Day, Tickline} from "./tickline.js" */
import { card, h, placed, swatch } from "./dom.js";
import { clock, counted, dayPlus, roundStep } from "./format.js";
import { address } from "./parts.js";

const DAYS_SHOWN = 28;

/** @type {(us: number) => string} */
const amount = (us) => (us === 0 ? "0" : us % 3600e6 === 0 ? `${(us / 3600e6).toLocaleString("en")} h` : clock(us, 3));

/**
 * @param {Day} day
 * @param {number} top_us
 * @param {URLSearchParams} query
 * @returns {HTMLElement}
 */
function bar({ day, matches, played_us, paused_us }, top_us, query) {
  const title = `${day}: ${counted(matches, "match", "matches")}, played ${clock(played_us, 0)}, paused ${clock(paused_us, 0)}`;
  const href = address({ day, tag: query.getAll("tag"), until: query.get("until") });
  return h(
    "a",
    { href, title, ariaLabel: title, ariaCurrent: String(day === query.get("day")) },
    paused_us > 0 && placed(h("i", "pause"), { height: paused_us / top_us }),
    placed(h("i", "play"), { height: played_us / top_us }),
  );
}

/**
 * @param {Tickline} service
 * @param {string} newest The day of the newest match, whose play may run on into later ones.
 * @param {URLSearchParams} query
 * @returns {Promise<HTMLElement>}
 */
export async function dayChart(service, newest, query) {
  const until = query.get("until")?.match(/^\d{4}-\d\d-\d\d$/)?.[0];
  const days = await service.days({ from: dayPlus(until ?? newest, 1 - DAYS_SHOWN), to: until });
  const last = until ?? days.at(-1)?.day ?? newest;
  const shown = Array.from({ length: DAYS_SHOWN }, (_, index) => dayPlus(last, index + 1 - DAYS_SHOWN));
  const most_us = Math.max(1e6, ...days.map((day) => day.played_us + day.paused_us));
  const step_us = roundStep(most_us / 4);
  const steps = Math.ceil(most_us / step_us);
  const lines = Array.from({ length: steps + 1 }, (_, index) =>
    placed(h("div", "gridline", h("span", {}, amount(index * step_us))), { bottom: index / steps }),
  );
  const bars = shown.map((name) => {
    const day = days.find((candidate) => candidate.day === name);
    return day ? bar(day, steps * step_us, query) : h("span");
  });
  const names = shown.map((name, index) => h("span", {}, index % 7 === 6 && h("time", {}, name.slice(5))));
  /** @type {(text: string, to: string) => HTMLElement} */
  const link = (text, to) => h("a", { href: address({ until: to < newest ? to : null }), className: "button" }, text);
  return card(
    "Time by UTC day",
    h(
      "div",
      "toolbar",
      h(
        "div",
        "legend",
        swatch("play", "Played"),
        swatch("pause", "Paused"),
        h("span", "quiet", `${shown[0]} to ${last}`),
      ),
      h(
        "nav",
        { ariaLabel: "Days" },
        link("Earlier", dayPlus(last, -DAYS_SHOWN)),
        until && link("Later", dayPlus(last, DAYS_SHOWN)),
      ),
    ),
    h("div", "chart", h("div", "plot", ...lines, h("div", "bars", ...bars)), h("div", "bars names", ...names)),
  );
}
