"""Tables as people have them: with rewinds, laps, breaks, units and spellings of their own."""

import csv
import json
from random import Random

from tests.service import SECOND, Case

LAPS = "--whole-match", "--column", "period=lap", "--column", "session_s=t"


class Tables(Case):
    def info(self, header, rows, *options, status=0):
        self.write("t.csv", "".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows]))
        printed = self.tickline("info", "t.csv", "--json", *options, status=status)
        return json.loads(printed) if status == 0 else self.stderr

    def assertSeconds(self, summary, **seconds):
        self.assertHas(summary["durations"], **{f"{name}_us": round(value * SECOND) for name, value in seconds.items()})

    def test_the_second_try_counts_however_rewinds_nest(self):
        for seed in range(20):
            rng, times, taken_back = Random(seed), [0], 0
            for _ in range(6):
                times += range(times[-1] + 1, times[-1] + rng.randint(2, 40))
                back = rng.randint(1, times[-1])
                times.append(times[-1] - back)
                taken_back += back
            times += range(times[-1] + 1, 300)
            for header, rows, options in [
                ("session_s", [[time] for time in times], []),
                ("frame", [[time * 10] for time in times], ["--tick-rate", "10"]),
                ("epoch,frame,session_s", [[0, time * 10, time] for time in times], []),
            ]:
                self.assertSeconds(
                    self.info(header, rows, "--whole-match", "--backwards", "rewind", *options),
                    match=299,
                    superseded=taken_back,
                )
        self.assertRegex(
            self.info(header, rows, status=1), "second try counts, use --backwards rewind.*again, --backwards skip"
        )

    def test_a_title_that_has_a_columns_name_is_no_header(self):
        for title in "Event,Final", "Label,Final,", "tick_rate,64\nmap,dust", "Date,2026-03-01\nFrame\n", "Event;Final":
            with self.subTest(title):
                self.assertSeconds(self.info(f"{title}\nsession_s,event", [(0, "start"), (7, "end")]), match=7)
        for title in "tick,64", "Tick", "tick,64,\nmap,dust,":
            with self.subTest(title):
                self.write("kills.csv", f"{title}\nround,tick\n1,3000000\n")
                printed = self.tickline("annotate", "t.csv", "kills.csv", "--by", "match_us=tick")
                self.assertTrue(printed.startswith(f"{title}\nround,tick,match_us,"))
                self.assertIn("\n1,3000000,3000000,0:03,", printed)

    def test_a_header_of_one_name_is_no_title(self):
        rows = [(0, "frame"), ("session_s", "note"), (4, "match")]
        self.write("t.csv", "session_s,event\n0,start\n7,end\n")
        self.write("kills.csv", "".join(f"{a},{b}\n" for a, b in [("session_s", "note"), *rows]))
        printed = self.tickline("annotate", "t.csv", "kills.csv", "--by", "session_s=session_s")
        self.assertEqual([row["match_time"] for row in csv.DictReader(printed.splitlines())], ["0:00", "", "0:04"])

    def test_a_rewind_may_go_back_into_the_lap_before(self):
        rows = (
            [(1, t) for t in range(60)]
            + [(2, t) for t in range(5)]
            + [(1, t) for t in range(50, 60)]
            + [(2, t) for t in range(61)]
        )
        self.assertSeconds(self.info("lap,t", rows, *LAPS, "--backwards", "rewind"), match=120, superseded=14)
        periods = json.loads(self.tickline("periods", "t.csv", "--json", *LAPS, "--backwards", "rewind"))["periods"]
        self.assertEqual(
            [(each["label"], each["played_us"]) for each in periods], [("1", 60 * SECOND), ("2", 60 * SECOND)]
        )

    def test_a_step_lies_between_laps_only_where_rows_are_samples(self):
        self.assertSeconds(
            self.info("lap,t", [(lap, n / 4) for lap in (1, 2, 3) for n in range(40 + (lap == 3))], *LAPS), match=30
        )
        self.assertSeconds(
            self.info("lap,t", [(lap, t) for lap in (1, 2) for t in (0, 7, 8, 50, 90)], *LAPS), match=180
        )

    def test_a_gap_before_a_period_is_a_pause_only_far_beyond_the_rows_spacing(self):
        rng = Random(1)
        events = [0, *sorted(rng.sample(range(1, 2820), 200)), 2820]
        self.assertSeconds(
            self.info("lap,t", [(half + 1, half * 3720 + t) for half in (0, 1) for t in events], *LAPS),
            match=5640,
            paused=900,
        )
        for asked in "0", "2820":
            found = json.loads(self.tickline("seek", "t.csv", "--json", *LAPS, "--period", "1", "--elapsed", asked))
            self.assertHas(found, period="1", session_us=int(asked) * SECOND, elapsed_us=int(asked) * SECOND)
        kills = [(number, number * 100 + t) for number in range(5) for t in (0, 1, 2, 9, 10, 11)]
        self.assertSeconds(self.info("lap,t", kills, *LAPS), match=411, paused=0)

    def test_lengths_with_days_and_short_offsets(self):
        for start, end, seconds in [
            ("0 days", "1 days 00:00:01.5", 86401.5),
            ("-1 days +23:59:00", "0 days 00:01:00", 120),
            ('"-1 day, 23:59:59"', '"2 days, 0:00:00"', 172801),
            ("-1.00:00:01", "00:00:00", 86401),
        ]:
            self.assertSeconds(self.info("session,event", [(start, "start"), (end, "end")]), match=seconds)
        for wrong in "1.12:40", "1 day 24:00:00", "1:01:12:40":
            self.assertIn("not a time", self.info("session", [[wrong]], status=1))
        for date, options in [
            ("2026-03-01T21:00:00-4", []),
            ("2026-03-02 06:30 +5:30 end", ["--time-format", "%F %H:%M %z end"]),
            ("2/3/2026 1:00:00.000Z", ["--time-format", "%-d/%-m/%Y %k:%M:%S%z"]),
        ]:
            self.assertHas(self.info("utc,event", [(date, "start")], *options), start_utc="2026-03-02T01:00:00.000000Z")
        self.assertIn("%V", self.info("utc", [["9"]], "--time-format", "%V", status=2))

    def test_a_row_of_units_is_checked_and_its_remedy_is_right(self):
        rows = [("", ""), ("[ms]", "km/h"), (0, "n/a"), (60500, 3)]
        self.assertIn(
            "--column session_ms=", self.info("t,v", rows, "--whole-match", "--column", "session=t", status=1)
        )
        self.assertSeconds(self.info("t,v", rows, "--whole-match", "--column", "session_ms=t"), match=60.5)
        self.assertIn("convert", self.info("session_s", [["min"], [1]], status=1))

    def test_a_label_is_no_formula_whichever_separator_a_spreadsheet_splits_at(self):
        self.write("m.jsonl", '{"session_s": 0, "event": "start"}\n{"event": "period", "label": "x;=1+1;\\t@y"}\n')
        printed = self.tickline("annotate", "m.jsonl", self.write("k.csv", "at\n0\n"), "--by", "match=at")
        self.assertIn("=1+1", printed)
        self.assertNotRegex(printed, '[,;\t]"?[=@]')

    def test_a_stray_year_is_named(self):
        service = self.serve()
        for place, year in (0, 2025), (1, 2062), (1, 2016), (2, 2027):
            rows = [
                (f"{year if row == place else 2026}-03-01T12:0{row}:00Z", event)
                for row, event in enumerate(["start", "mark", "end"])
            ]
            self.assertRegex(self.info("utc,event", rows, status=1), f"{year}-03-01.*stray year")
        self.assertIn(
            "stray year",
            service.append("m", "utc,event\n2026-03-01T12:00:00Z,start\n2062-03-01T12:01:00Z,end\n", "text/csv").json[
                "detail"
            ],
        )

    def test_a_video_has_a_speed_and_rows_get_their_place_in_it(self):
        service = self.serve()
        service.append("m", "session_s,event\n0,start\n600,end\n", "text/csv")
        for speed, video_s in (10, 32), (0.25, 1202), ("1/3", 902.0009):
            video = {"url": "https://video.example/a,b.mp4", "speed": speed, "points": [{"video": 2, "match": 0}]}
            service.put("m/videos/v", video)
            found = service.get("m/seek?match=300&in=v").json
            self.assertEqual(round(found["video_us"] / SECOND, 4), video_s)
            self.assertHas(service.get(f"m/seek?video_us={found['video_us']}&in=v"), match_us=300 * SECOND)
        self.assertRefused(service.put("m/videos/v", video | {"speed": 0}), 400, "bad_record")
        service.put("m/videos/v", video | {"speed": 10})
        printed = self.tickline(
            "annotate",
            f"{service.url}/v1/matches/m",
            self.write("k.csv", "at\n5:00\n99:00\n"),
            "--by",
            "match=at",
            "--in",
            "v",
        )
        rows = [(row["video_us"], row["video_url"], row["seek_error"]) for row in csv.DictReader(printed.splitlines())]
        self.assertEqual(rows, [("32000000", "https://video.example/a,b.mp4#t=32", ""), ("", "", "not_recorded")])
