"""Nodes whose database stops, freezes or is replaced by its standby."""
import contextlib
import http.client
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from tests.postgres import Cluster, sql, tls_in_front_of
from tests.service import SECOND, TICKLINE, Case, lines
from tests.store.postgres.test_cluster import START, labels, mark


def batch(seq):
    frames = ({"frame": seq * 300 + i, "session_us": seq * 5 * SECOND + i * 15625 + i * i % 499} for i in range(300))
    return START * (seq == 0) + lines(*frames, {"event": "mark", "label": str(seq)})


class Outages(Case):
    def setUp(self):
        super().setUp()
        self.primary = self.enterContext(Cluster("fsync=off"))

    def add_standby(self, synchronous):
        standby = self.enterContext(Cluster("fsync=off", primary=self.primary))
        sql(self.primary.url, f"ALTER SYSTEM SET synchronous_standby_names = '{'*' * synchronous}'")
        sql(self.primary.url, "SELECT pg_reload_conf()")
        state = "streaming|" + ("sync" if synchronous else "async")
        self.wait_until(lambda: sql(self.primary.url, "SELECT state, sync_state FROM pg_stat_replication") == state)
        return standby

    def assertAway(self, node):
        for reply in [node.get("/healthz"), node.get("m"), node.get("/v1/days"), node.append("m", mark("lost"))]:
            self.assertRefused(reply, 503, "unavailable")
            self.assertEqual(reply.headers["Retry-After"], "1")
            self.assertNotIn(self.primary.password, reply.json["detail"] + node.log.read_text())

    def test_a_node_refuses_while_its_database_is_away_and_recovers_unaided(self):
        node = self.serve(store=self.primary.url + "?options=-cstatement_timeout%3D1s")
        node.append("m", START)
        for leave, come_back in [
            (self.primary.stop, self.primary.start),
            (lambda: self.primary.signal(signal.SIGSTOP), lambda: self.primary.signal(signal.SIGCONT)),
        ]:
            node.get("m")
            leave()
            self.assertAway(node)
            self.assertHas(node.get("/v1/time"), epoch=0)
            come_back()
            self.wait_until(lambda: node.get("/healthz").status == 200)
            self.assertHas(node.append("m", mark("kept")), records=1)
        self.assertEqual(labels(node, "m"), ["kept", "kept"])

    def test_totals_may_be_silent_for_longer_than_other_statements(self):
        node = self.serve(store=self.primary.url + "?options=-cstatement_timeout%3D1s%20-clock_timeout%3D20s")
        node.append("m", START)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(sql, self.primary.url, "BEGIN; LOCK matches; SELECT pg_sleep(3.5); COMMIT")
            self.wait_until(
                lambda: sql(self.primary.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
            )
            self.assertHas(node.get("/v1/durations"), count=1)

    def test_a_restart_between_requests_fails_none(self):
        node = self.serve(store=self.primary.url)
        node.append("m", START)
        self.primary.stop()
        self.primary.start()
        self.assertHas(node.get("m"), next_seq=1)
        self.assertHas(node.append("m", mark("kept")), next_seq=2)

    def test_a_commit_that_no_standby_confirmed_is_not_acknowledged(self):
        standby = self.add_standby(synchronous=True)
        node = self.serve(store=self.primary.url + "?options=-cstatement_timeout%3D1s%20-cclient_min_messages%3Derror")
        node.append("m", START)
        standby.stop()
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(node.append, "m", mark("doubtful"), query="?seq=1")
            cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            self.wait_until(lambda: sql(self.primary.url, cancel) == "t")
        self.assertRefused(reply.result(), 503, "unavailable")
        # The primary has the batch now, but its retry must wait for the standby too, and on one connection only.
        for match in ["m", "other"]:
            self.assertRefused(
                node.append(match, mark("doubtful"), query=f"?seq={int(match == 'm')}"), 503, "unavailable"
            )
            self.wait_until(lambda: node.get("m").status == 200)
        self.assertEqual(
            sql(self.primary.url, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"), "1"
        )
        standby.start()
        self.wait_until(
            lambda: sql(self.primary.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == ""
        )
        self.assertHas(node.append("m", mark("doubtful"), query="?seq=1"), duplicate=True, next_seq=2)

    def test_a_push_is_not_done_while_only_the_primary_has_it(self):
        standby = self.add_standby(synchronous=True)
        node = self.serve(store=self.primary.url + "?options=-cstatement_timeout%3D1s")
        standby.stop()
        self.assertRefused(node.append("m", START), 503, "unavailable")
        sql(self.primary.url, "CHECKPOINT")
        self.primary.stop()
        self.primary.start()
        self.wait_until(lambda: node.get("m").status == 200)
        (self.folder / "m.jsonl").write_text(START)
        push = self.spawn(TICKLINE, "push", "m.jsonl", f"{node.url}/v1/matches/m", stderr=subprocess.STDOUT)
        self.assertIn("retrying", push.stdout.readline())
        standby.start()
        self.assertIn("the service has all 3", push.stdout.read())

    def test_answers_in_large_tls_records_are_read_to_their_end(self):
        port = self.enterContext(tls_in_front_of(self.primary.port, *self.certificate()))
        url = self.primary.url.replace(f":{self.primary.port}/", f":{port}/")
        node = self.serve("--cache-mib", "0", store=url + "?sslmode=require&options=-cstatement_timeout%3D1s")
        for size in range(30, 130, 4):
            self.assertHas(node.append(f"m{size}", START + mark("x" * 250) * size), records=size + 1)
            self.assertHas(node.get(f"m{size - 4}" if size > 30 else "m30"), next_seq=1)

    def test_no_cache_or_cursor_keeps_what_an_asynchronous_failover_lost(self):
        standby = self.add_standby(synchronous=False)
        one, other = (self.serve(store=self.primary.url_with(standby)) for _ in range(2))
        one.append("m", START)
        self.wait_until(
            lambda: sql(self.primary.url, "SELECT replay_lsn = pg_current_wal_lsn() FROM pg_stat_replication") == "t"
        )
        standby.stop()
        one.append("m", mark("lost"))
        cursor = one.get("/v1/changes").json["next"]
        self.primary.stop()
        standby.start()
        standby.run("pg_ctl", "promote")
        self.assertHas(other.append("m", mark("kept"), query="?seq=1"), duplicate=False)
        self.assertEqual(labels(one, "m"), ["kept"])
        self.assertRefused(one.get(f"/v1/changes?after={cursor}"), 400, "bad_request")
        self.assertEqual([change["id"] for change in one.get("/v1/changes").json["changes"]], ["m"])

    def write(self, match, nodes):
        """Sends each batch to one node after the other until it is acknowledged, as a recorder would."""
        turn = 0
        while not self.finished:
            turn, seq = turn + 1, self.acknowledged[match]
            with contextlib.suppress(OSError, http.client.HTTPException):
                reply = nodes[turn // 3 % 2].append(match, batch(seq), query=f"?seq={seq}")
                self.assertIn(reply.status, (200, 503), reply.body)
                self.acknowledged[match] += reply.status == 200
            time.sleep(0.005)

    def let_all_write(self, writers):
        before = dict(self.acknowledged)
        self.wait_until(
            lambda: any(writer.done() for writer in writers)
            or all(self.acknowledged[match] > count + 10 for match, count in before.items())
        )

    def test_every_acknowledged_batch_outlives_a_node_and_the_primary_exactly_once(self):
        standby = self.add_standby(synchronous=True)
        nodes = [self.serve(store=self.primary.url_with(standby)) for _ in range(2)]
        self.acknowledged, self.finished = dict.fromkeys("abcdef", 0), False
        with ThreadPoolExecutor(len(self.acknowledged)) as pool:
            writers = [pool.submit(self.write, match, nodes) for match in self.acknowledged]
            try:
                self.let_all_write(writers)
                nodes[0].kill()
                self.let_all_write(writers)
                self.primary.signal(signal.SIGKILL)
                standby.run("pg_ctl", "promote")
                self.let_all_write(writers)
            finally:
                self.finished = True
        self.assertEqual([writer.exception() for writer in writers], [None] * len(writers))
        fresh = self.serve(store=standby.url)
        for match, count in self.acknowledged.items():
            self.assertEqual(labels(fresh, match), [str(seq) for seq in range(count)])
            want = self.serve(store=f"{match}.db").append("m", "".join(map(batch, range(count)))).json
            self.assertHas(fresh.get(match), stored=want["stored"], digest=want["digest"])
            self.assertEqual(len(fresh.get(f"{match}/records").body.splitlines()), want["stored"])
