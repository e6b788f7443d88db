import gzip
import json
from concurrent.futures import ThreadPoolExecutor

from tests.service import GOLDEN, LINES, ROOT, SECOND, TKL, Case, lines

OPENING = lines({"frame": 0, "session_s": 0, "utc": "2026-03-10T23:50:00Z", "event": "start"})


class Api(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()

    def test_the_service_answers_as_the_file_does(self):
        self.assertHas(self.service.append("m", GOLDEN.read_bytes(), TKL), records=1717, next_seq=1)
        self.assertHas(self.service.get("m"), id="m", **json.loads((ROOT / "fixtures/golden.json").read_text()))
        self.assertHas(self.service.get("m/durations"), match_us=50 * SECOND, outage_us=60 * SECOND)
        self.assertEqual(
            self.service.get("m/seek?match=35").json,
            json.loads(self.tickline("seek", GOLDEN, "--match", "35", "--json")),
        )
        self.assertHas(self.service.get("m/seek?utc=2026-03-02T02:01:49+02:00"), epoch=4, frame=224)
        self.assertEqual(len(self.service.get("m/seek?frame=5").json["candidates"]), 2)
        self.assertEqual([mark["label"] for mark in self.service.get("m/marks").json["marks"]], ["but é"])
        self.assertEqual(sum(span["length_us"] for span in self.service.get("m/spans").json["spans"]), 100 * SECOND)
        self.assertEqual(self.service.get("m/records", Accept=TKL).body, GOLDEN.read_bytes())

    def test_a_long_export_is_streamed_and_gives_the_same_match(self):
        times = [frame * 15625 + frame * frame % 97 for frame in range(30000)]
        self.service.append(
            "m", lines({"frame": 0, "session_us": times}, *[{"event": "mark"}] * 900, {"session_s": 500})
        )
        export = self.service.get("m/records")
        self.assertEqual(export.headers["Transfer-Encoding"], "chunked")
        rows = export.body.splitlines(keepends=True)
        for batch in (rows[:777], rows[777:]):
            copy = self.service.append("copy", gzip.compress(b"".join(batch)), Content_Encoding="gzip")
        self.assertHas(self.service.get("m"), stored=len(rows), digest=copy.json["digest"])
        self.assertEqual(len(self.service.get("copy/marks").json["marks"]), 900)

    def test_an_export_can_begin_after_any_record(self):
        self.service.append("m", GOLDEN.read_bytes(), TKL)
        records = self.service.get("m/records").body.splitlines()
        for after in [*range(12), 1023, 1030, *range(1705, 1720)]:
            self.assertEqual(self.service.get(f"m/records?after={after}").body.splitlines(), records[after:], after)
        self.assertRefused(self.service.get("m/records?after=1", Accept=TKL), 400, "bad_request")

    def test_a_body_is_inspected_as_a_file_is_and_not_stored(self):
        reply = self.service.request("POST", "/v1/inspect", GOLDEN.read_bytes(), Content_Type=TKL)
        self.assertEqual(reply.json["summary"], json.loads(self.tickline("info", GOLDEN, "--json")))
        reply = self.service.request("POST", "/v1/inspect", "Tick,Millis\n1,2\n", Content_Type="text/csv")
        self.assertRefused(reply, 400, "bad_record", ignored=["Tick", "Millis"])
        self.assertEqual(self.service.get("/v1/changes").json["changes"], [])

    def test_racing_retries_store_a_batch_once(self):
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(lambda _: self.service.append("m", OPENING, query="?seq=0").json, range(24)))
        self.assertEqual(sorted(reply["records"] for reply in replies), [0] * 23 + [1])
        self.assertRefused(self.service.append("m", '{"event":"end"}', query="?seq=0"), 409, "wrong_seq", next_seq=1)

    def test_a_days_percentiles_are_by_nearest_rank(self):
        for count in range(1, 42):
            length = count * 17 % 43
            self.service.append(f"m{count}", OPENING + lines({"session_us": length, "event": "end"}))
            self.service.append(f"open{count}", OPENING)
            lengths = sorted(earlier * 17 % 43 for earlier in range(1, count + 1))
            ranks = {"min": 1, "p50": -(-count // 2), "p95": -(-count * 95 // 100), "max": count}
            want = {name: lengths[rank - 1] for name, rank in ranks.items()}
            self.assertHas(self.service.get("/v1/days/2026-03-10").json["match_us"], total=sum(lengths), **want)

    def test_long_headers_and_padded_whole_numbers_are_taken(self):
        self.service.append("m", OPENING)
        self.assertHas(self.service.get("m/seek?frame=0.000", X_Pad="a" * (30 << 10)), frame=0)
        self.assertHas(self.service.append("m", '{"frame":"5.000","session_s":1}', X_Pad="a" * (30 << 10)), records=1)

    def test_a_refused_batch_stores_nothing(self):
        record = '{"frame":1,"session_s":1,"x_pad":"%s"}\n' % ("a" * (1 << 20))
        for body, kind, headers, status, code in [
            (OPENING + '{"frame":-1}', LINES, {}, 409, "frame_backwards"),
            (OPENING + record, LINES, {}, 413, "too_large"),
            (b"\n" * (33 << 20), "text/csv", {}, 413, "too_large"),
            (iter([b"\n" * (11 << 20)] * 3), "text/csv", {}, 413, "too_large"),
            (gzip.compress(b"\n" * (33 << 20)), "text/csv", {"Content_Encoding": "gzip"}, 413, "too_large"),
            (gzip.compress(OPENING.encode())[:-1], "application/json", {"Content_Encoding": "gzip"}, 400, "bad_record"),
            (gzip.compress(OPENING.encode()), "application/json", {}, 400, "bad_record"),
            (OPENING, "application/json", {"Content_Encoding": "br"}, 415, "bad_media_type"),
            (OPENING, "text/plain", {}, 415, "bad_media_type"),
            (GOLDEN.read_bytes()[:-30], TKL, {}, 400, "bad_record"),
            (b"", "text/csv", {}, 400, "empty_batch"),
        ]:
            self.assertRefused(self.service.append("m", body, kind, **headers), status, code)
            self.assertRefused(self.service.get("m"), 404, "no_such_match")

    def test_an_unknown_transfer_coding_is_refused(self):
        self.assertRefused(self.service.append("m", OPENING, Transfer_Encoding="gzip"), 400, "bad_request")
        self.assertRefused(self.service.get("m"), 404, "no_such_match")

    def test_bad_requests_are_told_apart(self):
        self.service.append("m", OPENING)
        for target in [
            "m/seek",
            "m/seek?match=1&frame=1",
            "m/seek?match=1&epoch=0",
            "m/seek?match=%zz",
            "m%00x",
            "m%2Fspans",
            "m?pretty",
            "/v1/matches?limit=1&limit=2",
            "/v1/matches?LIMIT=1",
            "/v1/days?from=soon",
        ]:
            self.assertRefused(self.service.get(target), 400, "bad_request")
        self.assertRefused(self.service.get("m/seek?match=1"), 404, "not_recorded")
        self.assertRefused(self.service.get("m/"), 404, "no_such_route")
        self.assertEqual(self.service.request("PUT", "/v1/matches/m").headers["Allow"], "GET, HEAD, DELETE")
        self.assertEqual(self.service.request("HEAD", "/v1/matches/m").status, 200)

    def test_days_follow_appends_restores_and_deletes(self):
        def played():
            return {day["day"]: day["played_us"] // SECOND for day in self.service.get("/v1/days").json["days"]}

        self.service.append("m", OPENING + lines({"session_s": 900}))
        self.assertEqual(played(), {"2026-03-10": 600, "2026-03-11": 300})
        self.service.append("m", lines({"event": "restore", "match_s": 500}, {"event": "end"}))
        self.assertEqual(played(), {"2026-03-10": 500})
        self.assertEqual(self.service.get("/v1/days/2026-03-10").json["match_us"]["p95"], 500 * SECOND)
        self.assertEqual(self.service.request("DELETE", "/v1/matches/m").status, 204)
        self.assertEqual(played(), {})

    def test_lists_are_paged_in_byte_order(self):
        for name in ["a_b", "a-b", "B", "a"]:
            self.service.append(name, OPENING)
        first = self.service.get("/v1/matches?limit=2").json
        second = self.service.get(f"/v1/matches?limit=2&day=2026-03-10&after={first['next']}").json
        self.assertEqual([match["id"] for match in first["matches"] + second["matches"]], ["B", "a", "a-b", "a_b"])
        self.assertIsNone(second["next"])
        self.assertHas(self.service.get("B"), **first["matches"][0])
