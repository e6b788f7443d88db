"""HTTP as RFC 9110 has it."""
import http.client
import json
import socket
import unittest
from pathlib import Path

from tests.http.routes import test_api
from tests.http.server import test_fairness
from tests.service import GOLDEN, LINES, FIRST_MARK, ROOT, TKL, Case, lines

NEWER = (ROOT / "build-libmicrohttpd/lib").resolve()
JSON = {"Content_Type": "application/json"}
VIDEO = json.dumps({"url": "https://video.example/a.mp4", "points": [{"video": 5, "match": 0}]})


class Protocol(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", GOLDEN.read_bytes(), TKL)

    def exchange(self, method, target, *headers):
        """All that comes on a connection which then asks for the time, split where the first reply's headers end."""
        with socket.create_connection(("127.0.0.1", self.service.port), timeout=60) as client:
            first = [f"{method} /v1/matches/{target} HTTP/1.1", "Host: localhost", *headers, ""]
            second = ["GET /v1/time HTTP/1.1", "Host: localhost", "Connection: close", "", ""]
            client.sendall("\r\n".join(first + second).encode())
            return client.makefile("rb").read().split(b"\r\n\r\n", 1)

    def test_head_and_304_have_no_body_and_no_false_length(self):
        self.service.append("m", lines({"epoch": 9, "frame": 0, "session_us": [n * n for n in range(60000)]}))
        for target in ["m", "m/spans", "m/records", "m/live"]:
            for encoding in ["identity", "gzip"]:
                asked = [self.exchange("HEAD", target, f"Accept-Encoding: {encoding}")]
                whole = None if target == "m/live" else self.service.get(target, Accept_Encoding=encoding)
                if whole:
                    known = f"If-None-Match: {whole.headers['ETag']}"
                    asked.append(self.exchange("GET", target, f"Accept-Encoding: {encoding}", known))
                    self.assertIn(b" 304 ", asked[1][0])
                for head, rest in asked:
                    self.assertIn(rest[:12], (b"", b"HTTP/1.1 200"))
                    length = [int(row[15:]) for row in head.split(b"\r\n") if row.startswith(b"Content-Length:")]
                    self.assertIn(length, ([], [whole and len(whole.body)]))

    def test_a_change_is_held_to_its_conditions(self):
        def put(target, body="{}", **conditions):
            return self.service.request("PUT", f"/v1/matches/{target}", body, **JSON, **conditions).status

        stale = self.service.get("m/tags").headers["ETag"]
        self.assertEqual([put("m/tags", If_Match=stale) for _ in range(2)], [200, 412])
        weak = self.service.get("m/records", Accept_Encoding="gzip").headers["ETag"]
        self.assertEqual(put("m/tags", If_Match=weak), 200)
        self.assertEqual([put("m/videos/a", VIDEO, If_Match="*"), put("absent/tags", If_Match="*")], [412, 404])
        self.assertEqual([put("m/videos/a", VIDEO, If_None_Match="*") for _ in range(2)], [200, 412])
        self.assertEqual(
            [self.service.append("new", FIRST_MARK, If_None_Match="*").status for _ in range(2)], [200, 412]
        )
        self.assertRefused(self.service.request("DELETE", "/v1/matches/m", If_Match=stale), 412, "precondition_failed")
        self.assertRefused(self.service.get("m", If_Match=stale), 412, "precondition_failed")
        self.assertHas(self.service.get("new"), next_seq=1)
        current = self.service.get("m").headers["ETag"]
        self.assertEqual(self.service.request("DELETE", "/v1/matches/m", If_Match=f'"x", {current}').status, 204)

    def test_the_type_with_the_highest_quality_is_chosen(self):
        for target, accept, want in [
            ("/v1/days", "text/csv;q=0.1, application/json", "application/json"),
            ("/v1/days", "text/csv ; Q=0.5, */*;q=0.6", "application/json"),
            ("/v1/days", "application/json;q=0.5, text/*", "text/csv"),
            ("/v1/days", "application/json, text/csv", "text/csv"),
            ("/v1/days", "text/html, */*;q=0.8", "application/json"),
            ("m/records", f"{TKL};q=0.9, {LINES}", LINES),
            ("m/records", f"{TKL}, {LINES};q=0.9", TKL),
        ]:
            self.assertEqual(self.service.get(target, Accept=accept).headers.get_content_type(), want, accept)
        for accept, want in [("gzip;q=0.1, identity", None), ("gzip;q=0", None), ("br, gzip;q=0.1", "gzip")]:
            self.assertEqual(self.service.get("m/records", Accept_Encoding=accept).headers["Content-Encoding"], want)

    def test_large_cookies_are_taken(self):
        for cookie in ["a=" + "b" * (28 << 10), "; ".join(f"c{n}={'d' * 95}" for n in range(200))]:
            self.assertHas(self.service.get("m", Cookie=cookie), id="m")

    def test_a_bad_escape_gets_a_problem(self):
        for target in ["m%00x", "m%zz", "m%", "m/seek?match=%00", "m/seek?%zz=1", "m/videos/%0"]:
            self.assertRefused(self.service.get(target), 400, "bad_request")


@unittest.skipUnless(NEWER.is_dir(), "./dev peers installs libmicrohttpd 1")
class OnNewerLibrary(Case):
    def serve(self, *options, **keywords):
        service = super().serve(*options, env={"LD_LIBRARY_PATH": str(NEWER)}, **keywords)
        self.assertIn(str(NEWER / "libmicrohttpd"), Path(f"/proc/{service.process.pid}/maps").read_text())
        return service


class NewerProtocol(OnNewerLibrary, Protocol):
    pass


class NewerApi(OnNewerLibrary, test_api.Api):
    def test_an_unknown_transfer_coding_is_refused(self):
        """This version answers that itself, before the service sees the request."""
        connection = http.client.HTTPConnection("127.0.0.1", self.service.port)
        self.addCleanup(connection.close)
        connection.request("POST", "/v1/matches/m/records", test_api.OPENING, {"Transfer-Encoding": "gzip"})
        self.assertEqual(connection.getresponse().status, 501)
        self.assertRefused(self.service.get("m"), 404, "no_such_match")


class NewerFairness(OnNewerLibrary, test_fairness.Fairness):
    pass
