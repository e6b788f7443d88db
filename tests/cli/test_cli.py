import gzip
import json
import os
import pty
import resource
import subprocess

from tests.service import BUILD, GOLDEN, ROOT, TICKLINE, Case, lines


class CommandLine(Case):
    def test_the_sample_match_shows_where_its_time_went(self):
        subprocess.run([BUILD / "examples/sample_match", self.folder / "sample.tkl"], check=True)
        info = self.tickline("info", "sample.tkl")
        self.assertRegex(
            info,
            r"^Official duration +32:41.5 \(ended\)\nLobby +3:00\nPauses +1:45\n"
            r"Superseded play +1:40\nOutages +2:30\n",
        )
        self.assertRegex(info, r"\n\[\.+=+p+=+x+\|p*=+_+\]\n")
        self.assertEqual(self.stderr, "")
        self.assertRegex(self.tickline("seek", "sample.tkl", "--match", "-1:30"), r"Frame +5759\n")
        self.assertEqual(self.tickline("seek", "sample.tkl", "--frame", "9", status=1).count("Candidate"), 2)
        self.assertHas(
            json.loads(self.tickline("seek", "sample.tkl", "--match", "40:00", "--json", status=1)), code="not_recorded"
        )

    def test_the_examples_in_the_docs_run(self):
        self.assertIn((ROOT / "examples/game_loop.c").read_text(), (ROOT / "README.md").read_text())
        self.assertIn((ROOT / "examples/replay_seek.c").read_text(), (ROOT / "docs/library.md").read_text())
        subprocess.run([BUILD / "examples/game_loop"], cwd=self.folder, check=True)
        self.assertHas(json.loads(self.tickline("info", "match.tkl", "--json")), frames=129, outcome="ended")
        found = subprocess.check_output([BUILD / "examples/replay_seek", self.folder / "match.tkl", "0"], text=True)
        self.assertEqual(found, "frame 32 of epoch 0\n")

    def test_every_command_has_help_and_bad_usage_exits_2(self):
        commands = self.commands()
        self.assertIn("serve", commands)
        for command in commands:
            self.assertIn(f"Example:\n  tickline {command} ", self.tickline(*command.split(), "--help"))
            self.tickline(*command.split(), "--no-such-option", status=2)
        self.assertRegex(self.tickline("--version"), r"^tickline \d+\.\d+\.\d+\n$")
        for words in [
            [],
            ["play"],
            ["info"],
            ["import", GOLDEN],
            ["seek", GOLDEN],
            ["seek", GOLDEN, "--match", "1:75"],
            ["info", GOLDEN, "--column", "time"],
            ["push", GOLDEN, "file:///x"],
            ["serve", "--listen", "8420"],
        ]:
            self.tickline(*words, status=2)

    def test_every_form_of_a_log_gives_the_same_file(self):
        log = (ROOT / "fixtures/golden.jsonl").read_bytes()
        array = json.dumps([json.loads(line) for line in log.splitlines()], indent=1).encode()
        for name, content in [
            ("a.JSONL.gz", gzip.compress(log)),
            ("a.json", array),
            ("log", log),
            ("-", log),
            ("-", gzip.compress(GOLDEN.read_bytes())),
        ]:
            out = self.tickline("import", name if name == "-" else self.write(name, content), "-o", "-", stdin=content)
            self.assertEqual(out.encode(errors="surrogateescape"), GOLDEN.read_bytes())

    def test_a_log_longer_than_the_window_is_read_whole(self):
        rows = "".join(f'{frame},{frame * 10},"a\nb"\n' for frame in range(500_000))
        self.assertHas(
            json.loads(self.tickline("info", "-", "--json", stdin=f"frame,session_ms,x\n{rows}".encode())),
            frames=500_000,
        )
        self.tickline("info", self.write("a.csv", f"frame,session_ms,x\n{rows}1,1\n"), status=1)
        self.assertIn("a.csv: line 1000002: time goes back", self.stderr)

    def test_a_log_with_names_of_its_own(self):
        self.write("a.csv", "App,TimeInSeconds,Kind\nx,1.5,junk\ny,1.25,junk\nx,4,junk\n")
        self.tickline("info", "a.csv", status=1)
        self.assertRegex(self.stderr, "App, TimeInSeconds, Kind.*--column session_s=TimeInSeconds")
        self.tickline("info", "a.csv", "--column", "session_s=Time", status=1)
        self.assertIn('no column "Time"', self.stderr)
        info = self.tickline(
            "info", "a.csv", "--column", "session_s=TimeInSeconds", "--whole-match", "--backwards", "skip"
        )
        self.assertIn("0:02.5 (ended)", info)
        self.assertRegex(self.stderr, "ignored fields: App, Kind\n.*skipped 1 record ")

    def test_a_wrong_tick_rate_is_warned_of(self):
        for frames, warns in [(6280, False), (6260, True), (6540, True)]:
            log = lines(
                {"frame": 0, "session_s": 0, "tick_rate": 64, "event": "start"}, {"frame": frames, "session_s": 100}
            )
            self.tickline("info", "-", stdin=log.encode())
            self.assertEqual("tick_rate of 64" in self.stderr, warns)

    def test_a_failed_import_harms_nothing(self):
        self.write("old.tkl", GOLDEN.read_bytes())
        self.write("good.csv", "frame,session_s\n1,1\n")
        for name, content in [
            ("bad.csv", "frame,session_s\n1,1\n2,soon\n"),
            ("bad.tkl", "frame\n1\n"),
            ("cut.csv.gz", gzip.compress(b"frame,session_s\n1,1\n")[:-3]),
        ]:
            self.tickline("import", self.write(name, content), "-o", "old.tkl", status=1)
            self.tickline("import", name, "-o", "new.tkl", status=1)
            (self.folder / name).unlink()
        self.tickline("import", "good.csv", "-o", "good.csv", status=2)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["good.csv", "old.tkl"])
        self.assertEqual((self.folder / "old.tkl").read_bytes(), GOLDEN.read_bytes())

    def test_running_out_of_descriptors_is_named(self):
        def leave_one():
            resource.setrlimit(resource.RLIMIT_NOFILE, (4, 4))

        command = [TICKLINE, "serve", "--listen", "127.0.0.1:0", "--store", self.folder / "store.db"]
        done = subprocess.run(command, preexec_fn=leave_one, capture_output=True, text=True, timeout=20)
        self.assertIn("ulimit -n", done.stderr)
        self.assertNotIn("permission", done.stderr)

    def test_check_names_the_damage_and_salvages_what_precedes_it(self):
        self.assertIn("is closed", self.tickline("check", GOLDEN))
        self.assertIn("is cut", self.tickline("check", self.write("cut.tkl", GOLDEN.read_bytes()[:1500])))
        damaged = bytearray(GOLDEN.read_bytes())
        damaged[1400] ^= 1
        self.tickline("check", self.write("bad.tkl", bytes(damaged)), status=1)
        self.assertRegex(self.stderr, r"block at byte \d+ is damaged")
        self.tickline("check", "bad.tkl", "--salvage", "saved.tkl")
        self.assertHas(json.loads(self.tickline("info", "saved.tkl", "--json")), frames=1024, phase="play")

    def test_annotate_keeps_a_table_as_it_is(self):
        table = '\ufeffKills\r\nWho;T;phase\r\n"a;""b""";1,5\r\n;;\r\n=c;soon;x'
        out = self.tickline("annotate", ROOT / "fixtures/short.csv", "-", "--by", "match_s=t", stdin=table.encode())
        title, header, first, blank, bad = out.split("\r\n")
        self.assertEqual((title, blank, bad), ("\ufeffKills", ";;", "=c;soon;x;;;;;;;bad_request;;;;;"))
        self.assertTrue(header.startswith("Who;T;phase;tickline_match_us;"))
        self.assertEqual(first, '"a;""b""";1,5;;1500000;0:01.5;2026-03-01T23:59:11.500000Z;play;false;false;;;;;;')
        self.assertIn("line 5", self.stderr)
        self.assertEqual(self.tickline("annotate", GOLDEN, "-", "--by", "frame=f", stdin=b"f\n1\n2,3\n", status=1), "")
        self.tickline("annotate", GOLDEN, "-", "--by", "tick=f", status=2)

    def test_annotate_prints_a_long_table_whole_or_not_at_all(self):
        words = "annotate", GOLDEN, "-", "--by", "match_us=t"
        table = "t\n" + "".join(f"{us}\n" for us in range(1, 20_001))
        rows = self.tickline(*words, stdin=table.encode()).splitlines()[1:]
        self.assertEqual([row.split(",")[:2] for row in rows], [[str(us)] * 2 for us in range(1, 20_001)])
        self.assertEqual(self.tickline(*words, stdin=table.encode() + b'"1\n', status=1), "")
        self.assertIn("line 20002", self.stderr)

    def test_the_clock_commands_read_the_fixtures_and_name_a_bad_line(self):
        self.assertHas(json.loads(self.tickline("clock", "audit", ROOT / "fixtures/claims.csv")), verdict="fast")
        trace = (ROOT / "fixtures/trace.csv").read_bytes()
        names, *_, last = (row.split(",") for row in self.tickline("clock", "replay", stdin=trace).splitlines())
        self.assertHas(dict(zip(names, last)), raw_us="210000", delay_us="100000", match_us="60150000")
        self.assertEqual(*(self.tickline("clock", "replay", stdin=blank + trace) for blank in [b"", b",,\n;;\n\t\t\n"]))
        for bad in b"jump,1", b"draw", b"draw,1.5", b"draw;12.000", b"snapshot,1,0,0,0,0,2,0":
            self.tickline("clock", "replay", stdin=b"draw,1\n\n" + bad, status=1)
            self.assertIn("line 3", self.stderr)

    def test_slow_work_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        with subprocess.Popen(
            [TICKLINE, "info", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal
        ) as info:
            self.assertIn(b"reading", os.read(screen, 100))
            self.assertIn(b"Official duration", info.communicate(b"frame\n1\n")[0])
        os.close(screen)
        os.close(terminal)
