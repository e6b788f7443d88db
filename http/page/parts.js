/** The pieces that Tickline's pages share. */
/** @import {Child} from "./dom.js" */
/** @import {Brief} from "./tickline.js" */
import { h } from "./dom.js";
import { hasCode } from "./tickline.js";

/** A match that is not over counts as live until its uploads have stopped for this long. */
export const IDLE_AFTER_S = 60;

/** @type {() => string} What a guest's links end in, so that they also work in another tab, and for a friend. */
export const guestSuffix = () =>
  sessionStorage.getItem("guest") === null ? "" : `#token=${encodeURIComponent(sessionStorage.getItem("token") ?? "")}`;

/** @type {(link: string) => string} The address bar is seen by others, as on a stream, and so never has a token. */
export const withoutToken = (link) => link.split("#")[0];

/** @type {(query: Record<string, ?string | string[]>) => string} */
export function address(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((v) => (v ? [[name, v]] : [])),
  );
  return (pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "./") + guestSuffix();
}

/** @type {(error: unknown, ...children: Child[]) => HTMLElement} */
export function problem(error, ...children) {
  const text = error instanceof Error ? error.message : String(error);
  return h("div", { className: "problem", role: "alert" }, h("p", "sentence", text), ...children);
}

/** @type {(error: unknown) => HTMLElement} What a page that follows the service says while it cannot. */
export function lostContact(error) {
  if (hasCode(error, "unauthorized"))
    return problem(
      "The token has expired or was withdrawn. Give another as you store your edits, or else reload the page.",
    );
  if (hasCode(error, "no_such_match")) return problem("This match has been deleted.");
  if (!hasCode(error, "unavailable")) return problem(error);
  return problem("The service does not answer, so what is shown may be out of date. The page keeps trying.");
}

/** The token after # in the address. Tokens often hold a plus sign, which a query's rules would read as a space. */
export const linkToken = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");

/** @type {(error: Error | {detail: string}) => string} A refusal or a warning without its remedy, which is for programs. */
export const causeOf = (error) => ("detail" in error ? error.detail : error.message).split("; ")[0];

/**
 * @param {Brief} match
 * @param {?boolean} live Null if that is not known.
 * @returns {HTMLElement}
 */
export function stateBadge({ outcome, phase, paused }, live) {
  if (outcome) return h("span", `badge ${outcome}`, outcome === "ended" ? "Ended" : "Abandoned");
  if (!live) return h("span", "badge", live === null ? "Not over" : "Unfinished");
  return h("span", "badge live", `Live${phase === "lobby" ? ", in lobby" : paused ? ", paused" : ""}`);
}

/** @type {(text: string) => string} A tag as a filter takes it, from the way that it is shown. */
export const tagOf = (text) => text.trim().replace(/\s*:\s*/, ":");

/** @type {(tags: Record<string, string>) => HTMLElement} */
export const tagLinks = (tags) =>
  h(
    "span",
    "tags",
    ...Object.entries(tags).map(([name, value]) =>
      h("a", { href: address({ tag: `${name}:${value}` }) }, `${name}: ${value}`),
    ),
  );
