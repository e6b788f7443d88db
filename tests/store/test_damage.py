"""Damage to what is stored is told, and stays with its matches."""
import contextlib
import shutil
import sqlite3
import subprocess
import unittest
from random import Random

from tests.postgres import sql
from tests.service import GOLDEN, MARK, POSTGRES_URL, ROOT, SECOND, TKL, Case, lines

START = {"frame": 0, "session_s": 0, "utc": "2026-03-01T12:00:00Z", "event": "start"}


def frame(second):
    return lines({"frame": second, "session_s": second})


class Bits(Case):
    def flip(self, table, column, rng):
        """One bit of each row's value."""
        store, bit = self.store("store.db"), rng.getrandbits(30)
        if POSTGRES_URL:
            at = f"{bit} % (length({column}) * 8)"
            return sql(store, f"UPDATE {table} SET {column} = set_bit({column}, {at}, 1 - get_bit({column}, {at}))")

        def flipped(blob):
            return (int.from_bytes(blob) ^ 1 << bit % (len(blob) * 8)).to_bytes(len(blob))

        with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
            database.create_function("flipped", 1, flipped)
            database.execute(f"UPDATE {table} SET {column} = flipped({column})")

    def test_a_flipped_bit_is_never_served(self):
        rng = Random(1)
        for table, column, route in 4 * [
            ("matches", "head", "m/durations"),
            ("skeletons", "log", "m/durations"),
            ("chunks", "packed", "m/records"),
            ("matches", "extras", "m/tags"),
            ("documents", "body", "m/clients"),
            ("claims", "packed", "m/clients"),
            ("annotations", "packed", "m/annotations/s"),
            ("versions", "packed", "m/durations?version=0"),
        ]:
            service = self.serve()
            service.append("m", GOLDEN.read_bytes(), TKL)
            service.put("m/tags", {"map": "dust"})
            service.claim("m", "c", (ROOT / "fixtures/claims.csv").read_bytes())
            service.put("m/annotations/s", [{"at": {"match": 1}}])
            service.correct("m", revert=0)
            service.stop()
            self.flip(table, column, rng)
            service = self.serve()
            self.assertRefused(service.get(route), 500, "bad_file")
            if column == "extras":
                self.assertHas(service.get("/v1/matches"), matches=[], damaged=["m"])
                self.assertHas(service.get("/v1/durations"), count=0, damaged=["m"])
            self.assertEqual(service.request("DELETE", "/v1/matches/m").status, 204)
            self.assertHas(service.get("/v1/days"), days=[])
            service.stop()

    @unittest.skipUnless(POSTGRES_URL, "only PostgreSQL has several nodes")
    def test_a_row_that_a_node_without_checksums_rewrote_is_not_taken_for_damaged(self):
        sql(self.store("store.db"), (ROOT / "fixtures/golden-postgres-v2.sql").read_text())
        sql(self.store("store.db"), "UPDATE matches SET revision = revision + 1, next_seq = 77")
        listed = self.serve().get("/v1/matches").json
        self.assertEqual(({match["next_seq"] for match in listed["matches"]}, listed.get("damaged")), ({77}, None))


@unittest.skipIf(POSTGRES_URL, "these are SQLite's own files")
class Pages(Case):
    MATCHES = [f"m{n}" for n in range(150)]

    def crash(self):
        """Leaves crashed.db with every match in the journal, and gives each table's and index's leaf pages."""
        service = self.serve()
        for match in self.MATCHES:
            service.append(match, lines(START, {"event": "mark", "label": "x" * 60}))
            service.put(f"{match}/tags", {"map": "dust"})
            service.put(f"{match}/videos/vod", {"url": "https://video.example/a", "points": [{"video": 0, "match": 0}]})
        for second in 1, 2:
            for match in self.MATCHES:
                service.append(match, frame(second))
        service.kill()
        with contextlib.closing(sqlite3.connect(self.folder / "store.db")) as database:
            database.execute("VACUUM INTO ?", [str(self.folder / "crashed.db")])
        with contextlib.closing(sqlite3.connect(self.folder / "crashed.db")) as database:
            leaves = "SELECT name, group_concat(pageno) FROM dbstat WHERE pagetype = 'leaf' GROUP BY name"
            return {name: [int(page) for page in pages.split(",")] for name, pages in database.execute(leaves)}

    def serve_without(self, name, *pages):
        with open(shutil.copy(self.folder / "crashed.db", self.folder / name), "r+b") as file:
            for page in pages:
                file.seek((page - 1) * 4096)
                file.write(bytes(4096))
        return self.serve(store=name)

    def assertContained(self, service):
        """Gives the matches that were lost. All others go on, and once those are deleted every figure is right."""
        statuses = {match: service.append(match, frame(3) + MARK, query="?seq=3").status for match in self.MATCHES}
        lost = [match for match, status in statuses.items() if status != 200]
        self.assertEqual({statuses[match] for match in lost} - {500}, set())
        self.assertEqual(service.append("new", lines(START)).status, 200)
        for match in [*lost, "new", *self.MATCHES[:1] * (self.MATCHES[0] not in lost)]:
            self.assertEqual(service.request("DELETE", f"/v1/matches/{match}").status, 204, match)
        count = len(set(self.MATCHES[1:]) - set(lost))
        for route in ["/v1/durations?tag=map:dust", "/v1/days", "/v1/changes?limit=1000"]:
            self.wait_until(lambda: service.get(route).status == 200)
        self.assertHas(service.get("/v1/durations?tag=map:dust"), count=count, damaged="absent")
        self.assertHas(service.get("/v1/days/2026-03-01"), matches=count, played_us=count * 3 * SECOND)
        changes = service.get("/v1/changes?limit=1000").json["changes"]
        self.assertEqual(sum(not change["deleted"] for change in changes), count)
        service.stop()
        return lost

    def test_a_zeroed_page_costs_only_the_matches_that_were_on_it(self):
        leaves = self.crash()
        for name in ["matches", "skeletons", "documents"]:
            with self.subTest(name):
                lost = self.assertContained(self.serve_without(f"{name}.db", leaves[name][1]))
                self.assertTrue(0 < len(lost) < 2 * len(self.MATCHES) / len(leaves[name]), lost)
        for name in ["days", "day_sums", "tags", "changes", "days_by_match", "sqlite_autoindex_matches_1"]:
            with self.subTest(name):
                self.assertEqual(self.assertContained(self.serve_without(f"{name}.db", leaves[name][0])), [])
        lost = self.assertContained(self.serve_without("two.db", leaves["matches"][0], leaves["matches"][-1]))
        self.assertLess(len(lost), len(self.MATCHES) * 3 / len(leaves["matches"]))
        self.assertEqual(self.assertContained(self.serve_without("journal.db", leaves["journal"][-1])), self.MATCHES)
        self.tickline("backup", "matches.db", "sound.db")
        with contextlib.closing(sqlite3.connect(self.folder / "sound.db")) as database:
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])

    def test_an_archive_keeps_its_copy_of_a_damaged_match(self):
        service = self.serve()
        service.append("m", GOLDEN.read_bytes(), TKL)
        self.tickline("archive", service.url, "a")
        service.append("other", lines(START))
        service.stop()
        with contextlib.closing(sqlite3.connect(self.folder / "store.db", isolation_level=None)) as database:
            database.execute("UPDATE matches SET brief = '1' || brief WHERE id = 'm'")
        self.tickline("archive", self.serve().url, "a", "--prune", status=1)
        self.assertIn('"m" is damaged', self.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.glob("a/*/*.tkl")), ["m.tkl", "other.tkl"])

    def test_archiving_and_thinning_go_past_a_damaged_chunk(self):
        service = self.serve(store=self.write("chunks.db", ""))
        for match in "abc":
            service.append(match, GOLDEN.read_bytes(), TKL)
        service.stop()
        with contextlib.closing(sqlite3.connect(self.folder / "chunks.db", isolation_level=None)) as database:
            database.execute(
                "UPDATE chunks SET checksum = 1 WHERE incarnation IN (SELECT incarnation FROM matches WHERE id = 'b')"
            )
        url = self.serve(store="chunks.db").url
        self.tickline("archive", url, "archive", status=1)
        self.assertIn('"b" is damaged', self.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.glob("archive/*/*.tkl")), ["a.tkl", "c.tkl"])
        self.assertIn(
            "Thinned 2 matches", self.tickline("thin", url, "--before", "2027-01-01", "--without-archive", status=1)
        )
        self.assertIn("b is damaged", self.stderr)

    def test_a_stopped_store_on_a_full_disk_is_read_and_backed_up(self):
        disk = self.folder / "disk"
        disk.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", disk], capture_output=True).returncode:
            self.skipTest("it takes root to make a small disk")
        self.addCleanup(subprocess.run, ["umount", disk], check=True)
        service = self.serve(store="disk/store.db")
        service.append("m", GOLDEN.read_bytes(), TKL)
        service.stop()
        self.assertRaises(OSError, (disk / "filler").write_bytes, bytes(2 << 20))
        self.tickline("backup", "disk/store.db", "stopped.db")
        service = self.serve(store="disk/store.db")
        self.assertEqual(service.get("m/records", Accept=TKL).body, GOLDEN.read_bytes())
        self.assertHas(service.get("/v1/durations"), count=1)
        self.assertRefused(service.append("m", MARK), 503, "unavailable")

        self.tickline("backup", "disk/store.db", "served.db")
        for copy in "stopped.db", "served.db":
            self.assertEqual(self.serve(store=copy).get("m/records", Accept=TKL).body, GOLDEN.read_bytes())

        (disk / "filler").unlink()
        self.assertHas(service.append("m", MARK), next_seq=2)
        self.assertHas(service.get("/v1/matches").json["matches"][0], next_seq=2)
