/** The game servers that post their logs: which is quiet, and what each is playing. */
/** @import {Brief, Server, Tickline} from "./tickline.js" */
import { h } from "./dom.js";
import { calendar, clock } from "./format.js";
import { address, stateBadge } from "./parts.js";
import { listing } from "./tables.js";

/** A log is silent while nobody does anything, but seldom for this long in play. */
const QUIET_AFTER_US = 300e6;
const MOST_DESCRIBED = 30;

/** @typedef {Server & {silent_us: number, brief: ?Brief}} Row */

/** @type {(service: Tickline) => Promise<Row[]>} The latest to post come first. Silence is by the service's clock. */
export async function fetchServers(service) {
  const servers = await service.servers();
  const { sent_us } = servers.length > 0 ? await service.time() : { sent_us: 0 };
  servers.sort((a, b) => b.last_post_utc.localeCompare(a.last_post_utc));
  const rows = await Promise.all(
    servers.map(async (server, index) => ({
      ...server,
      silent_us: Math.max(sent_us - Date.parse(server.last_post_utc) * 1000, 0),
      brief:
        server.match && index < MOST_DESCRIBED
          ? await service
              .match(server.match)
              .summary()
              .catch(() => null)
          : null,
    })),
  );
  return rows.sort((a, b) => Number(a.brief === null) - Number(b.brief === null) || a.name.localeCompare(b.name));
}

/** @type {(row: Row) => HTMLElement} */
const lastPost = ({ silent_us, last_post_utc }) =>
  silent_us < QUIET_AFTER_US
    ? h("span", {}, `${clock(silent_us, 0)} ago`)
    : h("b", "silent", `Quiet since ${calendar(last_post_utc)} UTC`);

export const serverList = () =>
  listing("Servers", ["Server", "Last post", "Map", "Match", "State", "Duration "], (/** @type {Row} */ row) => [
    row.name,
    lastPost(row),
    row.map ?? "–",
    row.match ? h("a", { href: address({ match: row.match }) }, row.match) : "–",
    row.brief && stateBadge(row.brief, row.silent_us < QUIET_AFTER_US),
    row.brief && clock(row.brief.durations.match_us, 0),
  ]);
