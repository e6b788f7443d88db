/** @import {Brief, Query, Tickline} from "./tickline.js" */
import { dayChart } from "./chart.js";
import { card, field, fill, form, h, table } from "./dom.js";
import { calendar, clock } from "./format.js";
import { IDLE_AFTER_S, address, stateBadge, tagLinks } from "./parts.js";
import { uploadCard } from "./upload.js";

const PAGE_SIZE = 25;

/** @typedef {{day: ?string, tag: string[]}} Filter */

/** @type {(filter: Filter) => HTMLElement} */
function filterForm(filter) {
  const day = h("input", { type: "date", name: "day", value: filter.day ?? "" });
  const tags = [...filter.tag, ""].map((value) =>
    h("input", { name: "tag", value, placeholder: "name:value", pattern: "[^:]+:.*", title: "Like series:final" }),
  );
  return form(
    () => location.assign(address({ day: day.value, tag: tags.map((tag) => tag.value) })),
    field("UTC day", day),
    ...tags.map((tag, index) => field(index > 0 ? "And tag" : "Tag", tag)),
    h("button", {}, "Filter"),
    (filter.day || filter.tag.length > 0) && h("a", { href: "./", className: "button" }, "Clear"),
  );
}

/**
 * A match that is not over is live unless its uploads have stopped.
 * @param {Tickline} service
 * @param {Query} query
 * @param {Map<Brief, HTMLElement>} badges
 */
async function markLive(service, query, badges) {
  const open = [...badges.keys()].filter((match) => !match.outcome);
  if (open.length === 0) return;
  const days = open.map((match) => match.day ?? "").sort();
  const range = query.day || !days[0] ? {} : { from: days[0], to: days.at(-1) };
  const { matches: idle } = await service.matches({ ...query, ...range, idle_for: IDLE_AFTER_S });
  for (const match of open) badges.get(match)?.replaceWith(stateBadge(match, !idle.some(({ id }) => id === match.id)));
}

/**
 * @param {Tickline} service
 * @param {Filter} filter
 * @param {?string} after
 * @returns {Promise<HTMLElement>}
 */
async function matchList(service, filter, after) {
  const query = { ...filter, after, order: "newest", limit: PAGE_SIZE };
  const { matches, next } = await service.matches(query);
  const badges = new Map(matches.map((match) => [match, stateBadge(match, null)]));
  const rows = matches.map((match) => [
    h("a", { href: address({ match: match.id }), className: "id" }, match.id),
    badges.get(match),
    h("b", {}, clock(match.durations.match_us, 1, true)),
    clock(match.durations.paused_us, 0),
    h("time", {}, calendar(match.start_utc)),
    tagLinks(match.tags),
  ]);
  markLive(service, query, badges).catch(() => null);
  return card(
    "Matches",
    filterForm(filter),
    rows.length > 0
      ? table(["Match", "State", "Duration ", "Paused ", "Started (UTC)", "Tags"], rows)
      : h("p", "quiet", "No match fits these filters."),
    h(
      "nav",
      { ariaLabel: "Pages of matches" },
      after && h("a", { href: address(filter), className: "button" }, "Newest"),
      next && h("a", { href: address({ ...filter, after: next }), className: "button", rel: "next" }, "Older"),
    ),
  );
}

/** @type {(service: Tickline) => HTMLElement} */
function welcome({ url }) {
  const first = [
    `curl ${url}/v1/matches/first/records \\`,
    "  -H 'Content-Type: text/csv' --data-binary '",
    "session,event,utc",
    `0:00,start,${new Date(Date.now() - 3600e3).toISOString().slice(0, 19)}Z`,
    "12:00,pause",
    "13:30,resume",
    "34:11,end'",
  ];
  /** @type {(text: string) => HTMLElement} */
  const code = (text) => h("pre", { tabIndex: 0 }, text);
  return h(
    "section",
    "card",
    h("h1", {}, "No matches yet"),
    h("p", "quiet", "Record a first one in any of these ways, and it will be listed here."),
    h("h2", {}, "Try one now"),
    code(first.join("\n")),
    h("h2", {}, "From a log or a timeline file"),
    code(`tickline push match.csv ${url}/v1/matches/first`),
    h("h2", {}, "Live, from a game server"),
    code(
      `struct tl_recorder_options options = {.tick_rate = 64, .url = "${url}/v1/matches/first"};\n` +
        'struct tl_recorder *recorder = tl_recorder_open("match.tkl", &options, &error);\n' +
        "tl_recorder_frame(recorder, frame); /* In each tick. */",
    ),
  );
}

/**
 * @param {HTMLElement} main
 * @param {Tickline} service
 * @param {URLSearchParams} query
 */
export async function showHome(main, service, query) {
  const filter = { day: query.get("day"), tag: query.getAll("tag") };
  const contents = h("div", "stack");
  const refresh = async () => {
    const [newest] = (await service.matches({ order: "newest", limit: 1 })).matches;
    if (!newest) return fill(contents, [welcome(service)]);
    const chart = newest.day && dayChart(service, newest.day, query);
    const parts = await Promise.all([chart, matchList(service, filter, query.get("after"))]);
    return fill(contents, [h("h1", "unseen", "All matches"), ...parts]);
  };
  await refresh();
  fill(main, [contents, uploadCard(service, refresh)]);
}
