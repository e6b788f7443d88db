/** A match's versions, with what each correction did in words. */
/** @import {Edit, Match, Query, StoredEvent, Version} from "./tickline.js" */
import { button, h } from "./dom.js";
import { calendar, clock, counted } from "./format.js";
import { isEnd, nameOf, nameOfAdded, timeOf } from "./naming.js";
import { address } from "./parts.js";
import { listing } from "./tables.js";

const MOST_TOLD = 20;

/** @type {(edit: Edit, events: StoredEvent[], place: (seek?: Query) => Promise<string>) => Promise<string>} */
async function tell({ drop, relabel, label, move, to, add, at, settle }, events, place) {
  if (settle) return `Settled the doubt ${settle}.`;
  if (add) return `Added ${nameOfAdded(add)} at ${await place(at)}.`;
  const event = events[drop ?? relabel ?? move ?? 0];
  if (move !== undefined) return `Moved ${nameOf(event)} to ${await place(to)}.`;
  if (drop !== undefined)
    return `Removed ${nameOf(event)}${isEnd(event) ? ", so any play that came later counts too" : ""}.`;
  return label ? `Labelled ${nameOf(event)} as “${label}”.` : `Took the label off ${nameOf(event)}.`;
}

/**
 * An edit's numbers and seeks mean what they did in the version before it.
 * @type {(match: Match, version: Version) => Promise<string[]>}
 */
async function tellEdits(match, { version, edits }) {
  const before = match.service.match(match.id, version - 1);
  const events = await before.events();
  /** @type {(seek?: Query) => Promise<string>} */
  const place = async (seek = {}) => timeOf(await before.seek(seek));
  const told = await Promise.all(edits.slice(0, MOST_TOLD).map((edit) => tell(edit, events, place)));
  if (edits.length > MOST_TOLD) told.push(`And ${counted(edits.length - MOST_TOLD, "more edit")}.`);
  // A match that was opened again gets its next end by an append, which makes no version of its own.
  const reopens =
    edits.some(({ drop }) => isEnd(events[drop ?? -1] ?? {})) && !edits.some(({ add }) => isEnd(add ?? {}));
  const end = reopens && (await match.service.match(match.id, version).events()).find(isEnd);
  return end ? [...told, `It was closed again later, by ${nameOf(end)}.`] : told;
}

/** @type {(before_us: number, after_us: number) => string} */
const effectOf = (before_us, after_us) =>
  before_us === after_us
    ? "The duration stayed the same."
    : `The duration went from ${clock(before_us, 3)} to ${clock(after_us, 3)}, ` +
      `${clock(Math.abs(after_us - before_us), 3)} ${after_us > before_us ? "longer" : "shorter"}.`;

/** @type {(version: Version) => string} */
const originOf = ({ by, made_utc, brought }) =>
  [by, made_utc && `${calendar(made_utc)} UTC`, brought && `brought in a file by ${brought.by ?? "somebody"}`]
    .filter(Boolean)
    .join(" · ");

export class Trail {
  /** @type {Version[]} */
  #versions = [];
  /** @type {Map<string, string[]>} What each version's edits did, by its date and digest. */
  #told = new Map();

  /**
   * @param {Match} match
   * @param {?((version: number) => void)} revert Null for one who may not.
   */
  constructor(match, revert) {
    this.match = match;
    this.list = listing("Versions", ["Version", "Why", "Duration ", "Change "], (/** @type {Version} */ each) => [
      h("a", { href: address({ match: match.id, version: `${each.version}` }) }, `Version ${each.version}`),
      h(
        "span",
        {},
        each.reason ?? "As it was recorded",
        ...this.#story(each).map((sentence) => h("small", {}, sentence)),
        h("small", "quiet", originOf(each)),
      ),
      clock(each.durations.match_us, 1, true),
      revert && each.version < this.#versions.length - 1 && button("Revert", () => revert(each.version), "link"),
    ]);
  }

  /** @param {Version[]} versions */
  show(versions) {
    this.#versions = versions;
    this.list.show([...versions].reverse());
  }

  /** @type {(version: Version) => string[]} Edits are looked up once their row is drawn. */
  #story(each) {
    if (each.version === 0) return [];
    const effect = effectOf(this.#versions[each.version - 1].durations.match_us, each.durations.match_us);
    if (each.revert !== null) return [`Went back to version ${each.revert}.`, effect];
    const key = `${each.version} ${each.made_utc} ${each.digest}`;
    if (!this.#told.has(key)) {
      this.#told.set(key, [`${counted(each.edits.length, "edit")}.`]);
      tellEdits(this.match, each).then(
        (told) => (this.#told.set(key, told), this.show(this.#versions)),
        () => this.#told.delete(key),
      );
    }
    return [...(this.#told.get(key) ?? []), effect];
  }
}
