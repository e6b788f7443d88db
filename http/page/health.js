/** Tick health: the time between frames, on a scale of ratios so that both jitter and a stall show. */
/** @import {Bucket, Match} from "./tickline.js" */
/** @import {View} from "./tracks.js" */
import { button, fill, h, patch, placed } from "./dom.js";
import { count, milliseconds } from "./format.js";
import { shareOf } from "./tracks.js";
import { Turns } from "./turns.js";

const BUCKET_PIXELS = 4;
const SETTLE_MS = 120;
const STALL_FACTOR = 3;

/** @typedef {{recorded_us: number, length_us: number, min_us: number, mean_us: number, max_us: number,
 *   max_epoch: number, max_frame: number}} Filled */

/** @type {(bucket: Bucket) => bucket is Bucket & Filled} */
const isFilled = (bucket) => bucket.count > 0;

/**
 * @param {View} view
 * @param {Filled[]} buckets
 * @param {number} usual_us
 * @returns {HTMLElement[]}
 */
function plot(view, buckets, usual_us) {
  const low = usual_us / 2;
  const high = Math.max(usual_us * 2, ...buckets.map((bucket) => bucket.max_us)) * 1.25;
  /** @type {(us: number) => number} */
  const height = (us) => Math.log(Math.max(us, low) / low) / Math.log(high / low);
  const levels = [usual_us, high / 1.25].map((us) =>
    placed(h("div", "gridline", h("span", {}, milliseconds(us))), { bottom: height(us) }),
  );
  const bars = buckets.flatMap(({ recorded_us, length_us, min_us, mean_us, max_us }) => {
    const across = { left: shareOf(view, recorded_us), width: length_us / (view.to - view.from) };
    const title = `least ${milliseconds(min_us)}, mean ${milliseconds(mean_us)}, greatest ${milliseconds(max_us)}`;
    const className = max_us >= STALL_FACTOR * usual_us ? "range stall" : "range";
    return [
      placed(h("i", { className, title }), { ...across, bottom: height(min_us), top: 1 - height(max_us) }),
      placed(h("i", "mean"), { ...across, bottom: height(mean_us) }),
    ];
  });
  return [...bars, ...levels];
}

/**
 * A wait counts where it begins, so the one that is under way at the view's left edge is asked for apart.
 * @type {(match: Match, view: View) => Promise<Bucket[]>}
 */
async function waitAtEdge(match, { from, to, pixels }) {
  const { epoch, recorded_frame: frame } = await match.seek({ recorded_us: from });
  const from_us = frame === null ? from : (await match.seek({ epoch, frame })).recorded_us;
  const [bucket] = from_us < from ? await match.intervals({ buckets: 1, from_us, to_us: from }) : [];
  const reaches = bucket && from_us + (bucket.max_us ?? 0) * bucket.count > from;
  return reaches ? [{ ...bucket, recorded_us: from, length_us: ((to - from) * BUCKET_PIXELS) / pixels }] : [];
}

/** @type {(match: Match, view: View) => Promise<Filled[]>} */
async function fetchBuckets(match, view) {
  const query = { buckets: Math.ceil(view.pixels / BUCKET_PIXELS), from_us: view.from, to_us: view.to };
  const parts = await Promise.all([view.from > 0 ? waitAtEdge(match, view) : [], match.intervals(query)]);
  return parts.flat().filter(isFilled);
}

export class Health {
  plot = h("div", "health");
  summary = h("p", "health-summary");
  #timer = 0;
  #turns = new Turns();
  /** @type {?View} */
  #view = null;

  /**
   * @param {Match} match
   * @param {(epoch: number, frame: number) => void} goTo
   */
  constructor(match, goTo) {
    this.match = match;
    this.goTo = goTo;
  }

  /**
   * It waits for the view to settle, so that a zoom asks once.
   * @param {View} view
   */
  show(view) {
    // A live match's whole view only grows, so what was said of it still holds meanwhile.
    const hasGrown = view.from === 0 && this.#view?.from === 0 && Math.abs(view.to / this.#view.to - 1) < 0.25;
    const isLatest = this.#turns.take();
    if (!hasGrown) this.#say("…");
    this.#view = view;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      const buckets = await fetchBuckets(this.match, view).catch(() => null);
      if (!isLatest()) return;
      if (buckets?.length) this.#draw(view, buckets);
      else this.#say(buckets ? "No frames run here." : "The frames' times could not be read.");
    }, SETTLE_MS);
  }

  /** @param {string} text In place of a plot. */
  #say(text) {
    fill(this.plot, []);
    patch(this.summary, [text]);
  }

  /**
   * @param {View} view
   * @param {Filled[]} buckets
   */
  #draw(view, buckets) {
    const usual_us = Math.max(buckets.map((bucket) => bucket.mean_us).sort((a, b) => a - b)[buckets.length >> 1], 1);
    const worst = buckets.reduce((a, b) => (b.max_us > a.max_us ? b : a));
    const rate = (1e6 / usual_us).toLocaleString("en", { maximumSignificantDigits: 3 });
    fill(this.plot, plot(view, buckets, usual_us));
    const { max_epoch, max_frame } = worst;
    patch(this.summary, [
      `Frames usually come ${milliseconds(usual_us)} apart (${rate} a second). The longest wait in view is `,
      h("b", {}, milliseconds(worst.max_us)),
      ", after ",
      button(`frame ${count(max_frame)}`, () => this.goTo(max_epoch, max_frame), "link"),
      ".",
    ]);
  }
}
