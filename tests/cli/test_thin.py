"""Thinning at a service and of a file, with the archive and the recorder's own file beside it."""
import json
import random
import threading
import unittest

from tests.service import POSTGRES_URL, ROOT, TICKLINE, TKL, Case, lines

TICK = 15625
UNCOPIED = "--without-archive"


def ticks(count, seed=0, day="2026-03-01"):
    """A 64 Hz match across midnight, with jitter, a hitch at frame 5,000, and a pause."""
    draw = random.Random(seed)
    records = [{"session_us": 0, "tick_rate": 64, "utc": f"{day}T23:59:00Z", "event": "start"}]
    events = {2000: "pause", 2500: "resume", 3000: "mark", count - 1: "end"}
    for frame in range(count):
        at = frame * TICK + draw.randrange(3000) + 200_000 * (frame >= 5000)
        records.append({"frame": frame, "session_us": at} | ({"event": events[frame]} if frame in events else {}))
    return lines(*records)


class Thin(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.reader = self.serve() if POSTGRES_URL else self.service
        self.url = f"{self.service.url}/v1/matches/m"
        self.tickline("import", self.write("m.jsonl", ticks(20000)), "-o", "m.tkl")
        self.tickline("push", "m.tkl", self.url)

    def thin(self, *more, copy=()):
        return json.loads(
            self.tickline("thin", self.service.url, "--before", "2026-03-02", "--json", *(copy or [UNCOPIED]), *more)
        )

    def answers(self, versions):
        routes = [f"m/{name}?version={version}" for name in ("durations", "events", "spans") for version in versions]
        routes += ["m/annotations/kills", "/v1/days", "m/seek?utc=2026-03-02T00:00:00Z", "m/seek?frame=4999"]
        return [self.reader.get(route).json for route in routes]

    def test_answers_stay_exact_in_every_version(self):
        kills = [{"at": {"frame": 7777}, "label": "kill"}, {"at": {"session_us": 200_000_001}}]
        self.assertEqual(self.service.put("m/annotations/kills", kills).status, 200)
        self.service.correct("m", {"move": 3, "to": {"frame": 9000}})
        self.service.correct("m", {"drop": 3})
        before = self.answers([0, 1, 2])
        summary, plot = self.reader.get("m").json, "m/intervals?buckets=50&from_us=10000000"
        buckets = self.reader.get(plot).json["buckets"]
        self.assertHas(self.thin("--dry-run"), thinned=1, frames_before=20000)
        self.assertEqual(self.reader.get("m").json, summary)

        kept = self.thin()["frames"]
        self.assertLess(kept, 100)
        self.assertEqual(self.answers([0, 1, 2]), before)
        thinned = {"within_us": TICK // 2, "frames": 20000, "digest": summary["digest"]}
        self.assertHas(self.reader.get("m"), thinned=thinned, frames=kept, warnings=summary["warnings"])
        self.assertHas(self.reader.get("/v1/matches").json["matches"][0], thinned=thinned)
        self.assertGreater(self.reader.get("m/intervals?buckets=1").json["buckets"][0]["max_us"], 200_000)
        for got, full in zip(self.reader.get(plot).json["buckets"], buckets, strict=True):
            self.assertAlmostEqual(got["count"], full["count"], delta=1)
        self.assertHas(self.thin(), thinned=0, already=1)

        self.assertEqual(self.service.correct("m", revert=0).status, 200)
        self.service.stop()
        self.reader = self.serve()
        self.assertEqual(self.answers([3, 1, 2]), before)

    def test_only_old_matches_that_are_over_are_thinned(self):
        self.service.append("new", ticks(4000, day="2026-03-02"))
        self.service.append("live", ticks(4000).rsplit("{", 1)[0])
        self.assertHas(self.thin("--zone", "Asia/Tokyo"), thinned=0)
        self.assertHas(self.thin("--within", "2ms"), thinned=1, live=1)
        self.assertEqual(self.reader.get("m").json["thinned"]["within_us"], 2000)
        self.assertHas(self.reader.get("new"), thinned=None, frames=4000)
        self.assertRefused(self.service.request("POST", "/v1/matches/live/thin"), 409, "match_live")
        self.assertRefused(self.service.request("POST", "/v1/matches/none/thin"), 404, "no_such_match")
        self.assertRefused(self.service.request("POST", "/v1/matches/new/thin?within=0"), 400, "bad_request")
        self.service.append("undated", ticks(4000).replace('"utc"', '"note"'))
        self.assertHas(self.thin(), thinned=0)
        self.assertHas(self.thin("--undated"), thinned=1, already=1, live=1)
        self.tickline("thin", self.service.url, UNCOPIED, status=2)
        self.tickline("thin", "m.tkl", "-o", "m.tkl", status=2)

    def test_a_run_that_is_killed_with_its_service_is_finished_by_the_next(self):
        def frames():
            return [match["frames"] for match in self.service.get("/v1/matches").json["matches"]]

        def kill_at_the_fifth(request):
            if request.path.startswith("/v1/matches/m4/thin"):
                threading.Timer(0.002, self.service.kill).start()

        for number in range(1, 10):
            self.service.append(f"m{number}", (self.folder / "m.tkl").read_bytes(), TKL)
        durations = self.service.get("/v1/durations").json
        run = self.spawn(
            TICKLINE, "thin", self.proxy(self.service, kill_at_the_fifth), "--before", "2026-03-02", UNCOPIED
        )
        self.service.process.wait(60)
        run.kill()

        self.service = self.serve()
        kept = frames()[0]
        self.assertEqual((frames()[:4], set(frames()) - {20000}), ([kept] * 4, {kept}))
        left = frames().count(20000)
        self.assertHas(self.thin(), thinned=left, already=10 - left)
        self.assertEqual((frames(), self.service.get("/v1/durations").json), ([kept] * 10, durations))
        self.assertEqual(len({self.service.get(f"m{number}/records").body for number in range(1, 10)}), 1)

    def test_a_file_is_thinned_as_the_service_does_and_either_can_be_pushed_again(self):
        self.tickline("thin", "m.tkl", "-o", "thin.tkl")
        self.assertIn("Sent 0", self.tickline("push", "thin.tkl", self.url))
        self.tickline("thin", self.url, UNCOPIED)
        self.assertIn("Thinned from 20,000 frames", self.tickline("info", "thin.tkl"))
        self.tickline("push", "thin.tkl", self.url + "2")
        for url in self.url, self.url + "2":
            for name in "m.tkl", "thin.tkl":
                self.tickline("push", name, url)
        first, second = self.reader.get("/v1/matches").json["matches"]
        self.assertEqual(first | {"id": "m2"}, second)
        self.assertEqual(first["digest"], json.loads(self.tickline("info", "thin.tkl", "--json"))["digest"])

    def test_the_golden_file_says_what_it_was_thinned_from(self):
        full = json.loads((ROOT / "fixtures/golden.json").read_text())
        thinned = {"within_us": TICK // 2, "frames": full["frames"], "digest": full["digest"]}
        summary = json.loads(self.tickline("info", ROOT / "fixtures/golden-v2-thinned.tkl", "--json"))
        self.assertHas(summary, thinned=thinned, frames=16, durations=full["durations"])

    def test_an_archive_keeps_its_full_copy(self):
        def archived():
            self.tickline("archive", self.service.url, "archive", "--prune")
            files = sorted((self.folder / "archive").glob("**/m*.tkl"))
            return [json.loads(self.tickline("info", file, "--json"))["frames"] for file in files]

        self.assertEqual(archived(), [20000])
        kept = self.thin()["frames"]
        self.service.put("m/tags", {"seen": "yes"})
        self.assertEqual(archived(), [20000])
        self.assertIn("seen: yes", self.tickline("info", "archive/day=2026-03-01/m.tkl"))
        self.assertIn("Fetched 0", self.tickline("archive", self.service.url, "archive"))
        self.service.correct("m", {"drop": 3})
        self.assertEqual(archived(), [kept, 20000])
        self.service.correct("m", revert=0)
        self.assertEqual(archived(), [kept, 20000])
        self.service.request("DELETE", "/v1/matches/m")
        self.assertEqual(archived(), [])

    def test_only_what_the_archive_holds_whole_is_thinned(self):
        self.tickline("thin", self.service.url, "--before", "2026-03-02", status=2)
        self.tickline("thin", self.url, status=2)
        for match in "grown", "removed", "cut":
            self.tickline("push", "m.tkl", f"{self.service.url}/v1/matches/{match}")
        self.tickline("archive", self.service.url, "archive")
        self.tickline("push", "m.tkl", f"{self.service.url}/v1/matches/late")
        self.service.append("grown", lines({"frame": 30000, "session_s": 999}))
        day = self.folder / "archive/day=2026-03-01"
        (day / "removed.tkl").unlink()
        (day / "cut.tkl").write_bytes((day / "cut.tkl").read_bytes()[:-9000])
        self.assertHas(self.thin(copy=["--archive", "archive"]), thinned=1, unarchived=4)
        self.assertEqual([m["id"] for m in self.reader.get("/v1/matches").json["matches"] if m["thinned"]], ["m"])
        self.tickline("thin", f"{self.service.url}/v1/matches/late", "--archive", "archive", status=1)
        self.assertRefused(self.service.request("POST", "/v1/matches/late/thin?if_digest=00"), 409, "wrong_version")

    def test_an_export_of_a_thinned_match_says_so(self):
        self.thin()
        self.service.append("copy", self.reader.get("m/records").body)
        self.assertHas(
            self.reader.get("copy"), **{name: self.reader.get("m").json[name] for name in ("thinned", "digest")}
        )

    def test_a_thinned_trail_comes_back_from_an_archive(self):
        self.service.correct("m", {"move": 3, "to": {"frame": 9000}})
        trail, original = self.reader.get("m/versions").json, self.reader.get("m").json["original"]
        self.thin()
        self.tickline("archive", self.service.url, "archive")
        other = self.serve(store="other.db")
        self.tickline("unarchive", "archive", other.url)
        for service in self.reader, other:
            self.assertEqual((service.get("m/versions").json, service.get("m").json["original"]), (trail, original))
        for version in 0, 1:
            route = f"m/records?version={version}"
            self.assertEqual(other.get(route).body, self.service.get(route).body)
        self.assertIn("Sent 0", self.tickline("push", "m.tkl", f"{other.url}/v1/matches/m"))

    @unittest.skipIf(POSTGRES_URL, "there it is autovacuum's work")
    def test_the_space_is_used_again(self):
        def fill(prefix):
            service = self.serve()
            for number in range(12):
                self.tickline("push", "m.tkl", f"{service.url}/v1/matches/{prefix}{number}")
            self.tickline("thin", service.url, "--before", "2026-03-02", UNCOPIED)
            service.stop()
            return (self.folder / "store.db").stat().st_size

        self.service.stop()
        full = 12 * (self.folder / "m.tkl").stat().st_size
        first = fill("a")
        self.assertLess(fill("b") - first, full / 4)
