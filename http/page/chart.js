/** Played and paused time by UTC day, and the chosen day's figures. */
/** @import {Filter} from "./filter.js" */
/** @import {Day, Tickline} from "./tickline.js" */
import { card, h, placed, swatch } from "./dom.js";
import { addressWith, whose } from "./filter.js";
import { clock, count, counted, dayPlus, roundStep } from "./format.js";

const DAYS_SHOWN = 28;

/** @type {(us: number) => string} */
const amount = (us) => (us === 0 ? "0" : us % 3600e6 === 0 ? `${(us / 3600e6).toLocaleString("en")} h` : clock(us, 3));

/**
 * @param {Day} day
 * @param {number} top_us
 * @param {Filter} filter
 * @returns {HTMLElement}
 */
function bar({ day, matches, played_us, paused_us }, top_us, filter) {
  const title = `${day}: ${counted(matches, "match", "matches")}, played ${clock(played_us, 0)}, paused ${clock(paused_us, 0)}`;
  const href = addressWith(filter, { day: day === filter.day ? null : day });
  return h(
    "a",
    { href, title, ariaLabel: title, ariaCurrent: String(day === filter.day) },
    paused_us > 0 && placed(h("i", "pause"), { height: paused_us / top_us }),
    placed(h("i", "play"), { height: played_us / top_us }),
  );
}

/** @type {(days: Day[], shown: string[], filter: Filter) => HTMLElement} */
function plot(days, shown, filter) {
  const most_us = Math.max(1e6, ...days.map((day) => day.played_us + day.paused_us));
  const step_us = roundStep(most_us / 3);
  const steps = Math.ceil(most_us / step_us);
  const lines = Array.from({ length: steps + 1 }, (_, index) =>
    placed(h("div", "gridline", h("span", {}, amount(index * step_us))), { bottom: index / steps }),
  );
  const bars = shown.map((name) => {
    const day = days.find((candidate) => candidate.day === name);
    return day ? bar(day, steps * step_us, filter) : h("span");
  });
  const names = shown.map((name, index) => h("span", {}, index % 7 === 6 && h("time", {}, name.slice(5))));
  return h(
    "div",
    "chart",
    h("div", "plot", h("div", {}, ...lines), h("div", "bars", ...bars)),
    h("div", "bars names", ...names),
  );
}

/** @type {(name: string, day?: Day) => HTMLElement} */
function figures(name, day) {
  const entries = {
    "UTC day": name,
    "Matches": count(day?.matches ?? 0),
    "Ended": count(day?.ended ?? 0),
    "Played": clock(day?.played_us ?? 0, 0),
    "Paused": clock(day?.paused_us ?? 0, 0),
    "Median": clock(day?.match_us?.p50 ?? null, 0),
    "Longest": clock(day?.match_us?.max ?? null, 0),
  };
  return h(
    "dl",
    "figures",
    ...Object.entries(entries).map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );
}

/**
 * @param {Tickline} service
 * @param {Filter} filter
 * @returns {Promise<?HTMLElement>} Null if no match that fits has a day.
 */
export async function dayChart(service, filter) {
  const newest = (await service.matches({ ...whose(filter), order: "newest", limit: 1 })).matches.at(0)?.day;
  if (!newest) return null;
  // The newest match's play may run on into later days.
  const { day } = filter;
  const end = filter.until ?? newest;
  const isInView = !day || (day > dayPlus(end, 2 - DAYS_SHOWN) && (!filter.until || day <= end));
  const until = isInView ? filter.until : day;
  const days = await service.days({ ...whose(filter), from: dayPlus(until ?? newest, 1 - DAYS_SHOWN), to: until });
  const last = until ?? days.at(-1)?.day ?? newest;
  const shown = Array.from({ length: DAYS_SHOWN }, (_, index) => dayPlus(last, index + 1 - DAYS_SHOWN));
  const chosen = day ?? days.at(-1)?.day ?? last;

  /** @type {(text: string, to: string) => HTMLElement} */
  const link = (text, to) =>
    h("a", { href: addressWith(filter, { day: null, until: to < newest ? to : null }), className: "button" }, text);
  const legend = [swatch("play", "Played"), swatch("pause", "Paused"), h("span", "quiet", `${shown[0]} to ${last}`)];
  const links = [link("Earlier", dayPlus(last, -DAYS_SHOWN)), until && link("Later", dayPlus(last, DAYS_SHOWN))];
  return card(
    "Time by UTC day",
    h("div", "toolbar", h("div", "legend", ...legend), h("nav", { ariaLabel: "Days" }, ...links)),
    plot(days, shown, filter),
    figures(
      chosen,
      days.find((candidate) => candidate.day === chosen),
    ),
  );
}
