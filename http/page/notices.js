/** What stands above a match's figures: its doubts, its warnings, and what the page leaves out. */
/** @import {Contents} from "./contents.js" */
/** @import {Child} from "./dom.js" */
/** @import {Instant, Match} from "./tickline.js" */
import { button, h } from "./dom.js";
import { count } from "./format.js";
import { address } from "./parts.js";
import { mayChange } from "./session.js";

/** @type {(match: Match, contents: Contents, goTo: (at: Instant) => unknown, settle: (code: string) => void) => Child[]} */
export function notices(match, { summary, sets, versions }, goTo, settle) {
  /** @type {(code: string) => Child} */
  const settling = (code) =>
    summary.outcome ? button("Settle it", () => settle(code), "link") : "Close the match to settle it.";
  return [
    match.version !== null &&
      h(
        "p",
        "question",
        `This is version ${match.version} of ${versions.length - 1}. `,
        h("a", { href: address({ match: match.id }) }, "Go to the latest"),
      ),
    ...summary.warnings.map(({ code, detail, at, doubt }) =>
      h(
        "p",
        "warning sentence",
        doubt && h("b", {}, "A doubt: "),
        `${detail}. `,
        at && button("Show where", () => goTo(at), "link"),
        " ",
        doubt && mayChange(match) && settling(code),
      ),
    ),
    ...sets.map(
      ({ name, annotations, next }) =>
        next &&
        h("p", "question", `The timeline has only the first ${count(annotations.length)} annotations of ${name}.`),
    ),
  ];
}
