"""Waiting on the feed, and following it from the command line to a real receiver."""
import base64
import concurrent.futures
import hmac
import http.server
import json
import subprocess
import threading
import time
import unittest

from tests.service import ENVIRONMENT, MARK, POSTGRES_URL, SECOND, TICKLINE, Case, lines

START = lines({"session_us": 0, "event": "start"}, {"session_us": SECOND, "event": "mark"})
END = lines({"session_us": 90 * SECOND, "event": "end"})
SECRETS = [b"a" * 24, b"b" * 64]


class Changes(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.writer = self.serve() if POSTGRES_URL else self.service

    def changes(self, query):
        return self.service.get(f"/v1/changes?{query}").json

    def test_an_entry_says_how_its_match_stands(self):
        self.writer.append("a", START)
        self.writer.append("a", lines({"session_us": 7 * SECOND, "frame": 1}))
        self.assertHas(self.changes("")["changes"][0], phase="play", outcome=None, version=0, match_us=7 * SECOND)
        self.writer.request("DELETE", "/v1/matches/a")
        self.assertHas(self.changes("")["changes"][0], deleted=True, phase=None, match_us=None)

    def test_ends_come_once_and_again_when_corrected(self):
        def ends():
            page = self.changes(f"only=ends&after={self.cursor}")
            self.cursor = page["next"]
            return [(change["id"], change["outcome"], change["version"]) for change in page["changes"]]

        self.writer.append("before", START + END)
        self.cursor = self.changes("after=now")["next"]
        for match in "abc":
            self.writer.append(match, START)
        self.assertEqual(ends(), [])
        self.writer.append("b", END)
        self.writer.append("a", '{"event":"abandon"}')
        self.writer.append("b", MARK)
        self.assertCountEqual(ends(), [("b", "ended", 0), ("a", "abandoned", 0)])
        self.writer.put("b/tags", {"seen": "yes"})
        self.writer.request("DELETE", "/v1/matches/a")
        self.changes("")
        self.assertEqual(ends(), [])
        self.writer.correct("b", {"drop": 1})
        self.assertEqual(ends(), [("b", "ended", 1)])

    @unittest.skipIf(POSTGRES_URL, "only SQLite has backup")
    def test_a_cursor_from_after_a_backup_is_refused_once_that_is_restored(self):
        self.service.append("a", START + END)
        early = self.changes("only=ends")["next"]
        self.tickline("backup", self.store("store.db"), "backup.db")
        self.service.append("b", START + END)
        late = self.changes("only=ends")["next"]
        restored = self.serve(store="backup.db")
        for match in "cde":
            restored.append(match, START + END)
        self.assertRefused(restored.get(f"/v1/changes?only=ends&after={late}"), 400, "bad_request")
        ends = restored.get(f"/v1/changes?only=ends&after={early}").json["changes"]
        self.assertEqual([change["id"] for change in ends], list("cde"))

    def test_a_follower_of_ends_is_told_of_a_match_that_is_live_again(self):
        self.writer.append("a", START + END)
        cursor = self.changes("only=ends")["next"]
        self.writer.correct("a", {"drop": 2})
        self.assertHas(self.changes(f"only=ends&after={cursor}")["changes"][0], id="a", outcome=None)

    def test_many_wait_without_threads_and_each_gets_its_own_change(self):
        cursor = self.changes("after=now")["next"]
        with concurrent.futures.ThreadPoolExecutor(40) as pool:
            waits = [pool.submit(self.changes, f"after={cursor}&wait=60&only=ends&prefix=m{n}-") for n in range(40)]
            for number in range(40):
                self.writer.append(f"m{number}-1", START)
            self.assertEqual(len(self.service.get("/v1/matches").json["matches"]), 40)
            self.assertFalse(any(wait.done() for wait in waits))
            for number in range(40):
                self.writer.append(f"m{number}-1", END)
            for number, wait in enumerate(waits):
                self.assertEqual([change["id"] for change in wait.result(30)["changes"]], [f"m{number}-1"])

    def test_a_wait_ends_by_itself_and_does_not_keep_the_service_from_stopping(self):
        began = time.monotonic()
        self.assertEqual(self.changes("wait=1")["changes"], [])
        self.assertGreaterEqual(time.monotonic() - began, 1)
        for wrong in "wait=61", "wait=-1", "wait=soon", "only=starts", "after=c99999999999999999":
            self.assertHas(self.changes(wrong), code="bad_request")
        with concurrent.futures.ThreadPoolExecutor() as pool:
            wait = pool.submit(self.changes, "wait=60")
            self.wait_until(lambda: b"\ntickline_waiting_reads 1\n" in self.service.get("/metrics").body)
            self.service.stop()
            self.assertHas(wait.result(30), code="unavailable")

    def test_the_command_goes_on_from_its_cursor(self):
        def printed():
            out = self.tickline("changes", self.service.url, "--cursor", "place")
            return [json.loads(line)["id"] for line in out.splitlines()]

        for number in range(120):
            self.writer.append(f"m{number}", START)
        self.assertEqual(len(set(printed())), 120)
        self.writer.append("m7", END)
        self.assertEqual((printed(), printed()), (["m7"], []))
        self.tickline("changes", self.service.url, "--cursor", self.write("notes", "my notes"), status=1)
        self.assertEqual((self.folder / "notes").read_text(), "my notes")

    def receive(self, statuses):
        """The URL of a receiver that answers with these in turn, and a list of what it gets."""
        got = []

        class Receiver(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                got.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
                self.wfile.write(b"HTTP/1.0 %d X\r\nContent-Length: 0\r\n\r\n" % statuses.pop(0))

        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Receiver))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", got

    def test_webhooks_are_signed_and_tried_until_they_are_taken(self):
        url, got = self.receive([500, 204, 410, 200])
        words = ["changes", self.service.url, "--only", "ends", "--cursor", "place", "--post", f"{url}/hook/?a=b"]
        self.tickline(*words, status=2)
        self.assertIn("TICKLINE_WEBHOOK_SECRET", self.stderr)
        secrets = ",".join("whsec_" + base64.b64encode(secret).decode() for secret in SECRETS)
        env = {"TICKLINE_WEBHOOK_SECRET": secrets, "TICKLINE_TOKEN": "private"}
        follower = subprocess.Popen([TICKLINE, *words, "--follow"], cwd=self.folder, env=ENVIRONMENT | env)
        self.addCleanup(follower.kill)
        for match in "ab":
            self.writer.append(match, START + END)
        self.assertEqual(follower.wait(60), 1)
        self.tickline(*words, env=env)

        self.assertEqual([json.loads(body)["data"]["id"] for _, _, body in got], ["a", "a", "b", "b"])
        ids = [headers["webhook-id"] for _, headers, _ in got]
        self.assertTrue(ids[0] == ids[1] != ids[2] == ids[3])
        for path, headers, body in got:
            signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
            wanted = ["v1," + base64.b64encode(hmac.digest(secret, signed, "sha256")).decode() for secret in SECRETS]
            self.assertEqual((path, headers["webhook-signature"].split(" ")), ("/hook/?a=b", wanted))
            self.assertAlmostEqual(int(headers["webhook-timestamp"]), time.time(), delta=120)
            self.assertIsNone(headers["Authorization"])
            self.assertEqual(json.loads(body)["type"], "match.ended")
