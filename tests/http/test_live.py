"""Live clocks, the viewer in the terminal, and clients' claims."""
import json
import random
import socket
import time
from pathlib import Path

import jsonschema

from tests.service import DESCRIPTION, ROOT, SECOND, TICKLINE, Case, lines

HEADER = "received_us,claimed_us,offset_us\n"


def claims(seconds, rate=0.0, since=0):
    chance = random.Random(since)
    for sent in range(since * SECOND, (since + seconds) * SECOND, SECOND // 5):
        yield sent + 20_000 + chance.randrange(9000), sent, -round(sent * rate)


def table(rows):
    return HEADER + "".join("%d,%d,%d\n" % row for row in rows)


class Streams(Case):
    def follow(self, service, match="m"):
        client = self.enterContext(socket.create_connection(("127.0.0.1", service.port), timeout=60))
        client.sendall(f"GET /v1/matches/{match}/live HTTP/1.0\r\n\r\n".encode())
        return self.enterContext(client.makefile())

    def next_of(self, stream):
        line = next(line for line in stream if line.startswith("data: "))
        jsonschema.validate(json.loads(line[6:]), DESCRIPTION["components"]["schemas"]["Snapshot"])
        return json.loads(line[6:])

    def test_time_is_the_calendar(self):
        service = self.serve()
        before, reply, after = time.time_ns() // 1000, service.get("/v1/time"), time.time_ns() // 1000
        self.assertTrue(before - 2 <= reply.json["received_us"] <= reply.json["sent_us"] <= after)
        self.assertEqual((reply.json["epoch"], reply.headers["Cache-Control"]), (0, "no-store"))

    def test_a_stream_tells_each_change_in_the_services_clock(self):
        service = self.serve()
        self.assertRefused(service.get("m/live"), 404, "no_such_match")
        service.append("m", lines({"epoch": 4, "session_s": 100, "frame": 0, "utc": "2001-01-01T00:00:00Z"}))
        stream = self.follow(service)
        first = self.next_of(stream)
        self.assertHas(first, epoch=0, paused=True, match_us=0, phase="lobby")
        self.assertLess(abs(first["server_us"] - time.time() * SECOND), 60 * SECOND)
        time.sleep(0.6)
        service.append(
            "m",
            lines(
                {"session_s": 100.1, "event": "start"},
                {"session_s": 100.3, "event": "pause", "label": "a\nb"},
                {"session_s": 100.4, "event": "restore", "match_s": 0.05},
                {"session_s": 100.5, "frame": 50},
            ),
        )
        told = [self.next_of(stream) for _ in range(4)]
        self.assertEqual(
            [(at["match_us"], at["paused"], at["restores"], at["frame"]) for at in told],
            [(0, False, 0, 10), (200_000, True, 0, 30), (50_000, True, 1, 40), (50_000, True, 1, 50)],
        )
        self.assertEqual([at["server_us"] - told[0]["server_us"] for at in told], [0, 200_000, 300_000, 400_000])
        # The batch's lateness is not taken for the match's.
        self.assertAlmostEqual(told[0]["server_us"] - first["server_us"], 100_000, delta=2000)
        self.assertEqual(told[1]["label"], "a\nb")
        service.stop()
        self.assertEqual(self.next_of(self.follow(self.serve())), told[-1])

    def test_heartbeats_come_and_a_delete_ends_it(self):
        service = self.serve("--timeout", "1")
        service.append("m", lines({"event": "start"}))
        stream = self.follow(service)
        self.assertIn(":\n", stream)
        service.request("DELETE", "/v1/matches/m")
        self.assertIn("event: deleted\n", stream.read())

    def test_a_slow_reader_gets_no_backlog(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}))
        slow = self.enterContext(socket.socket())
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        slow.connect(("127.0.0.1", service.port))
        slow.sendall(b"GET /v1/matches/m/live HTTP/1.0\r\n\r\n")
        quick, told = self.follow(service), 0
        self.next_of(quick)
        for second in range(1, 21):
            pauses = [{"session_s": second, "event": "pause", "label": f"{second} {i:200}"} for i in range(30)]
            service.append("m", lines(*pauses))
            told += len([self.next_of(quick) for _ in range(31)])
        service.append("m", lines({"event": "end"}))
        stream, read = self.enterContext(slow.makefile()), 0
        while self.next_of(stream)["outcome"] is None:
            read += 1
        self.assertLess(read, told / 3)

    def test_a_thousand_streams_need_no_threads_and_do_not_block_a_stop(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}))
        tasks = Path(f"/proc/{service.process.pid}/task")
        threads = len(list(tasks.iterdir()))
        streams = [self.follow(service) for _ in range(1000)]
        self.assertEqual({self.next_of(stream)["match_us"] for stream in streams}, {0})
        service.append("m", lines({"session_s": 1}))
        self.assertEqual({self.next_of(stream)["match_us"] for stream in streams}, {SECOND})
        self.assertEqual(len(list(tasks.iterdir())), threads)
        service.stop()
        self.assertEqual(service.process.returncode, 0)

    def test_watch_stops_on_a_pause_and_outlives_a_restart(self):
        service = self.serve()
        url = f"{service.url}/v1/matches/m"
        self.tickline("watch", url, status=1)
        self.assertIn("no match", self.stderr)
        service.append("m", lines({"session_s": 0, "event": "start"}))
        watch, seen = self.spawn(TICKLINE, "watch", url, "--json", "--delay", "1"), []

        def until(state):
            for line in watch.stdout:
                seen.append(json.loads(line))
                if seen[-1]["state"] == state:
                    return seen[-1]
            self.fail(seen)

        service.append("m", lines({"session_s": 0.654321, "event": "pause"}))
        self.assertEqual(until("paused")["match_us"], 654_321)
        self.assertLessEqual(abs(seen[-1]["offset_us"]), seen[-1]["bound_us"] + 1000)
        service.stop()
        until("feed lost")
        self.serve(port=service.port).append("m", lines({"event": "resume"}, {"session_s": 1, "event": "end"}))
        self.assertEqual(until("ended")["match_us"], SECOND)
        self.assertEqual(watch.wait(), 0)


class Claims(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", lines({"event": "start"}))

    def post(self, client, body, query="", kind="text/csv", match="m"):
        return self.service.request(
            "POST", f"/v1/matches/{match}/clients/{client}/claims{query}", body, Content_Type=kind
        )

    def test_claims_come_back_whole_with_the_verdict_of_the_command_line(self):
        rows = list(claims(120, 0.05))
        for seq in range(300):
            self.assertHas(self.post("cheat", table(rows[2 * seq :][:2]), f"?seq={seq}"), claims=2, next_seq=seq + 1)
        self.assertHas(self.post("cheat", table(rows[-2:]), "?seq=299"), claims=0, duplicate=True)
        self.assertRefused(self.post("cheat", table(rows[-1:]), "?seq=299"), 409, "wrong_seq", next_seq=300)
        for epoch in range(6):  # Each restart moves the gain on by a second, which is no rate.
            self.post(
                "fair", table((a, b, -epoch * SECOND) for a, b, _ in claims(12, since=12 * epoch)), f"?epoch={epoch}"
            )
        self.service.kill()
        self.service = self.serve()
        self.assertEqual(
            [tuple(row.values())[:3] for row in self.service.get("m/clients/cheat/claims").json["claims"]], rows
        )
        cheat, fair = self.service.get("m/clients").json["clients"]
        self.assertHas(fair, client="fair", verdict="clean", claims=360, rate_ppm=None)
        self.assertHas(cheat, client="cheat", verdict="fast", epoch=0)
        evidence = self.service.get("m/clients/cheat/claims", Accept="text/csv").body
        self.assertHas(cheat, **json.loads(self.tickline("clock", "audit", "-", stdin=evidence)))
        self.service.request("DELETE", "/v1/matches/m")
        self.service.append("m", lines({"event": "start"}))
        self.assertHas(self.service.get("m/clients"), clients=[])

    def test_bad_claims_are_refused_whole(self):
        claim = {"received_us": 5, "claimed_us": -(2**53 - 1), "offset_us": 2**53 - 1, "epoch": 2}
        self.assertHas(self.post("c", json.dumps([claim | {"x_ping": 1}]), kind="application/json"), ignored=["x_ping"])
        self.assertRefused(self.post("c", HEADER + "6,1,1\n7,x,1\n"), 400, "bad_record", line=3)
        self.assertRefused(self.post("c", HEADER + "6,1\n"), 400, "bad_record", line=2)
        self.assertRefused(self.post("c", "6,1,1\n"), 400, "bad_record", line=1)
        self.assertRefused(self.post("c", HEADER + "4,1,1\n"), 409, "time_backwards", line=2)
        self.assertRefused(self.post("c", HEADER + "9,1,1\n", "?epoch=1"), 409, "stale_epoch")
        self.assertRefused(self.post("c", HEADER), 400, "empty_batch")
        self.assertRefused(self.post("c", HEADER + "9,1,1\n" * 50_001), 413, "too_large")
        self.assertRefused(self.post("c", HEADER + "9,1,1\n", match="none"), 404, "no_such_match")
        self.assertRefused(self.service.get("m/clients/other/claims"), 404, "no_such_client")
        self.assertHas(self.service.get("m/clients/c/claims"), claims=[claim])
        statuses = [self.post(f"c{i}", HEADER + "9,1,1\n").status for i in range(256)]
        self.assertEqual(statuses, [200] * 255 + [413])

    def test_the_commands_read_the_fixtures_and_name_a_bad_line(self):
        self.assertHas(json.loads(self.tickline("clock", "audit", ROOT / "fixtures/claims.csv")), verdict="fast")
        trace = (ROOT / "fixtures/trace.csv").read_bytes()
        names, *_, last = (row.split(",") for row in self.tickline("clock", "replay", stdin=trace).splitlines())
        self.assertHas(dict(zip(names, last)), raw_us="210000", delay_us="100000", match_us="60150000")
        self.assertEqual(*(self.tickline("clock", "replay", stdin=blank + trace) for blank in [b"", b",,\n;;\n\t\t\n"]))
        for bad in b"jump,1", b"draw", b"draw,1.5", b"draw;12.000", b"snapshot,1,0,0,0,0,2,0":
            self.tickline("clock", "replay", stdin=b"draw,1\n\n" + bad, status=1)
            self.assertIn("line 3", self.stderr)
