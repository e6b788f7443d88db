/** @import {Snapshot} from "./tickline.js" */
/** @import {Reading} from "./clock.js" */
import { ClientClock } from "./clock.js";

const MOST_HELD = 8192;
const MOST_OVERRUN_US = 1_000_000;

/**
 * The service speaks in one epoch of its own. So a new epoch of the game server's is counted among the restores, which
 * lets the timer go back in the same way.
 * @type {(snapshot: Snapshot) => number}
 */
const restoresOf = ({ restores, recording_epoch }) => restores + recording_epoch;

/**
 * A match's timer as a viewer sees it: the client clock, run behind the service, so that each change of state is known
 * before it is due. It is handed every time. `tickline watch` has the same rules in C, and a test holds the two equal.
 */
export class DelayedTimer {
  clock = new ClientClock();
  /** @type {?Snapshot} The snapshot in force. */
  shown = null;
  /** @type {Snapshot[]} */
  #held = [];
  #newest = -Infinity;
  #timer = -Infinity;
  /** @type {?number} */
  #offset = null;

  /**
   * A stream that begins again tells the recent past again.
   * @param {Snapshot} snapshot
   */
  hold(snapshot) {
    if (snapshot.server_us <= this.#newest) return;
    this.#newest = snapshot.server_us;
    if (this.#held.push(snapshot) > MOST_HELD) this.#held.shift();
  }

  /**
   * @param {number} now
   * @param {number} delay_us
   */
  #releaseDue(now, delay_us) {
    for (; this.#offset !== null && this.#held.length > 0; this.#held.shift()) {
      const next = this.#held[0];
      const server_us = next.server_us + delay_us;
      if (server_us > now + this.#offset) return;
      this.clock.snapshot({ ...next, server_us, restores: restoresOf(next) }, now);
      if (!this.shown || restoresOf(next) !== restoresOf(this.shown)) this.#timer = -Infinity;
      this.shown = next;
    }
  }

  /**
   * The clock's timer stops within a frame of a pause. Knowing the pause beforehand, this one stops on its very value.
   * If a pause comes late, it goes back to that value as the clock does, and at the end it always does.
   * @param {number} now
   * @param {number} delay_us
   * @returns {Reading}
   */
  draw(now, delay_us) {
    this.#releaseDue(now, delay_us);
    const reading = this.clock.draw(now);
    const { shown } = this;
    this.#offset = reading.bound_us === null || reading.server_us === null ? null : reading.server_us - now;
    if (!shown || reading.match_us === null) return reading;
    if (shown.outcome || (shown.paused && this.#timer > shown.match_us + MOST_OVERRUN_US)) this.#timer = shown.match_us;
    let timer = shown.paused ? shown.match_us : reading.match_us;
    for (const next of this.#held) {
      if (restoresOf(next) !== restoresOf(shown)) break;
      if (next.paused) timer = Math.min(timer, next.match_us);
    }
    this.#timer = Math.max(this.#timer, timer);
    return { ...reading, match_us: this.#timer, hud_us: this.#hudOf(shown, reading.hud_us) };
  }

  /**
   * The HUD clock stands on its very value too, and does not pass one at which it is known to stop.
   * @param {Snapshot} shown
   * @param {?number} running_us
   * @returns {?number}
   */
  #hudOf(shown, running_us) {
    if (running_us === null || shown.hud_paused || shown.hud_runs === "no") return shown.hud_us;
    for (const next of this.#held) {
      if (restoresOf(next) !== restoresOf(shown) || next.hud_setting !== shown.hud_setting || next.hud_us === null)
        break;
      if (next.hud_paused) return (shown.hud_runs === "down" ? Math.max : Math.min)(running_us, next.hud_us);
    }
    return running_us;
  }
}
