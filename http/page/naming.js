/** Events and instants in words. */
/** @import {Instant, StoredEvent} from "./tickline.js" */
import { clock } from "./format.js";

/** @type {(at: Instant) => string} Match time alone stands still in a pause. */
export const timeOf = ({ match_us, session_us }) => `${clock(match_us)} (session ${clock(session_us, 3)})`;

/** @type {(event: StoredEvent) => string} */
export const nameOf = (at) =>
  `the ${at.event === "hud" ? "HUD setting" : at.event}${at.label ? ` “${at.label}”` : ""} at ${timeOf(at)}`;

/** @type {(event: {event?: unknown}) => boolean} */
export const isEnd = ({ event }) => event === "end" || event === "abandon";
