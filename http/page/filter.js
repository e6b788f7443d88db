/** Which matches the home page is about. The address holds it. */
/** @import {Query} from "./tickline.js" */
import { field, fill, form, h, select } from "./dom.js";
import { IDLE_AFTER_S, address, tagOf } from "./parts.js";

const SETTLE_MS = 250;

/** @type {Record<string, [name: string, query: Query]>} */
const STATES = {
  live: ["Live", { active_within: IDLE_AFTER_S }],
  unfinished: ["Unfinished", { idle_for: IDLE_AFTER_S }],
  doubts: ["With doubts", { doubts: true }],
};

/** @typedef {{prefix: ?string, day: ?string, tag: string[], state: ?string, until: ?string, after: ?string}} Filter */

/** @returns {Filter} */
export function currentFilter() {
  const query = new URLSearchParams(location.search);
  /** @type {(name: string) => ?string} */
  const day = (name) => query.get(name)?.match(/^\d{4}-\d\d-\d\d$/)?.[0] ?? null;
  const [prefix, after] = [query.get("prefix"), query.get("after")];
  const state = Object.keys(STATES).find((name) => name === query.get("state")) ?? null;
  return { prefix, day: day("day"), tag: query.getAll("tag"), state, until: day("until"), after };
}

/** @type {(filter: Filter, changes: Partial<Filter>) => string} From the first page. */
export const addressWith = (filter, changes) => address({ ...filter, after: null, ...changes });

/** @type {(filter: Filter) => boolean} */
export const narrows = ({ prefix, day, tag, state }) => Boolean(prefix || day || state || tag.length > 0);

/** @type {(filter: Filter) => Query} What both the list and the chart ask for. */
export const whose = ({ prefix, tag, state }) => ({ prefix, tag, ...(state && STATES[state][1]) });

/** @type {(filter: Filter) => boolean} Days cannot be narrowed to the other states. */
export const hasChart = ({ state }) => !state || state === "live";

export class FilterForm {
  element = h("div");
  #timer = 0;

  /** @param {(address: string, replace?: boolean) => void} go */
  constructor(go) {
    this.go = go;
  }

  /** @param {Filter} filter */
  show(filter) {
    const prefix = h("input", { type: "search", name: "prefix", value: filter.prefix ?? "", autocapitalize: "off" });
    const day = h("input", { type: "date", name: "day", value: filter.day ?? "" });
    const states = Object.entries(STATES).map(([value, [name]]) => /** @type {[string, string]} */ ([value, name]));
    const state = Object.assign(select([["", "Any"], ...states]), { name: "state", value: filter.state ?? "" });
    const tags = [...filter.tag, ""].map((value) =>
      h("input", {
        name: "tag",
        value,
        placeholder: "series: final",
        pattern: "[^:]+:.*",
        title: "Like series: final",
      }),
    );
    const typed = () =>
      addressWith(currentFilter(), {
        prefix: prefix.value.trim(),
        day: day.value,
        state: state.value,
        tag: tags.map(({ value }, index) => (value === filter.tag[index] ? value : tagOf(value))),
      });
    const apply = () => tags.every((tag) => tag.checkValidity()) && this.go(typed(), true);
    prefix.oninput = () => (clearTimeout(this.#timer), (this.#timer = setTimeout(apply, SETTLE_MS)));
    day.onchange = state.onchange = apply;

    const focused = this.element.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    fill(this.element, [
      form(
        () => (clearTimeout(this.#timer), this.go(typed())),
        field("Id begins with", prefix),
        field("UTC day", day),
        ...tags.map((tag, index) => field(index > 0 ? "And tag" : "Tag", tag)),
        field("State", state),
        h("button", {}, "Filter"),
        h("a", { href: address({}), className: "button" }, "Clear"),
      ),
    ]);
    [prefix, day, state, ...tags]
      .filter(({ name }) => name === focused)
      .at(-1)
      ?.focus();
  }
}
