"""Runs in the Python that has the wheel, in a folder of seeded matches. Its argument is an empty service."""

import ctypes
import gc
import gzip
import multiprocessing
import pickle
import sys
import unittest
from datetime import datetime, timedelta
from pathlib import Path

import numpy
import pandas
import tickline

URL = sys.argv.pop()
FIXTURES = Path(__file__).parents[2] / "fixtures"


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
    def test_gzipped_bytes_open_as_their_file_does(self):
        packed = tickline.open(gzip.compress(Path("0.jsonl").read_bytes()))
        self.assertEqual(packed.summary(), tickline.open(Path("0.tkl")).summary())

    def test_a_file_has_its_videos_annotations_chapters_and_versions(self):
        match = tickline.open(FIXTURES / "golden-v3-whole.tkl")
        self.assertEqual(match.seek(match=1, in_video="vod").video_us, 6_000_000)
        self.assertEqual(match.video("vod")["url"], "https://video.example/a.mp4")
        (kill,) = match.annotations("kills", in_video="vod")
        self.assertEqual((kill.video_us, kill.data), (8_000_000, {"by": 76561198000000000123}))
        self.assertIn("ace", match.chapters("webvtt", in_video="vod", sources=["annotations:kills"]))
        self.assertEqual([version.by for version in match.versions()], [None, "referee"])
        self.assertEqual(match.summary().doubts, 1)

    def test_it_refuses_the_zones_that_the_command_line_refuses(self):
        for zone in "BST", "europe/berlin", "localtime":
            with self.assertRaisesRegex(tickline.Error, "unknown"):
                tickline.open(FIXTURES / "match.log", zone=zone)

    def test_it_leaves_jansson_s_allocator_alone(self):
        (jansson,) = {
            row.split()[-1] for row in Path("/proc/self/maps").read_text().splitlines() if "libjansson" in row
        }
        allocate, free = ctypes.c_void_p(), ctypes.c_void_p()
        ctypes.CDLL(jansson).json_get_alloc_funcs(ctypes.byref(allocate), ctypes.byref(free))
        self.assertEqual(allocate.value, ctypes.cast(ctypes.CDLL(None).malloc, ctypes.c_void_p).value)

    def test_arrays_are_as_single_seeks(self):
        names = ["match_us", "hud_us", "period", "phase", "paused"]
        for seed in range(len(list(Path().glob("*.jsonl")))):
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

    def test_times_come_in_any_of_the_forms_that_pandas_has(self):
        match = tickline.open(b"frame,session_us,utc,event\n0,0,2026-03-01T12:00:00Z,start\n10,10,,end\n")
        index = pandas.DatetimeIndex(["2026-03-01 13:00:00.0000035", None], tz="Europe/Berlin")
        table = pandas.DataFrame({"who": ["a", "b"]}, index).assign(**match.map(utc=index, to="frame"))
        self.assertEqual(table.frame.tolist(), [4, pandas.NA])
        lengths = numpy.array([2499, 2500, "NaT"], "m8[ns]")
        for given in {"match": lengths}, {"match_us": lengths}, {"session": pandas.to_timedelta(lengths)}:
            mapped = match.map(**given)
            self.assertEqual((mapped.frame.tolist()[:2], mapped.code.tolist()[1:]), ([2, 3], [None, "not_recorded"]))
            self.assertNotIn("code", list(mapped))

    def test_a_list_of_answers_is_a_flat_data_frame(self):
        periods = tickline.open(FIXTURES / "final.jsonl").periods()
        table = pandas.DataFrame(periods)
        self.assertEqual((list(table.label), str(table.utc.dtype)), ([p.label for p in periods], "datetime64[ns, UTC]"))

    def test_an_archive_maps_each_row_as_its_own_match_does(self):
        archive, draw = tickline.Archive("archive"), numpy.random.default_rng(1)
        table = pandas.DataFrame(
            {"id": draw.choice([*archive, "none", None], 500), "tick": draw.integers(0, 3000, 500)}
        )
        names = ["match_us", "period", "paused", "code"]
        table = table.assign(**archive.map(id=table.id, frame=table.tick, to=names))
        for match, rows in table.groupby("id", dropna=False):
            if match in archive:
                self.assertTrue(rows[names].equals(pandas.DataFrame(archive[match].map(frame=rows.tick, to=names))))
            else:
                self.assertEqual((set(rows.code), rows.match_us.count()), ({"no_such_match"}, 0))
        self.assertGreater(table.period.count(), 50)
        first = next(iter(archive))
        self.assertEqual(archive.map(id=first, match_us=0, to=["match_us"]).match_us, 0)
        with self.assertRaisesRegex(tickline.Error, "id has 2 values, for 3 seeks"):
            archive.map(id=["a", "b"], frame=[1, 2, 3])
        with self.assertRaisesRegex(tickline.Error, "another index"):
            archive.map(id=table.id, frame=table.tick.sort_values())

    def test_an_answer_may_be_of_one_value_and_be_pickled(self):
        match = tickline.Archive("archive")[next(iter(tickline.Archive("archive")))]
        one = pickle.loads(pickle.dumps(match.map(match_us=10**15, to=["period", "phase"])))
        self.assertEqual((str(one.code), bool(one.period.mask)), ("not_recorded", True))

    def test_a_child_process_that_leaves_its_pool_open_loses_nothing(self):
        kept = []

        def play():
            kept.append(tickline.Pool("child"))
            with kept[0].recorder("room") as room:
                room.start()
                room.end()

        child = multiprocessing.get_context("fork").Process(target=play)
        child.start()
        child.join()
        self.assertEqual(tickline.open("child/room.tkl").summary().outcome, "ended")

    def test_a_pool_closes_its_rooms_and_uploads_them(self):
        with tickline.Pool("spool", url=URL) as pool:
            rooms = [pool.recorder(f"room-{number}", tick_rate=60) for number in range(3)]
            for room in rooms:
                room.start()
                room.frame(7)
                room.end()
            with self.assertRaisesRegex(tickline.Error, "has this match open"):
                pool.recorder("room-1")
            rooms[0].close()
            self.assertEqual((pool.status().open, pool.status().refusal.code), (2, "conflict"))
        with self.assertRaisesRegex(ValueError, "closed"):
            rooms[1].frame(8)
        self.assertEqual(tickline.open(f"{URL}/v1/matches/room-2").summary().outcome, "ended")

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
