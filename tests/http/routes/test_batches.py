import gzip

from tests.service import GOLDEN, MARK, Case, lines

START = lines({"session_s": 0, "event": "start"}, {"session_s": 5, "x": 1})


def framed(*batches):
    bodies = [(match, seq, body.encode() if isinstance(body, str) else body) for match, seq, body in batches]
    return b"".join(f"{match} {seq} {len(body)}\n".encode() + body for match, seq, body in bodies)


class Batches(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()

    def send(self, body, **headers):
        return self.service.request(
            "POST", "/v1/batches", body, Content_Type="application/vnd.tickline.batches", **headers
        )

    def test_each_batch_has_its_own_result(self):
        late = lines({"session_s": 6}, {"session_s": 1})
        body = framed(("a", 0, START), ("b", 3, START), ("c", 0, GOLDEN.read_bytes()), ("a", 1, late), ("_", 0, MARK))
        body += framed(("a", 1, "session_s,event\n9,end\n"), ("d", 0, ""))
        results = self.send(gzip.compress(body), Content_Encoding="gzip").json["results"]
        codes = [None, "wrong_seq", None, "time_backwards", "bad_request", None, "empty_batch"]
        self.assertEqual([result.get("code") for result in results], codes)
        self.assertEqual(results[0], self.service.append("alone", START).json)
        self.assertHas(results[1], status=409, next_seq=0)
        self.assertHas(results[3], line=2)
        self.service.kill()
        self.service = self.serve()
        self.assertEqual(self.service.get("a/durations").json["match_us"], 9_000_000)
        self.assertEqual(self.service.get("c").json["digest"], results[2]["digest"])
        self.assertRefused(self.service.get("b"), 404, "no_such_match")

    def test_a_retry_stores_nothing_twice_by_either_route(self):
        body = framed(*((f"m{n}", 0, START) for n in range(2000)))
        for duplicate in False, True:
            self.assertEqual({result["duplicate"] for result in self.send(body).json["results"]}, {duplicate})
        self.assertHas(self.service.append("m7", START, query="?seq=0"), duplicate=True, next_seq=1)

    def test_a_request_that_is_too_large_or_not_framed_stores_nothing(self):
        first = framed(("a", 0, START))
        self.assertRefused(self.send(first * 2001), 413, "too_large")
        for rest in b"b 0 5\nabc", b"b 0 -1\n", b"b 0\n", b"b", b"\n":
            self.assertRefused(self.send(first + rest), 400, "bad_record", line=2)
        self.assertRefused(self.send(b""), 400, "empty_batch")
        self.assertRefused(self.service.request("POST", "/v1/batches", first), 415, "bad_media_type")
        self.assertRefused(self.service.get("a"), 404, "no_such_match")
