"""Signed tokens, minted by another library than the service's."""
import base64
import http.client
import json
import re
import time

import jwt

from tests.service import GOLDEN, TKL, Case, lines, description

KEY, OLD_KEY = "k" * 32, "o" * 40
ENVIRONMENT = {"TICKLINE_SIGNING_KEY": f"{KEY}, {OLD_KEY}", "TICKLINE_READ_TOKEN": "r", "TICKLINE_WRITE_TOKEN": "w"}
ADMIN = {"Authorization": "Bearer w"}
LIVE = lines({"session_us": 0, "event": "start", "utc": "2031-05-05T10:00:00Z"}, {"session_us": 5_000_000})


def bearer(may="write", match="north-*", key=KEY, algorithm="HS256", header=None, **more):
    claims = {"may": may, "match": match, "exp": int(time.time()) + 600} | more
    token = jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm, header)
    return {"Authorization": f"Bearer {token}"}


class Scopes(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve(env=ENVIRONMENT)
        self.service.append("north-1", GOLDEN.read_bytes(), TKL, **ADMIN)

    def ask_every_route(self, match, headers):
        for path, methods in description()["paths"].items():
            target = re.sub(r"{\w+}", "x", path.replace("{id}", match).replace("{day}", "2031-05-05"))
            for method, operation in methods.items():
                if "security" not in operation:
                    yield path, self.service.request(method.upper(), target, **headers)

    def test_no_route_tells_anything_of_another_match(self):
        def view():
            answers = []
            for path, reply in self.ask_every_route("south-1", bearer()):
                if "{id}" in path:
                    self.assertRefused(reply, 403, "forbidden")
                if path == "/v1/changes":
                    del reply.json["next"]
                answers.append((path, reply.status, None if path == "/v1/time" else reply.json or reply.body))
            return answers

        before = view()
        for match in "south-1", "north", "north.1", "nortg-1":
            self.assertEqual(self.service.append(match, LIVE, **ADMIN).status, 200)
        self.assertEqual(view(), before)
        self.assertEqual(self.service.get("/v1/durations", **bearer()).json["count"], 1)
        self.assertEqual(self.service.get("/v1/matches?prefix=south", **bearer()).json["matches"], [])
        self.assertEqual(self.service.get("/v1/durations", **bearer(match="*")).json["count"], 5)
        self.assertEqual(self.service.get("/v1/durations", **bearer(match="north")).json["count"], 1)
        self.assertEqual(self.service.get("/metrics", **bearer(match="*")).status, 200)

    def test_a_token_may_do_what_the_fixed_one_of_its_kind_may(self):
        fixed = self.serve(store="fixed.db", env={"TICKLINE_READ_TOKEN": "read", "TICKLINE_APPEND_TOKEN": "append"})
        for may in "read", "append":
            signed = [reply.status == 401 for _, reply in self.ask_every_route("none", bearer(may, "*"))]
            self.service, fixed = fixed, self.service
            usual = self.ask_every_route("none", {"Authorization": f"Bearer {may}"})
            self.assertEqual(signed, [reply.status == 401 for _, reply in usual])
            self.service, fixed = fixed, self.service

    def test_each_batch_of_a_request_is_held_to_the_scope(self):
        body = "".join(f"{match} 0 {len(LIVE)}\n{LIVE}" for match in ("north-2", "south-2"))
        kind = "application/vnd.tickline.batches"
        reply = self.service.request("POST", "/v1/batches", body, Content_Type=kind, **bearer("append"))
        self.assertEqual([result.get("code") for result in reply.json["results"]], [None, "forbidden"])
        self.assertEqual(self.service.get("south-2", **ADMIN).status, 404)

    def test_only_a_sound_token_in_force_is_taken(self):
        self.assertEqual(self.service.get("north-1", **bearer(key=OLD_KEY)).status, 200)
        head, _, signature = bearer("read")["Authorization"].split(".")
        widened = base64.urlsafe_b64encode(json.dumps({"may": "write", "match": "*", "exp": 2**32}).encode())
        for headers, cause in [
            (bearer(key="x" * 32), "not signed"),
            (bearer(algorithm="HS512"), "not signed"),
            (bearer(key=None, algorithm="none"), "not signed"),
            ({"Authorization": f"{head}.{widened.decode().rstrip('=')}.{signature}"}, "not signed"),
            ({"Authorization": bearer()["Authorization"][:-20]}, "not signed"),
            ({"Authorization": bearer()["Authorization"].rsplit(".", 1)[0] + "."}, "not signed"),
            (bearer(exp=int(time.time()) - 1), "expired"),
            (bearer(exp=None), "`exp`"),
            (bearer(exp=int(time.time() * 1000)), "seconds"),
            (bearer(nbf=int(time.time()) + 99), "not valid until"),
            (bearer(may="all"), "`may`"),
            (bearer(match=None), "`match`"),
            (bearer(match="no*th"), "no*th"),
            (bearer(sub=7), "`sub`"),
        ]:
            reply = self.service.get("north-1", **headers)
            self.assertRefused(reply, 401, "unauthorized")
            self.assertIn(cause, reply.json["detail"])

    def test_a_token_follows_its_rfcs_and_a_prefix_ends_at_a_separator(self):
        for headers, status in [
            (bearer(aud="tickline"), 200),
            (bearer(aud=["billing", "tickline"]), 200),
            (bearer(header={"typ": "at+jwt"}), 200),
            (bearer(aud="billing"), 401),
            (bearer(header={"crit": ["zone"], "zone": 1}), 401),
            (bearer(match="nor*"), 401),
        ]:
            self.assertEqual(self.service.get("north-1", **headers).status, status, headers)

    def test_a_signed_token_cannot_date_a_correction_and_none_has_a_blank_reason(self):
        for reason, query, status in ("why", "?made_utc=2020-01-01T00:00:00Z", 403), (" \t", "", 400), ("why", "", 200):
            body = json.dumps({"reason": reason, "revert": 0})
            target = f"/v1/matches/north-1/corrections{query}"
            reply = self.service.request("POST", target, body, Content_Type="application/json", **bearer())
            self.assertEqual(reply.status, status, reply.body)

    def test_the_holder_is_named_in_corrections_and_in_the_log(self):
        def correct(headers, query=""):
            body = json.dumps({"reason": "why", "revert": 0})
            target = f"/v1/matches/north-1/corrections{query}"
            return self.service.request("POST", target, body, Content_Type="application/json", **headers)

        correct(bearer(sub="desk 2\n"))
        correct(ADMIN, "?by=night+shift")
        self.assertRefused(correct(bearer(sub="desk 2"), "?by=desk+3"), 403, "forbidden")
        versions = self.service.get("north-1/versions", **ADMIN).json["versions"]
        self.assertEqual([version["by"] for version in versions], [None, "desk 2\n", "night shift"])
        self.wait_until(lambda: " sub=desk%202%0A\n" in self.service.log.read_text())

    def test_a_stream_and_a_wait_end_when_the_token_expires(self):
        self.service.append("north-2", LIVE, **ADMIN)
        headers = bearer("read", exp=time.time() + 2)
        connections = [http.client.HTTPConnection("127.0.0.1", self.service.port, timeout=40) for _ in range(2)]
        for connection, target in zip(connections, ["/v1/matches/north-2/live", "/v1/changes?after=now&wait=60"]):
            self.addCleanup(connection.close)
            connection.request("GET", target, headers=headers)
        self.assertIn(b"data:", connections[0].getresponse().read())
        self.assertEqual(json.load(connections[1].getresponse())["changes"], [])
        self.assertEqual(self.service.get("north-2", **headers).status, 401)

    def test_the_command_makes_a_token_and_short_keys_are_refused(self):
        words = ["token", "--may", "read", "--match", "north-*", "--expires", "2h", "--sub", "café"]
        token = self.tickline(*words, env=ENVIRONMENT).strip()
        claims = jwt.decode(token, KEY, ["HS256"])
        self.assertAlmostEqual(claims.pop("exp"), time.time() + 7200, delta=60)
        self.assertEqual(claims, {"may": "read", "match": "north-*", "sub": "café"})
        self.assertIn("north-1", self.tickline("list", self.service.url, env={"TICKLINE_TOKEN": token}))
        for command in words, ["serve", "--listen", "127.0.0.1:0"]:
            self.tickline(*command, env={"TICKLINE_SIGNING_KEY": f"{KEY},secret"}, status=2)
            self.assertIn("each needs 32", self.stderr)
        for wrong in ["--may", "read"], words[:5] + ["--expires", "soon"], words[:5] + ["--expires", "0s"]:
            self.tickline("token", *wrong[wrong[0] == "token" :], env=ENVIRONMENT, status=2)

    def test_a_key_alone_closes_reading_unless_that_is_opened(self):
        service = self.serve(store="open.db", env={"TICKLINE_SIGNING_KEY": KEY})
        self.assertRefused(service.append("north-1", LIVE), 401, "unauthorized")
        self.assertEqual(service.append("north-1", LIVE, **bearer("append")).status, 200)
        self.assertRefused(service.get("north-1"), 401, "unauthorized")
        service.stop()
        service = self.serve("--public-reads", store="open.db", env={"TICKLINE_SIGNING_KEY": KEY})
        self.assertEqual([service.get(route).status for route in ("north-1", "/metrics")], [200, 401])
        self.assertEqual(service.get("north-1", **bearer(match="south-*")).status, 403)
