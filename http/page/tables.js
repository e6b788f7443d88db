/** A match's lists: periods, pauses, marks and client verdicts. */
/** @import {Instant, Mark, Pauses, Period, Verdict} from "./tickline.js" */
/** @import {Child} from "./dom.js" */
import { button, card, h, patch, table } from "./dom.js";
import { clock, count } from "./format.js";

const ROWS_AT_ONCE = 30;
/** @type {Record<string, string | undefined>} */
const VERDICTS = { clean: "✓ Keeps time", fast: "▲ Runs fast", slow: "▼ Runs slow", unknown: "Too few claims" };

/**
 * A card that is hidden while it has no rows.
 * @template Item
 * @param {string} title
 * @param {string[]} headings
 * @param {(item: Item) => Child[]} cells
 * @param {HTMLElement} [above]
 */
export function listing(title, headings, cells, above) {
  const rows = h("div");
  const more = button("Show more", () => ((most += 10 * ROWS_AT_ONCE), draw()));
  const element = card(title, above, rows, more);
  /** @type {Item[]} */
  let items = [];
  let most = ROWS_AT_ONCE;

  function draw() {
    element.hidden = items.length === 0;
    more.hidden = items.length <= most;
    patch(rows, [table(headings, items.slice(0, most).map(cells))]);
  }

  element.hidden = true;
  return { element, show: (/** @type {Item[]} */ fresh) => ((items = fresh), draw()) };
}

/** @type {(moment: Mark, name: string, goTo: (instant: Instant) => unknown) => HTMLElement} */
export const momentLink = (moment, name, goTo) =>
  h(
    "span",
    {},
    button(name, () => goTo(moment), moment.superseded ? "link struck" : "link"),
    moment.superseded && h("span", "quiet", " superseded"),
  );

/** @param {(instant: Instant) => unknown} goTo */
export function matchTables(goTo) {
  const periods = listing("Periods", ["Period", "Begins ", "Played ", "Paused "], (/** @type {Period} */ period) => [
    momentLink(period, period.label ?? "", goTo),
    ...[period.match_us, period.played_us, period.paused_us].map((us) => clock(us, 1, true)),
  ]);
  const marks = listing("Marks", ["Mark", "Period", "Match time "], (/** @type {Mark} */ mark) => [
    momentLink(mark, mark.label ?? "Mark", goTo),
    mark.period,
    clock(mark.match_us, 1, true),
  ]);
  const pauses = listing("Pauses", ["Label", "Count ", "In all "], (/** @type {Pauses["by_label"][0]} */ tally) => [
    tally.label ?? h("span", "quiet", "No label"),
    count(tally.count),
    clock(tally.total_us, 1, true),
  ]);
  const clients = listing(
    "Client clocks",
    ["Client", "Verdict", "Rate ", "Claims "],
    (/** @type {Verdict} */ found) => [
      found.client,
      h("span", `verdict ${found.verdict}`, VERDICTS[found.verdict] ?? found.verdict),
      found.rate_ppm === null ? "–" : `${found.rate_ppm > 0 ? "+" : ""}${(found.rate_ppm / 1e4).toFixed(2)}%`,
      count(found.claims),
    ],
    h("p", "quiet", "A verdict is evidence for a person to weigh, not proof."),
  );
  return { periods, pauses, marks, clients };
}
