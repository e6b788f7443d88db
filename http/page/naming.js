/** Events and instants in words. */
/** @import {Instant, StoredEvent} from "./tickline.js" */
import { clock } from "./format.js";

/** @type {(at: Instant) => string} Match time alone stands still in a pause. */
export const timeOf = ({ match_us, session_us }) => `${clock(match_us)} (session ${clock(session_us, 3)})`;

/** @type {(event: StoredEvent) => string} */
export const nameOf = (at) =>
  `the ${at.event === "hud" ? "HUD setting" : at.event}${at.label ? ` “${at.label}”` : ""} at ${timeOf(at)}`;

/** @type {(record: Record<string, unknown>, name: string) => ?string} A time that is text, or has its unit in its name. */
function timeIn(record, name) {
  const units = Object.entries({ s: 1e6, ms: 1e3, us: 1, ns: 1e-3 });
  const [unit, us] = units.find(([each]) => record[`${name}_${each}`] !== undefined) ?? [];
  return us ? clock(Math.round(Number(record[`${name}_${unit}`]) * us)) : (record[name]?.toString() ?? null);
}

/** @type {(added: Record<string, unknown>) => string} The record of an edit that adds one. */
export function nameOfAdded(added) {
  const { event, label, hud_label } = added;
  const [match, hud] = [timeIn(added, "match"), timeIn(added, "hud")];
  const named = event && `${/^[ae]/.test(`${event}`) ? "an" : "a"} ${event}${label ? ` “${label}”` : ""}`;
  const setting = hud && `a HUD setting of ${hud}${hud_label ? ` for “${hud_label}”` : ""}`;
  return [named && `${named}${match ? ` to match time ${match}` : ""}`, setting].filter(Boolean).join(" and ");
}

/** @type {(event: {event?: unknown}) => boolean} */
export const isEnd = ({ event }) => event === "end" || event === "abandon";
