"""A match travels as one file: with its tags, doubts, videos, annotations, claims and trail."""

import json
import random
import shutil

from tests.postgres import sql
from tests.service import LINES, POSTGRES_URL, ROOT, SECOND, TKL, Case, lines

KEY = "0123456789abcdef" * 4
LATE_LOG = "".join((ROOT / "fixtures/match.log").read_text().splitlines(keepends=True)[16:])
VIDEO = {"url": "https://video.example/a.mp4", "points": [{"video": 5, "match": 0}]}
ROUTES = "versions spans events tags videos/vod annotations/kills clients/red/claims".split()


def everything(service, match="m"):
    summary = service.get(match).json | {"id": None, "next_seq": None}
    versions = [service.get(f"{match}/records?version={version}").body for version in range(summary["version"] + 1)]
    return summary, versions, [service.get(f"{match}/{route}").body for route in ROUTES]


class Whole(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.url = f"{self.service.url}/v1/matches/m"
        self.tickline("push", self.write("late.log", LATE_LOG), self.url, "--zone", "UTC")

    def attach(self):
        kills = '{"at":{"match":3},"label":"ace","data":{"by":76561198000000000123}}'
        for reply in [
            self.service.put("m/videos/vod", VIDEO),
            self.service.request("PUT", "/v1/matches/m/annotations/kills", kills, Content_Type=LINES),
            self.service.claim("m", "red", (ROOT / "fixtures/claims.csv").read_bytes()),
            self.service.correct("m", {"relabel": 1, "label": "pistol"}, query="?by=referee"),
        ]:
            self.assertEqual(reply.status, 200, reply.body)

    def file(self, match="m"):
        return self.service.get(f"{match}/records", Accept=TKL).body

    def test_it_arrives_as_it_left(self):
        self.attach()
        other = self.serve(store="other.db")
        self.tickline("import", self.url, "-o", "m.tkl")
        self.tickline("push", "m.tkl", f"{other.url}/v1/matches/from-file")
        self.tickline("push", self.url, f"{other.url}/v1/matches/from-service")
        other.append("posted", self.file(), TKL)
        for match in "from-file", "from-service", "posted":
            self.assertEqual(everything(other, match), everything(self.service))
            self.assertHas(other.merge(match, self.file()), changed=False, warnings=[])
        self.assertEqual(other.correct("posted", revert=0).status, 200)
        other.kill()
        self.assertEqual(everything(self.serve(store="other.db"), "from-file"), everything(self.service))

    def test_a_file_answers_as_the_service_does(self):
        self.attach()
        self.write("m.tkl", self.file())
        served = self.service.get("m").json
        del served["original"]
        self.assertEqual(json.loads(self.tickline("info", "m.tkl", "--json")), served | {"id": None, "next_seq": None})
        self.assertIn("doubt no_start", self.stderr)
        self.assertEqual(json.loads(self.tickline("versions", "m.tkl", "--json")), self.service.get("m/versions").json)
        self.assertHas(
            json.loads(self.tickline("seek", "m.tkl", "--match", "1", "--in", "vod", "--json")), video_us=6 * SECOND
        )
        chapters = self.tickline(
            "chapters", "m.tkl", "--format", "webvtt", "--in", "vod", "--from", "annotations:kills"
        )
        self.assertEqual(
            chapters, self.service.get("m/chapters?format=webvtt&in=vod&from=annotations:kills").body.decode()
        )
        self.assertIn("ace", chapters)

    def test_the_golden_file_archive_and_store_open_whole(self):
        self.service.merge("whole", (ROOT / "fixtures/golden-v3-whole.tkl").read_bytes())
        services = [self.service, self.serve(store="unarchived.db")]
        self.tickline("unarchive", ROOT / "fixtures/golden-archive-v3", services[1].url)
        for sqlite, postgres in (7, 3), (8, 4):
            store = self.store(f"golden{sqlite}")
            if POSTGRES_URL:
                sql(store, (ROOT / f"fixtures/golden-postgres-v{postgres}.sql").read_text())
            else:
                shutil.copy(ROOT / f"fixtures/golden-v{sqlite}.db", store)
            services.append(self.serve(store=str(store)))
        for service in services:
            listed, summary = service.get("/v1/matches?prefix=whole").json["matches"], service.get("whole").json
            self.assertHas(summary, **listed[0])
            self.assertHas(service.get("whole"), version=1, doubts=1, claims=16, tags={"game": "csgo"})
            self.assertHas(service.get("whole/versions").json["versions"][1], by="referee", reason="why")
            self.assertHas(service.get("whole/seek?match=1&in=vod"), video_us=6 * SECOND)
            self.assertIn(b'"data":{"by":76561198000000000123}', service.get("whole/annotations/kills").body)
            self.assertEqual(everything(service, "whole"), everything(self.service, "whole"))

    def test_it_arrives_whole_or_not_at_all(self):
        self.attach()
        whole, draw = self.file(), random.Random(1)
        for _ in range(60):
            damaged = bytearray(whole)
            damaged[draw.randrange(12, len(whole) - 60)] ^= 1 << draw.randrange(8)
            self.assertEqual(self.service.merge("copy", bytes(damaged)).status, 400)
        self.assertEqual(self.service.merge("copy", whole[: len(whole) // 2]).status, 400)
        self.assertEqual(self.service.get("copy").status, 404)

    def test_a_correction_of_a_file_reaches_the_service_with_its_reason(self):
        self.attach()
        self.tickline(
            "correct", self.write("m.tkl", self.file()), "--reason", "offline", "--settle", "no_start", "-o", "a.tkl"
        )
        self.tickline("correct", "a.tkl", "--reason", "no", "--revert", "0", "-o", "b.tkl")
        before = everything(self.service)[1]
        for file, doubts, reasons in ("a.tkl", 0, ["why", "offline"]), ("b.tkl", 1, ["why", "offline", "no"]):
            self.tickline("push", file, self.url)
            self.assertHas(self.service.get("m"), doubts=doubts)
            self.assertEqual([each["reason"] for each in self.service.get("m/versions").json["versions"][1:]], reasons)
            self.assertEqual(everything(self.service)[1][:2], before)
        self.tickline("correct", "m.tkl", "--reason", "rival", "--drop", "1", "-o", "c.tkl")
        self.tickline("push", "c.tkl", self.url, status=1)

    def test_annotations_and_claims_that_have_grown_are_added_to(self):
        self.attach()
        self.service.merge("copy", self.file())
        self.service.post("m/annotations/kills", [{"at": {"match": 1}}])
        self.service.claim("m", "red", "received_us,claimed_us,offset_us\n99000000000,99000000000,0\n")
        self.assertHas(self.service.merge("copy", self.file()), changed=True, records=0, warnings=[])
        self.assertEqual(everything(self.service, "copy"), everything(self.service))

    def test_a_signed_token_cannot_forge_a_trail(self):
        self.attach()
        env = {"TICKLINE_SIGNING_KEY": KEY, "TICKLINE_WRITE_TOKEN": "admin"}
        guarded = self.serve("--public-reads", store="guarded.db", env=env)

        def bearer(may):
            token = self.tickline("token", "--may", may, "--match", "*", "--expires", "1h", "--sub", "desk", env=env)
            return {"Authorization": f"Bearer {token.strip()}"}

        guarded.merge("own", self.file(), Authorization="Bearer admin")
        self.assertHas(guarded.get("own/versions").json["versions"][1], by="referee", brought=None)
        for send, match in (guarded.merge, "merged"), (guarded.append, "posted"):
            send(match, self.file(), TKL, **bearer("append"))
            self.assertHas(guarded.get(f"{match}/versions").json["versions"][1]["brought"], by="desk")
        guarded.merge("recorded", LATE_LOG, "application/octet-stream", "?zone=UTC", **bearer("append"))
        self.assertRefused(guarded.merge("recorded", self.file(), **bearer("append")), 401, "unauthorized")
        self.assertHas(guarded.merge("recorded", self.file(), **bearer("write")), version=1)

        self.tickline("import", "late.log", "--zone", "UTC", "-o", "true.tkl")
        self.tickline("correct", "true.tkl", "--reason", "r", "--relabel", "1", "--label", "forged", "-o", "other.tkl")
        self.service.merge("other", (self.folder / "other.tkl").read_bytes())
        records = self.service.get("other/records").body
        label = self.service.get("m/events?version=0").json["events"][1]["label"]
        back = {"relabel": 1, "label": label}
        self.service.append("forged", records)
        self.service.correct("forged", back)
        guarded.merge("original", LATE_LOG, "application/octet-stream", "?zone=UTC", **bearer("append"))
        self.assertEqual(self.service.get("forged").json["digest"], guarded.get("original").json["digest"])
        self.assertRefused(guarded.merge("original", self.file("forged"), **bearer("write")), 409, "conflict")

    def test_a_files_own_correction_is_not_dropped_in_silence(self):
        self.tickline(
            "correct",
            self.write("m.tkl", self.file()),
            "--reason",
            "mine",
            "--relabel",
            "1",
            "--label",
            "pistol",
            "-o",
            "a.tkl",
        )
        self.attach()
        self.tickline("push", "a.tkl", self.url)
        self.assertIn("keeps its own", self.stderr)

    def test_a_folders_file_is_removed_only_if_the_service_has_all_of_it(self):
        (self.folder / "pool").mkdir()
        self.write("pool/m.tkl", self.file())
        self.service.put("m/tags", {"game": "other"})
        self.service.append(
            "long",
            "frame,session_s,event\n0,0,start\n" + "".join(f"{n},{n},\n" for n in range(1, 99)) + "99,99,end\n",
            "text/csv",
        )
        self.write("pool/long.tkl", self.file("long"))
        self.tickline("thin", f"{self.service.url}/v1/matches/long", "--without-archive")
        self.tickline("push", "pool", self.service.url, "--remove")
        self.assertEqual(sorted(path.name for path in (self.folder / "pool").glob("*.tkl")), ["long.tkl", "m.tkl"])

    def test_a_doubt_stays_until_a_correction_settles_it(self):
        def doubted():
            return [
                (match["id"], match["doubts"]) for match in self.service.get("/v1/matches?doubts=true").json["matches"]
            ]

        self.service.append("sound", lines({"session_s": 0, "event": "start"}))
        self.service.put("m/tags", {})
        self.assertEqual(doubted(), [("m", 1)])
        self.assertHas(self.service.get("m").json["warnings"][0], code="no_start", doubt=True)
        digest = self.service.get("m").json["digest"]
        self.assertRefused(self.service.correct("m", {"settle": "cut"}), 400, "bad_record", line=1)
        self.service.correct("m", {"settle": "no_start"})
        self.tickline("push", "late.log", self.url, "--zone", "UTC")
        self.assertEqual(doubted(), [])
        self.assertHas(self.service.get("m"), warnings=[], digest=digest)
        self.assertHas(self.service.get("m?version=0"), doubts=1)
        self.assertHas(self.service.get("m/versions").json["versions"][1], edits=[{"settle": "no_start"}])
        self.service.correct("m", revert=0)
        self.assertEqual(doubted(), [("m", 1)])

    def test_a_patch_changes_only_its_own_tags(self):
        def patch(body, kind="application/json"):
            return self.service.request("PATCH", "/v1/matches/m/tags", json.dumps(body), Content_Type=kind)

        patch({"series": "final", "game": "x", "map": "b"})
        self.assertEqual(
            patch({"game": None, "map": "a"}, "application/merge-patch+json").json, {"series": "final", "map": "a"}
        )
        self.assertRefused(patch({"map": "b", "a:b": "c"}), 400, "bad_record")
        self.assertRefused(patch({f"t{number}": "" for number in range(63)}), 413, "too_large")
        self.assertEqual(
            self.service.get("/v1/matches?tag=map:a").json["matches"][0]["tags"], {"series": "final", "map": "a"}
        )
