"""The archive's tables, as DuckDB reads them, against the service's own answers."""

import csv
import gzip
import io
import json
import re
import shutil
import subprocess
import unittest
from datetime import datetime, timedelta
from random import Random

from tests.service import ROOT, SECOND, Case, lines

RATE = 20
JOIN = """SELECT id, epoch, frame, phase, paused, superseded, period,
    session_us + (frame - first_frame) * us_per_frame AS session_us,
    match_us + (frame - first_frame) * match_us_per_frame AS match_us,
    utc_us + round((frame - first_frame) * us_per_frame)::BIGINT AS utc_us
    FROM (SELECT *, unnest(range(first_frame, last_frame + 1)) AS frame FROM segments) ORDER BY id, epoch, frame"""


def eventful(rng):
    """Frames with jitter, gaps and standstills, around midnight, and all that can happen to a match among them."""
    us, frame, epoch, offset, records = 0, 0, 0, datetime(2026, 3, 1, 23, 59, 30), []

    def dated():
        return {"utc": f"{(offset + timedelta(microseconds=us)).isoformat()}Z"}

    records.append({"tick_rate": RATE, "frame": 0, "session_us": 0} | dated())
    for step in range(500):
        frames = rng.choice([0, 1, 1, 1, 1, 1, 7])
        frame, us = frame + frames, us + frames * SECOND // RATE + rng.choice([0, 0, 3000, 20000, 400000])
        record, draw = {"frame": frame, "session_us": us}, rng.randrange(60)
        if step in (20, 480):
            record |= {"event": "start" if step == 20 else "end"}
        elif draw < 3:
            record |= {"event": ["pause", "resume", "resume"][draw]}
        elif draw == 3 and 20 < step < 480:
            record |= {"event": "restore", "match_us": rng.randrange(us // 2 + 1)}
        elif draw == 4 and step < 480:
            record |= {"event": "period", "label": f"round {step}"}
        elif draw == 5:
            offset += timedelta(seconds=rng.choice([-4, 5]))
            record |= dated()
        elif draw == 6 and rng.random() < 0.3:
            epoch, frame = epoch + 1, rng.randrange(frame + 1)
            record |= {"epoch": epoch, "frame": frame} | dated()
        records.append(record)
    return lines(*records)


def guides_query():
    return re.search(r"```sql\n(SELECT.*?)```", (ROOT / "docs/stats.md").read_text(), re.DOTALL)[1]


class Season(Case):
    def test_a_long_table_keeps_its_order_and_names_the_first_row_that_has_no_answer(self):
        service, frames = self.serve(), [n * 7919 % 1000 for n in range(30_000)]
        start = {"session_s": 0, "frame": 0, "event": "start"}
        for seconds in 1, 2:
            service.append(f"m{seconds}", lines(start, {"session_s": seconds, "frame": 1000, "event": "end"}))
        frames[20_000] = frames[9_000] = 1001
        self.write("k.csv", "id,frame\n" + "".join(f"m{1 + n % 2},{frame}\n" for n, frame in enumerate(frames)))
        for words, step in ([f"{service.url}/v1/matches/m1"], 0), ([service.url, "--by", "id"], 1000):
            rows = csv.DictReader(io.StringIO(self.tickline("annotate", *words, "k.csv", "--by", "frame")))
            wanted = [str(frame * (1000 + step * (n % 2))) * (frame < 1000) for n, frame in enumerate(frames)]
            self.assertEqual([row["match_us"] for row in rows], wanted)
            self.assertRegex(self.stderr, r"line 9002: frame 1001 .*\n.*2 rows had no answer")

    def test_a_column_is_never_guessed_and_a_removed_file_spoils_only_its_own_rows(self):
        service, words = self.serve(), ["annotate", "a", "k.csv", "--by", "id=game", "--by", "frame=tick"]
        for match in "m", "gone":
            service.append(match, lines({"session_s": 0, "frame": 0, "event": "start"}, {"session_s": 1, "frame": 10}))
        self.tickline("archive", service.url, "a")
        next(self.folder.glob("a/*/gone.tkl")).unlink()
        self.write("k.csv", "Game,game,Tick,tick\nx,m,1,2\nx,gone,1,2\n")
        rows = csv.DictReader(io.StringIO(self.tickline(*words)))
        answers = [(row["match_us"], row["seek_error"]) for row in rows]
        self.assertEqual(answers, [("200000", ""), ("", "no_such_match")])
        for table, cause in [
            (b"game,tick,tick\nm,1,2\n", 'several columns are called "tick"'),
            (b"Game,GAME,tick\nm,m,2\n", 'several columns are called "game"'),
            ("game,tick\r\nm,2\r\n".encode("utf-16"), "UTF-16"),
        ]:
            self.write("k.csv", table)
            self.tickline(*words, status=1)
            self.assertIn(cause, self.stderr)

    def test_a_table_of_many_matches_is_annotated_as_each_alone_and_keeps_its_order(self):
        service, rng = self.serve(), Random(1)
        for seed in range(3):
            service.append(f"m{seed}", eventful(Random(seed)))
        self.tickline("archive", service.url, "a")
        rows = [f'"m{rng.randrange(4)}",{rng.randrange(2)},{rng.randrange(900)},"two\nlines"\n' for _ in range(300)]
        self.write("k.csv", "Kills\nGame,epoch,tick,note\n" + "".join(rows) + "\n,0,1,")
        by, alone = ["--by", "frame=tick", "--by", "epoch"], {}

        def annotated(*words):
            return list(csv.DictReader(io.StringIO(self.tickline("annotate", *words).removeprefix("Kills\n"))))

        for match in "m0", "m1", "m2":
            alone[match] = annotated(f"{service.url}/v1/matches/{match}", "k.csv", *by)
        for place in "a", service.url:
            together = annotated(place, "k.csv", "--by", "id=game", *by)
            self.assertEqual(
                [(row["Game"], row["tick"]) for row in together], [(row["Game"], row["tick"]) for row in alone["m0"]]
            )
            for number, row in enumerate(together):
                if row["Game"] in alone:
                    self.assertEqual(row, alone[row["Game"]][number])
                else:
                    self.assertEqual(row["seek_error"], "no_such_match" if row["Game"] else "bad_request")


@unittest.skipUnless(shutil.which("duckdb"), "duckdb is not installed")
class Tables(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()

    def ask(self, query):
        command = ["duckdb", "-json", "-c", ".read matches.sql", "-c", query]
        return json.loads(subprocess.check_output(command, cwd=self.folder / "a").strip() or "[]")

    def test_segments_are_the_mapper_and_shares_are_the_days(self):
        matches = [f"m{seed}" for seed in range(8)]
        for seed, match in enumerate(matches):
            self.assertEqual(self.service.append(match, eventful(Random(seed))).status, 200)
        self.tickline("archive", self.service.url, "a")
        joined = self.ask(JOIN)
        for match in matches:
            rows = [row for row in joined if row["id"] == match]
            epochs = self.service.get(match).json["epochs"]
            frames = [
                {"epoch": e["epoch"], "frame": n} for e in epochs for n in range(e["first_frame"], e["last_frame"] + 1)
            ]
            self.assertEqual([{"epoch": row["epoch"], "frame": row["frame"]} for row in rows], frames)
            for row, sought in zip(rows, self.service.seek_many(match, frames).json["answers"], strict=True):
                state = "phase", "paused", "superseded", "period"
                self.assertEqual(
                    [str(row[key]).lower() for key in state], [str(sought[key]).lower() for key in state], row
                )
                sought["utc_us"] = round(datetime.fromisoformat(sought["utc"]).timestamp() * SECOND)
                for key in "session_us", "match_us", "utc_us":
                    self.assertLessEqual(abs(row[key] - sought[key]), SECOND / RATE / 2, (key, row, sought))
        sums = "SELECT utc_day AS day, sum(played_us)::BIGINT AS played_us, sum(paused_us)::BIGINT AS paused_us"
        days = [
            {key: day[key] for key in ("day", "played_us", "paused_us")}
            for day in self.service.get("/v1/days").json["days"]
        ]
        self.assertEqual((self.ask(f"{sums} FROM shares GROUP BY 1 ORDER BY 1"), len(days)), (days, 2))
        for table, length in ("periods", "played_us"), ("pauses", "length_us"):
            listed = [
                {key: item[key] for key in ("label", "match_us", length)}
                for item in self.service.get(f"m1/{table}").json[table]
            ]
            self.assertEqual(self.ask(f"SELECT label, match_us, {length} FROM {table} WHERE id = 'm1'"), listed)

    def test_the_guide_from_a_folder_to_kills_by_minute(self):
        shutil.copytree(ROOT / "fixtures/season", self.folder / "season")
        shutil.copy(ROOT / "fixtures/season-kills.csv", self.folder / "kills.csv")
        self.write("by-minute.sql", guides_query())
        text = (ROOT / "docs/stats.md").read_text()
        (script,), (table,) = re.findall(r"```sh\n(cd archive.*?)```", text, re.S), re.findall(
            r"```csv\n(.*?)```", text, re.S
        )
        self.tickline("push", "season", self.service.url)
        self.tickline("archive", self.service.url, "archive")
        self.assertEqual(subprocess.check_output(["bash", "-ec", script], cwd=self.folder, text=True), table)

    def test_annotations_keep_their_data_and_an_empty_table_has_its_types(self):
        self.service.append("m", lines({"session_s": 0, "event": "start"}, {"session_s": 60, "event": "end"}))
        self.service.put("m/annotations/kills", [{"at": {"match": 5}, "label": "ace", "data": {"by": 2**63 - 1}}])
        self.tickline("archive", self.service.url, "a")
        found = self.ask("""SELECT "set", label, data->>'by' AS who, match_us FROM annotations""")
        self.assertEqual(found, [{"set": "kills", "label": "ace", "who": str(2**63 - 1), "match_us": 5 * SECOND}])
        self.assertEqual(self.ask("SELECT count(last_frame + 1) AS n FROM segments"), [{"n": 0}])

    def test_a_join_on_the_id_finds_one_match_though_the_id_was_used_before(self):
        for seconds in 60, 50:
            self.service.request("DELETE", "/v1/matches/m")
            start, end = {"session_s": 0, "frame": 0, "event": "start"}, {"session_s": seconds, "event": "end"}
            self.service.append("m", lines(start, end))
            self.tickline("archive", self.service.url, "a")
        found = self.ask("SELECT id, matches.match_us FROM matches JOIN segments USING (id) ORDER BY id")
        self.assertEqual([(row["id"][:2], row["match_us"]) for row in found], [("m", 50 * SECOND), ("m~", 60 * SECOND)])

    def test_an_archive_of_no_matches_answers_as_any_other(self):
        self.tickline("archive", self.service.url, "a")
        counted = self.ask("SELECT count(last_frame + 1) AS n FROM segments JOIN matches USING (id)")
        self.assertEqual(counted, [{"n": 0}])
        self.write("k.csv", "id,frame\nm,1\n")
        self.assertIn("no_such_match", self.tickline("annotate", "a", "k.csv", "--by", "id", "--by", "frame"))
        self.tickline("annotate", "a", "k.csv", "--by", "frame", status=2)
        self.assertIn("--by id=", self.stderr)

    def test_an_older_archive_gets_its_tables_but_not_over_the_users_own(self):
        self.service.append("m", eventful(Random(1)))
        self.tickline("archive", self.service.url, "a")
        table = self.folder / "a/day=2026-03-01/periods.jsonl.gz"
        written = table.read_bytes()
        (table.parent / "segments.jsonl.gz").unlink()
        table.write_bytes(gzip.compress(b'{"id": "m", "mine": true}\n'))
        self.tickline("archive", self.service.url, "a", status=1)
        self.assertIn(b"mine", gzip.decompress(table.read_bytes()))
        table.unlink()
        self.assertIn("Fetched 0 matches, and rewrote 1 day", self.tickline("archive", self.service.url, "a"))
        self.assertEqual(table.read_bytes(), written)
