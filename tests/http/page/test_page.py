"""The page and the overlay, as people use them."""
import gzip
import subprocess
import time
from urllib.parse import parse_qs, urlparse

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests.browser import BrowserCase, emulate
from tests.service import BUILD, GOLDEN, ROOT, SECOND, lines

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
EXACT = ".readout[aria-busy=false]"


class Page(BrowserCase):
    def open_sample(self):
        self.service = self.serve()
        url = f"{self.service.url}/v1/matches/sample"
        subprocess.run([BUILD / "examples/sample_match", self.folder / "sample.tkl", url], check=True)
        self.browser.get(f"{self.service.url}/?match=sample")
        self.expect(EXACT, "Match time 0:00.000")

    def choose(self, name, content):
        self.find("input[type=file]").send_keys(str(self.folder / self.write(name, content)))

    def seek(self, clock, value):
        Select(self.find("[name=clock]")).select_by_value(clock)
        self.find("[name=value]").clear()
        self.find("[name=value]").send_keys(value, Keys.ENTER)

    def test_an_empty_service_says_how_to_record_and_that_works(self):
        self.browser.get(self.serve().url)
        self.expect("h1", "No matches yet")
        subprocess.run(["bash", "-ec", self.find("pre").text], check=True, capture_output=True)
        self.browser.refresh()
        self.expect("tbody tr", "first Ended 32:41.0 1:30")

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

        self.choose("late.csv", "frame,session_s\n1,1\n2,0.5\n3,2\n")
        self.expect(".problem", "ine 3: time goes back", "3 │ 2,0.5")
        self.press("Skip frames")
        self.expect(".uploads", "Stored 2 records as late. Skipped 1 record")
        self.choose("notes.docx", "PK\x03\x04")
        self.expect(".problem", "a zip archive or a spreadsheet")

    def test_a_dropped_file_is_uploaded(self):
        service = self.serve()
        self.browser.get(service.url)
        self.find("input[type=file]")
        data = {"items": [], "files": [str(ROOT / "fixtures/final.jsonl")], "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 200, "data": data})
        self.expect("tbody tr", "final Ended")

    def test_the_list_pages_filters_and_marks_live_matches(self):
        service = self.serve()
        for number in range(30):
            start = {"event": "start", "session_s": 0, "utc": f"2026-03-0{1 + number % 2}T10:{number:02}:00Z"}
            service.append(f"m{number}", lines(start, {"session_s": 60, "event": "mark" if number == 29 else "end"}))
        service.put("m2/tags", {"series": "final"})
        self.browser.get(service.url)
        self.expect("tbody tr:first-child", "m29 Live")
        self.assertEqual(
            [bar.get_attribute("title") for bar in self.all(".bars a")],
            [f"2026-03-0{day}: 15 matches, played 15:00, paused 0:00" for day in (1, 2)],
        )
        self.press("Older")
        self.wait_until(lambda: self.texts(".id") == ["m8", "m6", "m4", "m2", "m0"])
        self.find(".bars a").click()
        self.wait_until(lambda: len(self.all(".id")) == 15)
        self.find("[name=tag]").send_keys("series:final", Keys.ENTER)
        self.wait_until(lambda: self.texts(".id") == ["m2"])

    def test_the_duration_follows_from_the_wall_time(self):
        self.open_sample()
        self.assertEqual(
            self.texts(".ledger tr"),
            [
                "The whole recording 42:21.5",
                "Lobby − 3:00.0",
                "After the end − 0:45.0",
                "Wall time of the match 38:36.5",
                "Pauses − 1:45.0",
                "Play that a restore took back − 1:40.0",
                "Server outages − 2:30.0",
                "Official duration 32:41.5",
            ],
        )
        self.expect(".columns", "tactical timeout 1 1:00.0")

    def test_dragging_needs_no_request_and_the_address_keeps_the_position(self):
        self.open_sample()
        slider = self.find("[role=slider]")
        seeks = "return performance.getEntries().filter((entry) => entry.name.includes('/seek')).length"
        before = self.browser.execute_script(seeks)
        ActionChains(self.browser).click_and_hold(slider).move_by_offset(-slider.size["width"] // 3, 0).perform()
        self.expect(".readout", "Match time 3:", "Frame ≈ 2")
        self.assertEqual(self.browser.execute_script(seeks), before)
        ActionChains(self.browser).release().perform()
        self.wait_until(lambda: "session_us" in self.browser.current_url)
        session_us = parse_qs(urlparse(self.browser.current_url).query)["session_us"][0]
        want = self.service.get(f"sample/seek?epoch=0&session_us={session_us}").json
        self.browser.refresh()
        self.expect(EXACT, f"Frame {want['frame']} ", f"UTC {want['utc'][11:23]}")

    def test_keys_move_and_zoom(self):
        self.open_sample()
        for keys, shown in [
            (Keys.RIGHT, "Match time 0:10.000 Frame 12159"),
            (".", "Frame 12160"),
            (Keys.PAGE_DOWN, "State Pause"),
            ("+++" + Keys.LEFT, "Match time 7:29.000"),
            (Keys.END, "State After the end"),
            (Keys.HOME, "Match time -3:00.000"),
        ]:
            self.find("[role=slider]").send_keys(keys)
            self.expect(EXACT, shown)
        self.assertEqual(self.texts(".spans div"), ["", "7:30"])

    def test_an_ambiguous_seek_offers_its_candidates(self):
        self.open_sample()
        self.seek("frame", "6400")
        self.expect(".candidates button", "Epoch 0: lobby, match time -1:19.9 | Epoch 1: play, match time 15:55")
        ActionChains(self.browser).send_keys(Keys.TAB, Keys.ENTER).perform()
        self.expect(EXACT, "Match time 15:55.000 Frame 6400", "epoch 1")
        self.seek("match", "50:00")
        self.press("Go to the nearest")
        self.expect(EXACT, "Match time 32:41.500")

    def test_a_video_opens_at_the_moment(self):
        self.open_sample()
        points = [{"video": "0:05", "match": "0:00"}]
        self.service.put("sample/videos/main", {"url": "https://www.youtube.com/watch?v=x", "points": points})
        self.browser.refresh()
        self.expect(".seek", "Open the video at 0:05")
        self.seek("match", "8:00")
        self.expect(".seek a", "Open the video at 9:05")
        self.assertEqual(self.find(".seek a").get_attribute("href"), "https://www.youtube.com/watch?v=x&t=545s")

    def test_a_stall_stands_out(self):
        service = self.serve()
        times = [frame * 20_000 + (400_000 if frame > 3000 else 0) for frame in range(6000)]
        service.append("m", lines({"frame": 0, "session_us": times, "event": "start"}))
        self.browser.get(f"{service.url}/?match=m")
        self.expect(".health-summary", "20 ms apart (50 a second). The longest wait is 420 ms")
        self.assertEqual(len(self.all(".stall")), 1)

    def test_markup_stays_text_and_a_live_match_grows(self):
        service = self.serve()
        events = ["start", "period", "mark", "pause", "mark"]
        service.append("m", lines(*({"session_s": n * 9, "event": e, "label": MARKUP} for n, e in enumerate(events))))
        service.put("m/tags", {"<i>": MARKUP})
        service.claim("m", "red", (ROOT / "fixtures/claims.csv").read_text())
        self.browser.get(f"{service.url}/?match=m")
        for place in [".tags", ".periods", ".marks", ".columns .card:nth-child(1)", ".columns .card:nth-child(2)"]:
            self.expect(place, MARKUP)
        self.expect("main", "Live, paused", "so far 0:27.0", "red ▲ Runs fast +9.95%")
        self.assertEqual(self.all("main img"), [])
        service.append("m", lines({"session_s": 40, "event": "resume"}, {"session_s": 50, "event": "end"}))
        self.expect("main", "Ended", "Official duration 0:37.0")
        self.browser.get(f"{service.url}/overlay/m")
        self.expect("body", "0:37 Final")
        self.assertIn("default-src 'none'; script-src 'self';", service.get("/").headers["Content-Security-Policy"])

    def test_it_fits_a_phone_in_light_and_dark(self):
        self.open_sample()
        grounds = set()
        for scheme, target, ready in [("light", "/", ".id"), ("dark", "/?match=sample", ".range")]:
            emulate(self.browser, 360, 700, scheme)
            self.browser.get(self.service.url + target)
            self.find(ready)
            self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 360)
            grounds.add(self.find("body").value_of_css_property("background-color"))
        self.assertEqual(len(grounds), 2)

    def test_tokens(self):
        service = self.serve(env={"TICKLINE_WRITE_TOKEN": "w-secret", "TICKLINE_READ_TOKEN": "r+secret"})
        self.browser.get(service.url)
        self.find("[name=token]").send_keys("wrong", Keys.ENTER)
        self.expect(".problem", "cannot read here")
        self.find("[name=token]").send_keys("r+secret", Keys.ENTER)
        self.choose("golden.tkl", GOLDEN.read_bytes())
        self.expect(".problem", "needs a write or append token")
        self.find("[name=token]").send_keys("w-secret", Keys.ENTER)
        self.press("golden")
        self.expect("main", "Official duration")
        self.browser.get(f"{service.url}/overlay/golden?token=r+secret")
        self.expect("#state", "Add #token=")
        self.browser.get(f"{service.url}/overlay/golden#token=r+secret")
        self.expect("#state", "Final")
        service.stop()
        self.assertNotIn("secret", service.log.read_text())

    def test_the_overlay_stops_on_a_pause_and_goes_back_only_on_a_restore(self):
        service, began = self.serve(), time.monotonic()

        def now():
            return round((time.monotonic() - began) * SECOND)

        def play_until(selector, text, **event):
            service.append("m", lines({"session_us": now(), **event}))
            self.wait_until(lambda: service.append("m", lines({"session_us": now()})) and text(self.texts(selector)[0]))

        self.browser.get(f"{service.url}/overlay/m?debug")
        self.expect("#state", "Waiting for m")
        self.browser.execute_script(
            """window.seen = [];
            const timer = document.getElementById("timer");
            new MutationObserver(() => timer.dataset.matchUs && seen.push(Number(timer.dataset.matchUs)))
                .observe(timer, {attributes: true})"""
        )
        play_until("#timer", lambda text: text > "10:00", event="start", match="10:00")
        play_until("#state", lambda text: text == f"Paused: {MARKUP}", event="pause", label=MARKUP)
        paused_at = service.get("m/durations").json["match_us"]
        self.assertEqual(self.find("#timer").get_attribute("data-match-us"), str(paused_at))
        play_until("#state", lambda text: text == "", event="resume")
        play_until("#timer", lambda text: text.startswith("1:0"), event="restore", match="1:00")

        seen = self.browser.execute_script("return seen")
        self.assertEqual([after // (60 * SECOND) for before, after in zip(seen, seen[1:]) if after < before], [1])
        self.assertGreater(seen.count(paused_at), 1)
        self.assertRegex(self.texts("#debug")[0], r"server time \d.* local time \d.* offset -?\d.* snapshot age \d")
        self.assertEqual(self.find("body").value_of_css_property("background-color"), "rgba(0, 0, 0, 0)")

    def test_the_overlay_shows_a_countdown_rounded_up_and_waits_as_long_as_it_is_told(self):
        service = self.serve()
        first = {"session_s": 0, "event": "period", "label": MARKUP, "hud": "1:55", "hud_runs": "down"}
        service.append("m", lines({"session_s": 0, "event": "start"}, first, {"session_s": 67.8, "event": "pause"}))
        self.browser.get(f"{service.url}/overlay/m?timer=hud&delay=0&idle_after=3")
        self.expect("body", f"{MARKUP} 0:48 Paused")
        self.expect("#state", "No signal")
        self.browser.get(f"{service.url}/overlay/m?delay=0")
        self.expect("body", "1:07 Paused")

    def test_the_overlay_ends_on_the_official_duration_and_a_reload_does_not_give_it_away(self):
        service = self.serve()
        service.append("m", lines({"session_s": 0, "event": "start"}, {"session_s": 100}))
        self.browser.get(f"{service.url}/overlay/m?delay=0")
        self.expect("#timer", "1:42")
        service.append("m", lines({"session_s": 100.25, "event": "end"}))
        self.expect("body", "1:40 Final")
        self.assertEqual(self.find("#timer").get_attribute("data-match-us"), "100250000")
        self.browser.get(f"{service.url}/overlay/m?delay=90")
        self.expect("#timer", "0:1")
        self.assertEqual(self.texts("#state"), [""])
