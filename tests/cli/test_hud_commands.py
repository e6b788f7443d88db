"""The HUD clock, and the signs of a wrong log, from the command line and over HTTP."""
import csv
import json

from tests.service import ROOT, SECOND, Case, lines

ROUNDS = ROOT / "fixtures/golden-v2.jsonl"
START = {"frame": 0, "session_s": 0, "tick_rate": 64, "event": "start"}


def frames(first, count, at_us, step_us=15625):
    return {"frame": first, "session_us": [at_us + i * step_us for i in range(count)]}


class Hud(Case):
    def test_a_file_a_url_a_bulk_seek_and_a_video_agree(self):
        service = self.serve()
        url = f"{service.url}/v1/matches/m"
        self.tickline("push", ROUNDS, url)
        words = ["--hud", "0:30", "--period", "round 2", "--hud-label", "bomb"]
        want = json.loads(self.tickline("seek", ROUNDS, *words, "--json"))
        self.assertHas(want, frame=12800, elapsed_us=70 * SECOND)
        self.assertEqual(json.loads(self.tickline("seek", url, *words, "--json")), want)
        self.assertRegex(self.tickline("seek", url, *words), r"Period +round 2\n.*1:10\nHUD clock +0:30 \(bomb\)\n")
        bomb = {"hud_s": 30, "hud_label": "bomb"}
        answers = service.seek_many("m", [bomb, {"hud": "1:00"}, bomb | {"snap": True}, {"hud_label": "bomb"}]).json
        self.assertEqual(answers["answers"][0], want)
        self.assertEqual([a.get("code") for a in answers["answers"][1:]], ["ambiguous", "bad_request", "bad_request"])
        service.put("m/videos/v", {"url": "https://video.example/v", "points": [bomb | {"video": 500}]})
        self.assertHas(service.get("m/seek?period=round+2&in=v"), video_us=430 * SECOND)
        self.assertEqual([p["played_logic_us"] for p in service.get("m/periods").json["periods"]], [1e8, 95e6])

    def test_a_period_before_the_start_counts_from_the_lobby_even_at_the_same_instant(self):
        service = self.serve()
        period, start = {"session_s": 9, "event": "period", "label": "H2"}, {
            "session_s": 9,
            "event": "start",
            "match": 60,
        }
        back = {"session_s": 20, "event": "restore", "match": 0}, {"session_s": 30}
        for match, opening, elapsed_s in ("before", [period, start], 62), ("after", [start, period], 2):
            service.append(match, lines({"session_s": 0}, *opening, {"session_s": 20}))
            self.assertHas(service.get(f"{match}/seek?session=11"), elapsed_us=elapsed_s * SECOND)
            self.assertHas(service.get(f"{match}/seek?period=H2&elapsed={elapsed_s}"), session_us=11 * SECOND)
            service.append(match, lines(*back))
        self.assertHas(service.get("before/seek?session=21"), period="H2", elapsed_us=SECOND)

    def test_what_is_unused_is_named(self):
        half = {"event": "period", "label": "H2", "match": "45:00"}
        reply = self.serve().append("m", lines(START, {"hud_runs": "down", "hud_label": "a"}, half))
        self.assertEqual(reply.json["ignored"], ["hud_runs", "hud_label"])
        self.assertHas(reply.json["warnings"][0], code="match_ignored", line=3)

    def test_annotate_goes_by_the_hud_clock_and_keeps_labels_as_text(self):
        label = '=SUM(1;2) "x"'
        period = {"event": "period", "label": label, "hud": 60, "hud_runs": "down"}
        self.write("m.jsonl", lines(START, period, {"frame": 3200}))
        self.write("kills.csv", 'period,left\n"=SUM(1;2) ""x""",0:47\n,0:20\nother,0:47\n')
        out = self.tickline("annotate", "m.jsonl", "kills.csv", "--by", "hud=left", "--by", "period=period")
        first, second, third = csv.DictReader(out.splitlines())
        self.assertHas(first, tickline_match_time="0:13", tickline_period="'" + label, tickline_hud_us="47000000")
        self.assertHas(second, tickline_match_us="40000000", tickline_hud_time="0:20")
        self.assertHas(third, tickline_seek_error="not_recorded", tickline_period="")


class Doubts(Case):
    def warnings(self, *records):
        """By code. A log, its file and the service must say the same."""
        self.write("m.jsonl", lines(*records))
        self.tickline("import", "m.jsonl", "-o", "m.tkl")
        service = self.serve(store=f"{self._testMethodName}{len(records)}-{hash(str(records)) % 10**9}.db")
        service.append("m", lines(*records))
        found = service.get("m").json["warnings"]
        for name in "m.jsonl", "m.tkl":
            self.assertEqual(json.loads(self.tickline("info", name, "--json"))["warnings"], found)
        self.tickline("info", "m.tkl")
        self.assertTrue(all(warning["detail"] in self.stderr for warning in found))
        return {warning["code"]: warning for warning in found}

    def test_a_sound_match_has_none(self):
        stopped = [{"event": "pause"}, {"session_s": 70, "event": "mark"}, {"session_s": 90, "event": "resume"}]
        self.assertEqual(self.warnings(START, frames(1, 3000, 15625), *stopped, frames(3001, 3000, 90_015_625)), {})
        self.assertEqual(self.warnings(START, {"frame": 6400}, *stopped[:1], {"session_s": 170, "event": "mark"}), {})

    def test_a_pause_that_is_never_lifted(self):
        events = [{"session_s": 60, "event": "pause"}, {"session_s": 100, "event": "period", "label": "2"}]
        found = self.warnings({"session_s": 0, "event": "start"}, *events, {"session_s": 200, "event": "end"})
        self.assertHas(found["pause_never_lifted"]["at"], match_us=60 * SECOND)
        self.assertIn("up to 2:20 too short", found["pause_never_lifted"]["detail"])

    def test_a_machine_that_slept(self):
        for start in START, START | {"tick_rate": None}:
            for before in 4095, 6000:
                woke_us = before * 15625 + 11 * SECOND
                found = self.warnings(start, frames(1, before, 15625), frames(before + 1, 9000, woke_us))
                self.assertHas(found["gap_in_frames"]["at"], frame=before)
                self.assertIn("0:11 of play", found["gap_in_frames"]["detail"])

    def test_double_speed_is_not_called_overloaded(self):
        found = self.warnings(START, frames(1, 640, 15625), frames(641, 6400, 10_007_812, 7812))
        self.assertEqual([*found], ["clocks_part"])
        self.assertEqual(found["clocks_part"]["at"]["match_us"] // 100_000, 110)
        self.assertIn("higher speed", self.stderr)
        self.assertNotIn("overloaded", self.stderr)
