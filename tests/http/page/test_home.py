"""The home page, as people use it."""
import os
import signal
import subprocess

from selenium.webdriver import Keys

from tests.browser import BrowserCase, emulate
from tests.formats.stand_in import Game, Poster
from tests.service import GOLDEN, lines

TOKENS = {"TICKLINE_WRITE_TOKEN": "w-secret", "TICKLINE_READ_TOKEN": "r+secret", "TICKLINE_SIGNING_KEY": "k" * 32}
SHORT = "session,event\n0:00,start\n%d:00,end\n"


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
        self.pick("state", "live")
        self.expect(".figures", "Matches 1 Ended 0")
        self.assertEqual(self.texts(".id"), ["lobby", "dateless"])
        self.press("Clear")
        service.append("lobby", lines({"session_s": 5, "event": "start"}, {"session_s": 65.5, "event": "end"}))
        self.expect("tbody tr:nth-child(2)", "lobby Ended 1:00.5")

    def test_a_search_does_not_mind_letter_case(self):
        service = self.serve()
        for match in "NaVi-final", "navi-semi", "other":
            service.append(match, SHORT % 1, "text/csv")
        self.browser.get(service.url)
        self.enter("prefix", "NAVI-f")
        self.wait_until(lambda: self.texts(".id") == ["NaVi-final"])
        self.enter("prefix", "navi")
        self.wait_until(lambda: self.texts(".id") == ["navi-semi"])
        self.press("Other ids begin with NaVi")
        self.wait_until(lambda: self.texts(".id") == ["NaVi-final"])

    def test_it_says_when_more_are_live_than_it_shows_and_finds_the_unfinished(self):
        service = self.serve()
        start = lines({"session_s": 0, "event": "start"})
        for number in range(30):
            service.append(f"m{number}", start)
        service.request("POST", "/v1/matches/file/merge?finished=true", start, Content_Type="application/x-ndjson")
        self.browser.get(service.url)
        self.press("1 match is unfinished")
        self.wait_until(lambda: self.texts("tbody tr td:nth-child(-n+2)") == ["file", "Unfinished"])
        self.browser.back()
        self.press("More than these 25 are live")
        self.wait_until(lambda: "state=live" in self.browser.current_url and len(self.all(".id")) == 25)
        self.press("Older")
        self.wait_until(lambda: len(self.all(".id")) == 5)

    def test_it_shows_what_each_server_plays_and_which_is_quiet(self):
        service = self.serve()
        Poster(Game().load("de_nuke").restart().play(2)).post(service)
        self.browser.get(service.url)
        self.expect(".card", "Servers", "ago de_nuke lan-1 Live 2:4")
        later = """const real = fetch;
            window.fetch = (url, init) => String(url).endsWith("/v1/time")
                ? Promise.resolve(Response.json({ sent_us: (Date.now() + 301e3) * 1000 })) : real(url, init);"""
        self.browser.execute_script(later)
        self.expect(".card", "lan Quiet since", "lan-1 Unfinished")

    def test_a_servers_match_follows_a_referee(self):
        service = self.serve()
        Poster(Game().load("de_nuke").restart().play(2).finish()).post(service)
        self.browser.get(service.url)
        self.expect(".card", "ago de_nuke lan-1 Ended")
        end = service.get("lan-1/events").json["events"][-1]["number"]
        service.correct("lan-1", {"move": end, "to": {"match": "1:00"}})
        self.expect(".card", "ago de_nuke lan-1 Ended 1:00")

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
        self.press("Store")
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
        self.assertNotRegex(self.texts("main")[0], "Correct|Delete")
        links = [link.get_attribute("href") for link in self.all("a")]
        self.assertEqual({link.partition("#")[2] for link in links}, {f"token={token}"})
        self.browser.get(service.url)
        self.wait_until(lambda: self.texts(".id") == ["final"])
        self.press("final")
        self.press("Overlay")
        self.expect("#state", "Final")
        self.assertNotIn(token, self.browser.current_url)
        self.browser.get(f"{service.url}/overlay/private")
        self.expect("#state", "does not cover")
        self.browser.get(f"{service.url}/?match=private")
        self.expect(".problem", "does not cover this match")
