/** Closes a match that has no end, or deletes one. Each is asked about first. */
/** @import {Cursor} from "./cursor.js" */
/** @import {Child} from "./dom.js" */
/** @import {Edit, Instant, Match, Query, StoredEvent, Summary} from "./tickline.js" */
import { changeAsSeen, deleteAsSeen, refusalOf } from "./changing.js";
import { button, field, fill, form, h, patch, select } from "./dom.js";
import { clock, counted } from "./format.js";
import { isEnd, timeOf } from "./naming.js";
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

/**
 * The service guesses no time for an end. Only where there are frames does a record without one mean the latest instant.
 * @type {(match: Match, summary: Summary) => Promise<Query>}
 */
async function lastInstantOf(match, { epochs }) {
  const { epoch, to_us: session_us, frames } = epochs[epochs.length - 1];
  if (frames > 0) return {};
  const { utc } = await match.seek({ epoch, session_us });
  return utc ? { utc } : { session_us };
}

/**
 * No start or restore can follow an end. Those that would are dropped, and the play that they took back counts again.
 * @type {(events: StoredEvent[], instant: Instant, to: Query) => Edit[]}
 */
function editsToEndAt(events, instant, to) {
  const setsClock = ["start", "restart", "restore"];
  const later = events.filter(
    ({ event, recorded_us }) => setsClock.includes(event) && recorded_us > instant.recorded_us,
  );
  return [...later.map(({ number }) => ({ drop: number })), { move: events.find(isEnd)?.number, to }];
}

export class Closing {
  /** @type {?Summary} */
  #summary = null;
  #close = button("Close the match", () => this.#askToClose());
  #delete = button("Delete", () => this.#askToDelete());
  #outcome = h("div");
  #abort = new AbortController();
  #event = Object.assign(
    select([
      ["end", "Ended"],
      ["abandon", "Abandoned"],
    ]),
    { name: "outcome" },
  );
  #place = Object.assign(
    select([
      ["", ""],
      ["cursor", ""],
    ]),
    { name: "place" },
  );
  #reason = h("input", { name: "why", maxLength: 250, className: "wide" });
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

  showCursor() {
    const [{ instant }, option] = [this.cursor, this.#place.options[1]];
    patch(option, [
      instant ? `The cursor, at match time ${timeOf(instant)}` : "The cursor, which is outside the recording",
    ]);
  }

  #dismiss() {
    this.#abort.abort();
    this.#abort = new AbortController();
    fill(this.element, []);
  }

  /**
   * An answer holds only for the match that the question told of. So a refusal ends the question.
   * @type {(question: string, act: () => Promise<unknown>, ...controls: Child[]) => void}
   */
  #ask(question, act, ...controls) {
    this.#dismiss();
    const [fields, { signal }] = [h("fieldset", "fields", ...controls), this.#abort];
    const submit = async () => {
      fields.disabled = true;
      const refusal = await act().catch(refusalOf);
      await this.refresh();
      if (!signal.aborted) fill(this.element, [typeof refusal === "string" && problem(refusal)]);
    };
    const cancel = button("Cancel", () => this.#dismiss());
    fill(this.#outcome, []);
    fill(this.element, [h("div", "question", h("p", {}, question), form(submit, fields, cancel), this.#outcome)]);
    this.element.scrollIntoView({ block: "nearest" });
  }

  #askToDelete() {
    const seen = /** @type {Summary} */ (this.#summary);
    this.#ask(
      `Delete ${seen.id}, of ${clock(seen.durations.match_us)}${belongingsOf(seen)}? That cannot be undone.`,
      async () => {
        await deleteAsSeen(this.#outcome, seen, this.#abort.signal);
        location.assign(address({}));
      },
      h("button", "danger", "Yes, delete it"),
    );
  }

  #askToClose() {
    const seen = /** @type {Summary} */ (this.#summary);
    const reasonField = field("Reason", this.#reason);
    const fit = () => (reasonField.hidden = !(this.#reason.required = this.#place.value !== ""));
    this.#place.onchange = fit;
    fit();
    patch(this.#place.options[0], [`Its last instant, at match time ${clock(seen.durations.match_us)}`]);
    this.#ask(
      "Once it is closed, the match takes no more play from its server.",
      () => this.#closeAt(seen),
      field("Close it as", this.#event),
      field("At", this.#place),
      reasonField,
      h("button", "main", "Close it"),
    );
  }

  /**
   * An end is appended after the last record. Any earlier place is a judgement, and so goes into the trail.
   * @type {(seen: Summary) => Promise<string | undefined>} What went wrong, where no refusal says it.
   */
  async #closeAt(seen) {
    const [event, isAtCursor, reason] = [this.#event.value, this.#place.value !== "", this.#reason.value];
    const { instant, query: to } = await this.cursor.settled();
    if (isAtCursor && !instant) return "The cursor is outside the recording. Move it, and close the match again.";
    /** @type {(match: Match, headers: Record<string, string>) => Promise<Match>} */
    const append = async (match, headers) => {
      const record = JSON.stringify({ event, ...(await lastInstantOf(match, seen)) });
      await match.append(record, { ...headers, "Content-Type": "application/json" });
      return match;
    };
    const match = await changeAsSeen(this.#outcome, seen, append, this.#abort.signal);
    try {
      const edits = isAtCursor && instant && editsToEndAt(await match.events(), instant, to);
      if (edits) await match.correct({ reason, edits }, { if_version: seen.version });
    } catch (error) {
      return `The match is closed, but at its last instant. To move its end, choose Correct beside that. ${refusalOf(error)}`;
    }
  }
}
