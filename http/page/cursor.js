/** The instant that a match's page is at. Whatever moves it or shows it goes through here. */
/** @import {Epoch, Instant, Match, Position, Query} from "./tickline.js" */

const SETTLE_MS = 80;

/** @typedef {Instant & Partial<Position>} Shown Without the rest of a position, it is a guess from the spans. */

/**
 * @param {Epoch[]} epochs
 * @param {Position} from
 * @param {number} steps
 * @returns {?Query} The frame that many on, also in another epoch, or else the match's first or last.
 */
function frameAfter(epochs, from, steps) {
  const runs = epochs.flatMap(({ epoch, first_frame: first, last_frame: last }) =>
    first === null || last === null ? [] : [{ epoch, first, last }],
  );
  let index = runs.filter(({ epoch }) => epoch < from.epoch).length;
  let offset = steps + (from.frame !== null ? from.frame - runs[index].first : steps > 0 ? -1 : 0);
  /** @type {(at: number) => number} */
  const size = (at) => runs[at].last - runs[at].first + 1;
  while (offset < 0 && index > 0) offset += size(--index);
  while (index < runs.length - 1 && offset >= size(index)) offset -= size(index++);
  return index < runs.length
    ? { epoch: runs[index].epoch, frame: runs[index].first + Math.max(0, Math.min(offset, size(index) - 1)) }
    : null;
}

export class Cursor {
  /** @type {?Shown} */
  instant = null;
  /** @type {?Position} The same, once the service has given it. */
  position = null;
  /** @type {Query} The seek that finds it again. Several frames may share an instant, so one that named a frame is kept. */
  query = {};
  /** @type {Epoch[]} */
  epochs = [];
  /** The name of the video that positions are given in, or "". */
  video = "";
  isDragging = false;
  #asked = 0;
  #answered = 0;
  #timer = 0;
  #steps = 0;
  #isStepping = false;

  /**
   * @param {Match} match
   * @param {(cause: "user" | "video" | "page") => void} onShow
   */
  constructor(match, onShow) {
    this.match = match;
    this.onShow = onShow;
  }

  /**
   * Shows what the spans say at once, and asks for the rest when the cursor rests.
   * @param {Instant} guess
   * @param {boolean} isDragging
   */
  preview(guess, isDragging) {
    this.#asked++;
    clearTimeout(this.#timer);
    [this.instant, this.position, this.isDragging] = [guess, null, isDragging];
    this.query = { epoch: guess.epoch, session_us: guess.session_us };
    this.onShow("user");
    if (!isDragging) this.#timer = setTimeout(() => this.tryTo(this.query), SETTLE_MS);
  }

  /**
   * It throws what the service refuses, unless another seek has come after it.
   * @param {Query} query
   * @param {"user" | "video" | "page"} [cause]
   */
  async seek(query, cause = "user") {
    const asked = ++this.#asked;
    clearTimeout(this.#timer);
    try {
      const at = await this.match.seek({ ...query, in: this.video });
      if (asked !== this.#asked) return;
      this.instant = this.position = at;
      this.query =
        "frame" in query ? { epoch: at.epoch, frame: at.frame } : { epoch: at.epoch, session_us: at.session_us };
      this.onShow(cause);
    } catch (error) {
      if (asked === this.#asked) throw error;
    } finally {
      this.#answered = Math.max(this.#answered, asked);
    }
  }

  /** @type {Cursor["seek"]} For a seek that fails only with the service, of which the page warns anyway. */
  tryTo = (query, cause) => this.seek(query, cause).catch(() => undefined);

  /** @type {(instant: Instant) => Promise<void>} */
  goTo = ({ epoch, session_us }) => this.tryTo({ epoch, session_us });

  /** What an instant means changes with a restore, a correction or a video. A seek that is under way will show that. */
  async refresh() {
    if (this.instant && !this.isDragging && this.#answered === this.#asked) await this.tryTo(this.query, "page");
  }

  /**
   * Steps that come while one is on its way are added up.
   * @param {number} frames
   */
  async step(frames) {
    this.#steps += frames;
    if (this.#isStepping) return;
    this.#isStepping = true;
    if (!this.position) await this.tryTo(this.query);
    while (this.#steps !== 0 && this.position) {
      const query = frameAfter(this.epochs, this.position, this.#steps);
      this.#steps = 0;
      if (query) await this.tryTo(query);
    }
    this.#steps = 0;
    this.#isStepping = false;
  }
}
