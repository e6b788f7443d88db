/** The game servers that post their logs: which is quiet, and what each is playing. */
/** @import {Brief, Server, Tickline} from "./tickline.js" */
import { h } from "./dom.js";
import { calendar, clock } from "./format.js";
import { address, stateBadge } from "./parts.js";
import { listing } from "./tables.js";
import { hasCode } from "./tickline.js";

/** A log is silent while nobody does anything, but seldom for this long in play. */
const QUIET_AFTER_US = 300e6;
const MOST_ASKED_AT_ONCE = 30;
const OVER_KEPT_MS = 5000;

/** @typedef {Server & {silent_us: number, brief: ?Brief}} Row */

/** @type {Map<string, {post: string, at: number, brief: ?Brief}>} Each server's match, as of one of its posts. */
const known = new Map();

/** @type {(service: Tickline, servers: Server[]) => Promise<unknown>} Those that have waited longest go first. */
function learnMatches(service, servers) {
  // A referee may close, correct or delete a match, with no post.
  const stale = servers.filter(({ name, last_post_utc }) => {
    const { post, at = 0, brief } = known.get(name) ?? {};
    return post !== last_post_utc || !brief?.outcome || performance.now() - at > OVER_KEPT_MS;
  });
  /** @type {(error: unknown) => Promise<null> | null} */
  const ifDeleted = (error) => (hasCode(error, "no_such_match") ? null : Promise.reject(error));
  stale.sort((a, b) => (known.get(a.name)?.at ?? 0) - (known.get(b.name)?.at ?? 0));
  return Promise.allSettled(
    stale.slice(0, MOST_ASKED_AT_ONCE).map(async ({ name, match, last_post_utc: post }) =>
      known.set(name, {
        post,
        at: performance.now(),
        brief: await service
          .match(match ?? "")
          .summary()
          .catch(ifDeleted),
      }),
    ),
  );
}

/** @type {(row: Row) => number} One that went quiet in the middle of a match needs a look. */
const isStuck = ({ silent_us, brief }) => Number(silent_us >= QUIET_AFTER_US && brief?.outcome === null);

/** @type {(service: Tickline) => Promise<Row[]>} Silence is by the service's clock. */
export async function fetchServers(service) {
  const servers = await service.servers();
  if (servers.length === 0) return [];
  const [{ sent_us }] = await Promise.all([
    service.time(),
    learnMatches(
      service,
      servers.filter(({ match }) => match),
    ),
  ]);
  const rows = servers.map((server) => {
    const brief = known.get(server.name)?.brief;
    const silent_us = Math.max(sent_us - Date.parse(server.last_post_utc) * 1000, 0);
    return { ...server, silent_us, brief: brief?.id === server.match ? brief : null };
  });
  return rows.sort((a, b) => isStuck(b) - isStuck(a) || a.name.localeCompare(b.name));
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
