/** @import {Match, Snapshot} from "./tickline.js" */
/** @import {Reading} from "./clock.js" */
import { ClientClock } from "./clock.js";
import { sleep } from "./sleep.js";
import { hasCode } from "./tickline.js";

const MOST_HELD = 4096;
const QUICK_REQUESTS = 8;
const RETRY_MS = 1000;
const UNSEEN_AFTER_US = 1_000_000;

const localTime = () => Math.round(performance.now() * 1000);

/** A live match's timer, run a little behind so that it stops on a pause's exact value. */
export class Viewer {
  #clock = new ClientClock();
  /** @type {Snapshot[]} */
  #held = [];
  #timer = -Infinity;
  #drawn = 0;
  /** @type {?number} */
  #offset = null;
  #following = true;
  /** @type {?Snapshot} The snapshot in force. */
  shown = null;
  /** @type {unknown} Why there is no stream, or null while there is one. */
  trouble = null;

  /**
   * @param {Match} match
   * @param {number} [delay_us]
   */
  constructor(match, delay_us = 2_000_000) {
    this.delay_us = delay_us;
    this.#readStream(match);
    this.#askTime(match);
  }

  close() {
    this.#following = false;
  }

  /** @param {Match} match */
  async #readStream(match) {
    for (; this.#following; await sleep(RETRY_MS)) {
      try {
        for await (const snapshot of match.snapshots()) {
          if (!this.#following) return;
          if (this.trouble) this.#clock.reset();
          this.trouble = null;
          if (this.#held.push(snapshot) > MOST_HELD) this.#held.shift();
        }
        this.trouble = new Error("the service ended the stream");
      } catch (error) {
        this.trouble = error;
        // The next match under this id starts from its own time.
        if (hasCode(error, "no_such_match")) this.#forgetMatch();
      }
    }
  }

  #forgetMatch() {
    this.#clock = new ClientClock();
    this.#held = [];
    this.shown = this.#offset = null;
  }

  /** @param {Match} match */
  async #askTime(match) {
    for (let asked = 1; this.#following; await sleep(asked++ < QUICK_REQUESTS ? RETRY_MS / 10 : RETRY_MS)) {
      const left = localTime();
      const reply = await match.service.time(AbortSignal.timeout(2 * RETRY_MS)).catch(() => null);
      if (reply) this.#clock.exchange(left, reply, localTime());
    }
  }

  /**
   * The first snapshot is shown at once, as the match would have stood a moment before it.
   * @param {number} now
   */
  #releaseDue(now) {
    for (; this.#offset !== null && this.#held.length > 0; this.#held.shift()) {
      const next = this.#held[0];
      const early = Math.max(next.server_us + this.delay_us - (now + this.#offset), 0);
      if (early > 0 && (this.shown || (!next.paused && early > next.match_us))) return;
      const server_us = next.server_us + this.delay_us - early;
      if (!this.#clock.snapshot({ ...next, server_us, match_us: next.match_us - (next.paused ? 0 : early) }, now))
        continue;
      if (next.restores !== this.shown?.restores) this.#timer = -Infinity;
      this.shown = next;
    }
  }

  /**
   * Call it for each frame that is drawn.
   * @returns {Reading}
   */
  draw() {
    const now = localTime();
    // A hidden page draws nothing, and a pause may have come and gone meanwhile.
    if (now - this.#drawn > UNSEEN_AFTER_US) this.#clock.forgetTimer();
    this.#drawn = now;
    this.#releaseDue(now);
    const reading = this.#clock.draw(now);
    this.#offset = reading.bound_us === null || reading.server_us === null ? null : reading.server_us - now;
    if (!this.shown || reading.match_us === null) return reading;
    let timer = this.shown.paused ? this.shown.match_us : reading.match_us;
    for (const next of this.#held) {
      if (next.restores !== this.shown.restores) break;
      if (next.paused) timer = Math.min(timer, next.match_us);
    }
    this.#timer = Math.max(this.#timer, timer);
    return { ...reading, match_us: this.#timer };
  }
}
