/** The instant that a match's page is at. Whatever moves it or shows it goes through here. */
/** @import {Epoch, Instant, Match, Position, Query} from "./tickline.js" */
import { sleep } from "./sleep.js";
import { Turns } from "./turns.js";

const SETTLE_MS = 80;

/** @typedef {"user" | "video" | "page"} Cause */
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

/**
 * The user's latest action wins. A playing video and a refresh only ask in between, one request at a time, so that they
 * neither overtake the user nor starve on a slow network.
 */
export class Cursor {
  /** @type {?Shown} Null while a video shows what the recording lacks. */
  instant = null;
  /** @type {?Position} The same, once the service has given it. */
  position = null;
  /** @type {Query} The seek that finds it again. Several frames may share an instant, so one that named a frame is kept. */
  query = {};
  /** @type {Epoch[]} */
  epochs = [];
  /** The name of the video that positions are given in, or "". */
  video = "";
  #turns = new Turns();
  /** @type {?Cause} Who has the cursor until a reply comes. */
  #holder = null;
  /** @type {?number} A time of the playing video that waits to be asked for. */
  #video_us = null;
  #isStale = false;
  #timer = 0;
  #steps = 0;
  #isStepping = false;

  /**
   * @param {Match} match
   * @param {(cause: Cause) => void} onShow
   */
  constructor(match, onShow) {
    this.match = match;
    this.onShow = onShow;
  }

  /** Whether what is shown is about to give way to what the user asked for. */
  get isLeaving() {
    return this.#holder === "user";
  }

  /** @type {(holder: Cause) => () => boolean} */
  #hold(holder) {
    clearTimeout(this.#timer);
    [this.#holder, this.#video_us, this.#isStale] = [holder, null, false];
    return this.#turns.take();
  }

  /**
   * Shows what is known at once, and asks for the rest when the cursor rests.
   * @param {Instant} guess
   * @param {boolean} isDragging
   */
  preview(guess, isDragging) {
    this.#hold("user");
    [this.instant, this.position] = [guess, null];
    this.query = { epoch: guess.epoch, session_us: guess.session_us };
    this.onShow("user");
    if (!isDragging) this.#timer = setTimeout(() => this.tryTo(this.query), SETTLE_MS);
  }

  /** @type {(instant: Instant) => void} */
  goTo = (instant) => this.preview(instant, false);

  /**
   * It throws what the service refuses, unless another seek has come after it.
   * @param {Query} query
   * @param {Cause} [cause]
   * @param {Cause} [holder] The user may move the cursor by the video's own controls.
   */
  async seek(query, cause = "user", holder = cause) {
    const isLatest = this.#hold(holder);
    if (holder === "user") this.onShow("page");
    const reply = await this.match.seek({ ...query, in: this.video }).then(
      (at) => ({ at, error: null }),
      (error) => ({ at: null, error }),
    );
    if (!isLatest()) return;
    const { at, error } = reply;
    this.#holder = null;
    if (at)
      this.query = { epoch: at.epoch, ...("frame" in query ? { frame: at.frame } : { session_us: at.session_us }) };
    if (at || (cause === "video" && error.code === "not_recorded")) this.instant = this.position = at;
    this.onShow(at ? cause : "page");
    this.#askWhatWaits();
    if (!at) throw error;
  }

  /** @type {Cursor["seek"]} For a seek whose failure shows by itself. */
  tryTo = (...words) => this.seek(...words).catch(() => undefined);

  #askWhatWaits() {
    if (this.#holder) return;
    if (this.#video_us !== null) this.tryTo({ video_us: this.#video_us }, "video");
    else if (this.#isStale && this.instant) this.tryTo(this.query, "page");
  }

  /** @returns {Promise<Cursor>} Once it is where its user last sent it. */
  async settled() {
    while (this.isLeaving && this.position) await sleep(SETTLE_MS);
    return this;
  }

  /** @param {number} video_us Where a playing video has come to. */
  follow(video_us) {
    if (this.isLeaving) return;
    this.#video_us = video_us;
    this.#askWhatWaits();
  }

  /** What an instant means changes with a restore, a correction or a video. */
  refresh() {
    this.#isStale = true;
    this.#askWhatWaits();
  }

  /**
   * Steps that come while one is on its way are added up. Any other seek by the user ends them.
   * @param {number} frames
   */
  async step(frames) {
    this.#steps += frames;
    if (this.#isStepping) return;
    this.#isStepping = true;
    await this.settled();
    while (this.#steps !== 0 && this.instant) {
      const { position } = this;
      const query = position ? frameAfter(this.epochs, position, this.#steps) : this.query;
      if (position) this.#steps = 0;
      if (query) await this.tryTo(query);
      if (!this.position || this.isLeaving) break;
    }
    this.#steps = 0;
    this.#isStepping = false;
  }
}
