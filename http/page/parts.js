/** The pieces that Tickline's pages share. */
/** @import {Child} from "./dom.js" */
/** @import {Brief, Tickline} from "./tickline.js" */
import { field, form, h } from "./dom.js";

/** A match that is not over counts as live until its uploads have stopped for this long. */
export const IDLE_AFTER_S = 60;

/** @type {(query: Record<string, ?string | string[]>) => string} */
export function address(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((v) => (v ? [[name, v]] : [])),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "./";
}

/** @type {(error: unknown, ...children: Child[]) => HTMLElement} */
export function problem(error, ...children) {
  const text = error instanceof Error ? error.message : String(error);
  return h("div", { className: "problem", role: "alert" }, h("p", "sentence", text), ...children);
}

/**
 * @param {Tickline} service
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
 * @param {Brief} match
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
