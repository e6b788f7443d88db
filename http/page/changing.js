/** Every change to a match is made to the very match that its user saw, whatever others have done under its id. */
/** @import {Brief, Match, Summary} from "./tickline.js" */
import { causeOf } from "./parts.js";
import { withToken } from "./session.js";
import { Problem, hasCode } from "./tickline.js";

/** @type {(match: Brief & Partial<Summary>) => string[]} Those of its records now, and before any correction or thinning. */
export const digestsOf = ({ digest, original, thinned }) =>
  [digest, original?.digest, thinned?.digest].flatMap((each) => each ?? []);

/**
 * It fails as "precondition_failed" if the match has other records or another version by now.
 * @template Result
 * @param {HTMLElement} place Where to ask for a token.
 * @param {Brief} seen
 * @param {(match: Match, headers: Record<string, string>) => Promise<Result>} change
 * @param {AbortSignal} [signal] Calls it off, unless it has been sent.
 * @returns {Promise<Result>}
 */
export function changeAsSeen(place, seen, change, signal) {
  /** @param {Match["service"]} service */
  async function attempt(service) {
    const match = service.match(seen.id);
    const reply = await service.request(match.path, {}, { cache: "no-store" });
    const { digest, version } = await reply.json();
    if (digest !== seen.digest || version !== seen.version)
      throw new Problem({ code: "precondition_failed", detail: "the match has changed" });
    signal?.throwIfAborted();
    return change(match, { "If-Match": reply.headers.get("ETag") ?? "" });
  }
  return withToken(place, "This needs a write token.", attempt, signal);
}

/** @type {(error: unknown) => string} */
export function refusalOf(error) {
  if (!(error instanceof Problem) || error.code === "unavailable")
    return "The service does not answer, so this may or may not be stored. The page will show which, once it does.";
  if (hasCode(error, "precondition_failed"))
    return "The match has changed meanwhile, so nothing was stored. Look at it, and try again.";
  return `${causeOf(error).replace(/^line (\d+)/, "Edit $1")}.`;
}
