"""Corrections and annotations from the command line, and what they mean to push and to the archive."""
import json

from tests.service import LINES, ROOT, SECOND, TICKLINE, Case, lines

LOG = lines(
    {"frame": 0, "session_s": 0, "tick_rate": 10, "utc": "2026-03-01T23:50:00Z", "event": "start"},
    {"frame": 600, "session_s": 60, "event": "pause", "label": "tactical\x1b[2J"},
    {"frame": 1800, "session_s": 180, "event": "resume"},
    {"frame": 12000, "session_s": 1200, "event": "end"},
)
RULING = [
    "--reason",
    "wrong team\x1b[2J",
    "--relabel",
    "1",
    "--label",
    "technical",
    "--move",
    "2",
    "--to",
    "frame=1200",
]


class Commands(Case):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.url = f"{self.service.url}/v1/matches/m"
        self.tickline("push", self.write("m.jsonl", LOG), self.url)

    def test_a_corrected_file_keeps_its_tags(self):
        edit = "--reason", "why", "--relabel", "0", "--label", "x"
        self.tickline("correct", ROOT / "fixtures/match.log", "--zone", "UTC", *edit, "-o", "c.tkl")
        tags = [
            json.loads(self.tickline("info", file, "--json"))["tags"] for file in (ROOT / "fixtures/match.log", "c.tkl")
        ]
        self.assertTrue(tags[0] == tags[1] != {})

    def test_a_file_and_a_url_are_corrected_alike(self):
        self.assertRegex(self.tickline("events", "m.jsonl"), r"\n +1  pause +1:00 .*  tactical\W\[2J\n")
        penalty = ["--add", "restore", "--with", "match=19:05", "--with", "paused=false", "--at", "session=20:00"]
        for target in ["m.jsonl", "--dry-run"], [self.url, "--dry-run"], ["m.jsonl", "-o", "fixed.tkl"], [self.url]:
            self.assertRegex(self.tickline("correct", *target, *RULING, *penalty), r"Official duration +18:00 +19:05\n")
        self.assertHas(self.service.get("m"), digest=json.loads(self.tickline("info", "fixed.tkl", "--json"))["digest"])
        self.assertEqual(json.loads(self.tickline("events", "fixed.tkl", "--json")), self.service.get("m/events").json)
        self.tickline("correct", self.url, "--edits", self.write("e.json", '\ufeff[{"drop": 1}]'), "--reason", "stray")
        self.assertIn("event 2 (resume) changes nothing", self.stderr)
        self.tickline("correct", self.url, "--revert", "0", "--reason", "appeal", "--if-version", "2")
        trail = self.tickline("versions", self.url)
        self.assertRegex(
            trail, r"(?s)Version 0: .*18:00.*wrong team.*technical.*Version 3: .*appeal\n +back to version 0"
        )
        self.assertNotIn("\x1b", trail)

    def test_bad_usage_changes_nothing(self):
        for words in [
            [self.url, "--drop", "1"],
            [self.url, "--reason", "x"],
            [self.url, "--reason", "x", "--drop", "1", "--revert", "0"],
            [self.url, "--reason", "x", "--drop", "1", "--label", "y"],
            [self.url, "--reason", "x", "--move", "1", "--to", "26:31"],
            ["m.jsonl", "--reason", "x", "--drop", "1"],
            ["m.jsonl", "--reason", "x", "--drop", "1", "-o", "m.jsonl"],
        ]:
            self.tickline("correct", *words, status=2)
        self.assertHas(self.service.get("m"), version=0)

    def test_pushing_a_version_again_sends_nothing(self):
        self.tickline("correct", self.url, *RULING)
        self.tickline("import", self.url, "-o", "first.tkl")
        self.service.correct("m", revert=0)
        self.service.correct("m", {"drop": 3})
        for _ in "before", "after":
            self.assertRegex(self.tickline("push", "m.jsonl", self.url), "(?s)Sent 0 .* is version 0 .* at version 3")
            self.assertRegex(self.tickline("push", "first.tkl", self.url), "(?s)Sent 0 .* is version 1 ")
            self.assertHas(self.service.get("m"), outcome=None)
            self.service.append("m", lines({"session_s": 1300}))
        self.tickline("push", self.write("other.jsonl", LOG.replace("180", "181")), self.url, status=1)

    def test_frames_after_the_end_go_on_arriving_through_corrections(self):
        log = self.folder / "m.jsonl"
        log.write_text(LOG + lines({"frame": 12001, "session_s": 1201}))
        follower = self.spawn(TICKLINE, "push", "--follow", "m.jsonl", self.url)
        for number, more in enumerate([{"session_s": 1300}, {"epoch": 1, "frame": 0, "session_s": 0}, {"frame": 5}]):
            self.wait_until(lambda: self.service.get("m").json["next_seq"] == number + 2)
            self.service.correct("m", {"add": {"event": "mark"}, "at": {"recorded": "1:00:00", "snap": True}})
            with log.open("a") as out:
                out.write(lines(more))
        self.assertEqual(follower.wait(60), 0)
        self.assertHas(self.service.get("m"), version=3, frames=7)

    def test_a_table_is_stored_as_a_set(self):
        table = self.write("kills.csv", "tick,weapon,who\n300,awp,a\n9000,knife,b\n")
        out = self.tickline("annotate", self.url, table, "--by", "frame=tick", "--set", "kills", "--label", "weapon")
        self.assertEqual(out, "The set kills has 2 annotations.\n")
        last = self.service.get("m/annotations/kills").json["annotations"][1]
        self.assertHas(last, match_us=780 * SECOND, label="knife", data={"who": "b"})
        chapters = self.tickline("chapters", self.url, "--format", "youtube", "--from", "annotations:kills")
        self.assertEqual(chapters, "00:00 Start\n00:30 awp\n15:00 knife\n")
        self.tickline("annotate", "m.jsonl", table, "--by", "frame=tick", "--set", "kills", status=2)

    def everything(self, service):
        summary = service.get("m").json
        versions = [service.get(f"m/records?version={version}").body for version in range(summary["version"] + 1)]
        sets = [service.get(f"m/annotations/{name}").body for name in summary["annotations"]]
        return (
            summary | {"next_seq": None},
            versions,
            sets,
            service.get("m/versions").body,
            service.get("/v1/days").body,
        )

    def archived(self, folder):
        self.tickline("archive", self.service.url, folder)
        root = self.folder / folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.glob("day=*/*")}

    def test_the_archive_and_a_backup_keep_versions_and_annotations(self):
        big = '{"at":{"frame":5},"data":{"id":76561198000000000123,"pad":"%s"}}\n' % ("x" * 1000)
        for change in [
            lambda: self.service.request("PUT", "/v1/matches/m/annotations/k", big * 1200, Content_Type=LINES),
            lambda: self.service.put("m/annotations/empty", []),
            lambda: self.service.correct("m", {"move": 0, "to": {"session_s": 700.1}}),
            lambda: self.service.correct("m", revert=0),
            lambda: self.service.correct("m", {"drop": 3}),
            lambda: self.service.append("m", lines({"event": "end"}, {"frame": 13000, "session_s": 1300})),
            lambda: self.service.post("m/annotations/k", [{"at": {"frame": 13000}}]),
            lambda: self.service.correct("m", {"relabel": 1, "label": None}),
        ]:
            self.archived("a")
            self.assertEqual(change().status, 200)
        files = self.archived("a")
        self.assertEqual(files, self.archived("fresh"))
        self.assertEqual([name for name in files if "/m" in name and "matches" not in name], ["day=2026-03-01/m.tkl"])
        restored = self.serve(store="restored.db")
        for _ in "first", "again":
            self.tickline("unarchive", "a", restored.url)
            self.assertEqual(self.everything(restored), self.everything(self.service))
        self.tickline("backup", "store.db", "backup.db")
        self.assertEqual(self.everything(self.serve(store="backup.db")), self.everything(self.service))

        digest = self.service.get("m").json["digest"]
        self.service.request("DELETE", "/v1/matches/m")
        self.service.append("m", LOG.replace("180", "181"))
        self.assertEqual(self.archived("a")[f"day=2026-03-01/m~{digest}.tkl"], files["day=2026-03-01/m.tkl"])
