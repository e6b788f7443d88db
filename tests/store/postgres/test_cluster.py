"""Several nodes on one PostgreSQL."""
import ctypes
import http.client
import json
from concurrent.futures import ThreadPoolExecutor

from tests.postgres import sql
from tests.service import GOLDEN, SECOND, TKL, ClusterCase, Service, lines

START = lines({"session_s": 0, "event": "start", "utc": "2026-03-01T12:00:00Z"})


def mark(label):
    return lines({"session_s": 0, "event": "mark", "label": label})


def labels(node, match):
    return [mark["label"] for mark in node.get(f"{match}/marks").json["marks"]]


class Nodes(ClusterCase):
    def setUp(self):
        super().setUp()
        self.pool = self.enterContext(ThreadPoolExecutor(16))

    def nodes(self, count=2):
        return list(self.pool.map(lambda _: self.serve(store=self.url), range(count)))

    def test_nodes_that_start_together_make_one_schema(self):
        for number, node in enumerate(self.nodes(6)):
            self.assertHas(node.append("m", START if number == 0 else mark("x")), next_seq=number + 1)

    def test_every_node_sees_what_one_has_acknowledged(self):
        one, other = self.nodes()
        for second in range(1, 40):
            one, other = other, one
            frames = lines(*({"frame": second * 64 + i, "session_us": second * SECOND + i * i * 7} for i in range(64)))
            self.assertHas(one.append("m", START * (second == 1) + frames, query=f"?seq={second - 1}"), duplicate=False)
            self.assertHas(other.get(f"m/seek?frame={second * 32 + 63}"), frame=second * 32 + 63)
            self.assertHas(other.get("m"), frames=second * 64)
            self.assertHas(other.get("/v1/days/2026-03-01"), played_us=second * SECOND + 63 * 63 * 7)
        self.assertEqual(one.get("m").headers["ETag"], other.get("m").headers["ETag"])
        one.put("m/tags", {"map": "dust"})
        self.assertEqual(other.get("m/tags").json, {"map": "dust"})
        one.request("DELETE", "/v1/matches/m")
        self.assertRefused(other.get("m"), 404, "no_such_match")
        self.assertHas(other.get("/v1/days/2026-03-01"), matches=0)

    def test_a_match_made_again_is_not_taken_for_the_old_one(self):
        one, other = self.nodes()
        later = lines({"event": "mark", "label": "b"})
        for ask in [lambda: other.get("m/records", Accept=TKL), lambda: other.append("m", later, query="?seq=1")]:
            other.append("m", START + mark("old"))
            one.request("DELETE", "/v1/matches/m")
            one.append("m", GOLDEN.read_bytes(), TKL)
            self.assertEqual(ask().status, 200)
            self.assertNotIn("old", labels(other, "m"))
            self.assertEqual(other.get("m/records").body, one.get("m/records").body)
            other.request("DELETE", "/v1/matches/m")

    def test_two_nodes_given_one_seq_store_it_once(self):
        nodes = self.nodes()
        for seq in range(30):
            body = START * (seq == 0) + mark(str(seq))
            replies = self.pool.map(lambda node: node.append("m", body, query=f"?seq={seq}").json, nodes * 2)
            self.assertEqual(sorted(reply["duplicate"] for reply in replies), [False, True, True, True])
        self.assertEqual(labels(nodes[0], "m"), [str(seq) for seq in range(30)])

    def test_batches_for_overlapping_matches_all_get_in_and_the_feed_misses_none(self):
        nodes, matches, seen, cursor = self.nodes(), "abcde", {}, "c0"
        for match in matches:
            nodes[0].append(match, START)

        def write(writer):
            order = matches[:: 1 if writer % 2 else -1] * 12
            return {nodes[writer % 2].append(match, mark(f"{writer}-{i}")).status for i, match in enumerate(order)}

        writers = [self.pool.submit(write, writer) for writer in range(12)]
        done = False
        while not done:
            done = all(writer.done() for writer in writers)
            page = nodes[len(seen) % 2].get(f"/v1/changes?after={cursor}").json
            seen |= {change["id"]: nodes[1].get(change["id"]).json["next_seq"] for change in page["changes"]}
            cursor = page["next"]
        self.assertEqual([writer.result() for writer in writers], [{200}] * 12)
        self.assertEqual(seen, {match: 1 + 12 * 12 for match in matches})
        self.assertEqual([len(set(labels(nodes[1], match))) for match in matches], [12 * 12] * 5)
        self.assertNotIn("deadlock", (self.cluster.folder / "log").read_text())

    def test_a_batch_that_the_database_refuses_fails_alone(self):
        (node,) = self.nodes(1)
        node.append("held", START)
        sql(self.url, "ALTER TABLE matches ADD CHECK (id <> 'bad')")
        # While the writer waits for this lock, the other batches gather into one group.
        self.hold("matches")
        replies = {}
        for match in ["held", "a", "bad", "c"]:
            replies[match] = self.pool.submit(node.append, match, START)
            self.wait_until(lambda: sql(self.url, "SELECT count(*) FROM pg_locks WHERE NOT granted") == "1")
        self.assertRefused(replies["held"].result(), 503, "unavailable")
        self.assertEqual([replies[match].result().status for match in ["a", "bad", "c"]], [200, 503, 200])
        self.assertHas(node.get("held"), next_seq=1)
        self.assertRefused(node.append("bad", START), 503, "unavailable")
        self.assertHas(node.get("/healthz"), status="ok")

    def test_a_node_that_freezes_partway_through_a_transaction_loses_its_rows(self):
        self.url += "%20-cidle_in_transaction_session_timeout%3D1s"
        (node,) = self.nodes(1)
        node.append("m", START)
        # It stands in for a node that has sent some statements, and never the end of its pipeline.
        libpq = ctypes.CDLL("libpq.so.5")
        libpq.PQconnectdb.restype = ctypes.c_void_p
        frozen = ctypes.c_void_p(libpq.PQconnectdb(f"{self.url}&application_name=tickline".encode()))
        self.addCleanup(libpq.PQfinish, frozen)
        libpq.PQenterPipelineMode(frozen)
        libpq.PQsendQueryParams(frozen, b"UPDATE matches SET revision = revision", 0, None, None, None, None, 0)
        libpq.PQflush(frozen)
        self.wait_until(
            lambda: sql(self.url, "SELECT state FROM pg_stat_activity WHERE backend_xid IS NOT NULL") == "active"
        )
        self.assertEqual([node.append("m", mark("x")).status for _ in range(2)], [503, 200])

    def test_every_table_can_be_partitioned_by_match(self):
        self.nodes(1)[0].stop()
        for table in sql(self.url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()").split():
            key = "id" if table in ("matches", "tags") else "incarnation"
            steps = [
                f"ALTER TABLE {table} RENAME TO whole",
                f"CREATE TABLE {table} (LIKE whole INCLUDING ALL) PARTITION BY HASH ({key})",
                *(
                    f"CREATE TABLE {table}{n} PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER {n})"
                    for n in (0, 1)
                ),
                "DROP TABLE whole",
            ]
            if table not in ("tickline", "eras"):
                sql(self.url, ";".join(steps))
        one, other = self.nodes()
        for match in "abcd":
            one.append(match, GOLDEN.read_bytes(), TKL)
            self.assertEqual(other.get(f"{match}/records", Accept=TKL).body, GOLDEN.read_bytes())
            other.put(f"{match}/tags", {"map": "dust"})
        one.request("DELETE", "/v1/matches/a")
        self.assertHas(other.get("/v1/durations?tag=map:dust"), count=3)
        self.assertEqual([change["id"] for change in other.get("/v1/changes").json["changes"]], [*"bcda"])

    def test_a_live_stream_follows_another_node(self):
        one, other = self.nodes()
        one.append("m", START)
        connection = http.client.HTTPConnection("127.0.0.1", other.port, timeout=60)
        self.addCleanup(connection.close)
        connection.request("GET", "/v1/matches/m/live")
        told = (json.loads(line[5:]) for line in connection.getresponse() if line.startswith(b"data:"))
        self.assertHas(next(told), paused=False)
        one.append("m", lines({"session_s": 2, "event": "pause"}))
        self.assertHas(next(told), paused=True, match_us=2 * SECOND)

    def test_a_newer_or_foreign_schema_is_refused_untouched(self):
        sql(self.url, "CREATE TABLE days (name text)")
        self.tickline("serve", "--listen", "127.0.0.1:0", "--store", self.url, status=1)
        self.assertIn("an empty database or schema", self.stderr)
        self.assertEqual(sql(self.url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"), "days")
        sql(self.url, "CREATE TABLE tickline AS SELECT 99::bigint AS version")
        self.tickline("serve", "--listen", "127.0.0.1:0", "--store", self.url, status=1)
        self.assertIn("version 99", self.stderr)

    def test_a_path_that_looks_like_an_address_is_a_file(self):
        (self.folder / "host=eu:").mkdir()
        self.write("12:30@eu.db", "")
        for path in ["host=eu:/a.db", "./12:45@eu.db", "12:30@eu.db"]:
            service = Service(path, log=self.folder / "log", cwd=self.folder)
            service.stop()
            self.assertGreater((self.folder / path).stat().st_size, 0)

    def test_no_error_quotes_a_password(self):
        host = f"127.0.0.1:{self.cluster.port}"
        for store, status in [
            (f"postgresql://tickline:hush@{host}/postgres", 1),
            (f"postgresql://tickline@{host}/postgres?password=hush", 1),
            (f"postgresql://tickline:hush%zz@{host}/postgres", 2),
            (f"postgresql://tickline:hush/hush@{host}/postgres", 2),
            (f"postgresql://tickline:hush@hush@{host}/postgres", 2),
            (f"postgresql://tickline:hush@[{host}/postgres", 2),
            (f"postgresql://tickline:hush@{host}/postgres?nonsense=1", 2),
            (f"postgre://tickline:hush@{host}/postgres", 2),
            ("host=127.0.0.1 password=hush", 2),
        ]:
            for words in [["serve", "--listen", "127.0.0.1:0", "--store", store], ["copy", store, "out.db"]]:
                self.tickline(*words, status=status)
                self.assertNotIn("hush", self.stderr)
            for words in [["backup", store, "out.db"], ["serve", store], ["serve", f"--stroe={store}"], [store]]:
                self.tickline(*words, status=2)
                self.assertNotIn("hush", self.stderr)
        for store in [
            f"postgresql:/t:hush@{host}/postgres",
            f"t:hush@{host}/postgres",
            "postgresql://127.0.0.1:hush/postgres",
            f"postgresql://{host}?password=x@127.0.0.1:hush",
        ]:
            self.tickline("serve", "--listen", "127.0.0.1:0", "--store", store, status=2)
            self.assertNotIn("hush", self.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
