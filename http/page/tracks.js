/** Draws the rows of the timeline for the part of it that is in view. */
/** @import {Contents} from "./contents.js" */
/** @import {Axis, Mark} from "./tickline.js" */
import { h, placed } from "./dom.js";
import { KINDS, clock, kindOf, roundStep } from "./format.js";

/**
 * @typedef {{from: number, to: number, pixels: number}} View In recorded microseconds.
 * @typedef {{from: number, to: number, className: string, text: string, title?: string}} Block
 */

const LEAST_TEXT_PIXELS = 36;
const TICK_PIXELS = 90;
const LETTER_PIXELS = 7;

/** @type {(view: View, us: number) => number} */
export const shareOf = (view, us) => (us - view.from) / (view.to - view.from);

/** @type {(text: string, pixels: number, isPeriod: boolean) => string} Rounds differ only in their numbers, which a cut would take off. */
function fitted(text, pixels, isPeriod) {
  const number = isPeriod && (text.length + 2) * LETTER_PIXELS > pixels ? text.match(/\d+(?=\D*$)/)?.[0] : undefined;
  if (number) return number.length * LETTER_PIXELS + 2 <= pixels ? number : "";
  return pixels >= LEAST_TEXT_PIXELS ? text : "";
}

/**
 * Blocks that would share a pixel with two before them are left out, so a row's cost does not grow with the match.
 * @param {string} name
 * @param {View} view
 * @param {Block[]} blocks
 * @returns {HTMLElement | false}
 */
function row(name, view, blocks) {
  const drawn = [];
  for (let index = 0, edges = [-1, -1]; index < blocks.length; index++) {
    const { from, to, className, text, title = text } = blocks[index];
    const [left, right] = [Math.max(shareOf(view, from), 0), Math.min(shareOf(view, to), 1)];
    if (right < left || (right === left && to > from) || (right - edges[0]) * view.pixels < 1) continue;
    edges = [edges[1], right];
    const shown = fitted(text, (right - left) * view.pixels, name === "periods");
    drawn.push(placed(h("div", { className, title }, shown && h("span", {}, shown)), { left, width: right - left }));
  }
  return blocks.length > 0 && h("div", `track ${name}`, ...drawn);
}

/** @type {(axis: Axis) => Block[]} */
function epochBlocks(axis) {
  const starts = axis.spans.slice(0, 1).map((after) => ({ after, length_us: /** @type {?number} */ (null) }));
  return [...starts, ...axis.outages()].map(({ after, length_us }, index, all) => ({
    from: after.recorded_us,
    to: all[index + 1]?.after.recorded_us ?? axis.length_us,
    className: index > 0 ? "after-outage" : "",
    text: `Epoch ${after.epoch}${index > 0 ? `, after an outage${length_us === null ? "" : ` of ${clock(length_us)}`}` : ""}`,
  }));
}

/** @type {(axis: Axis) => Block[]} */
const spanBlocks = (axis) =>
  axis.spans.map((span) => ({
    from: span.recorded_us,
    to: span.recorded_us + span.length_us,
    className: kindOf(span),
    text: kindOf(span) === "play" ? clock(span.length_us) : "",
    title: `${KINDS[kindOf(span)]}, ${clock(span.length_us)}${span.label ? `: ${span.label}` : ""}`,
  }));

/** @type {(marks: Mark[], end: number, unnamed: string) => Block[]} */
const markBlocks = (marks, end, unnamed) =>
  marks.map((mark, index) => ({
    from: mark.recorded_us,
    to: marks[index + 1]?.recorded_us ?? end,
    className: mark.superseded ? "struck" : "",
    text: mark.label ?? unnamed,
    title: `${mark.label ?? unnamed} at ${clock(mark.match_us)}${mark.superseded ? ", superseded" : ""}`,
  }));

/**
 * They come from the events, since the list of periods has only the official ones. A restore goes back into an earlier
 * period.
 * @type {(contents: Contents) => Block[]}
 */
function periodBlocks({ axis, events, periods }) {
  const official = new Set(periods.map(({ recorded_us }) => recorded_us));
  const end = axis.firstPostSpan()?.recorded_us ?? axis.length_us;
  const turns = events
    .filter(({ event }) => ["period", "restore", "restart"].includes(event))
    .map((turn) =>
      turn.event === "period"
        ? { ...turn, superseded: !official.has(turn.recorded_us) }
        : { ...turn, label: turn.period },
    )
    .filter(({ event, label }, index, all) => event === "period" || label !== (all[index - 1]?.label ?? null));
  return markBlocks(turns, end, "").filter(({ text }) => text);
}

/** @type {(view: View) => Block[]} */
function tickBlocks({ from, to, pixels }) {
  const step = roundStep(((to - from) * TICK_PIXELS) / pixels);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => {
    const at = (first + index) * step;
    return { from: at, to: at + step, className: "", text: (to - at) / step < 0.6 ? "" : clock(at, 3) };
  });
}

export class Tracks {
  /** @param {Contents} contents */
  constructor(contents) {
    const { axis, marks, sets } = contents;
    /** @type {[name: string, blocks: Block[]][]} */
    this.rows = [
      ["epochs", epochBlocks(axis)],
      ["spans", spanBlocks(axis)],
      ["periods", periodBlocks(contents)],
      ["marks", markBlocks(marks, axis.length_us, "Mark")],
    ];
    for (const { name, annotations } of sets)
      this.rows.push(["annotations", markBlocks(annotations, axis.length_us, name)]);
  }

  /** @type {(view: View) => (HTMLElement | false)[]} */
  draw = (view) => [
    ...this.rows.map(([name, blocks]) => row(name, view, blocks)),
    row("ticks", view, tickBlocks(view)),
  ];
}
