"""Kills the real recorder and the real service at random, behind a proxy that loses and delays things.

ROUNDS in the environment sets how many matches are played.
"""
import contextlib
import http.client
import http.server
import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.service import BUILD, ENVIRONMENT, TKL, Case, Service


class LossyProxy(http.server.BaseHTTPRequestHandler):
    def relay(self):
        fate = self.server.rng.choice(["lose request", "lose reply", "deliver late"] + ["deliver"] * 9)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fate == "deliver late":
            self.connection.shutdown(2)
            time.sleep(0.3)
        if fate == "lose request":
            return
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.service.port)) as upstream:
            upstream.request(self.command, self.path, body, dict(self.headers))
            reply = upstream.getresponse()
            answer = reply.read()
        if fate == "deliver":
            # The summary of a match with many epochs is long enough to come gzipped.
            head = f"HTTP/1.0 {reply.status} X\r\nContent-Length: {len(answer)}\r\n"
            head += "Content-Encoding: gzip\r\n" * ("Content-Encoding" in reply.headers)
            self.wfile.write(f"{head}\r\n".encode() + answer)

    do_GET = do_POST = relay


class Crashes(Case):
    def game(self, path, frames, url):
        return subprocess.Popen(
            [BUILD / "tests/crash_game", path, str(frames), url], stdout=subprocess.PIPE, env=ENVIRONMENT
        )

    def crash_a_few_times(self, rng, proxy, store, path, url):
        for _ in range(rng.randint(1, 4)):
            with self.game(path, 10**6, url) as game:
                for _ in range(rng.randint(0, 2)):
                    time.sleep(rng.uniform(0, rng.choice([0.03, 0.3])))
                    proxy.service.kill()
                    proxy.service = Service(store)
                time.sleep(rng.uniform(0, rng.choice([0.02, 0.2, 1.3])))
                game.kill()
                synced = [int(count) for count in game.stdout.read().split()]
            if synced:
                self.assertGreaterEqual(json.loads(self.tickline("info", path, "--json"))["stored"], synced[-1])

    def play(self, seed):
        store, path = self.folder / f"{seed}.db", self.folder / f"{seed}.tkl"
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), LossyProxy) as proxy:
            proxy.rng, proxy.service = Random(-seed), Service(store)
            proxy.handle_error = lambda *_: None  # Its peers are killed in mid-request.
            threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
            url = f"http://127.0.0.1:{proxy.server_port}/v1/matches/m"
            try:
                self.crash_a_few_times(Random(seed), proxy, store, path, url)
                with self.game(path, 50, url) as game:
                    self.assertEqual(game.wait(), 0, seed)
                proxy.service.kill()
                proxy.service = Service(store)
                self.assertEqual(proxy.service.get("m/records", Accept=TKL).body, path.read_bytes(), seed)
            finally:
                proxy.shutdown()
                proxy.service.kill()

    def test_the_service_ends_with_exactly_the_files_records(self):
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(self.play, range(1, int(os.environ.get("ROUNDS", 20)) + 1)))
