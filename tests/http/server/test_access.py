import socket

from tests.service import GOLDEN, FIRST_MARK, Case, description

TOKENS = {
    "TICKLINE_WRITE_TOKEN": "w-old, w-new",
    "TICKLINE_READ_TOKEN": "r-secret",
    "TICKLINE_APPEND_TOKEN": "a-secret",
}
RECORDERS = {
    "postServerLog",
    "withdrawMatch",
    "inspect",
    "appendRecords",
    "mergeMatch",
    "confirmRecords",
    "appendBatches",
    "addAnnotations",
    "appendClaims",
    "getMatch",
}


class Access(Case):
    def test_each_token_opens_only_its_own_routes(self):
        service = self.serve(env=TOKENS)
        for path, methods in description()["paths"].items():
            for method, operation in methods.items():
                name = operation["operationId"]
                reads = method == "get" or name in ("seekMany", "map")
                allowed = {"w-old", "w-new"} | ({"r-secret"} if reads else set())
                allowed |= {"a-secret"} if name in RECORDERS else set()
                for token in ["", "w", "w-old, w-new", "w-neww", "w-old", "w-new", "r-secret", "a-secret"]:
                    reply = service.request(
                        method.upper(),
                        path.format(id="m", day="2026-01-01", name="v", client="c", set="s", server="g"),
                        Authorization=f"Bearer {token}",
                    )
                    self.assertEqual(reply.status != 401, token in allowed or "security" in operation, (name, token))
        service.get("m?token=r-secret", Authorization="Bearer r-secret")
        service.stop()
        self.assertNotRegex(service.log.read_text(), "secret|w-new")

    def test_one_who_may_not_read_may_not_change_either(self):
        for name in "TICKLINE_READ_TOKEN", "TICKLINE_APPEND_TOKEN":
            service = self.serve(store=f"{name}.db", env={name: "secret"})
            self.assertRefused(service.append("m", FIRST_MARK), 401, "unauthorized")
            self.assertRefused(service.request("DELETE", "/v1/matches/m"), 401, "unauthorized")

    def test_a_refusal_does_not_wait_for_the_body(self):
        service = self.serve(env=TOKENS)
        with socket.create_connection(("127.0.0.1", service.port), timeout=20) as client:
            client.sendall(b"POST /v1/matches/m/records HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999\r\n\r\n")
            self.assertIn(b" 401 ", client.recv(100))
        self.assertRefused(service.append("m", b"\n" * (30 << 20)), 401, "unauthorized")

    def test_without_a_write_token_it_stays_on_loopback(self):
        self.tickline("serve", "--listen", "0.0.0.0:0", status=1, env={"TICKLINE_WRITE_TOKEN": " ,"})
        self.assertIn("TICKLINE_WRITE_TOKEN", self.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_without_tokens_a_web_page_cannot_reach_it(self):
        service = self.serve("--cors-origin", "https://player.example")
        for host, status in [("localhost:1", 200), ("[::1]", 200), ("page.example", 403), ("127.0.0.1.example", 403)]:
            self.assertEqual(service.get("/v1/days", Host=host).status, status)
        for origin, status in [
            (service.url, 200),
            ("https://player.example", 200),
            ("http://page.example", 403),
            ("null", 403),
        ]:
            self.assertEqual(service.append("m", FIRST_MARK, Origin=origin).status, status)
        self.assertNotIn("Access-Control-Allow-Origin", service.get("m", Origin="http://page.example").headers)
        preflight = service.request("OPTIONS", "/v1/matches/m/seek", Origin="https://player.example")
        self.assertEqual(
            (preflight.status, preflight.headers["Access-Control-Allow-Origin"]), (204, "https://player.example")
        )

    def test_https(self):
        cert, key = self.certificate()
        url = self.serve("--tls-cert", cert, "--tls-key", key, env=TOKENS).url + "/v1/matches/m"
        self.assertTrue(url.startswith("https://"))
        self.tickline("push", GOLDEN, url, status=1, env={"TICKLINE_TOKEN": "a-secret"})
        self.assertIn("certificate", self.stderr)
        self.tickline("push", GOLDEN, url, status=1, env={"CURL_CA_BUNDLE": str(cert)})
        self.assertIn("TICKLINE_TOKEN", self.stderr)
        self.assertIn(
            "1,717", self.tickline("push", GOLDEN, url, env={"TICKLINE_TOKEN": "a-secret", "CURL_CA_BUNDLE": str(cert)})
        )
