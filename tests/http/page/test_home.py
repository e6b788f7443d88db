"""The home page, as people use it."""
import gzip
import os
import shutil
import signal
import subprocess
import unittest

from selenium.webdriver import Keys

from tests.browser import BrowserCase, emulate
from tests.service import GOLDEN, ROOT, lines

TOKENS = {"TICKLINE_WRITE_TOKEN": "w-secret", "TICKLINE_READ_TOKEN": "r+secret", "TICKLINE_SIGNING_KEY": "k" * 32}
SHORT = "session,event\n0:00,start\n%d:00,end\n"
IS_HELD = "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def fill(service):
    for number in range(30):
        start = {"event": "start", "session_s": 0, "utc": f"2026-03-0{1 + number % 2}T10:{number:02}:00Z"}
        service.append(f"m{number}", lines(start, {"session_s": 60, "event": "end"}))


class Home(BrowserCase):
    def test_an_empty_service_says_how_to_record_and_that_works(self):
        self.browser.get(self.serve().url)
        self.expect("h1", "No matches yet")
        subprocess.run(["bash", "-ec", self.find("pre").text], check=True, capture_output=True)
        self.expect("tbody tr", "first Ended 32:41.0 1:30")

    def test_a_dropped_file_is_uploaded(self):
        service = self.serve()
        self.browser.get(service.url)
        self.find("input[type=file]")
        data = {"items": [], "files": [str(ROOT / "fixtures/final.jsonl")], "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 200, "data": data})
        self.expect("tbody tr", "final Ended")

    def test_upload(self):
        service = self.serve()
        self.browser.get(service.url)
        self.choose("Grand final.TKL", GOLDEN.read_bytes())
        self.expect(".uploads", "Stored 1,717 records as Grand-final")
        self.expect("tbody tr", "Grand-final Ended")
        self.choose("Grand final.csv.gz", gzip.compress((ROOT / "fixtures/short.csv").read_bytes()))
        self.expect(".problem", "Another match is called Grand-final")
        self.press("Upload")
        self.expect("tbody tr", "Grand-final-2")
        self.assertHas(service.get("Grand-final"), stored=1717)

        self.choose("late.csv", "frame,session_s,event\n1,1,start\n2,0.5\n3,2\n")
        self.expect(".problem", "ine 3: time goes back", "3 │ 2,0.5")
        self.pick("backwards", "skip")
        self.press("Upload")
        self.expect(".uploads", "Stored 2 records as late. Skipped 1 record")
        self.choose("notes.docx", "PK\x03\x04")
        self.expect(".problem", "a zip archive or a spreadsheet")
        self.press("Skip this file")
        self.expect(".uploads", "Skipped.")

    def test_a_file_that_was_pushed_is_here_already_and_any_name_gives_an_id(self):
        service = self.serve()
        self.tickline("push", self.write("semi.csv", SHORT % 9), f"{service.url}/v1/matches/semi")
        self.browser.get(service.url)
        self.choose("semi.csv", SHORT % 9)
        self.expect(".uploads", "Here already, as semi")
        self.tickline("push", ROOT / "fixtures/final.jsonl", f"{service.url}/v1/matches/other")
        self.choose("final.jsonl", (ROOT / "fixtures/final.jsonl").read_bytes())
        self.expect(".uploads", "Here already, as other")
        for minutes, name in enumerate(["决赛.csv", "半决赛.csv", "Finále (1).csv"], 1):
            self.choose(name, SHORT % minutes)
        self.wait_until(lambda: len(self.all(".id")) == 5)
        self.assertRegex(" ".join(sorted(self.texts(".id"))), r"^Finale-1( match-[0-9a-f]{8}){2} other semi$")

    def test_a_log_is_asked_about_before_it_is_stored(self):
        service = self.serve()
        self.browser.get(service.url)
        self.choose("own.csv", "Tick,Millis\n0,0\n64,1000\n6400,100000\n")
        self.expect(".problem", "Say below how to read it")
        self.assertNotIn("--", self.texts(".problem")[0])
        self.pick("column Tick", "frame")
        self.pick("column Millis", "session_ms")
        self.press("Upload")
        self.expect(".question", "no start event")
        self.find("[name=whole_match]").click()
        self.press("Upload")
        self.expect("tbody tr", "own Ended 1:40.0")

        self.choose("server.log", (ROOT / "fixtures/match.log").read_bytes())
        self.expect(".question", "no time zone")
        self.assertEqual(service.get("server").status, 404)
        self.enter("zone", "Europe/Berlin")
        self.expect(".uploads", "as server")
        wanted = self.tickline("info", "server.log", "--zone", "Europe/Berlin")
        self.assertIn(service.get("server").json["start_utc"], wanted)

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
        service = self.serve()
        self.browser.get(service.url)
        self.choose("sheet.csv", saved)
        self.expect("tbody tr", "sheet Ended 32:41.5 1:29")

    def test_files_wait_in_sight_and_outlast_a_failing_list(self):
        service = self.serve("--public-reads", env={"TICKLINE_WRITE_TOKEN": "w-secret"})
        self.browser.get(service.url)
        paths = [str(self.folder / self.write(f"m{number}.csv", SHORT % number)) for number in (1, 2, 3)]
        self.find("input[type=file]").send_keys("\n".join(paths))
        self.expect(".upload", "3 files are not stored yet", "m2.csv Waiting… m3.csv Waiting…")
        self.assertTrue(self.browser.execute_script(IS_HELD))
        self.browser.execute_cdp_cmd("Network.enable", {})
        self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/v1/matches?*order=*"]})
        self.addCleanup(self.browser.execute_cdp_cmd, "Network.setBlockedURLs", {"urls": []})
        self.enter("token", "w-secret")
        self.expect(".uploads", "as m1", "as m2", "as m3")
        self.expect("main > div > .problem", "does not answer")
        self.assertFalse(self.browser.execute_script(IS_HELD))

    def test_the_list_pages_and_filters(self):
        service = self.serve()
        fill(service)
        service.put("m2/tags", {"series": "grand final"})
        self.browser.get(service.url)
        self.expect(".figures", "UTC day 2026-03-02 Matches 15 Ended 15 Played 15:00")
        self.press("Older")
        self.wait_until(lambda: self.texts(".id") == ["m8", "m6", "m4", "m2", "m0"])
        self.find(".bars a").click()
        self.wait_until(lambda: len(self.all(".id")) == 15)
        self.find("[name=prefix]").send_keys("m2")
        self.expect(".figures", "2026-03-01 Matches 6 ")
        self.assertEqual(self.texts(".id"), ["m28", "m26", "m24", "m22", "m20", "m2"])
        self.find("[name=tag]").send_keys("series: grand final", Keys.ENTER)
        self.expect(".figures", "Matches 1 ")
        self.assertEqual((self.texts(".id"), len(self.all(".bars a"))), (["m2"], 1))
        self.find("[name=prefix]").send_keys("?")
        self.expect(".problem", "No match can fit")
        self.browser.back()
        self.wait_until(lambda: len(self.all(".id")) == 6 and not self.all(".problem"))

    def test_live_rows_appear_tick_and_end(self):
        service = self.serve()
        fill(service)
        self.browser.get(service.url)
        self.browser.execute_script("arguments[0].focus()", self.find("#match-m27 a"))
        service.append("lobby", lines({"session_s": 0, "utc": "2026-03-02T11:00:00Z"}))
        service.append("dateless", lines({"session_s": 0, "event": "start"}, {"session_s": 100}))
        self.expect("tbody tr:nth-child(-n+2)", "lobby Live, in lobby", "dateless Live 1:42")
        self.assertEqual(self.browser.switch_to.active_element.text, "m27")
        self.find("[name=live]").click()
        self.expect(".figures", "Matches 1 Ended 0")
        self.assertEqual(self.texts(".id"), ["lobby", "dateless"])
        self.press("Clear")
        service.append("lobby", lines({"session_s": 5, "event": "start"}, {"session_s": 65.5, "event": "end"}))
        self.expect("tbody tr:nth-child(2)", "lobby Ended 1:00.5")

    def test_a_service_that_stands_still_is_warned_of(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}))
        for page in "/", "/?match=m":
            self.browser.get(service.url + page)
            self.expect(".badge", "Live")
            os.kill(service.process.pid, signal.SIGSTOP)
            try:
                self.expect("main", "does not answer", "Not over")
            finally:
                os.kill(service.process.pid, signal.SIGCONT)
            self.wait_until(lambda: not self.all(".problem"))

    def test_rows_are_compact_on_a_phone(self):
        service = self.serve()
        fill(service)
        service.put("m29/tags", {f"name {number}": "a value of some length" for number in range(6)})
        emulate(self.browser, 360, 700)
        self.browser.get(service.url)
        self.assertLess(self.find("#match-m29").size["height"], 100)
        self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 360)

    def test_a_mistyped_token_signs_nobody_out(self):
        service = self.serve(env=TOKENS)
        self.browser.get(service.url)
        self.enter("token", "wrong")
        self.expect(".problem", "cannot read here")
        self.enter("token", "r+secret")
        self.choose("golden.tkl", GOLDEN.read_bytes())
        self.expect(".problem", "needs a write or append token")
        self.enter("token", "w-secert")
        self.expect(".problem", "That token was refused")
        self.assertEqual(self.browser.execute_script("return Object.values(sessionStorage)"), ["r+secret"])
        self.enter("token", "w-secret")
        self.press("golden")
        self.expect("main", "Official duration")
        self.press("Sign out")
        self.expect("main", "needs a token")
        self.browser.get(f"{service.url}/overlay/golden?token=r+secret")
        self.expect("#state", "Add #token=")
        self.browser.get(f"{service.url}/overlay/golden#token=r+secret")
        self.expect("#state", "Final")
        service.stop()
        self.assertNotIn("secret", service.log.read_text())

    def test_a_link_shows_one_match_and_no_other(self):
        service = self.serve(env=TOKENS)
        for match in "final", "private":
            service.append(match, SHORT % 5, "text/csv", Authorization="Bearer w-secret")
        token = self.tickline("token", "--may", "read", "--match", "final", env=TOKENS).strip()
        self.browser.get(f"{service.url}/?match=final#token={token}")
        self.expect("main", "Official duration 5:00.0")
        self.assertNotIn(token, self.browser.current_url)
        self.assertNotIn("Correct", self.texts("main")[0])
        self.browser.get(service.url)
        self.wait_until(lambda: self.texts(".id") == ["final"])
        self.browser.get(f"{service.url}/?match=private")
        self.expect(".problem", "does not cover this match")
