"""Files that people bring to the page."""

import gzip
import shutil
import signal
import subprocess
import unittest

from tests.browser import LOSE_A_REPLY, BrowserCase
from tests.formats.stand_in import Game
from tests.service import GOLDEN, ROOT, TKL

SHORT = "session,event\n0:00,start\n%d:00,end\n"


class Upload(BrowserCase):
    def open_home(self, *options, **keywords):
        self.service = self.serve(*options, **keywords)
        self.browser.get(self.service.url)

    def test_a_dropped_file_is_shown_before_it_is_stored(self):
        self.open_home()
        self.find("input[type=file]")
        data = {"items": [], "files": [str(ROOT / "fixtures/final.jsonl")], "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 200, "data": data})
        self.expect(".preview", "3:30.0 Ended")
        self.assertEqual(self.service.get("final").status, 404)
        self.press("Store")
        self.expect("tbody tr", "final Ended")

    def test_upload(self):
        self.open_home()
        self.upload("Grand final.TKL", GOLDEN.read_bytes())
        self.expect(".uploads", "Stored as Grand-final")
        self.upload("Grand final.csv.gz", gzip.compress((ROOT / "fixtures/short.csv").read_bytes()))
        self.expect(".problem", "Another match is called Grand-final")
        self.press("Store")
        self.expect("tbody tr", "Grand-final-2")
        self.assertHas(self.service.get("Grand-final"), stored=1717)

        self.choose("late.csv", "frame,session_s,event\n1,1,start\n2,0.5\n3,2\n")
        self.expect(".problem", "ine 3: time goes back", "3 │ 2,0.5")
        self.pick("backwards", "skip")
        self.press("Read it again")
        self.expect(".preview", "skips 1 record")
        self.press("Store")
        self.expect("#match-late", "Unfinished")
        self.choose("notes.docx", "PK\x03\x04")
        self.expect(".problem", "a zip archive or a spreadsheet")
        self.press("Skip this file")
        self.expect(".uploads", "Skipped.")

    def test_a_file_that_was_pushed_is_here_already_and_any_name_gives_an_id(self):
        self.open_home()
        self.tickline("push", self.write("semi.csv", SHORT % 9), f"{self.service.url}/v1/matches/semi")
        self.upload("semi.csv", SHORT % 9)
        self.expect(".uploads", "Here already, as semi")
        self.tickline("push", ROOT / "fixtures/final.jsonl", f"{self.service.url}/v1/matches/other")
        self.upload("final.jsonl", (ROOT / "fixtures/final.jsonl").read_bytes())
        self.expect(".uploads", "Here already, as other")
        for minutes, name in enumerate(["决赛.csv", "半决赛.csv", "Finále (1).csv"], 1):
            self.choose(name, SHORT % minutes)
        self.press("Store all 3")
        self.wait_until(lambda: len(self.all(".id")) == 5)
        self.assertRegex(" ".join(sorted(self.texts(".id"))), r"^Finale-1( match-[0-9a-f]{8}){2} other semi$")

    def test_a_file_adds_what_its_match_lacks_and_a_twin_may_be_stored_apart(self):
        self.open_home()
        whole = (ROOT / "fixtures/final.jsonl").read_text()
        self.service.append("final", "".join(whole.splitlines(True)[:-1]))
        self.service.put("final/tags", {"series": "a"})
        self.upload("final.jsonl", whole)
        self.expect(".uploads", "Stored as final")
        self.assertHas(self.service.get("final"), outcome="ended", tags={"series": "a"})

        self.service.put("final/annotations/clips", [{"at": {"match": 5}}])
        file = self.service.get("final/records", Accept=TKL).body
        self.service.request("DELETE", "/v1/matches/final/annotations/clips")
        self.upload("copy.tkl", file)
        self.press("Add what final lacks")
        self.wait_until(lambda: self.service.get("final/annotations/clips").status == 200)

        self.upload("heat.jsonl", whole)
        self.press("Store it as heat all the same")
        self.expect(".uploads", "Stored as heat")

    def test_a_log_is_asked_about_before_it_is_stored(self):
        self.open_home()
        self.choose("own.csv", "Tick,Millis\n0,0\n64,1000\n6400,100000\n")
        self.expect(".problem", "Say below how to read it")
        self.assertNotIn("--", self.texts(".problem")[0])
        self.pick("column Tick", "frame")
        self.pick("column Millis", "session_ms")
        self.press("Read it again")
        self.expect(".question", "no start event")
        self.find("[name=whole_match]").click()
        self.press("Read it again")
        self.expect(".preview", "1:40.0 Ended")
        self.press("Store")
        self.expect("tbody tr", "own Ended 1:40.0")

    def test_its_user_says_which_column_is_which(self):
        self.open_home()
        self.choose("sheet.csv", "Time,Event,Label\n0:00,kick-off,start\n30:00,whistle,end\n")
        self.expect(".problem", "Say below how to read it")
        self.find("summary").click()
        for column, field in ("Time", "session"), ("Event", "label"), ("Label", "event"):
            self.pick(f"column {column}", field)
        self.press("Read it again")
        self.expect(".preview", "30:00.0 Ended")

    def test_a_wrong_zone_is_mended_by_replacing_the_match(self):
        self.open_home()
        for zone in "UTC", "Europe/Berlin":
            self.choose("server.log", (ROOT / "fixtures/match.log").read_bytes())
            self.expect(".question", "no time zone")
            self.assertEqual(self.all(".question ~ * button.main"), [])
            self.find(".question [name=zone]").send_keys(zone, "\n")
            self.press("Store")
            self.expect(".uploads", "Stored as server")
        self.press("Replace server")
        self.wait_until(lambda: self.texts(".uploads")[0].count("Stored as server") == 2)
        wanted = self.tickline("info", "server.log", "--zone", "Europe/Berlin")
        self.assertIn(self.service.get("server").json["start_utc"], wanted)

    def test_the_zone_stays_in_sight_beside_the_next_question(self):
        self.open_home()
        self.choose("local.csv", "utc\n2026-03-01 20:00:00\n2026-03-01 20:30:00\n")
        self.enter("zone", "Asia/Tokyo")
        self.expect(".question", "no start event")
        self.assertTrue(self.find("[name=zone]").is_displayed())

    def test_every_match_of_a_log_is_shown_and_one_can_be_left_out(self):
        self.open_home()
        game = Game().load("de_nuke").restart().play(2).finish().load("de_train", 60).restart().play(3).finish()
        self.choose("lan.log", game.text())
        self.enter("zone", "UTC")
        self.expect(".preview", "de_nuke", "de_train")
        self.press("Leave out")
        self.press("Store")
        self.wait_until(lambda: self.texts(".id") == ["lan-2"])
        self.assertFalse(self.is_held())

    def test_a_lost_reply_is_looked_into(self):
        self.open_home()
        for is_sent, said in (False, "No reply came, and the match is not stored"), (True, "Stored as m"):
            self.browser.execute_script(LOSE_A_REPLY, "/merge", is_sent)
            self.press("Store") if is_sent else self.upload("m.csv", SHORT % 1)
            self.expect(".uploads", said)
            self.assertEqual(self.service.get("m").status == 200, is_sent)

    def test_an_upload_is_cancelled(self):
        self.open_home()
        self.choose("final.jsonl", (ROOT / "fixtures/final.jsonl").read_bytes())
        self.find(".preview")
        self.service.process.send_signal(signal.SIGSTOP)
        try:
            self.press("Store")
            self.press("Cancel")
        finally:
            self.service.process.send_signal(signal.SIGCONT)
        self.expect(".uploads", "Cancelled, and the match is not stored")
        self.assertEqual(self.service.get("final").status, 404)

    def test_files_wait_in_sight_can_be_skipped_and_outlast_a_failing_list(self):
        self.open_home("--public-reads", env={"TICKLINE_WRITE_TOKEN": "w-secret"})
        paths = [str(self.folder / self.write(f"m{number}.csv", SHORT % number)) for number in (1, 2, 3)]
        self.find("input[type=file]").send_keys("\n".join(paths))
        self.expect(".upload", "3 files are not stored yet", "needs a write or append token", "Waiting…")
        self.assertTrue(self.is_held())
        self.browser.execute_cdp_cmd("Network.enable", {})
        self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/v1/matches?*order=*"]})
        self.addCleanup(self.browser.execute_cdp_cmd, "Network.setBlockedURLs", {"urls": []})
        self.press("Skip this file")
        self.expect(".uploads li:nth-child(2)", "needs a write or append token")
        self.enter("token", "w-secret")
        self.press("Store all 2")
        self.expect(".uploads", "m1.csv Skipped.", "as m2", "as m3")
        self.expect("main > div > .problem", "does not answer")
        self.assertFalse(self.is_held())

    @unittest.skipUnless(shutil.which("soffice"), "./dev peers installs LibreOffice")
    def test_a_csv_that_libreoffice_saved(self):
        """It reads the times as times, and writes them back as its German version does, with semicolons."""
        self.write(
            "typed.csv", "Session,Event,Label\n0:00:00,start,\n0:12:00.5,pause,Café\n0:13:30,resume,\n0:34:11,end,\n"
        )
        office = ["soffice", f"-env:UserInstallation={self.folder.as_uri()}/office", "--headless"]
        for words in [
            ["--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", "ods", "typed.csv"],
            [
                "--convert-to",
                "csv:Text - txt - csv (StarCalc):59,34,76,1,,1031,true,true,true",
                "--outdir",
                "saved",
                "typed.ods",
            ],
        ]:
            subprocess.run(office + words, cwd=self.folder, check=True, capture_output=True, timeout=200)
        saved = (self.folder / "saved/typed.csv").read_bytes()
        self.assertIn(b'"Session";"Event"', saved)
        self.open_home()
        self.upload("sheet.csv", saved)
        self.expect("tbody tr", "sheet Ended 32:41.5 1:29")
