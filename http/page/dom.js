/** Builds elements. Strings only ever become text. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<Omit<HTMLElementTagNameMap[Tag], "style">>} [properties] A string is the class.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, children) {
  const fragment = new DocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  element.replaceChildren(fragment);
}

/**
 * @template {HTMLElement} Styled
 * @param {Styled} element
 * @param {Record<string, number>} shares Lengths in CSS, as shares of the parent's.
 * @returns {Styled}
 */
export function placed(element, shares) {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(name, `${share * 100}%`);
  return element;
}

/** @type {(text: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (text, onclick, className = "") => h("button", { type: "button", onclick, className }, text);

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
export const field = (name, control) => h("label", "field", h("span", {}, name), control);

/** @type {(options: [value: string, name: string][]) => HTMLSelectElement} */
export const select = (options) => h("select", {}, ...options.map(([value, name]) => h("option", { value }, name)));

/** @type {(submit: () => unknown, ...children: Child[]) => HTMLFormElement} */
export const form = (submit, ...children) =>
  h("form", { onsubmit: (/** @type {Event} */ event) => (event.preventDefault(), submit()) }, ...children);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) => h("section", "card", h("h2", {}, title), ...children);

/** @type {(kind: string, ...children: Child[]) => HTMLElement} */
export const swatch = (kind, ...children) => h("span", "key", h("i", `swatch ${kind}`), ...children);

/**
 * @param {string[]} headings One that ends in a space heads numbers.
 * @param {Child[][]} rows
 * @returns {HTMLElement}
 */
export function table(headings, rows) {
  /** @type {(column: number) => string} */
  const kind = (column) => (headings[column].endsWith(" ") ? "number" : "");
  const head = h("tr", {}, ...headings.map((name, column) => h("th", { scope: "col", className: kind(column) }, name)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell, column) => h("td", kind(column), cell))));
  return h("div", "scrolls", h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)));
}
