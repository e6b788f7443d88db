"""The archive in Spark, against DuckDB and the service. Run ./dev spark."""
import json
import re
import subprocess
from random import Random

from tests.cli.test_tables_in_archive import eventful, guides_query
from tests.service import ENVIRONMENT, ROOT, Case, lines

HOME = ROOT / "build-spark"
SCRIPT = """
import json, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[2]").config(map={
    "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.shuffle.partitions": "2", "spark.sql.session.timeZone": "Asia/Tokyo",
    "archive": "archive"}).getOrCreate()
for statement in open("archive/spark.sql").read().split(";")[:-1]:
    spark.sql(statement)
answers = [[row.asDict() for row in spark.sql(query).collect()] for query in json.load(sys.stdin)]
print(json.dumps(answers, default=str))
"""
DAYS = """SELECT utc_day AS day, CAST(sum(played_us) AS BIGINT) AS played_us,
    CAST(sum(paused_us) AS BIGINT) AS paused_us
    FROM shares GROUP BY 1 ORDER BY 1"""
SAME_IN_BOTH = [
    DAYS,
    "SELECT id, day, outcome, match_us, logic_us, version, %(us)s(start_utc) AS start_us FROM matches ORDER BY id",
    "SELECT id, label, match_us, played_us, %(us)s(utc) AS utc_us FROM periods ORDER BY ALL",
    "SELECT id, label, length_us FROM pauses ORDER BY id, epoch, session_us",
    "SELECT count(frame) AS n FROM annotations",
    """SELECT id, epoch, first_frame, last_frame, phase, period, match_us, utc_us, match_us_per_frame FROM segments
        ORDER BY id, epoch, first_frame""",
]


class Spark(Case):
    def ask(self, *queries):
        env = ENVIRONMENT | {"PATH": f"{HOME}/bin:{ENVIRONMENT['PATH']}", "JAVA_HOME": f"{HOME}/lib/jvm"}
        env |= {"SPARK_LOCAL_IP": "127.0.0.1"}
        command = [HOME / "bin/python", "-c", SCRIPT]
        printed = subprocess.check_output(command, input=json.dumps(queries), cwd=self.folder, env=env, text=True)
        return json.loads(printed.splitlines()[-1])

    def test_a_join_finds_nothing_in_an_empty_archive_and_one_match_for_an_id_that_was_used_again(self):
        service = self.serve()
        query = "SELECT left(id, 2) AS id, matches.match_us FROM matches JOIN segments USING (id) ORDER BY 1"
        self.tickline("archive", service.url, "archive")
        self.assertEqual(self.ask(query), [[]])
        for length in 60, 50:
            service.request("DELETE", "/v1/matches/m")
            start, end = {"session_us": 0, "frame": 0, "event": "start"}, {"session_us": length, "event": "end"}
            service.append("m", lines(start, end))
            self.tickline("archive", service.url, "archive")
        self.assertEqual(self.ask(query), [[{"id": "m", "match_us": 50}, {"id": "m~", "match_us": 60}]])

    def test_it_gives_the_answers_of_duckdb_and_of_the_service(self):
        service, draw = self.serve(), Random(1)
        for seed in range(4):
            service.append(f"m{seed}", eventful(Random(seed)))
        service.append("undated", lines({"session_s": 0, "event": "start"}, {"session_s": 5, "event": "end"}))
        self.tickline("archive", service.url, "archive")
        kills = (f"m{draw.randrange(4)},{draw.randrange(2)},{draw.randrange(900)}\n" for _ in range(500))
        self.write("kills.csv", "game,epoch,tick\n" + "".join(kills))

        views, query = (
            re.search(r"```sql\n(CREATE TEMP.*?;)\n```", (ROOT / "docs/stats.md").read_text(), re.S),
            guides_query(),
        )
        queries = [views[1], query, *(each % {"us": "unix_micros"} for each in SAME_IN_BOTH)]
        in_spark = self.ask(*queries)[1:]

        for query, answer in zip([query, *(each % {"us": "epoch_us"} for each in SAME_IN_BOTH)], in_spark, strict=True):
            command = ["duckdb", "-json", "-c", ".read matches.sql", "-c", "CREATE VIEW kills AS FROM '../kills.csv'"]
            in_duckdb = json.loads(subprocess.check_output([*command, "-c", query], cwd=self.folder / "archive"))
            self.assertEqual(answer, in_duckdb, query)
        days = service.get("/v1/days").json["days"]
        self.assertEqual(in_spark[1], [{key: day[key] for key in in_spark[1][0]} for day in days])
        listed = service.get("/v1/matches").json["matches"]
        self.assertEqual(
            [(row["id"], row["day"], row["match_us"]) for row in in_spark[2]],
            [(match["id"], match["day"], match["durations"]["match_us"]) for match in listed],
        )
        self.assertGreater(sum(row["kills"] for row in in_spark[0]), 50)
