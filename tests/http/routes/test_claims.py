"""Clients' claims, and the verdicts on their clocks."""
import json
import random

from tests.service import SECOND, Case, lines

HEADER = "received_us,claimed_us,offset_us\n"


def claims(seconds, rate=0.0, since=0):
    chance = random.Random(since)
    for sent in range(since * SECOND, (since + seconds) * SECOND, SECOND // 5):
        yield sent + 20_000 + chance.randrange(9000), sent, -round(sent * rate)


def table(rows):
    return HEADER + "".join("%d,%d,%d\n" % row for row in rows)


class Claims(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.service.append("m", lines({"event": "start"}))

    def post(self, client, body, query="", kind="text/csv", match="m"):
        return self.service.claim(match, client, body, kind, query)

    def test_claims_come_back_whole_with_the_verdict_of_the_command_line(self):
        rows = list(claims(120, 0.05))
        for seq in range(300):
            self.assertHas(self.post("cheat", table(rows[2 * seq :][:2]), f"?seq={seq}"), claims=2, next_seq=seq + 1)
        self.assertHas(self.post("cheat", table(rows[-2:]), "?seq=299"), claims=0, duplicate=True)
        self.assertRefused(self.post("cheat", table(rows[-1:]), "?seq=299"), 409, "wrong_seq", next_seq=300)
        for epoch in range(6):  # Each restart moves the gain on by a second, which is no rate.
            self.post(
                "fair", table((a, b, -epoch * SECOND) for a, b, _ in claims(12, since=12 * epoch)), f"?epoch={epoch}"
            )
        self.service.kill()
        self.service = self.serve()
        self.assertEqual(
            [tuple(row.values())[:3] for row in self.service.get("m/clients/cheat/claims").json["claims"]], rows
        )
        cheat, fair = self.service.get("m/clients").json["clients"]
        self.assertHas(fair, client="fair", verdict="clean", claims=360, rate_ppm=None)
        self.assertHas(cheat, client="cheat", verdict="fast", epoch=0)
        evidence = self.service.get("m/clients/cheat/claims", Accept="text/csv").body
        self.assertHas(cheat, **json.loads(self.tickline("clock", "audit", "-", stdin=evidence)))
        self.service.request("DELETE", "/v1/matches/m")
        self.service.append("m", lines({"event": "start"}))
        self.assertHas(self.service.get("m/clients"), clients=[])

    def test_bad_claims_are_refused_whole(self):
        claim = {"received_us": 5, "claimed_us": -(2**53 - 1), "offset_us": 2**53 - 1, "epoch": 2}
        self.assertHas(self.post("c", json.dumps([claim | {"x_ping": 1}]), kind="application/json"), ignored=["x_ping"])
        self.assertRefused(self.post("c", HEADER + "6,1,1\n7,x,1\n"), 400, "bad_record", line=3)
        self.assertRefused(self.post("c", HEADER + "6,1\n"), 400, "bad_record", line=2)
        self.assertRefused(self.post("c", "6,1,1\n"), 400, "bad_record", line=1)
        self.assertRefused(self.post("c", HEADER + "4,1,1\n"), 409, "time_backwards", line=2)
        self.assertRefused(self.post("c", HEADER + "9,1,1\n", "?epoch=1"), 409, "stale_epoch")
        self.assertRefused(self.post("c", HEADER), 400, "empty_batch")
        self.assertRefused(self.post("c", HEADER + "9,1,1\n" * 50_001), 413, "too_large")
        self.assertRefused(self.post("c", HEADER + "9,1,1\n", match="none"), 404, "no_such_match")
        self.assertRefused(self.service.get("m/clients/other/claims"), 404, "no_such_client")
        self.assertHas(self.service.get("m/clients/c/claims"), claims=[claim])
        statuses = [self.post(f"c{i}", HEADER + "9,1,1\n").status for i in range(256)]
        self.assertEqual(statuses, [200] * 255 + [413])
