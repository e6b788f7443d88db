/**
 * The recorder, for a room server in Node. It is the C library's pool, and bindings/node has the calls that lead there.
 * No call waits for a disk or a service: those that must give a promise.
 */
import { createRequire } from "node:module";
import process from "node:process";

import { Problem } from "./tickline.js";

export { Problem };

/**
 * @import {ClockSnapshot, TimeReply} from "./client-clock.js"
 *
 * @typedef {{url?: string, token?: string, ca_file?: string, flush_ms?: number, close_wait_ms?: number,
 *   remove_sent?: boolean, most_bytes?: number, resume_within_ms?: number}} PoolOptions
 * @typedef {{tick_rate?: number, tick_window_us?: number, queue_frames?: number, queue_events?: number}} RecorderOptions
 * @typedef {{code: string, detail: string}} Trouble
 * @typedef {{disk: "ok" | "stalled" | "failing", upload: "off" | "ok" | "retrying" | "stopped", disk_error: ?Trouble,
 *   upload_error: ?Trouble}} Health
 * @typedef {Health & {open: number, owed: number, refused: number, renamed: number, bytes: number,
 *   refusal: ?Trouble}} PoolStatus
 * @typedef {Health & {recovered: boolean, epoch: number, synced: number, uploaded: number, dropped_frames: number,
 *   dropped_events: number, mended_labels: number, drop_error: ?Trouble}} RecorderStatus
 * @typedef {{epoch: number, session_us: number}} Instant
 */

function loadAddon() {
  const folder = `prebuilt/${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url)(`./${folder}/recorder.node`);
  } catch (cause) {
    const detail =
      `the recorder is native code, and cannot be loaded here (${/** @type {Error} */ (cause).message.split("\n")[0]}). ` +
      `It builds on any Linux. In Tickline's source, run "npm ci && packaging/node-addon PATH", ` +
      `with this package's folder ${folder} as PATH. In a bundle for Node, mark tickline as external. ` +
      `The rest of the package works without it`;
    throw new Problem({ code: "unavailable", detail });
  }
}

const addon = loadAddon();

/** The handles of the pools that are open. @type {Set<object>} */
const openPools = new Set();
const writeNow = () => openPools.forEach((handle) => addon.pump_now(handle));

// What is queued is written as the process exits. The game's own listeners may run later, and record its end.
let isExiting = false;
process.on("exit", () => ((isExiting = true), writeNow()));

/** The addon throws plain objects. @type {(thrown: any) => never} */
function rethrow(thrown) {
  throw thrown instanceof Error ? thrown : new Problem(thrown);
}

/** @type {(call: (...values: any[]) => any, ...values: unknown[]) => any} */
function attempt(call, ...values) {
  try {
    return call(...values);
  } catch (thrown) {
    rethrow(thrown);
  } finally {
    if (isExiting) writeNow();
  }
}

/**
 * A copy, from which the addon takes each option that it knows, and then refuses any other.
 * @type {(options: unknown) => object}
 */
function copyOf(options = {}) {
  if (typeof options === "object") return { ...options };
  throw new Problem({ code: "bad_request", detail: "the options are not an object; give each under its name" });
}

/** @type {(options: unknown, names: string[]) => unknown[]} For a call whose options the addon takes in order. */
function valuesOf(options, names) {
  const given = /** @type {Record<string, unknown>} */ (copyOf(options));
  const other = Object.keys(given).find((name) => !names.includes(name));
  if (other === undefined) return names.map((name) => given[name]);
  throw new Problem({ code: "bad_request", detail: `there is no option "${other}" here; give ${names.join(", ")}` });
}

/** One match, from `pool.recorder`. A call that records nothing throws a Problem. */
export class Recorder {
  /** @type {?object} */
  #handle;
  #pool;
  #onClose;

  /**
   * @param {object} handle
   * @param {Pool} pool
   * @param {() => void} onClose
   */
  constructor(handle, pool, onClose) {
    this.#handle = handle;
    this.#pool = pool;
    this.#onClose = onClose;
  }

  /** Once a tick. While the counter stands still in a pause, go on calling it with the same frame. @param {number} frame */
  frame(frame) {
    try {
      addon.frame(this.#handle, frame);
      if (isExiting) writeNow();
    } catch (thrown) {
      rethrow(thrown);
    }
  }

  /** @type {(label?: string) => void} */
  start = (label) => attempt(addon.start, this.#handle, label);
  /** A start that turns all before it into lobby. @type {(label?: string) => void} */
  restart = (label) => attempt(addon.restart, this.#handle, label);
  /** @type {(label?: string) => void} */
  pause = (label) => attempt(addon.pause, this.#handle, label);
  /** @type {(label?: string) => void} */
  resume = (label) => attempt(addon.resume, this.#handle, label);
  /** Begins a round, a half or an overtime. @type {(label: string) => void} */
  period = (label) => attempt(addon.period, this.#handle, label);
  /** @type {(label?: string) => void} */
  mark = (label) => attempt(addon.mark, this.#handle, label);
  /** @type {(label?: string) => void} */
  end = (label) => attempt(addon.end, this.#handle, label);
  /** @type {(label?: string) => void} */
  abandon = (label) => attempt(addon.abandon, this.#handle, label);
  /** Sets the match clock. It does not lift a pause. @type {(match_us: number, label?: string) => void} */
  restore = (match_us, label) => attempt(addon.restore, this.#handle, match_us, label);

  /**
   * The same for a backup that knows its frame. It is recorded when the promise resolves, so await it.
   * @param {number} frame
   * @param {{epoch?: number, label?: string}} [options]
   */
  async restoreToFrame(frame, options) {
    await this.#written();
    attempt(addon.restore_to_frame, this.#handle, frame, ...valuesOf(options, ["epoch", "label"]));
  }

  /**
   * The same for one that knows its round, which then begins again.
   * @param {string} period
   * @param {string} [label]
   */
  async restoreToPeriod(period, label) {
    await this.#written();
    attempt(addon.restore_to_period, this.#handle, period, label);
  }

  /** A restore looks for its target among what is written. If the disk fails, it may still be there. */
  #written = () => this.#pool.flush().catch(() => {});

  /**
   * What the clock that players see reads now. Call it when that is set, or on every tick.
   * @type {(hud_us: number, options?: {runs?: "up" | "down" | "no", by?: "time" | "frames", label?: string}) => void}
   */
  hud = (hud_us, options) => {
    const whole_us = typeof hud_us === "number" ? Math.round(hud_us) : hud_us;
    attempt(addon.hud, this.#handle, whole_us, ...valuesOf(options, ["runs", "by", "label"]));
  };
  /** @type {(name: string, value: string) => void} */
  tag = (name, value) => attempt(addon.tag, this.#handle, name, value);
  /** @type {(tick_rate: number) => void} */
  setTickRate = (tick_rate) => attempt(addon.set_tick_rate, this.#handle, tick_rate);
  /** For when the frame counter starts again. @type {() => void} */
  newEpoch = () => attempt(addon.new_epoch, this.#handle);
  /** @type {() => RecorderStatus} */
  status = () => attempt(addon.status, this.#handle);

  /** The session clock. @type {() => Instant} */
  now = () => attempt(addon.now, this.#handle);
  /** The reply to a client's time request, for its `clock.reply`. @type {(request: number, received?: Instant) => TimeReply} */
  answer = (request, received = this.now()) =>
    attempt(addon.answer, this.#handle, request, received.epoch, received.session_us);
  /** For a client's `clock.snapshot`. Send one every 200 to 500 ms, and after each change. @type {() => Required<ClockSnapshot>} */
  snapshot = () => attempt(addon.snapshot, this.#handle);

  /** Hands the match to the pool, which writes and uploads the rest. It does not end the match. */
  async close() {
    const handle = this.#handle;
    this.#handle = null;
    if (handle) attempt(addon.leave, handle);
    this.#onClose();
  }
}

/** Records many matches into one folder, and with a service's `url` uploads them. */
export class Pool {
  /** @type {?object} */
  #handle;
  /** @type {Set<Recorder>} */
  #recorders = new Set();
  /** The latest flush, which waits for those before it. @type {Promise<unknown>} */
  #flushed = Promise.resolve();
  /** @type {?Promise<void>} */
  #closed = null;

  /** Use `Pool.open`. @param {object} handle */
  constructor(handle) {
    this.#handle = handle;
    openPools.add(handle);
  }

  /**
   * Creates the folder, or goes on to upload what it still owes.
   * @param {string} folder
   * @param {PoolOptions} [options]
   */
  static async open(folder, options) {
    return new Pool(await attempt(addon.open, folder, copyOf(options)).catch(rethrow));
  }

  /**
   * Begins a match, or goes on with one that has not ended.
   * @param {string} id
   * @param {RecorderOptions} [options]
   */
  recorder(id, options) {
    const handle = attempt(addon.recorder, this.#handle, id, copyOf(options));
    /** @type {Recorder} */
    const recorder = new Recorder(handle, this, () => this.#recorders.delete(recorder));
    this.#recorders.add(recorder);
    return recorder;
  }

  /** @type {() => PoolStatus} */
  status = () => attempt(addon.pool_status, this.#handle);

  /** Resolves once all that has been recorded is safe on the disk. The pool does that four times a second anyway. */
  async flush() {
    const handle = this.#handle;
    const flushed = this.#flushed.then(() => addon.pump(handle));
    this.#flushed = flushed.catch(() => {});
    await flushed.catch(rethrow);
  }

  /** Closes its recorders, and finishes files and uploads. It rejects if something is still owed. */
  close() {
    return (this.#closed ??= this.#close());
  }

  async #close() {
    const handle = /** @type {object} */ (this.#handle);
    this.#handle = null;
    await Promise.all([this.#flushed, ...[...this.#recorders].map((recorder) => recorder.close())]);
    await addon.pump(handle).catch(() => {}); // Until this is done, an exit must still write what is queued.
    openPools.delete(handle);
    await addon.close(handle).catch(rethrow);
  }
}
