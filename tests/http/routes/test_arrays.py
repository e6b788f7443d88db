"""Seeks as arrays, held equal to whole seeks."""
from random import Random

from tests.bindings.conformance import START_US, random_log
from tests.service import ROOT, SECOND, Case, lines

COLUMNS = """match_us frame epoch session_us logic_us recorded_us utc period elapsed_us hud_us hud_label phase paused
    superseded""".split()


class Arrays(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", (ROOT / "fixtures/final.jsonl").read_text())

    def send(self, body, query=""):
        return self.service.request("POST", f"/v1/matches/m/map{query}", body, Content_Type="application/json")

    def test_every_column_is_that_of_whole_seeks(self):
        codes = set()
        for seed, clock in enumerate(["frame", "session_us", "match_us", "logic_us", "recorded_us", "utc_us"] * 2):
            draw, match, snap = Random(seed), f"m{seed}", "snap=true" if seed % 4 == 3 else "snap=false"
            self.service.append(match, random_log(draw))
            most, first = 5000 if clock == "frame" else 60 * SECOND, START_US * (clock == "utc_us")
            arrays = {clock: [first + draw.randrange(-9, most) for _ in range(draw.choice([1, 1024, 1025, 2100]))]}
            if seed in (6, 7):
                arrays["epoch"] = [draw.choice([None, 0, 1]) for _ in arrays[clock]]
            seeks = [dict(zip(arrays, row)) for row in zip(*arrays.values())]
            answers = self.service.seek_many(match, seeks, f"?{snap}").json["answers"]
            expected = {name: [answer.get(name) for answer in answers] for name in [*COLUMNS, "code"]}
            self.assertEqual(self.service.post(f"{match}/map?to={','.join(COLUMNS)}&{snap}", arrays).json, expected)
            codes.update(expected["code"])
        self.assertEqual(codes, {None, "ambiguous", "not_recorded"})

    def test_values_are_spelt_as_in_a_seek(self):
        for body in [
            '{"match_us":[90000000,null]}',
            '\ufeff {\n "match_s" : [ 9e1 ,\r\n null ]\n}\n',
            '{"match": ["1:30", null]}',
            '{"frame": [8960.0, null], "epoch": [0, null]}',
            '{"utc": ["2026-03-02T00:59:20\\u002B01:00", null]}',
        ]:
            answer = {"match_us": [90 * SECOND, None], "code": [None, "not_recorded"]}
            self.assertEqual(self.send(body, "?snap=true").json, answer, body)
        self.assertEqual(self.send('{"frame": []}', "?to=utc,code,utc").json, {"utc": [], "code": []})
        self.assertEqual(self.send('{"match": [0]}', "?to=utc_us").json["utc_us"], [1_772_409_440 * SECOND])

    def test_a_label_stays_text(self):
        label = 'a "b"\\, é'
        records = {"session_s": 0, "event": "start"}, {"session_s": 0, "event": "period", "label": label}
        self.service.append("q", lines(*records))
        self.assertEqual(self.service.post("q/map?to=period", {"match": [0]}).json["period"], [label])

    def test_a_bad_request_names_its_cause(self):
        for body, query, cause in [
            ('[{"frame": 1}]', "", "no object of arrays"),
            ('{"frame": 1}', "", "no object of arrays"),
            ('{"frame": [1 2]}', "", "no object of arrays"),
            ('{"frame": [1]} 2', "", "no object of arrays"),
            ('{"frame": [1]', "", "no object of arrays"),
            ('{"frame": [1,]}', "", "JSON is invalid"),
            ('{"frame": [1.5]}', "", "has a fraction"),
            ('{"frame": [true]}', "", "wrong type"),
            ('{"frame": [1], "match": [1]}', "", "name one clock"),
            ('{"frame": [1, 2], "epoch": [0]}', "", "one for each"),
            ('{"frame": [1], "epoch": [-1]}', "", "epoch is negative"),
            ('{"match": [1], "epoch": [0]}', "", "epoch goes only with"),
            ('{"epoch": [0]}', "", "no clock"),
            ('{"hud": [47]}', "", "post whole seeks"),
            ('{"frame": [1]}', "?to=match", "list any of match_us, frame"),
        ]:
            reply = self.send(body, query)
            self.assertEqual(reply.status, 400, body)
            self.assertIn(cause, reply.json["detail"])
        self.assertEqual(self.send('{"frame": [1, 2, "x"]}').json["line"], 3)
        self.assertEqual(self.service.post("m/map", {"frame": [1] * 100_001}).json["code"], "too_large")
