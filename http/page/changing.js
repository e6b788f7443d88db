/** Every change to a match is made to the very match that its user saw, whatever others have done under its id. */
/** @import {Brief, Match, Summary} from "./tickline.js" */
import { causeOf } from "./parts.js";
import { withToken } from "./session.js";
import { Problem, hasCode } from "./tickline.js";

/** @type {(match: Brief & Partial<Summary>) => string[]} Those of its records now, and before any correction or thinning. */
export const digestsOf = ({ digest, original, thinned }) =>
  [digest, original?.digest, thinned?.digest].flatMap((each) => each ?? []);

/** @type {(match: Brief & Partial<Summary>) => string} The same for two matches that have the same beside their records. */
export const besideOf = ({ version, tags, videos, annotations }) =>
  JSON.stringify([version, ...[tags, videos, annotations].map((each) => Object.entries(each ?? {}).sort())]);

const hasChanged = () => new Problem({ code: "precondition_failed", detail: "the match has changed" });

/**
 * It fails as "precondition_failed" if the match has other records or another version by now.
 * @template Result
 * @param {HTMLElement} place Where to ask for a token.
 * @param {Brief} seen
 * @param {(match: Match, headers: Record<string, string>, now: Summary) => Promise<Result>} change
 * @param {AbortSignal} [signal] Calls it off, unless it has been sent.
 * @returns {Promise<Result>}
 */
export function changeAsSeen(place, seen, change, signal) {
  /** @param {Match["service"]} service */
  async function attempt(service) {
    const match = service.match(seen.id);
    const reply = await service.request(match.path, {}, { cache: "no-store" });
    const now = await reply.json();
    if (now.digest !== seen.digest || now.version !== seen.version) throw hasChanged();
    signal?.throwIfAborted();
    return change(match, { "If-Match": reply.headers.get("ETag") ?? "" }, now);
  }
  return withToken(place, "This needs a write token.", attempt, signal);
}

/**
 * A match goes with all that is attached to it, so that must be as its user saw it too.
 * @type {(place: HTMLElement, seen: Summary, signal?: AbortSignal) => Promise<unknown>}
 */
export const deleteAsSeen = (place, seen, signal) =>
  changeAsSeen(
    place,
    seen,
    (match, headers, now) => (besideOf(now) === besideOf(seen) ? match.delete(headers) : Promise.reject(hasChanged())),
    signal,
  );

/** @type {(error: unknown) => string} */
export function refusalOf(error) {
  if (!(error instanceof Problem) || error.code === "unavailable")
    return "The service does not answer, so this may or may not be stored. The page will show which, once it does.";
  if (hasCode(error, "precondition_failed"))
    return "The match has changed meanwhile, so nothing was stored. Look at it, and try again.";
  return `${causeOf(error).replace(/^line (\d+)/, "Edit $1")}.`;
}
