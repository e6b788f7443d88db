import ctypes
import gzip
import json
import os
import re
import shutil
import subprocess
import time
import unittest
import uuid
from datetime import date, timedelta
from random import Random

from tests.service import ENVIRONMENT, ROOT, SECOND, TICKLINE, TKL, Case, lines

VIDEO = {"url": "https://video.example/a.mp4", "points": [{"video": 5, "match": 0}]}


def match(day, seconds=60, hour="12:00"):
    return lines({"session_s": 0, "utc": f"{day}T{hour}:00Z", "event": "start"}, {"session_s": seconds})


class Archive(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("final", (ROOT / "fixtures/final.jsonl").read_text())
        self.service.append("day", match("2026-03-05"))
        self.service.append("undated", lines({"session_s": 0, "event": "start"}, {"session_s": 9}))
        self.service.put("final/tags", {"series": "final"})
        self.service.put("final/videos/vod", VIDEO)

    def archive(self, *options, folder="a", service=None, **keywords):
        return self.tickline("archive", (service or self.service).url, folder, *options, **keywords)

    def files(self, folder="a"):
        root = self.folder / folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def rows(self, day):
        return [json.loads(row) for row in gzip.decompress(self.files()[f"day={day}/matches.jsonl.gz"]).splitlines()]

    def assertFresh(self):
        shutil.rmtree(self.folder / "fresh", ignore_errors=True)
        self.archive(folder="fresh", env={"TZ": "Pacific/Kiritimati"})
        days = {name: data for name, data in self.files().items() if not name.startswith("earlier/")}
        self.assertEqual(days, self.files("fresh"))

    def test_a_rerun_fetches_only_what_changed_and_equals_a_fresh_run(self):
        self.assertIn("Fetched 3 matches, and rewrote 4 days", self.archive())
        for change, report in [
            (lambda: self.service.put("day/tags", {"a": "b"}), "1 match, and rewrote 1 day"),
            (
                lambda: self.service.put("final/videos/vod", VIDEO | {"url": "http://b.example"}),
                "1 match, and rewrote 1",
            ),
            (lambda: self.service.append("late", match("2026-03-04", 120, "23:59")), "1 match, and rewrote 2 days"),
            (
                lambda: self.service.append("late", lines({"session_s": 120, "event": "restore", "match": 5})),
                "1 match, and rewrote 2 days",
            ),
            (
                lambda: self.service.append("undated", lines({"utc": "2026-03-05T01:00:00Z"})),
                "1 match, and rewrote 2 days",
            ),
        ]:
            self.assertEqual(change().status, 200)
            self.assertIn(report, self.archive())
            self.assertFresh()

    def test_what_was_deleted_stays_until_it_is_pruned(self):
        self.archive()
        before = self.files()
        self.service.request("DELETE", "/v1/matches/final")
        self.archive()
        self.assertEqual(self.files(), before)
        self.service.append("final", match("2026-03-01"))
        self.archive()
        self.assertIn(before["day=2026-03-01/final.tkl"], [data for name, data in self.files().items() if "~" in name])
        self.assertEqual([row["id"] for row in self.rows("2026-03-01")], ["final", "final"])
        self.assertEqual(self.files()["day=2026-03-02/day.json"], before["day=2026-03-02/day.json"])
        self.assertHas(json.loads(self.files()["day=2026-03-01/day.json"]), matches=2, ended=1)
        self.assertIn("rewrote 0 days", self.archive())
        self.archive("--prune")
        self.assertFresh()

    def test_a_prune_takes_only_what_the_service_says_was_deleted(self):
        self.archive()
        before = self.files()
        self.archive("--prune", service=self.serve(store="another.db"))
        self.assertEqual(self.files().keys(), before.keys())

    def test_what_a_newer_file_lacks_is_kept_until_its_match_is_pruned(self):
        self.archive()
        first = self.files()["day=2026-03-01/final.tkl"]
        self.service.request("DELETE", "/v1/matches/final")
        self.service.append("final", (ROOT / "fixtures/final.jsonl").read_text())
        self.archive()
        self.assertEqual([data for name, data in self.files().items() if name.startswith("earlier/")], [first])
        self.assertEqual(len(self.rows("2026-03-01")), 1)
        self.write("a/day=2026-03-01/final@full-0123456789abcdef.tkl", first)
        self.service.request("DELETE", "/v1/matches/final")
        self.archive("--prune")
        self.assertEqual([name for name in self.files() if "final" in name], [])

    def test_a_service_that_has_less_does_not_displace_the_archives_copy(self):
        self.archive()
        before = self.files()
        restored = self.serve(store="restored.db")
        restored.append("final", "".join((ROOT / "fixtures/final.jsonl").read_text().splitlines(keepends=True)[:6]))
        for _ in range(2):
            self.archive(service=restored)
            self.assertIn("has less of final", self.stderr)
            self.assertEqual(self.files(), before)
        self.tickline("unarchive", "a", restored.url)
        self.assertEqual(restored.get("final/records", Accept=TKL).body, before["day=2026-03-01/final.tkl"])

    def test_a_prune_spares_the_copies_of_a_match_whose_id_was_once_deleted(self):
        self.service.request("DELETE", "/v1/matches/day")
        self.service.append("day", match("2026-03-05"))
        self.service.put("day/tags", {"winner": "red"})
        self.archive("--prune")
        tagged = self.files()["day=2026-03-05/day.tkl"]
        self.service.put("day/tags", {})
        self.archive("--prune")
        self.assertIn(tagged, self.files().values())

    def test_unarchive_goes_on_past_a_missing_file(self):
        self.archive()
        (self.folder / "a/day=2026-03-01/final.tkl").unlink()
        empty = self.serve(store="empty.db")
        self.tickline("unarchive", "a", empty.url, status=1)
        self.assertEqual({each["id"] for each in empty.get("/v1/matches").json["matches"]}, {"day", "undated"})

    def test_what_is_left_of_an_earlier_archives_side_files_is_kept(self):
        shutil.copytree(ROOT / "fixtures/golden-archive-v2", self.folder / "a")
        next((self.folder / "a").rglob("*@0.tkl")).unlink()
        extras = {data for name, data in self.files().items() if name.endswith(".extras.json") and b"reason" in data}
        self.archive(service=self.serve(store="empty.db"))
        self.assertIn("missing or cut", self.stderr)
        self.assertTrue(extras & set(self.files().values()))

    def test_unarchive_fills_in_and_replaces_nothing(self):
        self.service.put("final/annotations/clips", [{"at": {"match": 5}, "label": "old"}])
        self.archive()
        self.service.put("final/tags", {"series": "semi"})
        self.service.put("final/annotations/clips", [{"at": {"match": 5}, "label": "new"}])
        self.service.request("DELETE", "/v1/matches/final/videos/vod")
        self.service.request("DELETE", "/v1/matches/undated")
        self.tickline("unarchive", "a", self.service.url)
        self.assertRegex(self.stderr, '(?s)final: .* tag "series".*final: .* annotations "clips"')
        self.assertHas(self.service.get("final"), tags={"series": "semi"})
        self.assertHas(self.service.get("final/annotations/clips").json["annotations"][0], label="new")
        self.assertEqual([self.service.get(route).status for route in ("final/videos/vod", "undated")], [200, 200])
        self.service.request("DELETE", "/v1/matches/day")
        self.service.append("day", match("2026-03-06"))
        self.tickline("unarchive", "a", self.service.url, status=1)
        self.assertHas(self.service.get("day"), day="2026-03-06")

    def test_every_earlier_kind_of_archive_opens_whole_and_becomes_one_file_a_match(self):
        for golden in sorted(ROOT.glob("fixtures/golden-archive-v*")):
            shutil.copytree(golden, self.folder / golden.name)
            answers = []
            for step in "as it is", "rewritten":
                service = self.serve(store=f"{golden.name} {step}.db".replace(" ", "-"))
                self.tickline("unarchive", golden.name, service.url)
                matches = service.get("/v1/matches").json["matches"]
                answers.append([(match, service.get(f"{match['id']}/versions").json) for match in matches])
                self.archive(folder=golden.name)
            kept = {match["id"]: (match, versions) for match, versions in answers[1]}
            self.assertEqual([kept[match["id"]] for match, _ in answers[0]], answers[0])
            self.assertTrue(kept["golden"][0]["tags"] and kept["golden"][0]["videos"])
            self.assertEqual([name for name in self.files(golden.name) if "@" in name or "extras" in name], [])
            if "corrected" in kept:
                self.assertHas(kept["corrected"][0], version=1, annotations={"kills": "43a4d3c44f46d2bd"})
                self.assertHas(kept["corrected"][1]["versions"][0], digest="2e794c2fd2cecd72")

    def test_a_range_leaves_other_days_alone(self):
        self.archive("--from", "2026-03-02", "--to", "2026-03-04")
        self.assertEqual({name.split("/")[0] for name in self.files()}, {"day=2026-03-02", "matches.sql", "spark.sql"})
        self.assertHas(json.loads(self.files()["day=2026-03-02/day.json"]), matches=0, played_us=90 * SECOND)
        self.archive("--from", "March", status=2)

    def put_users_files(self, day):
        names = ["day.tkl.sha256", "highlight.tkl", "a~b.tkl", "clips/day.tkl"]
        mine = {f"{day}/{name}": name.encode() for name in names}
        (self.folder / "a" / day / "clips").mkdir()
        for name, content in mine.items():
            self.write(f"a/{name}", content)
        return mine

    def test_a_match_that_a_correction_moves_across_a_range_is_kept_once(self):
        records = [
            {"session_s": 0, "utc": "2026-04-01T23:59:00Z", "event": "start"},
            {"session_s": 300, "event": "end"},
        ]
        self.service.append("moved", lines(*records))
        self.archive()
        self.service.correct("moved", {"move": 0, "to": {"session_s": 100}})
        self.archive("--to", "2026-04-01", "--prune")
        self.assertIn("day=2026-04-01/moved.tkl", self.files())
        self.archive("--from", "2026-04-02")
        self.assertFresh()

    def test_the_users_own_files_are_left_alone(self):
        self.archive()
        mine = self.put_users_files("day=2026-03-05") | {self.write("a/matches.sql", "SELECT 1")[2:]: b"SELECT 1"}
        self.service.append("day", lines({"session_s": 60, "event": "end"}))
        self.assertIn("rewrote 1 day", self.archive())
        self.service.append("highlight", match("2026-03-05"))
        self.archive(status=1)
        self.assertIn("highlight.tkl is not the archive's own", self.stderr)
        for deleted in "highlight", "day":
            self.service.request("DELETE", f"/v1/matches/{deleted}")
        self.archive("--prune")
        self.assertEqual({name: self.files().get(name) for name in mine}, mine)
        self.assertNotIn("day=2026-03-05/day.tkl", self.files())

    def test_a_run_that_was_killed_in_a_swap_gives_the_users_files_back(self):
        self.archive()
        (self.folder / "a/.work").mkdir()
        shutil.copytree(self.folder / "a/day=2026-03-05", self.folder / "a/.work/day=2026-03-05")
        stranded = self.put_users_files(".work/day=2026-03-05")
        mine = {name.removeprefix(".work/"): data for name, data in stranded.items()}
        self.archive()
        self.archive(folder="fresh")
        self.assertEqual(self.files(), self.files("fresh") | mine)

    def test_a_removed_file_is_fetched_again_or_done_without(self):
        self.archive()
        before = self.files()
        for name in "day=2026-03-05/day.tkl", "day=2026-03-01/final.tkl":
            (self.folder / "a" / name).unlink()
        self.archive()
        self.assertEqual(self.files(), before)
        self.service.request("DELETE", "/v1/matches/day")
        (self.folder / "a/day=2026-03-05/day.tkl").unlink()
        for options in ["--to", "2026-03-02"], []:
            self.assertIn("rewrote 0 days", self.archive(*options))

    def test_a_match_that_is_deleted_during_a_run_is_left_out(self):
        def delete_first(request):
            if request.path.endswith("/day/records"):
                self.service.request("DELETE", request.path.removesuffix("/records"))

        self.tickline("archive", self.proxy(self.service, delete_first), "a")
        self.assertNotIn("day=2026-03-05/day.tkl", self.files())
        self.assertFresh()

    def test_unarchive_gives_the_same_answers(self):
        self.archive()
        copy = self.serve(store="copy.db")
        for _ in range(2):
            self.tickline("unarchive", "a", copy.url)
        for target in ["/v1/days", "/v1/matches", "final/spans", "final/seek?match=3:00&in=vod"]:
            self.assertEqual(copy.get(target).json, self.service.get(target).json)
        self.archive(folder="again", service=copy)
        self.assertEqual(self.files("again"), self.files())

    def fill_days(self, count):
        for n in range(count):
            self.service.append(f"m{n}", match(date(2026, 4, 1) + timedelta(n)))

    def test_a_killed_run_leaves_only_whole_days(self):
        self.fill_days(30)
        rng = Random(1)
        for _ in range(12):
            with subprocess.Popen(
                [TICKLINE, "archive", self.service.url, "a"], cwd=self.folder, env=ENVIRONMENT
            ) as run:
                time.sleep(rng.uniform(0.01, 0.06))
                run.kill()
            for day in self.folder.glob("a/day=*"):
                rows = gzip.decompress((day / "matches.jsonl.gz").read_bytes()).splitlines()
                self.assertEqual(len(list(day.iterdir())), 7 + len(rows))
        self.archive()
        self.assertFresh()

    def test_no_draft_lies_where_a_killed_run_would_leave_it_for_good(self):
        self.archive()
        self.service.put("final/tags", {})
        self.archive()
        self.service.put("final/tags", {"series": "semi"})
        self.archive()
        self.service.put("final/tags", {})
        (self.folder / "a/matches.sql").unlink()
        libc, created_or_moved_in = ctypes.CDLL(None), 0x100 | 0x80
        events = libc.inotify_init1(os.O_NONBLOCK)
        self.addCleanup(os.close, events)
        for folder, _, _ in os.walk(self.folder / "a"):
            libc.inotify_add_watch(events, folder.encode(), created_or_moved_in)
        self.archive()
        names = os.read(events, 1 << 16)
        self.assertRegex(names, rb"(?s)final~\w{16}\.tkl\0.*matches\.sql\0")
        self.assertEqual(re.findall(rb"[\w.~-]+\.tmp", names), [])

    @unittest.skipUnless(shutil.which("duckdb"), "duckdb is not installed")
    def test_duckdb_loads_it_as_it_is(self):
        for n in range(40):
            self.service.append(str(uuid.UUID(int=n + 1)), match(date(2025, 1, 1) + timedelta(n)))
        self.service.put("day/tags", {"late": "key"})
        self.archive()

        def ask(query):
            command = ["duckdb", "-json", "-c", ".read matches.sql", "-c", query]
            return json.loads(subprocess.check_output(command, cwd=self.folder / "a"))

        self.assertEqual(
            ask(
                """SELECT count(*) AS n, count(day + 1) AS dated, sum(match_us)::BIGINT AS us, max(logic_us) AS logic,
                   max(tags->>'late') AS late, max(end_utc) AS last FROM matches"""
            ),
            [
                {"n": 43, "dated": 42, "us": (210 + 9 + 41 * 60) * SECOND, "logic": 210 * SECOND}
                | {"late": "key", "last": "2026-03-02 00:03:45"}
            ],
        )
        row = json.loads(gzip.decompress(self.files()["day=2026-03-05/matches.jsonl.gz"]))
        optional = ["version", "annotations", "thinned_from", "doubts", "claims"]
        self.assertCountEqual(
            [column["column_name"] for column in ask("FROM (DESCRIBE matches)")], [*row, *optional, "day"]
        )
