"""Asking about stored matches: lists, the feed, bulk seeks, tags, videos, chapters and intervals."""
import csv
import functools
import gzip
import io
import json
import shutil
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.postgres import sql
from tests.service import FIRST_MARK, GOLDEN, MARK, POSTGRES_URL, ROOT, SECOND, TKL, Case, lines


class Queries(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", (ROOT / "fixtures/final.jsonl").read_text())

    def link(self, url, *points, name="v"):
        return self.service.put(f"m/videos/{name}", {"url": url, "points": points})

    def ids(self, query):
        return [match["id"] for match in self.service.get(f"/v1/matches?{query}").json["matches"]]

    def test_an_etag_holds_until_the_match_changes(self):
        for change in [lambda: self.service.append("m", MARK), lambda: self.service.put("m/tags", {"a": "b"})]:
            etag = self.service.get("m/spans").headers["ETag"]
            self.assertEqual(self.service.get("m/spans", If_None_Match=f'"other", {etag}').status, 304)
            change()
            self.assertEqual(self.service.get("m/spans", If_None_Match=etag).status, 200)
        as_file = self.service.get("m/records", Accept=TKL)
        self.assertNotEqual(as_file.headers["ETag"], self.service.get("m/records").headers["ETag"])

    def test_long_replies_are_gzipped_on_request(self):
        self.service.append("m", (MARK + "\n") * 20000)
        for target in ["m/spans", "m/marks"]:
            self.assertEqual(
                gzip.decompress(self.service.get(target, Accept_Encoding="br, gzip").body),
                self.service.get(target).body,
            )
        self.assertNotIn("Content-Encoding", self.service.get("m/spans", Accept_Encoding="gzip;q=0").headers)

    def test_a_video_opens_at_the_moment(self):
        for url, at_moment in [
            ("https://www.youtube.com/watch?t=9&v=ID#x", "https://www.youtube.com/watch?v=ID&t=3725s"),
            ("https://www.youtube.com/embed/ID", "https://www.youtube.com/embed/ID?start=3725"),
            ("https://www.twitch.tv/videos/1", "https://www.twitch.tv/videos/1?t=1h2m5s"),
            ("http://notyoutube.com/a.mp4?t=1#t=2", "http://notyoutube.com/a.mp4?t=1#t=3725.5"),
        ]:
            self.link(url, {"video": "1:02:03", "match": "0:00"})
            self.assertHas(self.service.get("m/seek?match=2.5&in=v"), video_us=3725_500_000, video_url=at_moment)
        self.assertEqual(self.service.put("m/videos/w", self.service.get("m/videos/v").json).status, 200)
        self.assertEqual(self.service.request("DELETE", "/v1/matches/m/videos/v").status, 204)
        self.assertRefused(self.service.get("m/seek?match=1&in=v"), 404, "no_such_video")
        self.assertEqual(list(self.service.get("m").json["videos"]), ["w"])

    def test_a_video_may_begin_before_the_recording_and_have_a_length(self):
        self.service.append("n", lines({"session_s": 0, "utc": "2026-03-01T20:00:00Z", "event": "start"}))
        self.service.append("n", lines({"session_s": 600}, {"epoch": 1, "session_s": 0, "utc": "2026-03-01T20:12:00Z"}))
        self.service.append("n", lines({"session_s": 600}))

        def link(*points, **more):
            reply = self.service.put("n/videos/v", {"url": "https://a.example/v", "points": points, **more})
            answers = self.service.seek_many("n", [{"match": at} for at in ("0:00", "5:00", "15:00")], "?in=v").json
            self.service.put("n/videos/again", self.service.get("n/videos/v").json)
            self.assertEqual(*self.service.get("n").json["videos"].values())
            warnings = [warning["code"] for warning in reply.json["warnings"]]
            return [at["video_us"] and at["video_us"] // SECOND for at in answers["answers"]] + warnings

        def point(video, time, **more):
            return {"video": video, "utc": f"2026-03-01T{time}:00Z", **more}

        self.assertEqual(link(point(0, "18:30")), [5400, 5700, 6420])
        self.assertEqual(link(point(0, "18:30", snap=True), length="1:35:00"), [5400, 5700, None])
        self.assertEqual(link(point(0, "18:00"), point(60, "19:59")), [120, 420, 1140])
        self.assertEqual(link(point(0, "20:11")), [None, None, 360])
        self.assertEqual(link(point("1:00:00", "21:00")), [0, 300, 1020])
        self.assertEqual(link(point(0, "21:00")), [None, None, None, "nothing_shown"])
        self.assertEqual(link({"video": 0, "match": "-9:00", "snap": True}), [0, 300, 1020, "point_moved"])
        reply = self.service.put("n/videos/v", {"url": "https://a.example/v", "points": [{"video": 0, "match": -9}]})
        self.assertRefused(reply, 404, "not_recorded")
        self.assertNotIn("snap", reply.json["detail"])

    def test_a_videos_unknown_keys_are_named(self):
        video = {"url": "https://a.example/v", "offset": 5, "points": [{"video": 0, "match": 0}]}
        self.assertHas(self.service.put("m/videos/v", video), ignored=["offset"])
        self.assertHas(self.service.get("m/seek?match_us=50&in=v"), video_url="https://a.example/v#t=0.00005")
        self.write("v.json", json.dumps(video))
        self.tickline("seek", ROOT / "fixtures/final.jsonl", "--match", "1", "--in", "v.json")
        self.assertIn("ignored key: offset", self.stderr)

    def test_chapters_fit_a_youtube_description_and_have_no_control_characters(self):
        marks = ({"session_s": n * 20, "event": "mark", "label": f"kill {n}\x9b2J\x1b é"} for n in range(1000))
        self.service.append("c", lines(*marks))
        text = self.service.get("c/chapters?format=youtube").body
        self.assertTrue(2000 < len(text) <= 5000, len(text))
        self.assertEqual(text.decode().splitlines()[0], "00:00 kill 0 2J  é")
        self.assertIn(b"\n5:", text)

    def test_the_service_dates_records_when_it_is_asked_to_and_refuses_them_when_not(self):
        began = time.time()
        for event in "start", "end":
            self.assertHas(self.service.append("n", lines({"event": event}), query="?stamp=now"), warnings=[])
            bare = self.service.append("bare", lines({"event": event}))
            time.sleep(0.1)
        match_us = self.service.get("n/durations").json["match_us"]
        self.assertTrue(0.1 * SECOND <= match_us <= (time.time() - began) * SECOND)
        self.assertRefused(bare, 400, "missing_time", line=1)
        self.assertRefused(self.service.append("n", MARK, query="?stamp=later"), 400, "bad_request")
        self.tickline("info", self.write("bare.csv", "event\nstart\nend\n"), status=1)
        self.assertIn("bare.csv: line 3: the event has no time", self.stderr)

    def test_bad_tags_and_videos_change_nothing(self):
        before, url, point = self.service.get("m").json, "https://a.example", {"video": 0, "match": 0}
        for reply, status, code in [
            (self.link("javascript:alert(1)", point), 400, "bad_record"),
            (self.link(url), 400, "bad_record"),
            (self.link(url, {"match": 0}), 400, "bad_record"),
            (self.link(url, point, {"video": 9, "match": -1}), 400, "bad_record"),
            (self.link(url, {"video": 0, "frame": 5}), 409, "ambiguous"),
            (self.link(url, *[point] * 1001), 413, "too_large"),
            (self.link(url, point, name="a%20b"), 400, "bad_request"),
            (self.service.put("m/tags", {"a": 1}), 400, "bad_record"),
            (self.service.put("m/tags", {"a:b": "c"}), 400, "bad_record"),
            (self.service.put("m/tags", {str(n): "" for n in range(65)}), 413, "too_large"),
            (self.service.put("absent/tags", {}), 404, "no_such_match"),
        ]:
            self.assertRefused(reply, status, code)
        self.assertEqual(self.service.get("m").json, before)

    @unittest.skipUnless(shutil.which("ffprobe"), "ffmpeg is not installed")
    def test_ffmpeg_reads_chapters_whatever_a_label_holds(self):
        labels = ["a --> b", "ends in \\", "x=1;#[CHAPTER]", "two\n\nlines", "<b>é&amp;", "NOTE"]
        self.service.append(
            "c",
            lines(
                *[{"session_s": n, "event": "mark", "label": label} for n, label in enumerate(labels)], {"session_s": 9}
            ),
        )

        def probe(kind, show):
            self.write(kind, self.service.get(f"c/chapters?format={kind}").body)
            return json.loads(
                subprocess.check_output(["ffprobe", "-v", "error", "-of", "json", show, self.folder / kind])
            )

        titles = [chapter["tags"]["title"].strip() for chapter in probe("ffmetadata", "-show_chapters")["chapters"]]
        self.assertEqual(titles, [label.replace("\n", " ") for label in labels])
        self.assertEqual(
            [cue["pts"] for cue in probe("webvtt", "-show_packets")["packets"]], list(range(0, 6000, 1000))
        )

    def test_bulk_seeks_are_answered_in_order_up_to_the_limit(self):
        ask = functools.partial(self.service.seek_many, "m")
        queries = [{"match": "9:00"}, {"match": "9:00", "snap": False}, 7, {"period": "round 2"}]
        answers = ask(queries, "?snap=true").json["answers"]
        self.assertEqual(
            [answer.get("code") or answer["match_us"] for answer in answers],
            [210 * SECOND, "not_recorded", "bad_request", 120 * SECOND],
        )
        self.assertEqual(
            [answer["match_us"] for answer in ask([{"match_us": n} for n in range(900)]).json["answers"]],
            list(range(900)),
        )
        self.assertEqual(ask([]).json, {"answers": []})
        self.assertRefused(ask([{}] * 100_001), 413, "too_large", line=100_001)
        self.assertRefused(ask({"frame": 1}), 400, "bad_record")

    def test_lists_are_filtered_ordered_and_paged(self):
        for name, hour, event in [("a", 3, "abandon"), ("b", 1, "mark"), ("c", 3, "end")]:
            self.service.append(name, lines({"utc": f"2026-03-03T0{hour}:00:00Z", "event": "start"}, {"event": event}))
            self.service.put(f"{name}/tags", {"cup": "x:1", "map": name})
        self.service.append("d", MARK)
        self.service.put("a/tags", {"map": "a"})
        for query, ids in [
            ("tag=cup:x:1", "bc"),
            ("tag=cup:x:1&tag=map:b", "b"),
            ("tag=cup:%27", ""),
            ("phase=post", "acm"),
            ("outcome=ended&from=2026-03-02", "c"),
            ("to=2026-03-01", "m"),
            ("idle_for=0", "bd"),
            ("idle_for=1:00:00", ""),
            ("order=newest", "cabmd"),
        ]:
            self.assertEqual(self.ids(query), list(ids), query)
        seen, link = [], "<?order=newest&limit=1&from=2026-01-01>"
        while link:
            page = self.service.get("/v1/matches" + link[1 : link.index(">")], Accept="text/csv")
            seen, link = (
                seen + [row["id"] for row in csv.DictReader(io.StringIO(page.body.decode()))],
                page.headers["Link"],
            )
        self.assertEqual(seen, list("cabm"))
        self.assertHas(self.service.get("/v1/durations?tag=map:none"), count=0, match_us=None)
        for query in [
            "tag=cup",
            "phase=over",
            "order=oldest",
            "idle_for=-1",
            "day=2026-03-01&to=2026-03-02",
            "order=newest&after=a",
        ]:
            self.assertRefused(self.service.get(f"/v1/matches?{query}"), 400, "bad_request")

    def test_no_tag_becomes_a_formula(self):
        tags = {"=cmd": '";=1+1,\n@x'}
        self.service.put("m/tags", tags)
        text = self.service.get("/v1/matches", Accept="text/csv").body.decode()
        self.assertEqual(json.loads(next(csv.DictReader(io.StringIO(text)))["tags"]), tags)
        for separator in ",;":
            self.assertEqual(
                [
                    cell
                    for row in csv.reader(io.StringIO(text), delimiter=separator)
                    for cell in row
                    if cell[:1] in ("=", "@")
                ],
                [],
            )

    def test_the_feed_names_old_days_and_deletions(self):
        self.service.append("n", lines({"session_s": 0, "utc": "2026-04-01T23:59:59Z"}))
        cursor = self.service.get("/v1/changes").json["next"]
        self.service.append("n", lines({"session_s": 5, "event": "start"}))
        self.service.request("DELETE", "/v1/matches/m")
        moved, deleted = self.service.get(f"/v1/changes?after={cursor}").json["changes"]
        self.assertHas(
            moved, id="n", day="2026-04-02", old_day="2026-04-01", days=["2026-04-02"], old_days=["2026-04-01"]
        )
        self.assertHas(
            deleted, id="m", deleted=True, day=None, old_day="2026-03-01", old_days=["2026-03-01", "2026-03-02"]
        )
        latest, tag = self.service.get("/v1/changes").json["next"][1:].split("-")
        for cursor in ["7", f"c{int(latest) + 1}-{tag}", f"c{latest}-{int(tag, 16) ^ 1:x}", f"c{latest}"]:
            self.assertRefused(self.service.get(f"/v1/changes?after={cursor}"), 400, "bad_request")

    def test_a_follower_misses_no_change_among_concurrent_writers(self):
        mirror, cursor = {}, "c0"
        with ThreadPoolExecutor(6) as pool:
            writes = [pool.submit(self.service.append, f"w{n % 20}", FIRST_MARK) for n in range(200)]
            while True:
                finished = all(write.done() for write in writes)
                page = self.service.get(f"/v1/changes?after={cursor}&limit=3").json
                mirror |= {change["id"]: self.service.get(change["id"]).json["next_seq"] for change in page["changes"]}
                cursor = page["next"]
                if finished and not page["changes"]:
                    break
        self.assertEqual(mirror, {f"w{n}": 10 for n in range(20)} | {"m": 1})

    def test_the_command_line_reads_a_service_as_it_reads_a_file(self):
        url, log = self.service.url + "/v1/matches/m", ROOT / "fixtures/final.jsonl"
        for command, *options in [
            ["info"],
            ["pauses"],
            ["periods", "--json"],
            ["seek", "--utc", "2026-03-02T02:01:00+02:00", "--snap"],
        ]:
            self.assertEqual(self.tickline(command, url, *options), self.tickline(command, log, *options))
        for words, target in [
            (["info", url], "m"),
            (["pauses", url], "m/pauses"),
            (["list", self.service.url], "/v1/matches"),
            (["days", self.service.url], "/v1/days"),
        ]:
            self.assertEqual(json.loads(self.tickline(*words, "--json")), self.service.get(target).json)
        self.assertIn("2026-03-02", self.tickline("days", self.service.url, "--from", "2026-03-02"))
        self.tickline("info", url + "x", status=1)
        self.assertIn('no match "mx"', self.stderr)

    def test_the_golden_stores_keep_their_feed_tags_videos_and_claims(self):
        stores = {f"golden-v{version}.db": version for version in [1, 2, 3, 4]}
        for name in stores:
            shutil.copy(ROOT / "fixtures" / name, self.folder)
        for version in [1, 2] if POSTGRES_URL else []:
            url = self.store(f"golden{version}")
            sql(url, (ROOT / f"fixtures/golden-postgres-v{version}.sql").read_text())
            stores[url] = 3
        for store, version in stores.items():
            service = self.serve(store=store)
            self.write("fetched.tkl", service.get("golden/records", Accept=TKL).body)
            fetched, golden = (json.loads(self.tickline("info", file, "--json")) for file in ("fetched.tkl", GOLDEN))
            self.assertEqual((fetched["digest"], bool(fetched["tags"])), (golden["digest"], version >= 2))
            self.assertEqual(service.get("/v1/changes").json["changes"][0]["id"], "golden")
            if version >= 2:
                self.assertHas(service.get("/v1/durations?tag=series:final"), count=1)
                self.assertHas(service.get("golden/seek?match=1&in=vod"), video_us=6 * SECOND)
            if version >= 3:
                self.assertHas(service.get("golden/clients").json["clients"][0], verdict="fast", claims=16)
            self.assertHas(service.append("golden", MARK, query="?seq=2"), next_seq=3)


class Intervals(Case):
    def test_buckets_equal_a_plain_count(self):
        service, rng, records, intervals, recorded = self.serve(), Random(1), [], [], 0
        for epoch in range(3):
            frame, session, paused, began, touched = 0, 0, False, 0, False
            records.append({"epoch": epoch, "frame": 0, "session_us": 0, "paused": False})
            for _ in range(3000):
                step, session = rng.choice([0, 1, 1, 1, 3]), session + rng.randrange(1, 30_000)
                frame, touched = frame + step, touched or paused
                paused ^= rng.random() < 0.01
                records.append({"frame": frame, "session_us": session, "paused": paused})
                if step:
                    intervals += [(recorded + began, session - began, step)] * (not touched)
                    began, touched = session, False
            recorded += session
        service.append("m", lines(*records))
        for count, start, end in [
            (1, 0, recorded),
            (50, 0, recorded),
            (7, recorded // 2, recorded * 3 // 4),
            (9, 0, 4),
        ]:
            buckets = service.get(f"m/intervals?buckets={count}&from_us={start}&to_us={end}").json["buckets"]
            self.assertEqual(
                (len(buckets), sum(b["length_us"] for b in buckets)), (min(count, end - start), end - start)
            )
            for bucket in buckets:
                inside = [i for i in intervals if 0 <= i[0] - bucket["recorded_us"] < bucket["length_us"]]
                each, frames = [us // step for _, us, step in inside], sum(step for _, _, step in inside)
                mean = sum(us for _, us, _ in inside) // frames if frames else None
                self.assertHas(
                    bucket, count=frames, min_us=min(each, default=None), mean_us=mean, max_us=max(each, default=None)
                )
        self.assertEqual(len(service.get("m/intervals").json["buckets"]), 200)
        self.assertRefused(service.get("m/intervals?from_us=5&to_us=4"), 400, "bad_request")
        self.assertRefused(service.get("m/intervals?buckets=10001"), 400, "bad_request")
