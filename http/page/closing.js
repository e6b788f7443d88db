/** Closes a match that has no end, or deletes one. Each is asked about first. */
/** @import {Cursor} from "./cursor.js" */
/** @import {Child} from "./dom.js" */
/** @import {Query, Summary} from "./tickline.js" */
import { changeAsSeen, refusalOf } from "./changing.js";
import { button, field, fill, form, h, select } from "./dom.js";
import { clock, counted } from "./format.js";
import { isEnd } from "./naming.js";
import { address, problem } from "./parts.js";
import { mayChange } from "./session.js";

/** @type {(summary: Summary) => string} What goes with a match's records. */
export function belongingsOf({ version, tags, videos, annotations }) {
  /** @type {[number, string, string?][]} */
  const counts = [
    [version, "correction"],
    [Object.keys(tags).length, "tag"],
    [Object.keys(videos).length, "video link"],
    [Object.keys(annotations).length, "set of annotations", "sets of annotations"],
  ];
  const named = counts.filter(([count]) => count > 0).map((each) => counted(...each));
  return named.length > 0 ? `, with its ${new Intl.ListFormat("en-GB").format(named)}` : "";
}

export class Closing {
  /** @type {?Summary} */
  #summary = null;
  #close = button("Close the match", () => this.#askToClose());
  #delete = button("Delete", () => this.#askToDelete());
  #outcome = h("div");
  buttons = h("span", "buttons", this.#close, this.#delete);
  element = h("div");

  /**
   * @param {Cursor} cursor
   * @param {() => Promise<unknown>} refresh
   */
  constructor(cursor, refresh) {
    this.cursor = cursor;
    this.refresh = refresh;
    this.buttons.hidden = !mayChange(cursor.match);
  }

  /** @param {Summary} summary */
  load(summary) {
    this.#summary = summary;
    this.#close.hidden = summary.outcome !== null;
  }

  /**
   * @param {string} question
   * @param {(seen: Summary) => Promise<unknown>} act
   * @param {...Child} controls
   */
  #ask(question, act, ...controls) {
    let seen = /** @type {Summary} */ (this.#summary);
    const fields = h(
      "fieldset",
      "fields",
      ...controls,
      button("Cancel", () => fill(this.element, [])),
    );
    const submit = async () => {
      fields.disabled = true;
      const refusal = await act(seen).then(() => null, refusalOf);
      await this.refresh();
      [seen, fields.disabled] = [/** @type {Summary} */ (this.#summary), false];
      fill(refusal ? this.#outcome : this.element, [refusal && problem(refusal)]);
    };
    fill(this.#outcome, []);
    fill(this.element, [h("div", "question", h("p", {}, question), form(submit, fields), this.#outcome)]);
    this.element.scrollIntoView({ block: "nearest" });
  }

  #askToDelete() {
    const summary = /** @type {Summary} */ (this.#summary);
    const what = `${summary.id}, of ${clock(summary.durations.match_us)}${belongingsOf(summary)}`;
    this.#ask(
      `Delete ${what}? That cannot be undone.`,
      async (seen) => {
        await changeAsSeen(this.#outcome, seen, (match, headers) => match.delete(headers));
        location.assign(address({}));
      },
      h("button", "danger", "Yes, delete it"),
    );
  }

  #askToClose() {
    const event = Object.assign(
      select([
        ["end", "Ended"],
        ["abandon", "Abandoned"],
      ]),
      { name: "outcome" },
    );
    const place = Object.assign(
      select([
        ["", "Its last recorded instant"],
        ["cursor", "The cursor"],
      ]),
      { name: "place" },
    );
    const reason = h("input", { name: "why", maxLength: 250, className: "wide" });
    const reasonField = field("Reason", reason);
    const fit = () => (reasonField.hidden = !(reason.required = place.value !== ""));
    place.onchange = fit;
    fit();
    this.#ask(
      "Once it is closed, the match takes no more play from its server.",
      async (seen) => {
        const to = place.value ? (await this.cursor.settled()).query : null;
        await this.#closeAt(seen, event.value, to, reason.value);
      },
      field("Close it as", event),
      field("At", place),
      reasonField,
      h("button", "main", "Close it"),
    );
  }

  /**
   * An end is appended after the last record. Any earlier place is a judgement, and so goes into the trail. If that second
   * step fails, another try makes only that one.
   * @type {(seen: Summary, event: string, to: ?Query, reason: string) => Promise<unknown>}
   */
  #closeAt = (seen, event, to, reason) =>
    changeAsSeen(this.#outcome, seen, async (match, headers) => {
      if (!seen.outcome)
        await match.append(JSON.stringify({ event }), { ...headers, "Content-Type": "application/json" });
      const end = to && (await match.events()).find(isEnd);
      if (to && end) await match.correct({ reason, edits: [{ move: end.number, to }] }, { if_version: seen.version });
    });
}
