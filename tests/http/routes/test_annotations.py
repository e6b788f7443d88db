"""Sets of annotations over HTTP."""
import json
from concurrent.futures import ThreadPoolExecutor

from tests.service import LINES, POSTGRES_URL, SECOND, Case, lines

MATCH = lines(
    {"frame": 0, "session_s": 0, "tick_rate": 10, "event": "start"},
    {"event": "period", "label": "round 1"},
    {"frame": 300, "event": "mark", "label": "plant"},
    {"frame": 1000, "event": "restore", "match": 80},
    {"frame": 1500, "event": "period", "label": "round 2"},
    {"frame": 2000},
)


def at(frame, label=None, data=None):
    return {"at": {"frame": frame}, "label": label, "data": data}


class Annotations(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", MATCH)

    def send(self, body, kind="text/csv", query="", method="PUT"):
        return self.service.request(method, f"/v1/matches/m/annotations/s{query}", body, Content_Type=kind)

    def read(self, *fields, query=""):
        annotations = self.service.get(f"m/annotations/s{query}").json["annotations"]
        return [tuple(annotation[field] for field in fields) for annotation in annotations]

    def test_data_comes_back_as_it_was_written(self):
        data = r'{"id":76561198000000000123,"x":1.10,"s":"a \" \\ b\u0000<\/script>","l":[1e2,{}]}'
        spaced = data.replace(',"', ' ,\n "')
        reply = self.send(f'[{{"data": {spaced}, "x_own": 1, "at": {{"frame": 900}}}}]', "application/json")
        self.assertHas(reply, count=1, ignored=["x_own"])
        self.assertIn(f'"label":null,"data":{data}}}', self.service.get("m/annotations/s").body.decode())
        self.assertEqual(self.read("superseded"), [(True,)])
        export = self.service.get("m/annotations/s", Accept=LINES).body
        digest = self.service.get("m").json["annotations"]
        self.send(export, LINES)
        self.assertHas(self.service.get("m"), annotations=digest, version=0, next_seq=1)

    def test_a_table_gives_one_set_however_it_was_saved(self):
        want = [(5, None, {"note": "007"}), (20, "awp", {"note": 'a, "b"', "who": "=1+1"})]
        for body, query in [
            ('tick,weapon,note,who\n20,awp,"a, ""b""",=1+1\n5,,007\n', "?by=frame=tick&label=weapon"),
            ('\ufeffKills\r\n\r\nFrame;Label;note;who\r\n20; awp ;"a, ""b""";=1+1\r\n;;;\r\n5;;007;\r\n', ""),
            ('note\twho\tlabel\tsession_s\n"a, ""b"""\t=1+1\tawp\t2,0\n007\t\t\t0,5', ""),
        ]:
            self.assertHas(self.send(body, query=query), count=2)
            self.assertEqual(self.read("frame", "label", "data"), want)

    def test_a_bad_one_refuses_the_body(self):
        self.send(lines(at(1)), LINES)
        for body, kind, status, code, line in [
            (lines(at(1)) + "\n" + lines(at(9999)), LINES, 404, "not_recorded", 3),
            (json.dumps([at(1), {"label": "x"}]), "application/json", 400, "bad_record", 2),
            (json.dumps([at(1), at(1, 5)]), "application/json", 400, "bad_record", 2),
            (json.dumps([at(1, "x" * 257)]), "application/json", 400, "bad_record", 1),
            (json.dumps([at(1, data="x" * 2046), at(1, data="x" * 2047)]), "application/json", 413, "too_large", 2),
            (json.dumps([at(1, data="x" * 2_000_000)]), "application/json", 413, "too_large", 1),
            ('[{"at": {"frame": 1}, "data": 1, "data": 2}]', "application/json", 400, "bad_record", 1),
            ('[{"at": {"frame": 1},}]', "application/json", 400, "bad_record", 1),
            ('[{"at": {"frame": 1}}', "application/json", 400, "bad_record", 2),
            ("frame,utc\n1,2026-03-01T00:00:00Z\n", "text/csv", 400, "bad_record", 1),
            ("frame,a,a\n1,2,3\n", "text/csv", 400, "bad_record", 2),
            ("frame,a\n1,2\n1,2,3\n", "text/csv", 400, "bad_record", 3),
            (b"frame,a\n1,\xe9\n", "text/csv", 400, "bad_record", 2),
            ("tick\n1\n", "text/csv", 400, "bad_record", 1),
            ("", LINES, 400, "empty_batch", "absent"),
        ]:
            self.assertRefused(self.send(body, kind), status, code, line=line)
        self.assertRefused(self.send(lines(at(1)), LINES, "?by=frame=tick"), 400, "bad_request")
        self.assertEqual(self.read("frame"), [(1,)])

    def test_seq_makes_a_retry_safe_and_put_and_delete_reset_it(self):
        for reset in lambda: self.send("[]", LINES), lambda: self.service.request(
            "DELETE", "/v1/matches/m/annotations/s"
        ):
            reset()
            self.assertHas(self.send(lines(at(1)), LINES, "?seq=0", "POST"), count=1, duplicate=False, next_seq=1)
            self.assertHas(self.send(lines(at(1)), LINES, "?seq=0", "POST"), count=1, duplicate=True)
            self.assertRefused(self.send(lines(at(2)), LINES, "?seq=0", "POST"), 409, "wrong_seq", next_seq=1)
        self.assertRefused(self.send("[]", LINES, method="POST"), 400, "empty_batch")
        self.assertRefused(self.service.get("m/annotations/other"), 404, "no_such_set")
        self.assertRefused(self.service.put("other/annotations/s", []), 404, "no_such_match")

    def test_a_set_is_read_by_range_label_and_page_with_links(self):
        self.service.put("m/annotations/s", [at(frame, "odd" if frame % 2 else None) for frame in range(9, 0, -1)])
        self.assertEqual(self.read("frame", query="?from_us=300000&to_us=700000&label=odd"), [(3,), (5,), (7,)])
        page = self.service.get("m/annotations/s?limit=5").json
        self.service.post("m/annotations/s", [at(0), at(5, "late")])
        rest = self.service.get(f"m/annotations/s?limit=5&after={page['next']}").json
        self.assertEqual(([each["frame"] for each in rest["annotations"]], rest["next"]), ([5, 6, 7, 8, 9], None))
        self.service.put("m/videos/v", {"url": "https://video.example/v", "points": [{"video": 100, "frame": 0}]})
        self.assertEqual(self.read("video_us", query="?in=v&limit=1"), [(100 * SECOND,)])
        self.assertHas(self.service.get("m/marks?in=v").json["marks"][0], video_url="https://video.example/v#t=130")
        self.assertHas(self.service.get("m/periods?in=v").json["periods"][1], video_us=250 * SECOND)
        self.assertRefused(self.service.get("m/marks?in=other"), 404, "no_such_video")

    def test_chapters_come_from_chosen_sources(self):
        self.service.put("m/annotations/s", [at(600, "ace <b>"), at(900, "taken back")])
        chapters = self.service.get("m/chapters?format=youtube&from=periods,annotations:s").body.decode()
        self.assertEqual(chapters, "00:00 round 1\n01:00 ace (b)\n02:30 round 2\n")
        self.assertRefused(self.service.get("m/chapters?format=youtube&from=s"), 400, "bad_request")
        self.assertRefused(self.service.get("m/chapters?format=youtube&from=annotations:t"), 404, "no_such_set")

    def test_a_match_holds_32_sets_and_100000_annotations(self):
        self.assertHas(self.send("frame\n" + "7\n" * 100_000), count=100_000)
        self.assertRefused(self.service.put("m/annotations/t", [at(1)]), 413, "too_large")
        for number in range(31):
            self.assertHas(self.service.put(f"m/annotations/t{number}", []), count=0)
        self.assertRefused(self.service.put("m/annotations/t", []), 413, "too_large")
        self.assertHas(self.send("frame\n" + "8\n" * 100_000), count=100_000)
        self.assertHas(self.service.get("m/annotations").json["sets"][0], name="s", count=100_000)

    def test_a_set_that_is_being_replaced_is_read_whole(self):
        other = self.serve() if POSTGRES_URL else self.service
        self.service.put("m/annotations/s", [at(0)] * 3)
        with ThreadPoolExecutor(4) as pool:
            writes = pool.submit(lambda: [other.put("m/annotations/s", [at(i)] * 3).status for i in range(150)])
            for frames in pool.map(lambda _: self.read("frame"), range(300)):
                self.assertEqual(frames, frames[:1] * 3)
            self.assertEqual(set(writes.result()), {200})
