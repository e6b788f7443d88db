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

/** @type {(old: Node, fresh: Node) => boolean} */
const isSame = (old, fresh) =>
  old.nodeName === fresh.nodeName &&
  !(old instanceof HTMLElement && fresh instanceof HTMLElement && old.id !== fresh.id);

/** @type {(old: Node, fresh: Node) => void} */
function copyInto(old, fresh) {
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name === "style") old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  patch(old, [...fresh.childNodes]);
}

/**
 * Like `fill`, but it keeps the elements that are there and changes what differs. So the focus, a selection and a click
 * that has begun all outlast a refresh. Give an `id` to items that may move. It is not for forms, which have state.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, children) {
  const focused = document.activeElement;
  const left = [...element.childNodes];
  const kept = children.flatMap((child) => {
    if (!child) return [];
    const fresh = typeof child === "string" ? new Text(child) : child;
    const index = left.findIndex((old) => isSame(old, fresh));
    if (index < 0) return [fresh];
    copyInto(left[index], fresh);
    return left.splice(index, 1);
  });
  for (const old of left) old.remove();
  let next = element.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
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
 * @param {string[]} [ids] Of the rows.
 * @returns {HTMLElement}
 */
export function table(headings, rows, ids = []) {
  /** @type {(column: number) => string} */
  const kind = (column) => (headings[column].endsWith(" ") ? "number" : "");
  const head = h("tr", {}, ...headings.map((name, column) => h("th", { scope: "col", className: kind(column) }, name)));
  const body = rows.map((cells, index) =>
    h("tr", index in ids ? { id: ids[index] } : {}, ...cells.map((cell, column) => h("td", kind(column), cell))),
  );
  return h("div", "scrolls", h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)));
}
