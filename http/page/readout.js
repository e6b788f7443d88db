/** The cursor's instant on every clock. */
/** @import {Cursor} from "./cursor.js" */
/** @import {StoredEvent} from "./tickline.js" */
import { h, patch, swatch } from "./dom.js";
import { KINDS, calendar, clock, kindOf } from "./format.js";

/** @type {(name: string, value: Node | string, note?: ?string) => HTMLElement} */
const entry = (name, value, note) => h("div", {}, h("dt", {}, name), h("dd", {}, value), h("dd", "quiet", note));

export class Readout {
  element = h("dl", "readout");
  #hasPeriods = false;
  #hasHud = false;

  /** @param {StoredEvent[]} events */
  load(events) {
    this.#hasPeriods = events.some(({ event }) => event === "period");
    this.#hasHud = events.some(({ event }) => event === "hud");
  }

  /** @param {Cursor} cursor */
  show({ instant: at, position, isLeaving }) {
    this.element.ariaBusy = String(isLeaving || !position);
    this.element.classList.toggle("leaving", isLeaving && position !== null);
    if (!at) return patch(this.element, [entry("Match time", "–")]);
    const unknown = position ? "–" : "…";
    const isBetween = position && at.frame !== null && at.frame !== at.recorded_frame;
    const into = typeof at.elapsed_us === "number" ? `${clock(at.elapsed_us)} into it` : "";
    return patch(this.element, [
      entry("Match time", clock(at.match_us, 3, true), at.superseded ? "taken back" : ""),
      entry("Frame", at.frame === null ? "–" : `${position ? "" : "≈ "}${at.frame}`, isBetween ? "interpolated" : ""),
      this.#hasPeriods && entry("Period", at.period ?? unknown, into),
      this.#hasHud &&
        entry("HUD clock", typeof at.hud_us === "number" ? clock(at.hud_us, 1, true) : unknown, at.hud_label),
      entry("Session time", clock(at.session_us, 3, true), `epoch ${at.epoch}`),
      entry("UTC", at.utc ? calendar(at.utc, 3).slice(11) : "–", at.utc?.slice(0, 10)),
      entry("State", swatch(kindOf(at), KINDS[kindOf(at)]), at.snapped ? "the nearest instant" : ""),
    ]);
  }
}
