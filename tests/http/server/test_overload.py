"""A service that falls behind, because its store's lock is held for a moment."""

import contextlib
import http.server
import json
import re
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.http.routes.test_batches import START, framed
from tests.service import BUILD, GOLDEN, Case, lines

MOST_WAITING, A_REQUEST = 16_000, 2000
END = lines({"session_s": 0, "event": "start"}, {"session_s": 5, "event": "end"})


class Refusing(http.server.BaseHTTPRequestHandler):
    """It has no match, and takes no batch."""

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.offered += re.findall(r"matches/(.*)/records", self.path)
        status, code = (503, "unavailable") if re.search("/records|/batches", self.path) else (404, "no_such_match")
        body = json.dumps({"status": status, "code": code, "detail": "not now"}).encode()
        head = f"HTTP/1.0 {status} X\r\nContent-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)

    do_GET = do_POST


class Overload(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve(store="store.db")
        self.service.append("old", START)
        self.senders = self.enterContext(ThreadPoolExecutor(16))

    def send(self, *batches):
        body = framed(*batches)
        return self.service.request("POST", "/v1/batches", body, Content_Type="application/vnd.tickline.batches")

    def wait_for_waiting(self, count):
        self.wait_until(lambda: f"\ntickline_waiting_batches {count}\n".encode() in self.service.get("/metrics").body)

    @contextlib.contextmanager
    def behind(self):
        with contextlib.closing(sqlite3.connect(self.folder / "store.db", timeout=10)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            replies = [
                self.senders.submit(self.send, *((f"m{first + n}", 0, START) for n in range(A_REQUEST)))
                for first in range(0, MOST_WAITING, A_REQUEST)
            ]
            self.wait_for_waiting(MOST_WAITING)
            yield
        self.assertEqual({result["next_seq"] for reply in replies for result in reply.result().json["results"]}, {1})

    def test_more_is_refused_at_once_but_reads_and_ends_get_through(self):
        with self.behind():
            self.assertRefused(self.service.append("late", START), 503, "unavailable")
            self.assertRefused(self.send(("late", 0, START)), 503, "unavailable")
            self.assertHas(self.service.get("old/seek?match=1"), match_us=1_000_000)
            ends = self.senders.submit(self.send, ("a", 0, END), ("late", 0, START), ("b", 0, GOLDEN.read_bytes()))
            self.wait_for_waiting(MOST_WAITING + 2)
        self.assertEqual([result.get("code") for result in ends.result().json["results"]], [None, "unavailable", None])
        self.assertHas(self.service.append("late", START, query="?seq=0"), duplicate=False, next_seq=1)

    def test_many_pools_at_once_leave_the_room_for_ends(self):
        count = 3 * MOST_WAITING // A_REQUEST
        pools = [[(f"p{pool}-{n}", 0, START) for n in range(A_REQUEST)] for pool in range(count)]
        with ThreadPoolExecutor(count) as senders:
            with contextlib.closing(sqlite3.connect(self.folder / "store.db", timeout=10)) as lock:
                lock.execute("BEGIN IMMEDIATE")
                replies = [senders.submit(self.send, *batches) for batches in pools]
                self.wait_until(lambda: sum(reply.done() for reply in replies) >= count * 2 // 3)
        self.assertEqual(sorted(reply.result().status for reply in replies).index(503), count // 3)

    def test_a_pool_that_is_far_behind_offers_its_end_first(self):
        spool = self.folder / "spool"
        spool.mkdir()
        for name, last in [("room", {}), ("ended", {"event": "end"})]:
            records = lines({"frame": 0, "session_s": [*range(5000)], "event": "start"}, {"session_s": 5000} | last)
            self.tickline("import", self.write("m.jsonl", records), "-o", f"{name}.tkl")
        for number in range(60):
            shutil.copy(self.folder / "room.tkl", spool / f"room-{number}.tkl")
        shutil.copy(self.folder / "ended.tkl", spool / "room-99.tkl")
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refusing))
        server.offered = []
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        command = [BUILD / "examples/room_server", "spool", f"http://127.0.0.1:{server.server_port}", "1", "60"]
        self.addCleanup(self.enterContext(subprocess.Popen(command, cwd=self.folder)).kill)
        self.wait_until(lambda: len(server.offered) >= 10)
        self.assertIn("room-99", server.offered[:10])

    def test_a_pool_that_is_refused_loses_nothing(self):
        refused = b'route="/v1/batches",status="503"'
        with self.behind():
            command = [BUILD / "examples/room_server", "spool", self.service.url, "3", "2"]
            game = self.enterContext(subprocess.Popen(command, cwd=self.folder))
            self.wait_until(lambda: refused in self.service.get("/metrics").body)
        self.assertEqual(game.wait(), 0)
        digests = {
            path.stem: json.loads(self.tickline("info", path, "--json"))["digest"]
            for path in self.folder.glob("spool/*.tkl")
        }
        self.assertEqual({match: self.service.get(match).json["digest"] for match in digests}, digests)
        self.assertEqual(len(digests), 3)
