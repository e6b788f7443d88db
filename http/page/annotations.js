/** A match's annotations, as a list that can be narrowed. */
/** @import {AnnotationSet} from "./contents.js" */
/** @import {Annotation, Instant, Match} from "./tickline.js" */
import { field, form, h, patch, select } from "./dom.js";
import { clock, count } from "./format.js";
import { listing, momentLink } from "./tables.js";

const MOST_LABELS = 200;

/** @typedef {Annotation & {set: string, text: string}} Row */

/** @type {(data: unknown) => string} */
const textOf = (data) =>
  data && typeof data === "object"
    ? Object.entries(data)
        .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
        .join(", ")
    : String(data ?? "");

/** @type {(match: Match, set: AnnotationSet) => Promise<AnnotationSet>} */
async function withRest(match, { name, annotations, next }) {
  while (next) {
    const page = await match.annotations(name, { after: next, limit: annotations.length });
    [annotations, next] = [annotations.concat(page.annotations), page.next];
  }
  return { name, annotations, next };
}

/** @type {(choice: HTMLSelectElement, any: string, values: string[]) => void} A choice outlasts its annotations. */
function offer(choice, any, values) {
  const { value } = choice;
  const all = [...new Set([value, ...values])].filter(Boolean);
  const options = all
    .slice(0, MOST_LABELS)
    .sort()
    .map((each) => h("option", { value: each }, each));
  const rest = all.length > MOST_LABELS && h("option", { disabled: true }, "For the others, search the text");
  patch(choice, [h("option", { value: "" }, any), ...options, rest]);
  choice.value = value;
}

export class Annotations {
  /** @type {AnnotationSet[]} As the page has them, which may be only the first of each. */
  #sets = [];
  /** @type {Row[]} */
  #rows = [];
  #lacksSome = false;
  #isFetching = false;
  #set = Object.assign(select([]), { name: "set" });
  #label = Object.assign(select([]), { name: "labelled" });
  #text = h("input", { type: "search", name: "text" });
  #count = h("p", { className: "quiet", role: "status" });

  /**
   * @param {Match} match
   * @param {(instant: Instant) => unknown} goTo
   */
  constructor(match, goTo) {
    this.match = match;
    const filter = form(() => null, field("Set", this.#set), field("Label", this.#label), field("Text", this.#text));
    filter.oninput = filter.onchange = () => this.#draw();
    this.list = listing(
      "Annotations",
      ["Annotation", "Set", "Match time "],
      (/** @type {Row} */ row) => [
        h("span", {}, momentLink(row, row.label ?? row.set, goTo), h("small", "quiet", row.text)),
        row.set,
        clock(row.match_us, 1, true),
      ],
      h("div", "narrow", filter, this.#count),
    );
  }

  /** @param {AnnotationSet[]} sets */
  load(sets) {
    if (sets !== this.#sets) this.#take((this.#sets = sets));
  }

  /** @param {AnnotationSet[]} sets */
  #take(sets) {
    this.#rows = sets
      .flatMap(({ name, annotations }) => annotations.map((each) => ({ ...each, set: name, text: textOf(each.data) })))
      .sort((a, b) => a.recorded_us - b.recorded_us);
    this.#lacksSome = sets.some(({ next }) => next);
    this.#draw();
  }

  /** A filter must not miss what has not been fetched. */
  async #fetchRest() {
    const sets = this.#sets;
    this.#isFetching = true;
    const whole = await Promise.all(sets.map((set) => withRest(this.match, set))).catch(() => null);
    this.#isFetching = false;
    if (whole) this.#take(sets === this.#sets ? whole : this.#sets);
  }

  #draw() {
    const inSet = this.#rows.filter(({ set }) => ["", set].includes(this.#set.value));
    offer(
      this.#set,
      "Any",
      this.#sets.map(({ name }) => name),
    );
    offer(
      this.#label,
      "Any",
      inSet.map(({ label }) => label ?? ""),
    );
    const words = this.#text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const rows = inSet
      .filter(({ label }) => ["", label].includes(this.#label.value))
      .filter(({ label, text }) => words.every((word) => `${label ?? ""} ${text}`.toLowerCase().includes(word)));
    const narrows = Boolean(this.#set.value || this.#label.value || words.length > 0);
    if (narrows && this.#lacksSome && !this.#isFetching) this.#fetchRest();
    const all = `${this.#lacksSome ? "the first " : ""}${count(this.#rows.length)}`;
    patch(this.#count, [narrows && `${count(rows.length)} of ${all}`]);
    this.list.show(rows);
    this.list.element.hidden = this.#rows.length === 0;
  }
}
