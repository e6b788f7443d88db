"""Moving a store between SQLite and PostgreSQL."""
import contextlib
import sqlite3

from tests.postgres import sql
from tests.service import GOLDEN, ROOT, TKL, ClusterCase, lines

START = lines({"session_s": 0, "event": "start", "utc": "2026-03-01T12:00:00Z"}, {"session_s": 9, "event": "mark"})
END = lines({"session_s": 9, "event": "end"})
ROUTES = ["golden", "golden/records", "golden/clients", "/v1/changes?limit=1000", "/v1/days", "/v1/matches?tag=map:é"]
ROUTES += ["golden/versions", "golden/records?version=0", "golden/annotations/s"]


def rows(path):
    """Every column of every table, but for the copy's own note, and the eras, which each start of a service adds to."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        tables = [row["name"] for row in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        assert not database.execute("SELECT * FROM journal").fetchall()
        tables = set(tables) - {"journal", "repairs", "eras"}
        return {
            table: sorted(repr(dict(row) | {"copied": None}) for row in database.execute(f"SELECT * FROM {table}"))
            for table in tables
        }


class Copy(ClusterCase):
    def setUp(self):
        super().setUp()
        self.source = self.serve()
        self.source.append("golden", GOLDEN.read_bytes(), TKL)
        self.source.put("golden/tags", {"map": "é"})
        self.source.put("golden/annotations/s", [{"at": {"match": 1}, "data": "é"}])
        self.source.correct("golden", {"relabel": 0, "label": "é"})
        self.source.claim("golden", "c", (ROOT / "fixtures/claims.csv").read_bytes())
        for number in range(100):
            self.source.append(f"m{number}", START)
        self.source.request("DELETE", "/v1/matches/m7")
        for second in 10, 11:
            self.source.append("m8", lines({"frame": second, "session_s": second}))

    def answers(self, service):
        replies = [service.get(route.replace("é", "%C3%A9")) for route in ROUTES]
        return [(reply.status, reply.body, reply.headers["ETag"]) for reply in replies]

    def test_there_and_back_keeps_every_row_and_answer(self):
        want = self.answers(self.source)
        self.tickline("copy", "store.db", self.url, status=1)
        self.assertIn("in use", self.stderr)
        self.source.kill()
        self.assertIn("Copied 100 of 100 matches", self.tickline("copy", "store.db", self.url))
        self.assertEqual(self.answers(self.serve(store=self.url)), want)
        self.tickline("copy", self.url, "back.db")
        self.assertEqual(rows(self.folder / "back.db"), rows(self.folder / "store.db"))
        self.assertNotIn([], rows(self.folder / "back.db").values())

    def test_a_second_run_copies_only_what_changed(self):
        self.tickline("backup", "store.db", "early.db")
        self.tickline("copy", "early.db", self.url)
        self.source.append("golden", lines({"event": "mark"}))
        self.source.request("DELETE", "/v1/matches/m3")
        self.source.append("m3", START)
        self.source.request("DELETE", "/v1/matches/m4")
        want = self.answers(self.source)
        self.source.stop()
        self.assertIn("Copied 2 of 99 matches", self.tickline("copy", "store.db", self.url))
        node = self.serve(store=self.url)
        self.assertEqual(self.answers(node), want)
        cursor = node.get("/v1/changes?limit=1000").json["next"]
        self.tickline("copy", self.url, "back.db")
        self.assertHas(node.append("m3", END, query="?seq=1"), next_seq=2)
        self.assertIn("Copied 1 of 99 matches", self.tickline("copy", self.url, "back.db"))
        changes = self.serve(store="back.db").get(f"/v1/changes?after={cursor}").json["changes"]
        self.assertEqual([change["id"] for change in changes], ["m3"])

    def test_an_older_source_is_refused(self):
        self.tickline("backup", "store.db", "early.db")
        self.source.append("m1", END)
        self.source.stop()
        self.tickline("copy", "store.db", self.url)
        self.tickline("copy", "early.db", self.url, status=1)
        self.assertHas(self.serve(store=self.url).get("m1"), next_seq=2)

    def test_a_match_that_the_feed_does_not_show_yet_fails_the_check(self):
        self.serve(store=self.url).append("held", START)
        self.hold("changes")
        self.tickline("copy", self.url, "out.db", status=1)
        self.assertIn("their lists of matches", self.stderr)

    def test_it_goes_on_after_a_break(self):
        self.source.stop()
        self.serve(store=self.url).stop()
        sql(self.url, "ALTER TABLE matches ADD CONSTRAINT break CHECK (id <> 'm90')")
        self.tickline("copy", "store.db", self.url, status=1)
        done = int(sql(self.url, "ALTER TABLE matches DROP CONSTRAINT break; SELECT count(*) FROM matches"))
        self.assertGreater(done, 0)
        self.assertIn(f"Copied {100 - done} of 100", self.tickline("copy", "store.db", self.url))

    def test_verifying_finds_a_changed_byte(self):
        self.source.stop()
        self.tickline("copy", "store.db", self.url)
        sql(self.url, "UPDATE chunks SET packed = set_byte(packed, 20, get_byte(packed, 20) # 1)")
        self.tickline("copy", "store.db", self.url, status=1)
        self.assertIn("differ in golden", self.stderr)

    def test_nothing_is_overwritten_or_made_up(self):
        self.source.stop()
        for source in ["absent.db", self.url]:
            self.tickline("copy", source, "new.db", status=1)
        self.assertEqual([path.name for path in self.folder.glob("*.db*")], ["store.db"])
        self.tickline("copy", "store.db", self.url)
        self.serve(store="other.db").stop()
        node = self.serve(store=self.url)
        for source in ["other.db", "store.db"]:
            self.tickline("copy", source, self.url, status=1)
            self.assertIn("changes that the source lacks", self.stderr)
            node.append("m1", END)
        self.assertHas(node.get("m1"), phase="post")
