/** One match of a file, from its preview until it is stored. */
/** @import {Child} from "./dom.js" */
/** @import {Brief, Query, Summary, Tickline} from "./tickline.js" */
import { besideOf, deleteAsSeen, digestsOf, refusalOf } from "./changing.js";
import { belongingsOf } from "./closing.js";
import { button, field, fill, form, h } from "./dom.js";
import { headersFor } from "./files.js";
import { calendar, clock } from "./format.js";
import { address, problem } from "./parts.js";
import { reader, withToken, writer } from "./session.js";
import { Problem, hasCode } from "./tickline.js";

export const NEED = "Uploading needs a write or append token.";

/** @type {(match: Brief) => string} */
const sketchOf = ({ durations, start_utc }) =>
  `${clock(durations.match_us)}${start_utc ? `, started ${calendar(start_utc)} UTC` : ""}`;

/** @type {(id: string) => HTMLElement} */
const linkTo = (id) => h("a", { href: address({ match: id }) }, id);

/** @type {(summary: Summary) => Promise<?Brief>} A match of the file's day that has its records already. */
async function findTwin({ day, digest }) {
  for (let after = /** @type {?string} */ (""); day && after !== null;) {
    const { matches, next } = await reader.matches({ day, after, limit: 1000 });
    const twin = matches.find((match) => digestsOf(match).includes(digest));
    if (twin) return twin;
    after = next;
  }
  return null;
}

/** @type {(id: string) => Promise<Summary | "absent" | "unknown">} A token that appends may not read. */
const lookUp = (id) =>
  reader
    .match(id)
    .summary()
    .catch((error) =>
      hasCode(error, "unavailable") || hasCode(error, "no_such_match")
        ? Promise.reject(error)
        : writer().match(id).summary(),
    )
    .catch((error) => (hasCode(error, "no_such_match") ? "absent" : "unknown"));

export class Storing {
  #id = h("input", { name: "id", required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._:\\-]{0,127}" });
  #outcome = h("div");
  #controls = h("fieldset", "fields", field("Match id", this.#id), h("button", "main", "Store"));
  #abort = new AbortController();
  #hasDeleted = false;
  #seeksTwin = true;
  /** @type {"ready" | "busy" | "refused" | "done"} */
  state = "ready";
  /** Nothing about it is in question, so it may be stored with all the others. */
  isClear = true;
  element = h(
    "div",
    {},
    form(() => this.store(), this.#controls),
    this.#outcome,
  );

  /**
   * @param {{file: File, options: Query, summary: Summary, id: string}} match
   * @param {(work: () => Promise<unknown>) => unknown} enqueue
   * @param {() => void} onChange
   */
  constructor(match, enqueue, onChange) {
    this.match = match;
    this.enqueue = enqueue;
    this.onChange = onChange;
    this.#id.value = match.id;
  }

  /** @param {Child} beside */
  offer(beside) {
    if (beside) this.#controls.append(beside);
  }

  /** @type {(state: Storing["state"], ...said: Child[]) => void} */
  #become(state, ...said) {
    this.state = state;
    this.#controls.hidden = state === "busy" || state === "done";
    fill(this.#outcome, [
      ...said,
      state === "refused" && this.#hasDeleted && "The match that it replaces is deleted already.",
    ]);
    this.onChange();
  }

  /** @type {(...said: Child[]) => void} */
  finish = (...said) => this.#become("done", h("p", {}, ...said));

  /** @type {(text: string, id: string, replaced?: Summary) => HTMLElement} */
  #choice(text, id, replaced) {
    const choose = () => ((this.#id.value = id), (this.#seeksTwin = false), this.store(replaced));
    return button(text, choose, replaced ? "danger" : "link");
  }

  /** @param {Summary} [replaced] The match that is to make way for it. */
  store(replaced) {
    const [{ signal }, id, place] = [(this.#abort = new AbortController()), this.#id.value, h("div", {}, "Storing…")];
    // Once the other match may be deleted, this one must take its place.
    const cancel = !replaced && button("Cancel", () => this.#abort.abort());
    let hasBegun = false;
    signal.onabort = () => hasBegun || this.#become("refused", problem("Cancelled before anything was sent."));
    this.#become("busy", h("div", "buttons", place, cancel));
    this.enqueue(async () => {
      hasBegun = !signal.aborted;
      if (hasBegun)
        await this.#send(id, place, signal, replaced).catch((error) => this.#explain(error, id, signal.aborted));
    });
  }

  /** @type {(id: string, place: HTMLElement, signal: AbortSignal, replaced?: Summary) => Promise<void>} */
  async #send(id, place, signal, replaced) {
    const { file, options, summary } = this.match;
    const twin = this.#seeksTwin ? await findTwin(summary).catch(() => null) : null;
    if (twin && twin.id !== id) return this.#offerTwin(twin, id);
    signal.throwIfAborted();
    if (replaced) await deleteAsSeen(place, replaced);
    this.#hasDeleted ||= replaced !== undefined;
    /** @type {(service: Tickline) => Promise<{changed: boolean}>} */
    const merge = (service) =>
      service
        .match(id)
        .merge(file, headersFor(file), { ...options, finished: true }, signal)
        .catch((error) => {
          const detail = `The token does not cover ${id}. Give this match a different id`;
          throw hasCode(error, "forbidden") ? new Problem({ code: "bad_request", detail }) : error;
        });
    const { changed } = await withToken(place, NEED, merge, signal);
    this.finish(changed ? "Stored as " : "Here already, as ", linkTo(id), ".");
  }

  /**
   * Two matches may have the very same times, and a timeline may have more beside them than the stored one.
   * @type {(twin: Brief, id: string) => void}
   */
  #offerTwin(twin, id) {
    const { file, summary } = this.match;
    const apart = this.#choice(`Store it as ${id} all the same`, id);
    if (!/\.tkl$/i.test(file.name) || besideOf(twin) === besideOf(summary))
      return this.finish("Here already, as ", linkTo(twin.id), ". ", apart);
    const question = `The same records are here as ${twin.id}, but not with the same corrections, tags, videos or annotations.`;
    const choices = h("div", "buttons", this.#choice(`Add what ${twin.id} lacks`, twin.id), apart);
    this.#become("refused", problem(question, choices));
  }

  /**
   * Without a reply, only the match itself tells what became of the file.
   * @type {(error: unknown, id: string, isCancelled: boolean) => Promise<void>}
   */
  async #explain(error, id, isCancelled) {
    const isTaken = hasCode(error, "conflict") || hasCode(error, "precondition_failed");
    if (!isTaken && !isCancelled && !hasCode(error, "unavailable"))
      return this.#become("refused", problem(refusalOf(error)));
    const there = await lookUp(id);
    if (typeof there === "object" && digestsOf(there).includes(this.match.summary.digest))
      return this.finish(
        isTaken ? "Here already, as " : isCancelled ? "It was too late to cancel. Stored as " : "Stored as ",
        linkTo(id),
        ".",
      );
    if (isTaken) return this.#become("refused", this.#clash(id, there));
    const cause = isCancelled ? "Cancelled" : "No reply came";
    const fate =
      there === "unknown" ? "it is not known whether the match was stored" : "the match is not stored so far";
    return this.#become("refused", problem(`${cause}, and ${fate}. Storing it again is safe.`));
  }

  /** @type {(id: string, there: Summary | string) => HTMLElement} */
  #clash(id, there) {
    this.#id.value = `${id}-2`;
    if (typeof there === "string")
      return problem(`Another match is called ${id}. Store this one under a different id.`);
    return problem(
      `Another match is called ${id}: ${sketchOf(there)}. Store this one under a different id, or replace it. ` +
        `That deletes the other one${belongingsOf(there)}.`,
      this.#choice(`Replace ${id}`, id, there),
    );
  }
}
