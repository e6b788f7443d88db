/**
 * The client clock of tickline_clock.c, for a server with one epoch and a local clock that never goes back. A test
 * holds the two equal. All times are microseconds.
 *
 * @typedef {{local: number, offset: number}} Point
 * @typedef {{ceiling: Point, floor: Point}} Sample The most that the offset was as a request left, and the least as its
 *   reply came.
 * @typedef {{server_us: number, match_us: number, paused: boolean, restores: number, hud_us?: ?number,
 *   hud_runs?: ?string, hud_paused?: boolean, hud_setting?: ?number}} Snapshot
 * @typedef {{server_us: ?number, bound_us: ?number, match_us: ?number, hud_us: ?number,
 *   snapshot_age_us: ?number}} Reading
 */

const MOST_SAMPLES = 128;
const LEAST_FOR_DRIFT = 8;
const MOST_DRIFT_PPB = 200_000;
const LONGEST_EXCHANGE_US = 2_000_000;
const STEP_BEYOND_US = 1_000_000;
const SLEW_SHARE = 20;
const MOST_SLEW_US = 10_000;

/** @type {(value: number, limit: number) => number} */
const within = (value, limit) => Math.max(-limit, Math.min(value, limit));
/** @type {(value: number) => number} */
const rounded = (value) => Math.trunc(value < 0 ? value - 0.5 : value + 0.5);
/** @type {(point: Point, now: number) => number} */
const loosening = (point, now) => Math.ceil((now - point.local) / (1e9 / MOST_DRIFT_PPB));
/** @type {(sample: Sample, now: number) => number} */
const lowOf = ({ floor }, now) => floor.offset - loosening(floor, now);
/** @type {(sample: Sample, now: number) => number} */
const highOf = ({ ceiling }, now) => ceiling.offset + loosening(ceiling, now);

/**
 * The empty band of one slope between the ceilings and the floors, measured from the latest floor.
 * @param {Sample[]} samples The latest first.
 * @param {number} driftPpb
 */
function corridorAt(samples, driftPpb) {
  const origin = samples[0].floor;
  /** @type {(point: Point) => number} */
  const height = (point) => point.offset - origin.offset - ((point.local - origin.local) * driftPpb) / 1e9;
  let { ceiling, floor } = samples[0];
  for (const sample of samples) {
    if (height(sample.ceiling) < height(ceiling)) ceiling = sample.ceiling;
    if (height(sample.floor) > height(floor)) floor = sample.floor;
  }
  return { middle: (height(ceiling) + height(floor)) / 2, widens: floor.local > ceiling.local };
}

/**
 * The line that the offset is thought to follow. A corridor's width is concave in its slope, so halving finds it.
 * @param {Sample[]} samples
 */
function fitLine(samples) {
  let most = samples.length < LEAST_FOR_DRIFT ? 0 : MOST_DRIFT_PPB;
  let least = -most;
  while (least < most) {
    const ppb = least + Math.floor((most - least) / 2);
    if (corridorAt(samples, ppb).widens) least = ppb + 1;
    else most = ppb;
  }
  const { local, offset } = samples[0].floor;
  return { local, offset: offset + rounded(corridorAt(samples, least).middle), driftPpb: least };
}

/** A timer that counts up. A countdown is kept as its negative. */
class Timer {
  /** @type {?number} Null if it is to take its target. */
  us = null;
  #waiting = false;

  /**
   * @param {number} told What it read in the latest snapshot.
   * @param {boolean} paused
   * @param {{since: number, elapsed: number, slew: number}} frame The time since that snapshot and since the last
   *   frame, and the most that it may be corrected by.
   * @param {number} [most] It never passes this.
   * @returns {number}
   */
  run(told, paused, { since, elapsed, slew }, most = Infinity) {
    const target = Math.min(told + (paused ? 0 : since), most);
    const timer = this.us ?? -Infinity;
    const next = Math.min(timer + (paused ? 0 : elapsed), most);
    // Waiting cannot undo an overrun while the match stands still.
    const jumps = target - next > STEP_BEYOND_US || (paused && next - target > STEP_BEYOND_US);
    this.#waiting = !jumps && timer - target > (this.#waiting ? 0 : STEP_BEYOND_US);
    const moved = this.#waiting || paused ? timer : Math.min(next + within(target - next, slew), most);
    return (this.us = jumps ? target : moved);
  }
}

export class ClientClock {
  /** @type {?{samples: Sample[], tightest: Sample, line: Point & {driftPpb: number}}} */
  #known = null;
  /** @type {?number} */
  #applied = null;
  #mustStep = true;
  /** @type {?{snapshot: Snapshot, came: number}} */
  #latest = null;
  #match = new Timer();
  #hud = new Timer();
  #drawn = 0;

  /** Call it on a reconnect. */
  reset() {
    this.#known = null;
    this.#mustStep = true;
  }

  /** Makes the next draw put the timers straight on their targets. */
  forgetTimer() {
    this.#match.us = this.#hud.us = null;
  }

  /**
   * @param {number} left When the request left.
   * @param {{received_us: number, sent_us: number}} reply
   * @param {number} now
   */
  exchange(left, { received_us, sent_us }, now) {
    if (!(received_us <= sent_us && sent_us - received_us <= now - left && now - left <= LONGEST_EXCHANGE_US)) return;
    const sample = {
      ceiling: { local: left, offset: received_us - left },
      floor: { local: now, offset: sent_us - now },
    };
    const old = this.#known?.tightest ?? sample;
    // One that contradicts the others proves that a clock has stepped.
    const agrees = lowOf(sample, now) <= highOf(old, now) && highOf(sample, now) >= lowOf(old, now);
    const samples = [sample, ...((agrees && this.#known?.samples) || [])].slice(0, MOST_SAMPLES);
    const tightest = {
      floor: !agrees || lowOf(sample, now) > lowOf(old, now) ? sample.floor : old.floor,
      ceiling: !agrees || highOf(sample, now) < highOf(old, now) ? sample.ceiling : old.ceiling,
    };
    this.#known = { samples, tightest, line: fitLine(samples) };
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} now
   * @returns {boolean} False if it is stale.
   */
  snapshot(snapshot, now) {
    if (this.#latest && snapshot.server_us <= this.#latest.snapshot.server_us) return false;
    if (snapshot.restores !== this.#latest?.snapshot.restores) this.forgetTimer();
    if (snapshot.hud_setting !== this.#latest?.snapshot.hud_setting || snapshot.hud_us === null) this.#hud.us = null;
    this.#latest = { snapshot, came: now };
    return true;
  }

  /**
   * @param {number} now
   * @returns {Reading}
   */
  draw(now) {
    const elapsed = now - this.#drawn;
    const slew = Math.min(Math.floor(elapsed / SLEW_SHARE), MOST_SLEW_US);
    const bound_us = this.#estimate(now, slew);
    const server_us = this.#applied === null ? null : now + this.#applied;
    this.#drawn = now;
    if (!this.#latest) return { server_us, bound_us, match_us: null, hud_us: null, snapshot_age_us: null };
    const { snapshot, came } = this.#latest;
    const since = bound_us === null || server_us === null ? now - came : Math.max(server_us - snapshot.server_us, 0);
    const frame = { since, elapsed, slew };
    const match_us = this.#match.run(snapshot.match_us, snapshot.paused, frame);
    return { server_us, bound_us, match_us, hud_us: this.#runHud(snapshot, frame), snapshot_age_us: now - came };
  }

  /**
   * @param {number} now
   * @param {number} slew
   * @returns {?number} The bound.
   */
  #estimate(now, slew) {
    if (!this.#known) return null;
    const { tightest, line } = this.#known;
    const [low, high] = [lowOf(tightest, now), highOf(tightest, now)];
    const filtered = Math.max(low, Math.min(line.offset + rounded(((now - line.local) * line.driftPpb) / 1e9), high));
    const from = this.#mustStep ? filtered : (this.#applied ?? filtered);
    this.#applied = Math.abs(filtered - from) > STEP_BEYOND_US ? filtered : from + within(filtered - from, slew);
    this.#mustStep = false;
    return Math.max(high - this.#applied, this.#applied - low);
  }

  /**
   * @param {Snapshot} snapshot
   * @param {{since: number, elapsed: number, slew: number}} frame
   * @returns {?number}
   */
  #runHud({ hud_us = null, hud_runs, hud_paused }, frame) {
    if (hud_us === null) return null;
    const paused = hud_paused || hud_runs === "no";
    if (hud_runs !== "down") return this.#hud.run(hud_us, paused, frame);
    return 0 - this.#hud.run(-hud_us, paused, frame, Math.max(-hud_us, 0));
  }
}
