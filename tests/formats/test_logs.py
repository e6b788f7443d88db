"""Logs in other people's shapes give the clean log's answer, from a file and over HTTP."""

import json
import re
from urllib.parse import urlencode

from tests.service import ROOT, SECOND, Case

BEGAN = "2026-03-01T20:00:00.000000Z"


def dated(start, end):
    return f"utc,event\n{start},start\n{end},end\n"


class Logs(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()

    def read(self, log, *options):
        """Each option is NAME=VALUE, or a flag's name."""
        summary = json.loads(self.tickline("info", self.write("log", log), "--json", *(f"--{o}" for o in options)))
        pairs = [(name.replace("-", "_"), value or "true") for name, _, value in (o.partition("=") for o in options)]
        self.service.request("DELETE", "/v1/matches/m")
        reply = self.service.append("m", log, "application/octet-stream", "?" + urlencode(pairs))
        self.assertHas(reply, digest=summary["digest"])
        self.warnings = [warning["code"] for warning in reply.json["warnings"]]
        return summary | summary["durations"]

    def test_dates_in_any_usual_spelling(self):
        for log, *options in [
            [dated("2026-03-01 20:00:00 UTC", "2026-03-01 20:10:00+00")],
            [dated("2026-03-01T22:00:00+0200", "2026-03-01 22:10:00 +02:00")],
            [dated("20260301T200000Z", "20260301T201000Z")],
            [dated("2026-03-01 15:00:00", "2026-03-01T15:10:00"), "zone=America/New_York"],
            [
                dated("03/01/2026 - 21:00:00", "03/01/2026 - 21:10:00.000"),
                "time-format=%m/%d/%Y - %H:%M:%S",
                "zone=+01:00",
            ],
            [dated(639079920000000000, 639079926000000000), "unit=utc=dotnet"],
            [dated(46082.8333333333, 46082.8402777778), "unit=utc=excel", "zone=UTC"],
        ]:
            self.assertHas(self.read(log, *options), start_utc=BEGAN, match_us=600 * SECOND)
            self.assertEqual(self.warnings, [], log)

    def test_the_hour_that_comes_twice_goes_by_the_order_of_rows(self):
        log = dated("2026-11-01 01:50:00", "2026-11-01 01:10:00")
        self.assertHas(self.read(log, "zone=America/New_York"), match_us=1200 * SECOND)
        self.tickline("info", "log", status=1)
        self.assertIn("--zone", self.stderr)
        self.tickline("info", "log", "--zone", "America/Nowhere", status=2)

    def test_lengths_rates_and_absent_values(self):
        for length in "PT1H2M3S", "1h2m3s", "3723s", "01:02:03 AM":
            self.assertHas(self.read(f"session,event,\n0,start,\n{length},end,\n"), match_us=3723 * SECOND)
        log = "frame,tick_rate,event,utc\n0,30000/1001,start,NA\n30,NaN,end,NA\n"
        self.assertHas(self.read(log), match_us=1_001_000)

    def test_counters_and_deltas(self):
        whole = "whole-match"
        self.assertHas(
            self.read("QPC\n10\n15000010\n", "column=session=QPC", "unit=session=100ns", whole), match_us=1_500_000
        )
        deltas = "frametime\n" + "16.6667\n" * 3001
        self.assertHas(self.read(deltas, "column=delta_ms=frametime", whole), match_us=50_000_100)

    def test_a_capture_of_several_programs(self):
        log = "Application,Time\ngame.exe,1\ndwm.exe,0.5\ngame.exe,2\ndwm.exe,7\ngame.exe,4\n"
        options = ["column=session_s=Time", "rows-are-frames", "whole-match"]
        self.assertHas(self.read(log, *options, "where=Application=game.exe"), frames=3, match_us=3 * SECOND)
        self.tickline("info", "log", *(f"--{option}" for option in options), status=1)
        self.assertIn("--where", self.stderr)

    def test_the_hint_for_a_counter_that_wraps_gives_the_true_duration(self):
        log = "frame,tick_rate\n" + "".join(f"{frame % 65536},64\n" for frame in range(0, 96001, 640))
        self.tickline("info", self.write("log", log), status=1)
        self.assertNotIn("skip", self.stderr)
        self.assertHas(
            self.read(log, "wrap=" + re.search(r"--wrap (\d+)", self.stderr)[1], "whole-match"), match_us=1500 * SECOND
        )

    def test_much_skipping_is_warned_of(self):
        self.read("frame,session_s\n" + "".join(f"{n % 50},{n % 50}\n" for n in range(90)), "backwards=skip")
        self.assertEqual(self.warnings, ["much_backwards"])

    def test_events_with_names_of_their_own(self):
        log = "session_s,event\n0,start\n1,round_start\n5,kill\n6,chat\n9,game_over\n"
        options = [f"event={pair}" for pair in ("round_start=period", "game_over=end", "chat=none", "*=mark")]
        self.assertHas(self.read(log, *options), match_us=9 * SECOND, outcome="ended")
        marks = self.service.get("m/marks").json["marks"]
        self.assertEqual([(mark["label"], mark["period"]) for mark in marks], [("kill", "round_start")])

    def test_time_may_begin_again_in_each_half(self):
        log = "half,session_s\n1,0\n1,2800\n2,0\n2,2750\n"
        self.assertHas(self.read(log, "column=period=half", "whole-match"), match_us=5550 * SECOND)
        self.assertHas(self.service.get("m/seek?match_s=2810"), period="2", elapsed_us=10 * SECOND)

    def test_ticks_with_whole_seconds_are_timed_by_frames(self):
        log = "frame,utc_s,tick_rate,event\n0,1772395200,64,start\n3208,1772395251,,end\n"
        for options in [], ["time-by=frames"]:
            self.assertHas(self.read(log, *options), match_us=50_125_000, start_utc=BEGAN)
            self.assertEqual(self.warnings, [])

    def test_coarse_dates_still_show_where_the_frames_stood_still(self):
        rows = [(frame, 1772395200 + int(0.4 + frame / 60) + 30 * (frame > 600)) for frame in range(1201)]
        log = "frame,utc_s\n" + "".join(f"{frame},{date}\n" for frame, date in rows)
        self.assertAlmostEqual(self.read(log, "tick-rate=60", "whole-match")["match_us"], 50 * SECOND, delta=SECOND)
        self.assertHas(self.service.get("m/seek?frame=90"), match_us=1_500_000)
        self.assertAlmostEqual(self.read(log, "tick-rate=30", "whole-match")["match_us"], 50 * SECOND, delta=SECOND)

    def test_dotnet_ticks_do_not_pass_as_1990(self):
        log = dated(639079920000000000, 639079926000000000).replace("utc", "utc_ns")
        self.assertRefused(self.service.append("m", log, "text/csv"), 400, "bad_record", remedy=["column", "unit"])
        self.assertHas(self.read(log, "column=utc=utc_ns", "unit=utc=dotnet"), match_us=600 * SECOND)

    def test_an_option_takes_effect_or_is_refused(self):
        self.service.append("m", "frame,event\n0,start\n64,\n", "text/csv", "?tick_rate=64")
        self.service.append("m", "frame\n192\n", "text/csv", "?tick_rate=128&seq=1")
        self.assertHas(self.service.get("m/durations"), match_us=2 * SECOND)
        self.assertHas(self.service.append("m", "frame\n192\n", "text/csv", "?seq=1&tick_rate=128"), duplicate=True)
        self.assertRefused(
            self.service.append("m", "frame\n192\n", "text/csv", "?tick_rate=32&seq=1"), 409, "wrong_seq"
        )
        own_rate = self.service.append("m", "frame,tick_rate\n200,60\n", "text/csv", "?tick_rate=64")
        self.assertRefused(own_rate, 400, "bad_record")
        for file in "golden-v1.tkl", "match.log":
            self.tickline("info", ROOT / "fixtures" / file, "--tick-rate", "64", status=2)
            self.assertIn("--tick-rate would do nothing", self.stderr)

    def test_a_date_in_a_format_of_its_own_needs_its_zone(self):
        reply = self.service.append("m", "utc\n01.03.2026 20:00\n", "text/csv", "?time_format=%25d.%25m.%25Y+%25H:%25M")
        self.assertRefused(reply, 400, "bad_record", remedy=["zone"])
