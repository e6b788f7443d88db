/** Builds elements. Strings only ever become text. */
import { Problem } from "./tickline.js";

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

/** @type {(query: Record<string, ?string | string[]>) => string} */
export function address(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((v) => (v ? [[name, v]] : [])),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "./";
}

/** @type {(error: unknown, code: string) => boolean} */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/** @type {(error: unknown, ...children: Child[]) => HTMLElement} */
export function problem(error, ...children) {
  const text = error instanceof Error ? error.message : String(error);
  return h("div", { className: "problem", role: "alert" }, h("p", "sentence", text), ...children);
}

/**
 * @param {import("./tickline.js").Tickline} service
 * @param {() => unknown} retry
 * @returns {HTMLElement} A form that takes a token, which lasts as long as the tab.
 */
export function tokenForm(service, retry) {
  const input = h("input", { type: "password", name: "token", required: true, pattern: "\\s*[!-~]+\\s*" });
  const keep = () => {
    service.token = input.value.trim();
    sessionStorage.setItem("token", service.token);
    retry();
  };
  setTimeout(() => input.focus());
  return form(keep, field("Token", input), h("button", "main", "Continue"));
}

/**
 * @param {import("./tickline.js").Brief} match
 * @param {?boolean} live Null while that is not known.
 * @returns {HTMLElement}
 */
export function stateBadge({ outcome, phase, paused }, live) {
  if (outcome) return h("span", `badge ${outcome}`, outcome === "ended" ? "Ended" : "Abandoned");
  if (!live) return h("span", "badge", live === null ? "Open" : "Unfinished");
  return h("span", "badge live", `Live${phase === "lobby" ? ", in lobby" : paused ? ", paused" : ""}`);
}

/** @type {(tags: Record<string, string>) => HTMLElement} */
export const tagLinks = (tags) =>
  h(
    "span",
    "tags",
    ...Object.entries(tags).map(([name, value]) =>
      h("a", { href: address({ tag: `${name}:${value}` }) }, `${name}: ${value}`),
    ),
  );
