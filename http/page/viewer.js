/** @import {Match, Snapshot} from "./tickline.js" */
/** @import {Reading} from "./clock.js" */
import { sleep } from "./sleep.js";
import { hasCode } from "./tickline.js";
import { DelayedTimer } from "./timer.js";

const QUICK_REQUESTS = 8;
const RETRY_MS = 1000;
const UNSEEN_AFTER_US = 1_000_000;
const USUAL_IDLE_AFTER_US = 60_000_000;

const localTime = () => Math.round(performance.now() * 1000);

/** A live match's timer, run a little behind so that it stops on a pause's exact value. */
export class Viewer {
  #timer = new DelayedTimer();
  #drawn = 0;
  #following = true;
  /** When the service last answered, with the stream open. */
  #heard = localTime();
  /** @type {unknown} Why there is no stream, or null while there is one. */
  trouble = null;

  /**
   * @param {Match} match
   * @param {number} [delay_us]
   * @param {number} [idle_after_us] How long the match may go without an upload before its timers stop. By default a
   *   minute.
   */
  constructor(match, delay_us = 2_000_000, idle_after_us = undefined) {
    this.idle_after_us = idle_after_us;
    this.delay_us = delay_us;
    this.#readStream(match);
    this.#askTime(match);
  }

  /** @returns {?Snapshot} The snapshot in force. */
  get shown() {
    return this.#timer.shown;
  }

  /** Whether the service itself has been silent for too long, and so cannot say that the match is. */
  get isCutOff() {
    return (
      localTime() - this.#heard >
      this.delay_us + Math.max(this.idle_after_us ?? USUAL_IDLE_AFTER_US, 2 * RETRY_MS * 1000)
    );
  }

  close() {
    this.#following = false;
  }

  /** @param {Match} match */
  async #readStream(match) {
    for (; this.#following; await sleep(RETRY_MS)) {
      try {
        for await (const snapshot of match.snapshots({ delay_us: this.delay_us, idle_after_us: this.idle_after_us })) {
          if (!this.#following) return;
          if (this.trouble) this.#timer.clock.reset();
          this.trouble = null;
          this.#timer.hold(snapshot);
        }
        this.trouble = new Error("the service ended the stream");
      } catch (error) {
        this.trouble = error;
        // The next match under this id starts from its own time.
        if (hasCode(error, "no_such_match")) this.#timer = new DelayedTimer();
      }
    }
  }

  /** @param {Match} match */
  async #askTime(match) {
    for (let asked = 1; this.#following; await sleep(asked++ < QUICK_REQUESTS ? RETRY_MS / 10 : RETRY_MS)) {
      const left = localTime();
      const reply = await match.service.time(AbortSignal.timeout(2 * RETRY_MS)).catch(() => null);
      if (reply) this.#timer.clock.exchange(left, reply, localTime());
      if (reply && !this.trouble) this.#heard = localTime();
    }
  }

  /**
   * Call it for each frame that is drawn.
   * @returns {Reading}
   */
  draw() {
    const now = localTime();
    // A hidden page draws nothing, and a pause may have come and gone meanwhile.
    if (now - this.#drawn > UNSEEN_AFTER_US) this.#timer.clock.forgetTimer();
    this.#drawn = now;
    const [reading, { shown }] = [this.#timer.draw(now, this.delay_us), this];
    return shown && this.isCutOff ? { ...reading, match_us: shown.match_us, hud_us: shown.hud_us } : reading;
  }
}
