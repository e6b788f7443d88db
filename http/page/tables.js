/** A match's periods, pauses and client verdicts. */
/** @import {Instant, Pauses, Period, Verdict} from "./tickline.js" */
/** @import {Child} from "./dom.js" */
import { button, card, fill, h, table } from "./dom.js";
import { clock, count } from "./format.js";

const ROWS_AT_ONCE = 50;
/** @type {Record<string, string | undefined>} */
const VERDICTS = { clean: "✓ Keeps time", fast: "▲ Runs fast", slow: "▼ Runs slow", unknown: "Too few claims" };

/**
 * A card that is hidden while it has no rows, and keeps its place for the keyboard while a match grows.
 * @template Item
 * @param {string} title
 * @param {string[]} headings
 * @param {(item: Item) => Child[]} cells
 * @param {string} [note]
 */
function listing(title, headings, cells, note) {
  const rows = h("div");
  const more = button("Show more", () => ((most += 10 * ROWS_AT_ONCE), draw()));
  const element = card(title, note && h("p", "quiet", note), rows, more);
  /** @type {Item[]} */
  let items = [];
  let most = ROWS_AT_ONCE;

  function draw() {
    const focused = [...rows.querySelectorAll("button")].findIndex((row) => row === document.activeElement);
    element.hidden = items.length === 0;
    more.hidden = items.length <= most;
    fill(rows, [table(headings, items.slice(0, most).map(cells))]);
    rows.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  return { element, show: (/** @type {Item[]} */ fresh) => ((items = fresh), draw()) };
}

/** @param {(instant: Instant) => unknown} goTo */
export function matchTables(goTo) {
  const periods = listing("Periods", ["Period", "Begins ", "Played ", "Paused "], (/** @type {Period} */ period) => [
    h(
      "span",
      {},
      button(period.label ?? "", () => goTo(period), period.superseded ? "link struck" : "link"),
      period.superseded && h("span", "quiet", " superseded"),
    ),
    ...[period.match_us, period.played_us, period.paused_us].map((us) => clock(us, 1, true)),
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
    "A verdict is evidence for a person to weigh, not proof.",
  );
  return { periods, pauses, clients, element: h("div", "columns", periods.element, pauses.element, clients.element) };
}
