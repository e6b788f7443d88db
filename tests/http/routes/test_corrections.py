"""Corrections and versions over HTTP."""
import http.client
import json
import shutil
import sqlite3
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

from tests.postgres import sql
from tests.service import POSTGRES_URL, ROOT, SECOND, TKL, Case, lines

DISPUTED = lines(
    {"session_s": 0, "utc": "2026-03-01T23:50:00Z", "event": "start"},
    {"session_s": 60, "event": "pause", "label": "tactical"},
    {"session_s": 180, "event": "resume"},
    {"session_s": 1200, "event": "end"},
)
READS = ["", "/records", "/spans", "/events", "/periods", "/durations", "/seek?recorded=1"]


def random_match(rng):
    """A finished match across midnight, with frames that fill chunks before and after its end."""
    records, frame, at = [{"session_us": 0, "utc": "2026-03-01T23:59:00Z", "tick_rate": 64, "event": "start"}], 0, 0
    for event in rng.choices(["pause", "resume", "mark", "period", "restore", "epoch"], k=8) + ["end", "mark"]:
        times = [at := at + 15000 + rng.randrange(999) for _ in range(rng.choice([1, 40, 1500]))]
        records.append({"frame": frame, "session_us": times})
        frame += len(times)
        more = {"restore": {"match_us": rng.randrange(at)}, "period": {"label": str(frame)}}.get(event, {})
        records.append({"session_us": at} | ({"epoch": frame} if event == "epoch" else {"event": event} | more))
    return lines(*records)


def random_edit(rng, service, match):
    number = rng.randrange(len(service.get(f"{match}/events").json["events"]) - 2)
    seek = {"recorded_us": rng.randrange(service.get(f"{match}/durations").json["recorded_us"])}
    return rng.choice([{"drop": number}, {"move": number, "to": seek}, {"add": {"event": "pause"}, "at": seek}])


class Corrections(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", DISPUTED)

    def answers(self, match, version=None):
        query = {None: ""}.get(version, f"version={version}")
        replies = [self.service.get(f"{match}{read}{'&' if '?' in read else '?'}{query}") for read in READS]
        replies[0].body = [replies[0].json[key] for key in ("digest", "stored", "day", "epochs", "warnings")]
        return [reply.body for reply in replies]

    def test_every_version_answers_as_its_export_does_and_a_revert_gives_the_original(self):
        rng, fresh = Random(1), self.serve(store="fresh.db")
        fresh.append("m", DISPUTED)
        history = {}
        for match in map(str, range(12)):
            self.service.append(match, random_match(rng))
            history[match] = [self.answers(match)]
            for _ in range(4):
                reply = self.service.correct(match, random_edit(rng, self.service, match))
                self.assertIn(reply.json.get("code"), [None, "match_ended", "match_live"])
                history[match] += [self.answers(match)] * (reply.status == 200)
            if int(match) % 2:
                self.assertHas(self.service.correct(match, revert=0), version=len(history[match]))
                self.assertEqual(self.answers(match), history[match][0])
            fresh.append(match, self.service.get(f"{match}/records", Accept=TKL).body, TKL)
        self.assertGreater(sum(map(len, history.values())), 40)
        self.service.kill()
        self.service = self.serve()
        self.assertEqual(self.service.get("/v1/days").json, fresh.get("/v1/days").json)
        for match, versions in history.items():
            self.assertEqual([self.answers(match, version) for version in range(len(versions))], versions)
            corrected, self.service, fresh = self.answers(match), fresh, self.service
            self.assertEqual(self.answers(match), corrected)
            self.service, fresh = fresh, self.service

    def test_a_correction_reaches_lists_etags_the_feed_and_viewers_and_leaves_what_is_attached(self):
        self.service.put("m/tags", {"map": "dust"})
        self.service.put("m/videos/v", {"url": "https://video.example/v", "points": [{"video": 100, "match": 0}]})
        etag, after = self.service.get("m").headers["ETag"], self.service.get("/v1/changes").json["next"]
        viewer = self.enterContext(closing(http.client.HTTPConnection("127.0.0.1", self.service.port, timeout=30)))
        viewer.request("GET", "/v1/matches/m/live")
        events = (json.loads(line[6:]) for line in viewer.getresponse() if line.startswith(b"data: "))
        self.assertHas(next(events), match_us=1080 * SECOND)
        self.assertHas(self.service.correct("m", {"move": 0, "to": {"video": 800, "in": "v"}}), version=1)
        self.assertHas(next(events), match_us=500 * SECOND, phase="post")
        self.assertEqual(self.service.get("m", If_None_Match=etag).status, 200)
        listed = self.service.get("/v1/matches?day=2026-03-02&tag=map:dust").json["matches"]
        self.assertEqual([(match["id"], match["version"]) for match in listed], [("m", 1)])
        change = self.service.get(f"/v1/changes?after={after}").json["changes"][0]
        self.assertHas(change, id="m", deleted=False, days=["2026-03-02"], old_days=["2026-03-01"])
        self.assertHas(self.service.get("m/seek?match=0&in=v"), video_us=800 * SECOND)
        edits = [{"move": 0, "to": {"epoch": 0, "session_us": 700 * SECOND}}]
        self.assertHas(self.service.get("m/versions").json["versions"][1], reason="why", by=None, edits=edits)

    def test_a_dry_run_stores_nothing_and_names_what_is_left_out(self):
        etag = self.service.get("m").headers["ETag"]
        reply = self.service.correct("m", {"drop": 1}, query="?dry_run=true").json
        self.assertHas(reply["after"], match_us=1200 * SECOND)
        self.assertRegex(reply["warnings"][0]["detail"], r"event 2 \(resume\) changes nothing")
        self.assertEqual(self.service.get("m").headers["ETag"], etag)

    def test_what_is_wrong_is_refused_whole(self):
        at = {"session_s": 100}
        for edit, status, code in [
            ({"drop": 4}, 400, "bad_record"),
            ({"drop": 1}, 400, "bad_record"),
            ({"drop": -1}, 400, "bad_record"),
            ({"drop": 2, "move": 2, "to": at}, 400, "bad_record"),
            ({"move": 2}, 400, "bad_record"),
            ({"relabel": 2, "label": "x" * 257}, 400, "bad_record"),
            ({"move": 2, "to": {"match": "1:00:00"}}, 404, "not_recorded"),
            ({"move": 2, "to": {"tick": 5}}, 400, "bad_request"),
            ({"add": {"event": "mark", "session_s": 5}, "at": at}, 400, "bad_record"),
            ({"add": {"event": "mark", "match": 5}, "at": at}, 400, "bad_record"),
            ({"add": {"hud": 5, "label": "bomb"}, "at": at}, 400, "bad_record"),
            ({"add": {"event": "mark", "lable": "x"}, "at": at}, 400, "bad_record"),
            ({"add": {"event": "restore", "to_period": "none"}, "at": at}, 404, "not_recorded"),
            ("drop", 400, "bad_record"),
        ]:
            self.assertRefused(self.service.correct("m", {"drop": 1}, edit), status, code, line=2)
        early_end = [{"add": {"event": "end"}, "at": at}, {"move": 0, "to": {"session_s": 200}}]
        self.assertRefused(self.service.correct("m", *early_end), 409, "match_ended", line=2)
        self.assertRefused(self.service.correct("m", {"drop": 9}, {"move": 1, "to": {}}), 400, "bad_record", line=1)
        self.assertRefused(self.service.correct("m", *[{"drop": 1}] * 10_001), 413, "too_large")
        for more in [{"reason": ""}, {"reason": "x" * 1025}, {"revert": 0}, {"reson": "x"}]:
            self.assertRefused(self.service.correct("m", {"drop": 1}, **more), 400, "bad_record")
        self.assertRefused(self.service.correct("m", revert=1), 409, "wrong_version")
        self.assertRefused(self.service.correct("m", revert=0, query="?if_version=1"), 409, "wrong_version", version=0)
        self.assertRefused(self.service.correct("other", revert=0), 404, "no_such_match")
        for read in "m?version=1", "m/seek?match=1&version=x", "m?version=0&version=0", "m/live?version=0":
            self.assertRefused(self.service.get(read), 400, "bad_request")
        self.assertHas(self.service.get("m"), version=0)

    def test_the_limits_can_be_reached(self):
        marks = [{"add": {"event": "mark", "label": "é" * 40}, "at": {"session_ms": i}} for i in range(10_000)]
        self.assertHas(self.service.correct("m", *marks), version=1)
        for version in range(2, 100):
            self.assertHas(self.service.correct("m", revert=0), version=version)
        self.assertRefused(self.service.correct("m", revert=0), 413, "too_large")
        self.assertEqual(self.service.get("m/versions").json["versions"][1]["edits"], marks)

    def test_a_match_that_goes_on_again_cannot_be_reverted_past_its_new_records(self):
        self.service.append(
            "dated",
            lines(*({"utc": f"2026-03-01T20:{t}:00Z", "event": e} for t, e in [("00", "start"), ("10", "end")])),
        )
        self.service.correct("dated", {"drop": 1})
        self.assertHas(self.service.correct("dated", revert=0), version=2)
        self.service.correct("dated", {"drop": 1})
        self.assertRefused(self.service.correct("dated", {"drop": 0}), 409, "match_live")
        self.service.append("dated", lines({"utc": "2026-03-01T20:15:00Z"}))
        self.assertRefused(self.service.correct("dated", revert=2), 409, "wrong_version")
        self.assertHas(self.service.get("dated/durations"), match_us=900 * SECOND)
        self.assertHas(self.service.get("dated?version=1"), outcome=None, next_seq=1, version=1)

    def test_the_golden_store_and_archive_keep_their_versions_and_annotations(self):
        store = self.store("golden")
        if POSTGRES_URL:
            sql(store, (ROOT / "fixtures/golden-postgres-v2.sql").read_text())
        else:
            shutil.copy(ROOT / "fixtures/golden-v6.db", store)
        self.tickline("unarchive", ROOT / "fixtures/golden-archive-v2", self.service.url)
        for service in self.service, self.serve(store=str(store)):
            self.assertHas(service.get("corrected/durations?version=0"), match_us=60 * SECOND)
            latest = service.get("corrected/versions").json["versions"][1]
            self.assertHas(latest, reason="stray", edits=[{"drop": 1}], made_utc="2026-03-02T00:00:00.000000Z")
            kill = service.get("corrected/annotations/kills").json["annotations"][0]
            self.assertHas(kill, match_us=80 * SECOND, label="ace", data={"by": 7})

    @unittest.skipIf(POSTGRES_URL, "it looks into the file")
    def test_frames_are_stored_once_and_a_deleted_match_leaves_no_version(self):
        def count(table):
            with closing(sqlite3.connect(self.folder / "store.db")) as database:
                return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

        self.service.append("long", random_match(Random(2)))
        chunks = count("chunks")
        self.assertHas(self.service.correct("long", {"move": 0, "to": {"frame": 0}}), version=1)
        self.assertEqual((count("chunks"), count("versions")), (chunks, 3))
        self.service.request("DELETE", "/v1/matches/long")
        self.assertEqual(count("versions"), 0)


class Races(Case):
    """On PostgreSQL, across two nodes."""

    def nodes(self):
        one = self.serve()
        return [one, self.serve() if POSTGRES_URL else one]

    @staticmethod
    def add_marks(node, label, query=""):
        """Its two marks show whether it is whole."""
        marks = [{"add": {"event": "mark", "label": label}, "at": {"session_s": at}} for at in (1, 999)]
        return node.correct("m", *marks, reason=label, query=query)

    def assertWhole(self, node):
        """Gives the reasons."""
        versions = node.get("m/versions").json["versions"]
        reasons = [version["reason"] for version in versions[1:]]
        marks = [mark["label"] for mark in node.get("m/marks").json["marks"] if mark["phase"] == "play"]
        self.assertEqual(marks, reasons * 2)
        for number, version in enumerate(versions):
            self.assertHas(node.get(f"m?version={number}"), digest=version["digest"])
        self.assertHas(node.get("/v1/days/2026-03-01"), matches=1, played_us=480 * SECOND)
        return reasons

    def test_corrections_race_each_other_and_appends(self):
        nodes = self.nodes()
        nodes[0].append("m", DISPUTED)
        with ThreadPoolExecutor(8) as pool:
            guarded = pool.map(lambda i: self.add_marks(nodes[i % 2], "first", "?if_version=0").status, range(8))
            self.assertEqual(sorted(guarded), [200] + [409] * 7)
            frames = [lines({"frame": i, "session_s": 1200 + i}) for i in range(40)]
            appended = pool.submit(lambda: [nodes[i % 2].append("m", body).status for i, body in enumerate(frames)])
            versions = pool.map(lambda i: self.add_marks(nodes[i % 2], str(i)).json["version"], range(40))
            self.assertEqual((sorted(versions), appended.result()), (list(range(2, 42)), [200] * 40))
        nodes[0].append("sent", DISPUTED + "".join(frames))
        sent = nodes[0].get("sent").json
        nodes[0].request("DELETE", "/v1/matches/sent")
        for node in nodes:
            self.assertEqual(len(self.assertWhole(node)), 41)
            self.assertHas(node.get("m"), frames=40, original={"stored": sent["stored"], "digest": sent["digest"]})

    def test_corrections_race_deletes(self):
        one, other = self.nodes()
        one.append("m", DISPUTED)
        with ThreadPoolExecutor(4) as pool:
            statuses = pool.map(lambda i: self.add_marks(other, str(i)).status, range(90))
            for _ in range(15):
                self.assertEqual(one.request("DELETE", "/v1/matches/m").status, 204)
                one.append("m", DISPUTED)
            self.assertLessEqual(set(statuses), {200, 404})
        self.assertEqual(self.assertWhole(one), self.assertWhole(other))

    def test_a_correction_that_is_killed_is_whole_or_absent(self):
        rng, acknowledged = Random(3), []

        def correct_until_killed(node, round):
            for number in range(8):
                try:
                    self.add_marks(node, f"{round}.{number}")
                except (OSError, http.client.HTTPException):
                    return
                acknowledged.append(f"{round}.{number}")

        node = self.serve()
        node.append("m", DISPUTED)
        for round in range(10):
            writer = threading.Thread(target=correct_until_killed, args=[node, round])
            writer.start()
            time.sleep(rng.uniform(0.002, 0.02))
            node.kill()
            writer.join()
            node = self.serve()
            self.assertLessEqual(set(acknowledged), set(self.assertWhole(node)))
