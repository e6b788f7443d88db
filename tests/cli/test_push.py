import gzip
import json
import os
import subprocess
from random import Random

from tests.service import ROOT, BUILD, GOLDEN, SECOND, TICKLINE, TKL, Case, lines


class Push(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.url = self.service.url + "/v1/matches/m"

    def assertHeld(self, name):
        summary = json.loads(self.tickline("info", name, "--json"))
        self.assertHas(
            self.service.get("m"), stored=summary["stored"], digest=summary["digest"], epochs=summary["epochs"]
        )

    def start(self, *words):
        return self.spawn(*words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def test_only_what_is_new_is_sent(self):
        log = [
            {"session_s": 1, "event": "start"},
            {"session_s": 2},
            {"session_s": 3},
            {"frame": 1, "session_s": 4},
            {"session_s": 5},
            {"epoch": 1, "session_s": 0},
            {"event": "end"},
        ]
        for count in range(1, len(log) + 1):
            self.tickline("push", self.write("a.jsonl", lines(*log[:count])), self.url)
            self.assertIn("Sent 0 records", self.tickline("push", "a.jsonl", self.url))
            self.assertHeld("a.jsonl")
            self.assertHas(self.service.get("m"), next_seq=count)

    def test_another_match_under_the_id_is_left_alone(self):
        held = [{"session_s": 1, "event": "start"}, {"session_s": 3}]
        self.service.append("m", lines(*held))
        self.assertIn("Sent 0", self.tickline("push", self.write("a.jsonl", lines(held[0])), self.url))
        for log in [[held[0], {"session_s": 2, "event": "end"}], [held[0], {"epoch": 1, "session_s": 9}]]:
            self.tickline("push", self.write("a.jsonl", lines(*log)), self.url, status=1)
            self.assertIn("different match", self.stderr)
        self.tickline("push", GOLDEN, self.url, status=1)
        self.assertHas(self.service.get("m"), next_seq=1)

    def test_a_large_file_goes_in_batches_through_a_proxy_that_takes_no_large_body(self):
        rng = Random(1)
        self.write(
            "a.csv", "frame,session_us\n" + "".join(f"{n},{n * 70000 + rng.getrandbits(16)}\n" for n in range(600_000))
        )
        self.tickline("import", "a.csv", "--whole-match", "-o", "a.tkl")
        self.tickline("correct", "a.tkl", "--reason", "why", "--relabel", "0", "--label", "x", "-o", "b.tkl")
        url = self.proxy(
            self.service, lambda request: (413, b"") if int(request.headers["Content-Length"] or 0) > 1e6 else None
        )
        self.tickline("push", "b.tkl", f"{url}/v1/matches/m", status=1)
        self.assertIn("raise the proxy's limit", self.stderr)
        self.assertEqual(self.service.get("m").status, 404)
        for _ in range(2):
            self.tickline("push", "a.tkl", f"{url}/v1/matches/m")
        self.assertHeld("a.tkl")
        self.assertGreater(self.service.get("m").json["next_seq"], 1)

    def test_a_folder_of_logs_is_sent_under_their_names(self):
        (self.folder / "logs").mkdir()
        self.write("logs/notes.txt", "nothing")
        self.tickline("push", "logs", self.service.url, status=1)
        self.write("logs/semi.final.csv", "session_s,event\n0,start\n5,end\n")
        self.write("logs/nuke.log", (ROOT / "fixtures/match.log").read_text())
        self.tickline("push", "logs", self.service.url, status=1)
        self.assertIn("--zone", self.stderr)
        self.tickline("push", "logs", self.service.url, "--zone", "UTC")
        self.assertIn("notes.txt is no log", self.stderr)
        self.assertEqual(
            [match["id"] for match in self.service.get("/v1/matches").json["matches"]], ["nuke", "semi.final"]
        )

    def test_a_folders_bad_files_are_named_and_the_others_are_stored(self):
        (self.folder / "logs").mkdir()
        for name in "Grand Final (map 1).csv", "twin.csv", "twin.tsv", "(!).csv":
            self.write(f"logs/{name}", "session_s,event\n0,start\n5,end\n")
        self.write("logs/a+b.tkl", GOLDEN.read_bytes())
        self.write("logs/back.csv", "session_s\n5\n4\n")
        self.write("logs/cut.csv.gz", gzip.compress(b"session_s\n5\n")[:12] + b"\xff" * 20)
        self.write("logs/empty.tkl", "")
        self.assertIn("all of 2 matches", self.tickline("push", "logs", self.service.url, status=1))
        for name in "twin.csv", "twin.tsv", "(!).csv", "back.csv", "cut.csv.gz", "empty.tkl":
            self.assertIn(f"logs/{name}: ", self.stderr)
        self.assertIn("6 of the folder's files", self.stderr)
        ids = [match["id"] for match in self.service.get("/v1/matches").json["matches"]]
        self.assertEqual((ids, len(list((self.folder / "logs").iterdir()))), (["Grand-Final-map-1", "a:b"], 8))

    def test_a_table_without_a_time_is_no_match(self):
        (self.folder / "logs").mkdir()
        self.write("logs/teams.csv", "name,label\nfoo,bar\n")
        self.write("logs/kills.csv", "tick,epoch,killer\n5,0,red\n")
        self.tickline("push", "logs", self.service.url, status=1)
        self.assertEqual(self.stderr.count("so it is no match"), 2)
        self.assertEqual(self.service.get("/v1/matches").json["matches"], [])

    def test_a_folder_may_have_names_in_any_script_and_other_programs_files(self):
        service, folder = self.service, self.folder / "mixed"
        folder.mkdir()
        for name in "Köln.tkl", "финал 1.tkl", "полуфинал 1.tkl", "2024.05.01 final":
            (folder / name).write_bytes(GOLDEN.read_bytes())
        (folder / "uv.lock").write_text("version = 1\n")
        os.mkfifo(folder / "console")
        self.tickline("push", "mixed", service.url)
        ids = " ".join(match["id"] for match in service.get("/v1/matches").json["matches"])
        self.assertRegex(ids, r"^(1-[0-9a-f]{8} ){2}2024.05.01-final Koln$")
        self.assertEqual([*folder.glob("*.sent")], [])

    def test_a_folder_goes_on_where_it_stopped_and_sends_what_a_file_has_gained(self):
        (self.folder / "logs").mkdir()
        for number in range(60):
            self.write(f"logs/m{number}.csv", f"session_s,event\n0,start\n{number + 1},end\n")
        merges = []

        def refusing_after(most):
            def intercept(request):
                if request.command == "POST":
                    merges.append(request.path)
                return (401, b"") if len(merges) > most else None

            return self.proxy(self.service, intercept)

        self.tickline("push", "logs", refusing_after(20), status=1)
        stored = len(self.service.get("/v1/matches").json["matches"])
        self.assertTrue(0 < stored <= 20)
        merges.clear()
        self.assertIn(f"It had {stored} match", self.tickline("push", "logs", refusing_after(60)))
        self.assertEqual(len(merges), 60 - stored)
        self.assertEqual(self.service.get("/v1/durations").json["match_us"]["total"], 1830 * SECOND)

        other = self.serve(store="other.db")
        self.tickline("push", "logs", other.url)
        other.put("m7/annotations/kills", [{"at": {"match": 1}, "label": "ace"}])
        (self.folder / "logs/m7.csv").unlink()
        self.tickline("import", f"{other.url}/v1/matches/m7", "-o", "logs/m7.tkl")
        self.assertIn("It had 59 matches", self.tickline("push", "logs", self.service.url))
        self.assertHas(self.service.get("m7/annotations").json["sets"][0], name="kills", count=1)
        self.assertIn("It had 60 matches", self.tickline("push", "logs", self.service.url))

    def test_follow_tails_a_recorder_through_its_close(self):
        self.write("live.tkl", "")
        follower = self.start(TICKLINE, "push", "--follow", "live.tkl", self.url)
        game = self.start(BUILD / "tests/crash_game", "live.tkl", "100000")
        self.wait_until(lambda: self.service.get("m").json.get("next_seq", 0) > 1)
        game.kill()
        game.wait()
        self.assertEqual(self.start(BUILD / "tests/crash_game", "live.tkl", "300").wait(), 0)
        self.assertEqual(follower.wait(60), 0)
        self.assertEqual(self.service.get("m/records", Accept=TKL).body, (self.folder / "live.tkl").read_bytes())

    def test_follow_waits_for_a_whole_line_and_stops_if_the_match_is_deleted(self):
        log = os.open(self.folder / "a.csv", os.O_WRONLY | os.O_CREAT)
        self.addCleanup(os.close, log)
        os.write(log, b"frame,session_ms\n1,10\n2,2")
        follower = self.start(TICKLINE, "push", "--follow", "a.csv", self.url)
        self.wait_until(lambda: self.service.get("m").json.get("frames") == 1)
        os.write(log, b"0\n")
        self.wait_until(lambda: self.service.get("m").json["frames"] == 2)
        self.service.request("DELETE", "/v1/matches/m")
        os.write(log, b"3,30\n")
        self.assertEqual(follower.wait(60), 1)
        self.assertIn("deleted", follower.stderr.read())
        self.assertEqual(self.service.get("m").status, 404)

    def test_follow_takes_a_last_line_that_has_no_end_and_reports_what_it_ignored(self):
        self.tickline("push", "--follow", self.write("a.csv", "session_s,event,ping\n0,start,1\n9,end"), self.url)
        self.assertIn("ignored fields: ping", self.stderr)
        self.assertHas(self.service.get("m"), outcome="ended")

    def test_a_recorder_says_why_its_upload_stopped(self):
        self.tickline("push", GOLDEN, self.url)
        game = self.start(BUILD / "tests/crash_game", "live.tkl", "50", self.url)
        self.assertEqual(game.wait(), 1)
        self.assertRegex(game.stderr.read(), "the file is whole.*different match")
        self.assertIn("is closed", self.tickline("check", "live.tkl"))

    def test_only_the_service_itself_can_stop_an_upload(self):
        answers = [
            (404, b"<h1>Not Found</h1>"),
            None,
            (200, b"<h1>Sign in</h1>"),
            (403, b'{"code": "forbidden", "detail": "a gateway\'s own"}'),
            None,
            (409, b'{"status": 409, "code": "from_a_later_release", "detail": "new"}'),
        ]
        url = self.proxy(self.service, lambda _: answers.pop(0) if answers else None) + "/v1/matches/m"
        self.assertEqual(self.start(BUILD / "tests/crash_game", "live.tkl", "50", url).wait(), 0)
        self.assertEqual(answers, [])
        self.assertHeld("live.tkl")

    def test_a_service_that_cannot_confirm_is_believed(self):
        older = (404, b'{"status": 404, "code": "no_such_route", "detail": "there is no route"}')
        url = self.proxy(self.service, lambda request: older if request.path.endswith("/confirm") else None)
        for sent in "1,717", "0":
            self.assertIn(f"Sent {sent} records", self.tickline("push", GOLDEN, f"{url}/v1/matches/m"))
