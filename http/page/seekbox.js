/** The box that seeks by any clock, and says in the page's words why a seek finds nothing. */
/** @import {Cursor} from "./cursor.js" */
/** @import {Period, Position, Query, StoredEvent} from "./tickline.js" */
import { usToUtc, utcToUs } from "./axis.js";
import { button, field, fill, form, h, patch, select } from "./dom.js";
import { KINDS, calendar, clock, kindOf } from "./format.js";
import { causeOf, problem } from "./parts.js";
import { Axis, Problem, hasCode } from "./tickline.js";

/** @type {Record<string, [name: string, example: string]>} By the seek's argument. */
const CLOCKS = {
  match: ["Match time", "12:34"],
  hud: ["HUD clock", "0:47"],
  period: ["Period", "0:00"],
  frame: ["Frame", "6400"],
  session: ["Session time", "1:02:03"],
  utc: ["UTC", "2026-03-01 20:08:20"],
  logic: ["Logic time", "12:34"],
  recorded: ["Recorded time", "15:00"],
  video: ["Video time", "1:04:10"],
};

/** @type {(at: Position) => string} */
const nameOf = (at) =>
  `Epoch ${at.epoch}: ${[at.period, at.hud_label && `${at.hud_label} clock`, KINDS[kindOf(at)].toLowerCase(), `match time ${clock(at.match_us)}`].filter(Boolean).join(", ")}`;

/**
 * The page prints a UTC with no zone, and in one place with its date after it. Without a date, it is the time of day
 * that is nearest to the middle of the recording.
 * @type {(text: string, axis: Axis) => string}
 */
function utcOf(text, axis) {
  const date = text.match(/\d{4}-\d\d-\d\d/)?.[0];
  const [, hours, minutes, seconds = ":00"] =
    text.replace(date ?? "", "").match(/^[\sT]*(\d\d?)(:\d\d)(:\d\d(?:\.\d+)?)?\s*(?:UTC)?$/i) ?? [];
  if (!hours) return text;
  const time = `T${hours.padStart(2, "0")}${minutes}${seconds}Z`;
  const middle = Date.parse(axis.at(Math.floor(axis.length_us / 2))?.utc ?? "") || Date.now();
  const day = Math.round((middle - Date.parse(`1970-01-01${time}`)) / 864e5) || 0;
  return `${date ?? new Date(day * 864e5).toISOString().slice(0, 10)}${time}`;
}

export class SeekBox {
  #axis = new Axis([]);
  #clock = select(Object.entries(CLOCKS).map(([value, [name]]) => [value, name]));
  #period = select([]);
  #hud = Object.assign(select([]), { name: "hud_label" });
  #hudField = field("Clock", this.#hud);
  #value = h("input", { name: "value", autocomplete: "off" });
  #periodField = field("In", this.#period);
  #valueField = field("Value", this.#value);
  #answer = h("div");

  /**
   * @param {Cursor} cursor
   * @param {HTMLElement[]} beside
   */
  constructor(cursor, beside) {
    this.cursor = cursor;
    this.#clock.name = "clock";
    this.#period.name = "period";
    this.#clock.onchange = () => this.#fitToClock();
    const box = form(
      () => this.seek(this.#typed()),
      field("Seek by", this.#clock),
      this.#periodField,
      this.#hudField,
      this.#valueField,
      h("button", "main", "Seek"),
      ...beside,
    );
    this.element = h("div", "seek", box, this.#answer);
  }

  /** @type {(axis: Axis, periods: Period[], events: StoredEvent[]) => void} */
  load(axis, periods, events) {
    /** @type {Record<string, boolean | undefined>} */
    const has = {
      period: periods.length > 0,
      hud: events.some(({ event }) => event === "hud"),
      video: this.cursor.video !== "",
    };
    const labels = [...new Set(periods.map(({ label }) => label ?? ""))];
    this.#axis = axis;
    for (const option of this.#clock.options) option.hidden = has[option.value] === false;
    patch(this.#period, [
      h("option", { value: "" }, "Any period"),
      ...labels.map((value) => h("option", { value }, value)),
    ]);
    const huds = [...new Set(events.flatMap(({ hud_label }) => hud_label ?? []))];
    patch(this.#hud, [h("option", { value: "" }, "Any clock"), ...huds.map((value) => h("option", { value }, value))]);
    this.#fitToClock();
  }

  #fitToClock() {
    this.#hudField.hidden = this.#clock.value !== "hud" || this.#hud.length < 3;
    const isPeriod = this.#clock.value === "period";
    this.#periodField.hidden = !isPeriod && (this.#clock.value !== "hud" || this.#period.length < 2);
    this.#period.required = isPeriod;
    this.#value.required = !isPeriod;
    this.#value.placeholder = CLOCKS[this.#clock.value][1];
    patch(/** @type {Element} */ (this.#valueField.firstChild), [isPeriod ? "Time into it" : "Value"]);
  }

  /** @returns {Query} */
  #typed() {
    const [name, text, period] = [this.#clock.value, this.#value.value.trim(), this.#period.value];
    if (name === "period") return { period, elapsed: text };
    if (name === "hud") return { period, hud: text, hud_label: this.#hud.value };
    if (name === "frame") return { frame: text.replace(/[,\s](?=\d{3}(\D|$))/g, "") };
    return { [name]: name === "utc" ? utcOf(text, this.#axis) : text };
  }

  clear = () => fill(this.#answer, []);

  /** @param {Query} query */
  async seek(query) {
    try {
      await this.cursor.seek(query).catch((error) => this.#retryIfCut(error, query));
      this.clear();
    } catch (error) {
      fill(this.#answer, [this.#explain(error, query)]);
    }
  }

  /**
   * The page cuts off a time's last digits, so the first instant of an epoch is printed as just before it.
   * @type {(error: unknown, query: Query) => void}
   */
  #retryIfCut(error, query) {
    const typed_ms = Date.parse(String(query.utc));
    const next = this.#axis.spans.find(
      ({ utc }) => utc && Date.parse(utc) >= typed_ms && Date.parse(utc) < typed_ms + 1000,
    );
    if (!hasCode(error, "not_recorded") || !next) throw error;
    this.cursor.goTo(next);
  }

  /** @type {(query: Query) => string | undefined} */
  #outageAt(query) {
    const typed_us = Date.parse(String(query.utc)) * 1000;
    for (const { after, length_us } of this.#axis.outages()) {
      const back_us = utcToUs(after.utc ?? "");
      if (length_us && typed_us >= back_us - length_us && typed_us <= back_us)
        return `The server was down then, from ${calendar(usToUtc(back_us - length_us))} for ${clock(length_us)}.`;
    }
  }

  /** @type {(error: unknown, query: Query) => HTMLElement} */
  #explain(error, query) {
    if (!(error instanceof Problem) || error.code === "unavailable")
      return problem("The service does not answer. Seek again in a moment.");
    if (error.code === "ambiguous") return this.#choose(error.candidates, query);
    if (error.code === "bad_request") return problem(`That cannot be read. Write it like ${this.#value.placeholder}.`);
    const cause = /has no (utc|start)/.exec(error.message)?.[1];
    const hasNearest = error.code === "not_recorded" && !query.snap && !query.hud && !cause;
    const text = cause
      ? `This match has no ${cause === "utc" ? "calendar time" : "start"}. Seek by frame or by session time.`
      : (this.#outageAt(query) ?? `${causeOf(error)}.`);
    return problem(text, hasNearest && button("Go to the nearest", () => this.seek({ ...query, snap: true })));
  }

  /** @type {(candidates: Position[], query: Query) => HTMLElement} */
  #choose(candidates, query) {
    const choices = candidates.map((at) =>
      button(nameOf(at), () => {
        this.#value.focus();
        this.seek(query.frame ? { ...query, epoch: at.epoch } : { epoch: at.epoch, session_us: at.session_us });
      }),
    );
    setTimeout(() => choices[0].focus());
    return h(
      "div",
      "question candidates",
      h("p", {}, "That occurs more than once. Which do you mean?"),
      h("div", "buttons", ...choices),
    );
  }
}
