/** The timeline as a control: a cursor that is dragged or stepped, and a view that zooms and pans. */
/** @import {Instant} from "./tickline.js" */
/** @import {Tracks, View} from "./tracks.js" */
import { button, fill, h, placed } from "./dom.js";
import { KINDS, clock, kindOf, roundStep } from "./format.js";
import { Axis } from "./tickline.js";
import { shareOf } from "./tracks.js";

const NARROWEST_US = 100_000;
const LEAST_SWIPE_PIXELS = 8;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export class Scrubber {
  #axis = new Axis([]);
  /** @type {?Tracks} */
  #tracks = null;
  #from = 0;
  /** @type {?number} Null for the whole match, however it grows. */
  #width = null;
  #at = 0;
  /** @type {?{x: number, isDragging: boolean}} A pointer that is down. */
  #pointer = null;
  #rows = h("div");
  #cursor = h("div", "cursor");
  #slider = h("div", { className: "scrubber", role: "slider", tabIndex: 0, ariaLabel: "Position in the recording" });
  #pan = h("input", { type: "range", className: "pan", min: "0", max: "1", step: "0.001", ariaLabel: "Part in view" });

  /**
   * @param {{onMove: (recorded_us: number, dragging: boolean) => void, onStep: (frames: number) => void,
   *   onView: (view: View) => void, below: HTMLElement}} options `below` shares the axis and the cursor.
   */
  constructor(options) {
    this.options = options;
    this.#slider.append(this.#rows, options.below, this.#cursor);
    this.element = h("div", {}, this.#slider, this.#pan);
    this.buttons = h(
      "div",
      "buttons",
      button("Zoom in", () => this.zoom(2)),
      button("Zoom out", () => this.zoom(1 / 2)),
      button("Fit", () => this.zoom(0)),
    );
    this.#slider.onpointerdown = this.#slider.onpointermove = this.#slider.onpointerup = (event) => this.#drag(event);
    this.#slider.onpointercancel = () => {
      if (this.#pointer?.isDragging) this.#move(this.#at);
      this.#pointer = null;
    };
    this.#slider.onkeydown = (event) => this.#press(event);
    this.#slider.addEventListener("wheel", (event) => this.#turn(event), { passive: false });
    this.#pan.oninput = () => this.#look(this.#pan.valueAsNumber * (this.#axis.length_us - this.#span()));
    new ResizeObserver(() => this.#look(this.#from)).observe(this.#slider);
  }

  /**
   * @param {Axis} axis
   * @param {Tracks} tracks
   */
  load(axis, tracks) {
    this.#axis = axis;
    this.#tracks = tracks;
    this.#look(this.#from);
  }

  /** @type {(instant: Instant, brings: boolean) => void} It `brings` the cursor into view. */
  show(instant, brings) {
    this.#at = instant.recorded_us;
    this.#slider.ariaValueMax = String(this.#axis.length_us / 1e6);
    this.#slider.ariaValueNow = String(this.#at / 1e6);
    this.#slider.ariaValueText = `${KINDS[kindOf(instant)]}, match time ${clock(instant.match_us)}`;
    if (brings && (this.#at < this.#from || this.#at > this.#from + this.#span()))
      this.#look(this.#at - this.#span() / 2);
    else this.#placeCursor();
  }

  /**
   * @param {number} factor
   * @param {number} [still] The recorded time that stays where it is.
   */
  zoom(factor, still = this.#at) {
    const share = clamp(shareOf(this.#view(), still), 0, 1);
    const width = Math.max(Math.round(this.#span() / factor), NARROWEST_US);
    this.#width = width < this.#axis.length_us ? width : null;
    this.#look(still - share * this.#span());
  }

  /** How much is in view around the cursor, or null for all. */
  get width_us() {
    return this.#width;
  }

  set width_us(width_us) {
    this.#width = width_us && width_us < this.#axis.length_us ? Math.max(width_us, NARROWEST_US) : null;
    this.#look(this.#at - this.#span() / 2);
  }

  #span = () => this.#width ?? Math.max(this.#axis.length_us, 1);

  /** @type {() => View} */
  #view = () => ({ from: this.#from, to: this.#from + this.#span(), pixels: this.#slider.clientWidth || 1 });

  /** @param {number} from */
  #look(from) {
    const room = Math.max(this.#axis.length_us - this.#span(), 0);
    this.#from = clamp(Math.round(from), 0, room);
    this.#pan.hidden = room === 0;
    this.#pan.valueAsNumber = room && this.#from / room;
    fill(this.#rows, this.#tracks?.draw(this.#view()) ?? []);
    this.#placeCursor();
    this.options.onView(this.#view());
  }

  #placeCursor() {
    const left = shareOf(this.#view(), this.#at);
    placed(this.#cursor, { left }).hidden = left < 0 || left > 1;
  }

  /** @type {(event: MouseEvent) => number} */
  #under(event) {
    const box = this.#slider.getBoundingClientRect();
    return this.#from + clamp((event.clientX - box.left) / box.width, 0, 1) * this.#span();
  }

  /** @type {(recorded_us: number, dragging?: boolean) => void} */
  #move = (recorded_us, dragging = false) =>
    this.options.onMove(clamp(Math.round(recorded_us), 0, this.#axis.length_us), dragging);

  /**
   * A finger may be about to scroll the page, so it moves the cursor only by a tap or once it has gone sideways.
   * @param {PointerEvent} event
   */
  #drag(event) {
    if (event.type === "pointerdown" && event.button === 0) {
      this.#slider.setPointerCapture(event.pointerId);
      this.#pointer = { x: event.clientX, isDragging: event.pointerType === "mouse" };
    }
    if (!this.#pointer) return;
    const isUp = event.type === "pointerup";
    this.#pointer.isDragging ||= Math.abs(event.clientX - this.#pointer.x) > LEAST_SWIPE_PIXELS;
    if (isUp || this.#pointer.isDragging) this.#move(this.#under(event), !isUp);
    if (isUp) this.#pointer = null;
  }

  /**
   * A plain wheel is left to scroll the page.
   * @param {WheelEvent} event
   */
  #turn(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(2 ** clamp(-event.deltaY / 100, -1, 1), this.#under(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.#look(this.#from + (event.deltaX * this.#span()) / 1000);
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { spans, length_us } = this.#axis;
    const step = roundStep(this.#span() / 300) * (event.shiftKey ? 10 : 1);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "ArrowLeft": () => this.#move(this.#at - step),
      "ArrowRight": () => this.#move(this.#at + step),
      "PageUp": () => this.#move(spans[this.#axis.indexAt(this.#at - 1)]?.recorded_us ?? 0),
      "PageDown": () => this.#move(spans[this.#axis.indexAt(this.#at) + 1]?.recorded_us ?? length_us),
      "Home": () => this.#move(0),
      "End": () => this.#move(length_us),
      ",": () => this.options.onStep(-1),
      ".": () => this.options.onStep(1),
      "+": () => this.zoom(2),
      "=": () => this.zoom(2),
      "-": () => this.zoom(1 / 2),
      "0": () => this.zoom(0),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}
