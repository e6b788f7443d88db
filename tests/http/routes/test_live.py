"""Live clocks, and the viewer in the terminal."""
import json
import socket
import time
from pathlib import Path

import jsonschema

from tests.service import SECOND, TICKLINE, Case, lines, description


class Streams(Case):
    def follow(self, service, query="", match="m"):
        client = self.enterContext(socket.create_connection(("127.0.0.1", service.port), timeout=60))
        client.sendall(f"GET /v1/matches/{match}/live{query} HTTP/1.0\r\n\r\n".encode())
        return self.enterContext(client.makefile())

    def next_of(self, stream):
        line = next(line for line in stream if line.startswith("data: "))
        jsonschema.validate(json.loads(line[6:]), description()["components"]["schemas"]["Snapshot"])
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

    def test_a_delayed_stream_begins_in_the_past(self):
        service = self.serve()
        events = {0: "start", 100: "pause", 200: "resume", 300: "end"}
        service.append("m", lines(*({"session_s": at, "event": event} for at, event in events.items())))
        stream = self.follow(service, "?delay=2:30")
        told = [self.next_of(stream) for _ in range(3)]
        self.assertEqual(
            [(at["match_us"] // SECOND, at["paused"], at["outcome"]) for at in told],
            [(100, True, None), (100, False, None), (200, True, "ended")],
        )
        self.assertRefused(service.get("m/live?delay=-1"), 400, "bad_request")

    def test_watch_gives_back_what_it_counted_after_a_crash_and_after_the_end(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}, {"session_s": 10}))
        watch = self.spawn(TICKLINE, "watch", f"{service.url}/v1/matches/m", "--json", "--delay", "0")
        timers = (json.loads(line)["match_us"] or 0 for line in watch.stdout)
        ahead = next(timer for timer in timers if timer > 13 * SECOND)
        service.append("m", lines({"epoch": 1, "session_s": 0}))
        self.assertLess(min(next(timers) for _ in range(2)), ahead)
        service.append("m", lines({"session_s": 0.5, "event": "end"}))
        self.assertEqual([*timers][-1], 10_500_000)

    def test_a_stream_and_watch_tell_periods_and_the_hud_clock(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}))
        stream = self.follow(service)
        self.assertHas(self.next_of(stream), period=None, hud_us=None, hud_runs=None)
        first = {"session_s": 0.1, "event": "period", "label": "round 1", "hud": 115, "hud_runs": "down"}
        bomb = {"session_s": 0.2, "hud": 40, "hud_label": "bomb"}
        service.append("m", lines(first, bomb, {"session_s": 0.3, "event": "end"}))
        self.assertHas(self.next_of(stream), period="round 1", hud_us=115 * SECOND, hud_paused=False, hud_setting=0)
        self.assertHas(self.next_of(stream), hud_us=40 * SECOND, hud_label="bomb", hud_runs="down", hud_setting=1)
        self.assertHas(self.next_of(stream), hud_us=39_900_000, hud_paused=True, outcome="ended")
        url = f"{service.url}/v1/matches/m"
        self.assertRegex(self.tickline("watch", url, "--delay", "0"), r"ended +round 1  bomb 0:39.9  ")

    def test_each_viewer_says_when_a_match_is_idle(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}))
        patient, hasty = self.follow(service, "?idle_after=10:00"), self.follow(service, "?idle_after_ms=500")
        self.assertIn(True, (self.next_of(hasty)["idle"] for _ in range(2)))
        service.append("m", lines({"session_s": 1, "event": "end"}))
        self.assertEqual([self.next_of(patient)["idle"] for _ in range(2)], [False, False])
        self.assertRefused(service.get("m/live?idle_after=-1"), 400, "bad_request")

    def test_heartbeats_come_and_a_delete_ends_it(self):
        service = self.serve("--timeout", "1")
        service.append("m", lines({"event": "start"}))
        stream = self.follow(service)
        self.assertIn(":\n", stream)
        service.request("DELETE", "/v1/matches/m")
        self.assertIn("event: deleted\n", stream.read())

    def test_first_viewers_that_race_the_end_all_see_it(self):
        service, streams = self.serve(), []
        for match in map(str, range(100)):
            service.append(match, lines({"session_s": 0, "event": "start"}))
            streams.append(self.follow(service, match=match))
            service.append(match, lines({"session_s": 1, "event": "end"}))
            streams.append(self.follow(service, match=match))
        for stream in streams:
            self.assertIn("ended", (self.next_of(stream)["outcome"] for _ in range(3)))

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
        self.assertHas(service.append("m", lines({"session_s": 20, "event": "end"})), records=1)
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
        self.serve(port=service.port).append(
            "m", lines({"session_s": 0.654321, "event": "resume"}, {"session_s": 1, "event": "end"})
        )
        self.assertEqual(until("ended")["match_us"], SECOND)
        self.assertEqual(watch.wait(), 0)
