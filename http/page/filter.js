/** Which matches the home page is about. The address holds it. */
/** @import {Query} from "./tickline.js" */
import { field, fill, form, h } from "./dom.js";
import { IDLE_AFTER_S, address, tagOf } from "./parts.js";

const SETTLE_MS = 250;

/** @typedef {{prefix: ?string, day: ?string, tag: string[], live: ?string, until: ?string, after: ?string}} Filter */

/** @returns {Filter} */
export function currentFilter() {
  const query = new URLSearchParams(location.search);
  /** @type {(name: string) => ?string} */
  const day = (name) => query.get(name)?.match(/^\d{4}-\d\d-\d\d$/)?.[0] ?? null;
  const [prefix, live, after] = ["prefix", "live", "after"].map((name) => query.get(name));
  return { prefix, day: day("day"), tag: query.getAll("tag"), live, until: day("until"), after };
}

/** @type {(filter: Filter, changes: Partial<Filter>) => string} From the first page. */
export const addressWith = (filter, changes) => address({ ...filter, after: null, ...changes });

/** @type {(filter: Filter) => boolean} */
export const narrows = ({ prefix, day, tag, live }) => Boolean(prefix || day || live || tag.length > 0);

/** @type {(filter: Filter) => Query} What both the list and the chart ask for. */
export const whose = ({ prefix, tag, live }) => ({ prefix, tag, active_within: live && IDLE_AFTER_S });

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
    const live = h("input", { type: "checkbox", name: "live", checked: Boolean(filter.live) });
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
        live: live.checked ? "1" : null,
        tag: tags.map(({ value }, index) => (value === filter.tag[index] ? value : tagOf(value))),
      });
    const apply = () => tags.every((tag) => tag.checkValidity()) && this.go(typed(), true);
    prefix.oninput = () => (clearTimeout(this.#timer), (this.#timer = setTimeout(apply, SETTLE_MS)));
    day.onchange = live.onchange = apply;

    const focused = this.element.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    fill(this.element, [
      form(
        () => (clearTimeout(this.#timer), this.go(typed())),
        field("Id begins with", prefix),
        field("UTC day", day),
        ...tags.map((tag, index) => field(index > 0 ? "And tag" : "Tag", tag)),
        h("label", "tick", live, "Live only"),
        h("button", {}, "Filter"),
        h("a", { href: "./", className: "button" }, "Clear"),
      ),
    ]);
    [prefix, day, live, ...tags]
      .filter(({ name }) => name === focused)
      .at(-1)
      ?.focus();
  }
}
