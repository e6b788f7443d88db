"""Runs in the Python that has the wheel, in a folder of seeded matches. Its argument is their service."""

import gc
import gzip
import json
import sys
import unittest
from datetime import datetime, timedelta
from pathlib import Path

import numpy
import pandas
import tickline

URL = sys.argv.pop()
EXPECTED = json.loads(Path("expected.json").read_text())


def plain(answer):
    return {
        name: f"{value:%FT%T.%fZ}" if isinstance(value, datetime) else value for name, value in vars(answer).items()
    }


def seek(match, query):
    try:
        return plain(match.seek(**query))
    except tickline.Error as error:
        return error.code


class Package(unittest.TestCase):
    def test_every_way_to_open_gives_the_service_s_answers(self):
        for seed, expected in enumerate(EXPECTED):
            for source in (
                f"{seed}.tkl",
                Path(f"{seed}.jsonl"),
                gzip.compress(Path(f"{seed}.jsonl").read_bytes()),
                f"{URL}/v1/matches/m{seed}",
            ):
                match = tickline.open(source)
                found = {name: list(map(plain, getattr(match, name)())) for name in ("spans", "marks", "periods")}
                found["answers"] = [seek(match, query) for query in json.loads(Path(f"{seed}.seeks").read_text())]
                self.assertEqual(found | {"durations": plain(match.durations())}, expected)

    def test_arrays_are_as_single_seeks(self):
        names = ["match_us", "hud_us", "period", "phase", "paused"]
        for seed in range(len(EXPECTED)):
            match, frames = tickline.open(f"{seed}.tkl"), numpy.arange(0, 6000, 37)
            columns = match.map(frame=frames, to=[*names, "code"])
            for place, frame in enumerate(frames):
                single = seek(match, {"frame": frame})
                want = (
                    [None] * len(names) + [single]
                    if isinstance(single, str)
                    else [single[name] for name in names] + [None]
                )
                self.assertEqual([columns[name].tolist()[place] for name in [*names, "code"]], want)

    def test_pandas_keeps_its_index_its_gaps_and_its_times(self):
        match = tickline.open("0.tkl")
        first = match.seek(match=timedelta(0))
        table = pandas.DataFrame({"tick": [first.frame, None]}, index=[7, 3])
        table = table.assign(**match.map(frame=table.tick, epoch=first.epoch))
        self.assertEqual(
            (table.utc[7], table.match_us[3]), (match.seek(frame=first.frame, epoch=first.epoch).utc, pandas.NA)
        )
        self.assertEqual(match.map(utc=table.utc.dt.tz_convert("Asia/Tokyo")).frame[7], first.frame)
        with self.assertRaisesRegex(tickline.Error, "fraction"):
            match.map(frame=[1.5])

    def test_a_huge_unsigned_number_is_no_negative_frame(self):
        match = tickline.open(b"frame,session_us,event\n-5,0,start\n5,1000,\n")
        self.assertEqual(match.map(frame=numpy.array([2**64 - 1, 0], "uint64")).match_us.tolist(), [None, 500])

    def test_errors_carry_their_code(self):
        for source, code in (b"frame,session_us\n2,5\n3,4\n", "time_backwards"), (
            f"{URL}/v1/matches/no",
            "no_such_match",
        ):
            with self.assertRaises(tickline.Error) as caught:
                tickline.open(source)
            self.assertEqual(caught.exception.code, code)

    def test_the_recorder_uploads_and_closes_without_being_asked(self):
        recorder = tickline.Recorder("live.tkl", tick_rate=60, url=f"{URL}/v1/matches/live")
        recorder.tag("map", "Überlauf")
        recorder.start()
        recorder.hud(5, runs="no", label="bomb")
        recorder.frame(9)
        with self.assertRaisesRegex(tickline.Error, "frame"):
            recorder.frame(8)
        self.assertEqual(recorder.status().drop_error.code, "frame_backwards")
        del recorder
        gc.collect()
        match = tickline.open(f"{URL}/v1/matches/live")
        self.assertEqual((match.summary().tags, match.seek(frame=9).hud_label), ({"map": "Überlauf"}, "bomb"))


unittest.main()
