/** The client clock: it estimates a game server's clock, and drives a player's timers. The game carries the messages. */
import { Library } from "./library.js";

/**
 * @import {Phase} from "./tickline.js"
 *
 * @typedef {{request: number, epoch: number, received_us: number, sent_us: number}} TimeReply
 * @typedef {{epoch: number, server_us: number, frame: ?number, match_us: number, paused: boolean, restores: number,
 *   match_id?: number, phase?: Phase, period?: ?string, hud_us?: ?number, hud_label?: ?string,
 *   hud_runs?: "up" | "down" | "no" | null, hud_paused?: boolean, hud_setting?: ?number}} ClockSnapshot
 * @typedef {Record<"epoch" | "raw_us" | "delay_us" | "spread_us" | "filtered_us" | "applied_us" | "server_us" | "bound_us" |
 *   "input_us" | "display_us" | "match_us" | "frame" | "snapshot_age_us" | "match_id" | "hud_us", ?number> &
 *   {local_us: number, synced: boolean, rejected: number, steps: number, phase: Phase, period: ?string,
 *   hud_label: ?string, hud_runs: "up" | "down" | "no" | null}} Reading
 */

const now = () => performance.now() * 1000;

/** Each call takes the local time last, in microseconds. By default that is `performance.now()`. */
export class ClientClock {
  #library;
  #handle;

  /** @param {Library} library */
  constructor(library) {
    this.#library = library;
    this.#handle = library.own("tl_bridge_new_clock", "tl_bridge_free");
  }

  /** @param {{lead_us?: number, lag_us?: number}} [margins] How far input time is ahead, and display time behind. */
  static async create({ lead_us = 0, lag_us = 0 } = {}) {
    const clock = new ClientClock(await Library.load());
    clock.#call("margins", { lead_us, lag_us });
    return clock;
  }

  /** @type {(call: string, fields: object, local_us?: number) => any} */
  #call = (call, fields, local_us = now()) =>
    this.#library.call("tl_bridge_call_clock", this.#handle, call, JSON.stringify({ ...fields, local_us }));

  /** A time request has just left. @type {(request: number, local_us?: number) => void} */
  sent = (request, local_us) => void this.#call("sent", { request }, local_us);
  /** False for a message that is stale, repeated or impossible. @type {(reply: TimeReply, local_us?: number) => boolean} */
  reply = (reply, local_us) => this.#call("reply", reply, local_us);
  /** The same. @type {(snapshot: ClockSnapshot, local_us?: number) => boolean} */
  snapshot = (snapshot, local_us) => this.#call("snapshot", snapshot, local_us);
  /** For a reconnect, a change of network or a suspend. @type {(local_us?: number) => void} */
  reset = (local_us) => void this.#call("reset", {}, local_us);
  /** Once in each frame that is drawn. @type {(local_us?: number) => Reading} */
  draw = (local_us) => this.#call("draw", {}, local_us);
}
