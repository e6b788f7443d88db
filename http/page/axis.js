/** @import {Epoch, Instant, Span} from "./tickline.js" */

/** @type {(span: Span) => boolean} */
const isTicking = (span) => !span.paused && span.phase !== "post";

/** @type {(utc: string) => number} */
export const utcToUs = (utc) => Date.parse(`${utc.slice(0, 19)}Z`) * 1000 + Number(utc.slice(20, 26));

/** @type {(us: number) => string} */
export const usToUtc = (us) =>
  `${new Date(Math.floor(us / 1e6) * 1000).toISOString().slice(0, 20)}${String(us % 1e6).padStart(6, "0")}Z`;

/** The scrub axis, which is recorded time, worked out from a match's spans with no request. */
export class Axis {
  /**
   * @param {Span[]} spans
   * @param {Epoch[]} [epochs] From the summary. They improve the guess of a frame in each epoch's last span.
   */
  constructor(spans, epochs = []) {
    const last = spans.at(-1);
    this.spans = spans;
    this.epochs = epochs;
    this.length_us = last ? last.recorded_us + last.length_us : 0;
  }

  /**
   * @param {number} recorded_us
   * @returns {number} The index of the span that holds it.
   */
  indexAt(recorded_us) {
    let [from, to] = [0, this.spans.length - 1];
    while (from < to) {
      const middle = Math.ceil((from + to) / 2);
      if (this.spans[middle].recorded_us <= recorded_us) from = middle;
      else to = middle - 1;
    }
    return from;
  }

  /**
   * Match time and session time are exact. The frame is a guess, and UTC misses any step of the wall clock inside the
   * span: a seek by `recorded_us` has them exactly.
   * @param {number} recorded_us
   * @returns {?Instant} Null outside the recording.
   */
  at(recorded_us) {
    if (!(this.length_us > 0 && recorded_us >= 0 && recorded_us <= this.length_us)) return null;
    const index = this.indexAt(recorded_us);
    const span = this.spans[index];
    const inside = recorded_us - span.recorded_us;
    const next = this.spans.at(index + 1);
    const until = next?.epoch === span.epoch ? next.frame : this.epochs.find((e) => e.epoch === span.epoch)?.last_frame;
    const frames = span.frame === null ? 0 : (until ?? span.frame) - span.frame;
    return {
      epoch: span.epoch,
      session_us: span.session_us + inside,
      recorded_us,
      frame: span.frame === null ? null : span.frame + Math.floor((frames * inside) / (span.length_us || 1)),
      match_us: span.match_us === null ? null : span.match_us + (isTicking(span) ? inside : 0),
      utc: span.utc === null ? null : usToUtc(utcToUs(span.utc) + inside),
      phase: span.phase,
      paused: span.paused,
      superseded: span.superseded,
    };
  }

  /** @returns {Span | undefined} The span that begins as the match ends. */
  firstPostSpan() {
    return this.spans.find((span) => span.phase === "post");
  }

  /**
   * @param {number} match_us
   * @returns {?number} The recorded time of the latest official instant with that match time, as a seek finds it.
   */
  recordedOf(match_us) {
    const end = this.firstPostSpan();
    if (end?.match_us === match_us) return end.recorded_us;
    for (let index = this.spans.length - 1; index >= 0; index--) {
      const span = this.spans[index];
      if (span.superseded || span.match_us === null) continue;
      // If the clock is set as a pause ends, the pause's value last holds a microsecond earlier.
      for (const inside of isTicking(span) ? [match_us - span.match_us] : [span.length_us, span.length_us - 1]) {
        const recorded_us = span.recorded_us + inside;
        const there = inside >= 0 && inside <= span.length_us ? this.at(recorded_us) : null;
        if (there?.match_us === match_us && !there.superseded) return recorded_us;
      }
    }
    return null;
  }

  /** @returns {{after: Span, length_us: ?number}[]} The gaps between epochs, each with the span that follows it. */
  outages() {
    return this.spans.flatMap((after, index) => {
      const before = this.spans[Math.max(index - 1, 0)];
      if (before.epoch === after.epoch) return [];
      const gap = before.utc && after.utc ? utcToUs(after.utc) - utcToUs(before.utc) - before.length_us : null;
      return [{ after, length_us: gap === null ? null : Math.max(gap, 0) }];
    });
  }
}
