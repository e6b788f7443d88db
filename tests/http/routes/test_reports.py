"""Lists, groups and days under every kind of filter, against the same worked out plainly from all matches."""
import csv
import datetime
import io
import itertools
import json
import math
import random
import zoneinfo
from urllib.parse import urlencode

from tests.service import SECOND, Case, lines

ZONES = ["America/Los_Angeles", "Asia/Kathmandu", "America/Havana"]
MODES = ["duel", 'te"am\\', "=1+1", "", "é;,"]
FIRST = datetime.datetime(2026, 3, 6, tzinfo=datetime.timezone.utc)


def records_of(draw, number, count):
    utc = FIRST + datetime.timedelta(minutes=number * 7200 // count + draw.randrange(60))
    first = {"session_us": 0} | ({"utc": utc.isoformat()} if draw.random() < 0.97 else {})
    end = draw.choices(["end", "abandon", "mark"], [90, 3, 7])[0]
    start = {"event": "start"} if draw.random() < 0.95 else {}
    return lines(first | start, {"session_us": draw.randrange(1, 9000) * SECOND, "event": end})


def day_of(match, zone):
    if zone is None or match["start_utc"] is None:
        return match["day"]
    return str(datetime.datetime.fromisoformat(match["start_utc"]).astimezone(zoneinfo.ZoneInfo(zone)).date())


def fits(match, query):
    day = day_of(match, query.get("zone"))
    return (
        match["id"].startswith(query.get("prefix", ""))
        and all(match["tags"].get(tag.split(":")[0]) == tag.split(":")[1] for tag in query.get("tag", []))
        and all(match[name] == query[name] for name in ("phase", "outcome") if name in query)
        and ("from" not in query or (day is not None and day >= query["from"]))
        and ("to" not in query or (day is not None and day <= query["to"]))
    )


def draw_query(draw):
    choices = {
        "prefix": draw.choice(["north-", "south-", "north-00", "west"]),
        "tag": draw.sample(["mode:duel", "region:eu", "season:old", "season:new", "rare:yes"], draw.choice([1, 1, 2])),
        "phase": draw.choice(["lobby", "play", "post"]),
        "outcome": draw.choice(["ended", "abandoned"]),
        "from": f"2026-03-{draw.randrange(5, 11):02}",
        "to": f"2026-03-{draw.randrange(7, 13):02}",
        "zone": draw.choice(ZONES),
    }
    return dict(draw.sample(sorted(choices.items()), draw.randrange(4)))


def spread(matches, by_state):
    """Percentiles are of the matches that were played to their end, unless the question goes by their state."""
    total = sum(match["durations"]["match_us"] for match in matches)
    played = [m for m in matches if m["outcome"] == "ended" and (m["start_utc"] or m["durations"]["match_us"])]
    values = sorted(match["durations"]["match_us"] for match in (matches if by_state else played)) or [None]
    ranks = {name: values[math.ceil(len(values) * percent / 100) - 1] for name, percent in [("p50", 50), ("p95", 95)]}
    return {"total": total, "min": values[0], **ranks, "max": values[-1]}


class Reports(Case):
    def fill(self, count, tagged):
        """Past 6,000 matches, the store has to try its indexes more than once to choose one."""
        draw = random.Random(count)
        self.service = self.serve("--quiet")
        ids = [f"{draw.choice(['north', 'south'])}-{number:05}" for number in range(count)]
        for first in range(0, count, 1000):
            parts = [(ids[n], records_of(draw, n, count)) for n in range(first, min(first + 1000, count))]
            body = "".join(f"{match} 0 {len(text)}\n{text}" for match, text in parts)
            self.service.request("POST", "/v1/batches", body, Content_Type="application/vnd.tickline.batches")
        for number in draw.sample(range(count), tagged):
            tags = {"mode": draw.choice(MODES), "season": "old" if number < count / 2 else "new"}
            tags |= {
                name: value
                for name, value, odds in [("region", "eu", 0.5), ("rare", "yes", 0.05)]
                if draw.random() < odds
            }
            self.service.put(f"{ids[number]}/tags", tags)
        self.matches = json.loads(self.tickline("list", self.service.url, "--json"))["matches"]
        self.assertEqual(len(self.matches), count)

    def ask(self, route, query, **headers):
        return self.service.get(f"/v1/{route}?{urlencode(query, doseq=True)}", **headers)

    def test_pages_are_right_whichever_index_leads(self):
        def rank(match):
            return match["start_utc"] or (match["day"] and match["day"] + "T00:00:00.000000Z") or "", match["id"]

        self.fill(7000, 400)
        draw = random.Random(1)
        for _ in range(120):
            query = draw_query(draw) | {"order": draw.choice(["id", "newest"]), "limit": 3}
            wanted = [match for match in self.matches if fits(match, query)]
            wanted = sorted(wanted, key=rank, reverse=True) if query["order"] == "newest" else wanted
            page = self.ask("matches", query).json
            more = self.ask("matches", query | {"after": page["next"]}).json["matches"] if page["next"] else []
            self.assertEqual(
                [(match["id"], match["day"]) for match in page["matches"] + more],
                [(match["id"], day_of(match, query.get("zone"))) for match in wanted[:6]],
                query,
            )

    def test_groups_are_the_totals_of_their_matches_in_order(self):
        self.fill(200, 160)
        draw = random.Random(2)
        for _ in range(25):
            query = draw_query(draw)
            by = draw.sample(["day", "outcome", "tag:mode", "tag:region"], draw.randrange(1, 4))

            def values(item, day):
                return [
                    day if name == "day" else item[name] if name == "outcome" else item["tags"].get(name[4:])
                    for name in by
                ]

            def key(match):
                return [
                    (value is None, (value or "").encode()) for value in values(match, day_of(match, query.get("zone")))
                ]

            chosen = sorted((match for match in self.matches if fits(match, query)), key=key)
            wanted = [list(members) for _, members in itertools.groupby(chosen, key)]
            groups = self.ask("durations", query | {"group_by": ",".join(by)}).json["groups"]
            self.assertEqual(len(groups), len(wanted), query)
            for group, members in zip(groups, wanted):
                self.assertEqual(
                    values(group, group.get("day")), values(members[0], day_of(members[0], query.get("zone")))
                )
                self.assertHas(
                    group,
                    count=len(members),
                    match_us=spread(members, by_state="outcome" in by or "outcome" in query or "phase" in query),
                    first_start_utc=min(filter(None, (match["start_utc"] for match in members)), default=None),
                    last_end_utc=max(filter(None, (match["end_utc"] for match in members)), default=None),
                )

        text = self.tickline("durations", self.service.url, "--group-by", "tag:mode", "--csv")
        rows = list(csv.DictReader(io.StringIO(text, newline="")))
        self.assertEqual([row["tag:mode"] for row in rows], ["", "'=1+1", "duel", 'te"am\\', "é;,", ""])
        self.assertEqual(
            sum(int(row["match_total_us"]) for row in rows), self.ask("durations", {}).json["match_us"]["total"]
        )
        self.assertRegex(
            self.tickline("durations", self.service.url, "--group-by", "outcome"), r"\n +\d+ +0 .*abandoned\n"
        )

    def test_the_days_of_some_matches_are_those_of_a_store_with_no_others(self):
        self.fill(60, 50)
        for number, query in enumerate(
            [{"prefix": "north-"}, {"tag": ["region:eu"]}, {"prefix": "s", "tag": ["season:new"]}]
        ):
            alone = self.serve(store=f"alone-{number}.db")
            for match in self.matches:
                if fits(match, query):
                    alone.append(match["id"], self.service.get(f"{match['id']}/records").body)
            self.assertEqual(self.ask("days", query).json, alone.get("/v1/days").json)
            self.assertEqual(self.ask("days/2026-03-09", query).json, alone.get("/v1/days/2026-03-09").json)

    def test_a_tag_follows_its_match_when_that_starts(self):
        self.service = self.serve()
        self.service.append("m", lines({"session_us": 0, "utc": "2026-03-01T23:59:00Z"}))
        self.service.put("m/tags", {"mode": "duel"})
        self.service.append("m", lines({"session_us": 120 * SECOND, "event": "start"}))
        counts = [self.ask("durations", {"tag": "mode:duel", "day": f"2026-03-0{day}"}).json["count"] for day in (1, 2)]
        self.assertEqual(counts, [0, 1])

    def test_live_matches_are_told_from_idle_ones_though_their_rows_are_behind(self):
        """On SQLite these frames go to the journal, and leave their matches' rows as they were."""
        self.service = self.serve()
        for match in "abcd":
            self.service.append(match, lines({"session_us": 0, "event": "start", "utc": FIRST.isoformat()}))
        self.service.append("a", lines({"frame": 1, "session_us": SECOND}))
        self.wait_until(lambda: len(self.ask("matches", {"idle_for": 3}).json["matches"]) == 4)
        self.service.append("c", lines({"frame": 1, "session_us": 5 * SECOND}))
        self.service.append("d", lines({"event": "end"}))
        live = {"active_within": 3}
        self.assertEqual([match["id"] for match in self.ask("matches", live | {"limit": 1}).json["matches"]], ["c"])
        self.assertHas(self.ask("days/2026-03-06", live), matches=1, played_us=5 * SECOND)

    def test_a_csv_list_links_to_its_next_page_however_long_its_filter(self):
        self.service = self.serve()
        tags = {name: "é" * 128 for name in "abcdefgh"}
        for match in "mn":
            self.service.append(match, lines({"session_us": 0}))
            self.service.put(f"{match}/tags", tags)
        first = self.ask("matches", {"limit": 1, "tag": [f"{name}:{tags[name]}" for name in tags]}, Accept="text/csv")
        second = self.service.get("/v1/matches" + first.headers["Link"][1:].split(">")[0])
        self.assertEqual([match["id"] for match in second.json["matches"]], ["n"])

    def test_bad_arguments_are_refused(self):
        self.service = self.serve()
        wrong = ["", "mode", "tag:", "day,day", "day,", "day,outcome,tag:a,tag:b", "tag:a:b"]
        for query in [{"group_by": by} for by in wrong] + [{"zone": "Mars/Olympus"}, {"zone": ""}, {"prefix": "a*"}]:
            self.assertRefused(self.ask("durations", query), 400, "bad_request")
        self.assertEqual(self.ask("durations", {"group_by": "day"}).json, {"groups": []})
