/** The cursor's instant on every clock, and the box that seeks by any of them. */
/** @import {Instant, Match, Position, Query} from "./tickline.js" */
import { button, field, fill, form, h, select, swatch } from "./dom.js";
import { KINDS, calendar, clock, kindOf } from "./format.js";
import { address, problem } from "./parts.js";
import { Problem, hasCode } from "./tickline.js";

const SETTLE_MS = 80;
/** Each clock's argument, name and example. */
const CLOCKS = [
  ["match", "Match time", "12:34"],
  ["frame", "Frame", "6400"],
  ["session", "Session time", "1:02:03"],
  ["utc", "UTC", "2026-03-01T20:08:20Z"],
  ["logic", "Logic time", "12:34"],
  ["recorded", "Recorded time", "15:00"],
  ["period", "Period", "round 3"],
  ["video", "Video time", "1:04:10"],
];

/** @type {(url?: ?string) => boolean} */
const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

export class Cursor {
  /** @type {?(Instant & Partial<Position>)} */
  instant = null;
  #asked = 0;
  #timer = 0;
  #video = select([]);
  #clock = select(CLOCKS.map(([value, name]) => [value, name]));
  #value = h("input", { name: "value", required: true, placeholder: CLOCKS[0][2], autocomplete: "off" });
  #videoField = field("Video", this.#video);
  #videoLink = h("span");
  #answer = h("div");
  readout = h("dl", "readout");

  /**
   * @param {Match} match
   * @param {(instant: Instant) => void} onShow
   */
  constructor(match, onShow) {
    this.match = match;
    this.onShow = onShow;
    this.#clock.name = "clock";
    this.#clock.onchange = () => (this.#value.placeholder = CLOCKS[this.#clock.selectedIndex][2]);
    this.#video.onchange = () => this.instant && this.goTo(this.instant);
    const box = form(
      () => this.#seekTyped(),
      field("Seek by", this.#clock),
      field("Value", this.#value),
      h("button", "main", "Seek"),
      this.#videoField,
      this.#videoLink,
    );
    this.box = h("div", "seek", box, this.#answer);
  }

  /** @param {string[]} names */
  setVideos(names) {
    if (names.join() !== [...this.#video.options].map((option) => option.value).join()) {
      fill(
        this.#video,
        names.map((name) => h("option", {}, name)),
      );
    }
    this.#videoField.hidden = names.length < 2;
    this.#clock.options[CLOCKS.length - 1].hidden = names.length === 0;
  }

  /**
   * Shows what the spans say at once, and asks for the exact frame when the cursor rests.
   * @param {Instant} guess
   * @param {boolean} dragging
   */
  preview(guess, dragging) {
    this.#asked++;
    clearTimeout(this.#timer);
    this.#show(guess, false);
    if (!dragging) this.#timer = setTimeout(() => this.goTo(guess), SETTLE_MS);
  }

  /** @type {(instant: {epoch: number, session_us: number}) => Promise<void>} */
  goTo = ({ epoch, session_us }) => this.seek({ epoch, session_us });

  /** @param {number} frames */
  step(frames) {
    const { epoch, frame, next_frame } = this.instant ?? {};
    const target = typeof frame === "number" ? frame + frames : next_frame;
    if (typeof target === "number") this.seek({ epoch, frame: target, snap: true });
  }

  /**
   * @param {Query} query
   * @param {boolean} [remember] Whether the address keeps it.
   */
  async seek(query, remember = true) {
    const asked = ++this.#asked;
    clearTimeout(this.#timer);
    const answer = await this.match
      .seek({ ...query, in: this.#video.value })
      .catch((error) => new Error("", { cause: error }));
    if (asked !== this.#asked) return;
    if (answer instanceof Error) return fill(this.#answer, [this.#explain(answer.cause, query)]);
    const { epoch, session_us } = answer;
    fill(this.#answer, []);
    this.#show(answer, true);
    if (remember)
      history.replaceState(null, "", address({ match: this.match.id, epoch: `${epoch}`, session_us: `${session_us}` }));
  }

  /** The field is labelled UTC, so a time copied from this page needs no zone. */
  #seekTyped() {
    const text = this.#value.value.trim();
    const lacksZone = this.#clock.value === "utc" && /[T ]\d\d:\d\d:\d\d(\.\d+)?$/.test(text);
    return this.seek({ [this.#clock.value]: lacksZone ? `${text}Z` : text });
  }

  /** @type {(error: unknown, query: Query) => HTMLElement} */
  #explain(error, query) {
    if (!(error instanceof Problem && error.code === "ambiguous")) {
      const canSnap = hasCode(error, "not_recorded") && !query.snap;
      return problem(error, canSnap && button("Go to the nearest", () => this.seek({ ...query, snap: true })));
    }
    const choices = error.candidates.map((at) => {
      const name = `Epoch ${at.epoch}: ${KINDS[kindOf(at)].toLowerCase()}, match time ${clock(at.match_us)}`;
      return button(
        name,
        () => (this.#value.focus(), query.frame ? this.seek({ ...query, epoch: at.epoch }) : this.goTo(at)),
      );
    });
    setTimeout(() => choices[0].focus());
    return h(
      "div",
      "candidates",
      h("p", {}, "That occurs more than once. Which do you mean?"),
      h("div", "buttons", ...choices),
    );
  }

  /**
   * @param {Instant & Partial<Position>} at
   * @param {boolean} exact
   */
  #show(at, exact) {
    /** @type {(name: string, value: Node | string, note?: string) => HTMLElement} */
    const entry = (name, value, note) => h("div", {}, h("dt", {}, name), h("dd", {}, value), h("dd", "quiet", note));
    const between = exact && at.frame !== null && at.frame !== at.recorded_frame;
    this.instant = at;
    this.readout.ariaBusy = String(!exact);
    fill(this.readout, [
      entry("Match time", clock(at.match_us, 3, true), at.superseded ? "taken back" : ""),
      entry("Frame", at.frame === null ? "–" : `${exact ? "" : "≈ "}${at.frame}`, between ? "interpolated" : ""),
      entry("Session time", clock(at.session_us, 3, true), `epoch ${at.epoch}`),
      entry("UTC", at.utc ? calendar(at.utc, 3).slice(11) : "–", at.utc?.slice(0, 10)),
      entry("State", swatch(kindOf(at), KINDS[kindOf(at)]), at.snapped ? "the nearest instant" : ""),
    ]);
    fill(this.#videoLink, [this.#video.value && this.#linkTo(at, exact)]);
    this.onShow(at);
  }

  /** @type {(at: Partial<Position>, exact: boolean) => HTMLElement} */
  #linkTo({ video_url, video_us }, exact) {
    if (!video_url || !isWebAddress(video_url))
      return h("button", { disabled: true }, exact ? "Not in the video" : "Open the video");
    const link = { href: video_url, target: "_blank", rel: "noopener noreferrer", className: "button" };
    return h("a", link, `Open the video at ${clock(video_us ?? null, 0)}`);
  }
}
