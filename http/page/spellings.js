/** Ids differ by letter case, and people who search do not mind it. */
/** @import {Tickline} from "./tickline.js" */

const KEPT_MS = 10_000;
const MOST_SPELLINGS = 8;

/** @type {Map<string, Promise<string[]>>} So that each further letter that is typed costs one round trip. */
const known = new Map();

/** @type {(service: Tickline, typed: string) => Promise<string[]>} */
async function search(service, typed) {
  const [, before, last] = typed.match(/^(.*?)([a-z]?[^a-z]*)$/s) ?? [];
  const stems = await spellingsOf(service, before);
  const guesses = stems.flatMap((stem) => [...new Set([stem + last, stem + last.toUpperCase()])]);
  const pages = await Promise.all(guesses.map((prefix) => service.matches({ prefix, limit: 1 })));
  return guesses.filter((_, index) => pages[index].matches.length > 0).slice(0, MOST_SPELLINGS);
}

/** @type {(service: Tickline, typed: string) => Promise<string[]>} The ways in which stored ids begin so. */
export function spellingsOf(service, typed) {
  const key = typed.toLowerCase();
  if (key === "") return Promise.resolve([""]);
  const spellings = known.get(key) ?? search(service, key);
  if (!known.has(key)) {
    known.set(key, spellings);
    spellings.then(
      () => setTimeout(() => known.delete(key), KEPT_MS),
      () => known.delete(key),
    );
  }
  return spellings;
}
