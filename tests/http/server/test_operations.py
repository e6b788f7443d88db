import contextlib
import http.client
import resource
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from tests.service import GOLDEN, TKL, Case, lines

MARK = lines({"session_s": 999, "event": "mark", "label": "x" * 200})


class Operations(Case):
    def connect(self, service):
        return self.enterContext(socket.create_connection(("127.0.0.1", service.port), timeout=20))

    def test_idle_and_slow_connections_are_closed(self):
        service = self.serve("--timeout", "1")
        self.assertEqual(self.connect(service).recv(1), b"")
        for opening in [
            b"GET /healthz HTTP/1.1\r\nX-Slow: ",
            b"POST /v1/matches/m/records HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n",
        ]:
            client = self.connect(service)
            client.sendall(opening)
            with self.assertRaises(ConnectionError):
                for _ in range(200):
                    client.sendall(b"a")
                    time.sleep(0.1)

    def test_past_the_cap_on_connections_the_answer_is_503(self):
        service = self.serve("--max-connections", "2")
        held = [self.connect(service) for _ in range(2)]
        self.wait_until(lambda: service.get("/healthz").status == 503)
        self.assertEqual(service.get("/v1/days").headers["Retry-After"], "1")
        held[0].close()
        self.wait_until(lambda: service.get("/healthz").status == 200)

    def test_past_the_cap_on_bytes_small_batches_still_get_through(self):
        service = self.serve()
        for _ in range(6):
            self.connect(service).sendall(
                b"POST /v1/matches/big/records HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Length: 33554432\r\n\r\n" + b"\n" * (31 << 20)
            )
        self.wait_until(lambda: f"body_bytes {6 * 31 << 20}".encode() in service.get("/metrics").body)
        self.assertRefused(service.append("m", b"\n" * (20 << 20)), 503, "unavailable")
        self.assertHas(service.append("m", MARK), records=1)

    def test_any_number_of_requests_that_arrive_together_are_answered(self):
        service = self.serve("--quiet")
        clients = [self.connect(service) for _ in range(270)]
        for count in range(len(clients), 120, -1):
            service.process.send_signal(signal.SIGSTOP)
            for client in clients[:count]:
                client.sendall(b"GET /v1/time HTTP/1.1\r\nHost: localhost\r\n\r\n")
            service.process.send_signal(signal.SIGCONT)
            for client in clients[:count]:
                self.assertTrue(client.recv(1000).endswith(b"}\n"), count)

    def test_a_full_disk_refuses_writes_serves_reads_and_recovers(self):
        service = self.serve("--quiet")
        service.append("m", GOLDEN.read_bytes(), TKL)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
        self.assertRefused(service.append("m", MARK * 9000, query="?seq=1"), 503, "unavailable")
        self.assertRefused(service.get("/healthz"), 503, "unavailable")
        self.assertHas(service.get("m"), next_seq=1, stored=1717)
        self.assertHas(service.get("m/seek?match=10"), epoch=0)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.assertHas(service.append("m", MARK * 9000, query="?seq=1"), records=9000)
        self.assertHas(service.get("/healthz"), status="ok")

    def test_sigterm_answers_every_batch_that_it_stores(self):
        service = self.serve()

        def write(match):
            acknowledged = 0
            with contextlib.suppress(OSError, http.client.HTTPException):
                while service.append(match, MARK * 300).status == 200:
                    acknowledged += 1
            return acknowledged

        with ThreadPoolExecutor(8) as pool:
            counts = {match: pool.submit(write, match) for match in "abcdefgh"}
            self.wait_until(lambda: len(service.get("/v1/matches").json["matches"]) == 8)
            service.stop()
        self.assertEqual(service.process.returncode, 0)
        self.assertEqual(
            {match["id"]: match["next_seq"] for match in self.serve().get("/v1/matches").json["matches"]},
            {match: count.result() for match, count in counts.items()},
        )

    def test_sigterm_answers_every_read_that_waits(self):
        for _ in range(5):
            service = self.serve()
            clients = [self.connect(service) for _ in range(300)]
            for client in clients:
                client.sendall(b"GET /v1/changes?wait=60 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            self.wait_until(lambda: b"\ntickline_waiting_reads 300\n" in service.get("/metrics").body)
            service.stop()
            self.assertEqual({client.recv(12) for client in clients}, {b"HTTP/1.1 503"})
            for client in clients:
                client.close()

    def test_a_store_has_one_server_and_is_backed_up_while_served(self):
        self.serve().append("m", GOLDEN.read_bytes(), TKL)
        self.tickline("serve", "--listen", "127.0.0.1:0", "--store", "store.db", status=1)
        self.assertIn("in use", self.stderr)
        self.tickline("backup", "store.db", "copy.db")
        self.tickline("backup", "store.db", "copy.db", status=1)
        self.tickline("backup", "absent.db", "other.db", status=1)
        self.assertEqual(self.serve(store="copy.db").get("m/records", Accept=TKL).body, GOLDEN.read_bytes())

    def test_requests_are_counted_and_logged_a_line_each(self):
        service = self.serve()
        client = self.connect(service)
        client.sendall(b'GET /a%0Ab\x1b[2J"\xff HTTP/1.1\r\nHost: localhost\r\n\r\n')
        client.recv(100)
        service.get("absent")
        counted = b'tickline_requests_total{method="GET",route="/v1/matches/{id}",status="404"} 1\n'
        self.wait_until(lambda: counted in service.get("/metrics").body)
        service.stop()
        self.assertIn(" GET /a%0Ab%1B[2J%22%FF 404 ", service.log.read_text())
        for line in service.log.read_text().splitlines():
            self.assertRegex(line, r"^\S+Z 127\.0\.0\.1 GET \S+ \d{3} \d+us$")
