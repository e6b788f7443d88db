"""A match's page, as people use it."""
import http.server
import re
import shutil
import subprocess
import threading
import unittest
from urllib.parse import parse_qs, urlparse

from selenium.webdriver import ActionChains, Keys

from tests.browser import EXACT, MARKUP, BrowserCase, emulate
from tests.service import ROOT, lines


def serve_video(case, seconds):
    """The URL of a file on a server that takes ranges, without which a browser cannot seek."""
    source = ["-f", "lavfi", "-i", f"testsrc=duration={seconds}:size=64x36:rate=2"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "libvpx", case.folder / "v.webm"], check=True)
    video = (case.folder / "v.webm").read_bytes()

    class Ranges(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            first = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
            head = f"HTTP/1.0 206 X\r\nContent-Type: video/webm\r\nContent-Length: {len(video) - first}\r\n"
            head += f"Accept-Ranges: bytes\r\nContent-Range: bytes {first}-{len(video) - 1}/{len(video)}\r\n\r\n"
            self.wfile.write(head.encode() + video[first:])

    server = case.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Ranges))
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    case.addCleanup(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}/v.webm"


class MatchPage(BrowserCase):
    def open_new(self, *records):
        self.service = self.serve()
        self.assertEqual(self.service.append("m", lines(*records)).status, 200)
        self.open_match("m")

    def test_the_duration_follows_from_the_recorded_time(self):
        self.open_sample()
        self.assertEqual(
            self.texts(".ledger tr"),
            [
                "Recorded 39:51.5",
                "Lobby − 3:00.0",
                "Pauses − 1:45.0",
                "Play that a restore took back − 1:40.0",
                "After the end − 0:45.0",
                "Official duration 32:41.5",
            ],
        )
        terms = (
            "38:36.5 on the wall clock − 2:30 server down − 1:45 paused, in 2 places − 1:40 taken back "
            "= 32:41.5 official"
        )
        self.expect(".sum", terms)
        for term, shown in [
            ("1:45", "7:30.000"),
            ("1:45", "State Pause"),
            ("1:40", "Match time 15:00.000"),
            ("2:30", "epoch 1"),
        ]:
            before = self.texts(EXACT)
            self.find(".sum").find_element("xpath", f".//button[.='{term}']").click()
            self.expect(EXACT, shown)
            self.assertNotEqual(self.texts(EXACT), before)
        self.expect(".columns", "tactical timeout 1 1:00.0", "match point round 4 30:40.0")
        struck = [each.get_attribute("title") for each in self.all(".periods .struck")]
        self.assertEqual(struck, ["round 3 at 15:00, superseded"])

    def test_an_end_on_the_first_record_after_a_crash_is_an_outage(self):
        start = {"session_s": 0, "event": "start", "utc": "2026-03-01T10:00:00Z"}
        end = {"epoch": 1, "session_s": 0, "event": "end", "utc": "2026-03-01T10:02:40Z"}
        self.open_new(start, {"session_s": 60}, end)
        self.expect(".sum", "2:40 on the wall clock − 1:40 server down = 1:00 official")

    def test_a_sum_adds_up_as_it_is_printed(self):
        start = {"session_s": 0, "event": "start", "match": "1:00", "utc": "2026-03-01T10:00:00Z"}
        pause = [{"session_s": 10, "event": "pause"}, {"session_us": 12_000_900, "event": "resume"}]
        self.open_new(start, *pause, {"session_us": 20_000_100, "event": "end"})
        self.expect(".sum", "0:20.0001 on the wall clock − 0:02.0009 paused + 1:00 not recorded = 1:17.9992 official")

    def test_rounds_that_are_narrow_are_told_by_their_numbers(self):
        rounds = [{"session_s": 100 * n, "event": "period", "label": f"round {n + 1}"} for n in range(30)]
        self.open_new({"session_s": 0, "event": "start"}, *rounds, {"session_s": 3000, "event": "end"})
        self.assertEqual(self.texts(".periods div"), [str(n + 1) for n in range(30)])

    def test_annotations_are_filtered_by_set_label_and_text_past_the_first_ones(self):
        self.open_new({"session_s": 0, "event": "start"}, {"session_s": 6000, "event": "end"})
        kills = [
            {"at": {"session_s": n}, "label": "awp" if n % 1000 else "knife", "data": {"by": f"P{n}"}}
            for n in range(5500)
        ]
        self.service.put("m/annotations/kills", kills)
        self.service.put("m/annotations/clips", [{"at": {"session_s": 7}, "label": "knife"}])
        self.expect("main", "only the first 5,000")
        self.pick("labelled", "knife")
        self.expect(".narrow", "7 of 5,501")
        self.pick("set", "kills")
        self.expect(".narrow", "6 of 5,501")
        self.enter("text", "p5000")
        self.expect(".card:has(.narrow) tbody", "knife by: P5000 kills 1:23:20.0")
        self.enter("text", "nobody")
        self.expect(".narrow", "0 of 5,501")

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
        self.expect(
            ".candidates button",
            "Epoch 0: lobby, match time -1:19.9 | Epoch 1: round 3, round clock, play, match time 15:55",
        )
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

    def test_markup_stays_text_and_a_live_match_grows(self):
        service = self.serve()
        events = ["start", "period", "mark", "pause", "mark"]
        service.append("m", lines(*({"session_s": n * 9, "event": e, "label": MARKUP} for n, e in enumerate(events))))
        service.put("m/tags", {"<i>": MARKUP})
        service.put("m/annotations/clips", [{"at": {"session_s": 5}, "label": MARKUP, "data": {MARKUP: MARKUP}}])
        service.claim("m", "red", (ROOT / "fixtures/claims.csv").read_text())
        self.browser.get(f"{service.url}/?match=m")
        for place in [
            ".tags",
            ".periods",
            ".marks",
            ".annotations",
            *(f".columns .card:nth-child({n})" for n in (1, 2, 3, 4)),
        ]:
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

    def test_periods_and_the_hud_clock_are_shown_and_sought(self):
        self.open_sample()
        self.seek("hud", "4:47")
        self.press("Epoch 1: round 4")
        self.expect(EXACT, "Match time 29:13.000", "Period round 4 5:13 into it", "HUD clock 4:47.0 round")
        self.pick("period", "round 2")
        self.enter("value", "9:00")
        self.expect(EXACT, "Match time 8:30.000")
        self.seek("period", "")
        self.expect(EXACT, "Match time 7:30.000")
        self.seek("hud", "11:00")
        self.expect(".problem", "does not reach 11:00")

    def test_a_utc_is_sought_as_the_page_prints_it(self):
        first = {"session_s": 0, "event": "start", "utc": "2026-03-01T23:59:00.000456Z"}
        self.open_new(
            first, {"session_s": 120}, {"epoch": 1, "session_s": 0, "utc": "2026-03-02T00:05:00Z"}, {"session_s": 9}
        )
        for text, shown in [
            ("00:00:30.500", "1:30.499"),
            ("2026-03-01 23:59:00 UTC", "0:00.000"),
            ("23:59:10.000 2026-03-01", "0:09.999"),
            ("2026-03-02T01:00:00+01:00", "0:59.999"),
        ]:
            self.seek("utc", text)
            self.expect(EXACT, f"Match time {shown}")
        self.seek("utc", "2026-03-02 00:03")
        self.expect(".problem", "The server was down then", "Go to the nearest")
        self.seek("utc", "noon")
        self.expect(".problem", "Write it like 2026-03-01 20:08:20")

    def test_quick_steps_add_up_across_epochs(self):
        first = {"frame": 100, "session_s": [0, 1, 2, 3], "event": "start"}
        self.open_new(first, {"epoch": 1, "frame": 0, "session_s": [*range(20)]})
        for keys, shown in [("." * 10, "Frame 6 "), ("," * 8, "Frame 102 "), ("," * 9, "Frame 100 ")]:
            self.find("[role=slider]").send_keys(keys)
            self.expect(EXACT, shown)

    def test_a_link_keeps_a_frame_that_shares_its_time_and_the_zoom(self):
        self.open_new({"frame": 6398, "session_s": [0, 50, 50, 50, 100], "event": "start"})
        self.seek("frame", "6,400")
        self.expect(EXACT, "Frame 6400 ")
        self.press("Zoom in")
        self.wait_until(lambda: "view_us" in self.browser.current_url)
        self.browser.execute_cdp_cmd(
            "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
        )
        self.press("Copy the link")
        self.expect(".seek", "Copied")
        link = self.browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
        self.assertEqual(link, self.browser.current_url)
        self.browser.refresh()
        self.expect(EXACT, "Frame 6400 ")
        self.wait_until(lambda: self.find(".pan").is_displayed() and self.find(".cursor").is_displayed())

    def test_the_longest_wait_is_named_by_its_frame(self):
        times = [frame * 20_000 + (400_000 if frame > 3001 else 0) for frame in range(60000)]
        self.open_new({"frame": 0, "session_us": times, "event": "start"})
        self.expect(
            ".health-summary", "20 ms apart (50 a second). The longest wait in view is 420 ms, after frame 3,001"
        )
        self.assertEqual(len(self.all(".stall")), 1)
        self.press("frame 3,001")
        self.expect(EXACT, "Frame 3001 ")
        self.find("[role=slider]").send_keys("+" * 14)
        self.wait_until(lambda: len(self.all(".range")) < 20)
        self.expect(".health-summary", "420 ms, after frame 3,001")
        self.seek("session", "1:00.4")
        self.expect(EXACT, "Session time 1:00.400")
        self.expect(".health-summary", "420 ms, after frame 3,001")
        self.seek("session", "5:00")
        self.expect(".health-summary", "in view is 20 ms")

    def test_a_live_page_follows_a_restore_and_a_video_and_keeps_the_focus(self):
        self.open_new(
            {"session_s": 0, "event": "start"}, {"session_s": 1, "event": "period", "label": "half"}, {"session_s": 20}
        )
        self.seek("match", "0:10")
        self.expect(EXACT, "Match time 0:10.000")
        self.service.put("m/tags", {"series": "final"})
        self.browser.execute_script("arguments[0].focus()", self.find(".tags a"))
        self.service.append("m", lines({"session_s": 21, "event": "restore", "match": "0:07"}, {"session_s": 22}))
        self.expect(EXACT, "taken back", "Superseded")
        for video, shown in ("1:00", "1:10"), ("2:00", "2:10"):
            self.service.put(
                "m/videos/v", {"url": "https://video.example/v", "points": [{"video": video, "session": 0}]}
            )
            self.expect(".seek a", f"Open the video at {shown}")
        self.assertEqual(self.browser.switch_to.active_element.text, "series: final")

    def test_a_finger_scrolls_over_the_timeline_and_a_tap_seeks(self):
        emulate(self.browser, 360, 700)
        self.open_sample()
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.find("[role=slider]"))
        top = self.browser.execute_script("return scrollY")

        def touch(*heights):
            for kind, points in [("Start", heights[:1]), *(("Move", [y]) for y in heights[1:]), ("End", [])]:
                event = {"type": f"touch{kind}", "touchPoints": [{"x": 220, "y": y} for y in points]}
                self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.setTouchEmulationEnabled", {"enabled": False})
        touch(350, 340, 325, 310, 310, 310)
        self.wait_until(lambda: self.browser.execute_script("return scrollY") > top)
        self.expect(EXACT, "Match time 0:00.000")
        self.assertNotIn("session_us", self.browser.current_url)
        self.browser.refresh()
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.find("[role=slider]"))
        self.find(EXACT)
        touch(350)
        self.expect(EXACT, "Period round 3")

    def test_a_warning_is_shown_with_its_place(self):
        marks = [{"session_s": 20 + second, "event": "mark"} for second in range(3)]
        self.open_new({"session_s": 0, "event": "start"}, {"session_s": 10, "event": "pause"}, *marks, {"event": "end"})
        self.expect(".warning", "is never lifted")
        self.press("Show where")
        self.expect(EXACT, "Match time 0:10.000", "Pause")

    def test_an_admin_corrects_and_reverts(self):
        self.open_sample("--public-reads", env={"TICKLINE_WRITE_TOKEN": "w-secret"})
        self.seek("session", "10:45")
        self.press("Epoch 0")
        self.expect(EXACT, "Session time 10:45.000")
        self.find(".columns + .columns tbody tr:nth-child(5) .number button").click()
        self.press("Move to the cursor")
        self.enter("token", "w-secret")
        self.expect(".draft", "Move the resume at 7:30", "Official duration 32:41.5 33:26.5", "Pauses 1:45 1:00")
        self.press("Add an event")
        self.pick("event", "mark")
        self.enter("label", "play goes on")
        self.expect(".draft", "Add a mark “play goes on”", "33:26.5")
        self.assertHas(self.service.get("sample"), version=0)
        self.store_correction("The timeout was lifted early")
        self.expect(
            "main",
            "Official duration 33:26.5",
            "Version 1 The timeout was lifted early Moved the resume at 7:30 (session 11:30) to 7:30 (session 10:45).",
            "Added a mark “play goes on” at 7:30 (session 10:45).",
            "The duration went from 32:41.5 to 33:26.5, 0:45 longer.",
        )
        self.press("Revert")
        self.expect(".draft", "Official duration 33:26.5 32:41.5")
        self.store_correction("Appeal upheld")
        self.expect("main", "Official duration 32:41.5", "Version 2 Appeal upheld Went back to version 0.")
        self.press("Version 1")
        self.expect("main", "This is version 1 of 2", "Official duration 33:26.5")

    def test_a_link_keeps_the_video_and_one_that_does_not_load_says_why(self):
        self.open_new({"session_s": 0, "event": "start"}, {"session_s": 50, "event": "end"})
        for name, url in ("a", "https://video.example/a"), ("b", f"{self.service.url}/absent.mp4"):
            self.service.put(f"m/videos/{name}", {"url": url, "points": [{"video": "0:05", "match": "0:00"}]})
        self.open_match("m")
        self.pick("video", "b")
        self.wait_until(lambda: "video=b" in self.browser.current_url)
        self.browser.refresh()
        self.expect(".player", "did not come from 127.0.0.1")

    @unittest.skipUnless(shutil.which("ffmpeg"), "./dev peers installs ffmpeg")
    def test_a_video_file_and_the_timeline_follow_each_other(self):
        def video(script):
            return self.browser.execute_script(f"const video = document.querySelector('video'); {script}")

        self.service = self.serve()
        self.service.append("m", lines({"session_s": 0, "event": "start"}, {"session_s": 50, "event": "end"}))
        self.service.put("m/videos/v", {"url": serve_video(self, 60), "points": [{"video": "0:05", "match": "0:00"}]})
        self.open_match("m")
        self.wait_until(lambda: video("return video.readyState > 0"))
        self.seek("match", "0:20")
        self.wait_until(lambda: video("return !video.seeking && video.currentTime") == 25)
        video("video.currentTime = 35")
        self.expect(EXACT, "Match time 0:30.000")
        video("video.muted = true; video.play()")
        self.expect(EXACT, "Match time 0:31.")
        video("video.pause(); video.currentTime = 58")
        self.expect(".player", "outside the recording")
        self.assertEqual(self.texts(".readout"), ["Match time –"])
        self.service.put(
            "m/videos/v", {"url": video("return video.src"), "points": [{"video": "0:30", "match": "0:00"}]}
        )
        self.open_match("m")
        self.wait_until(lambda: video("return video.currentTime") == 30)
        self.seek("match", "0:45")
        self.expect(".player", "does not show this moment")
        self.assertEqual(video("return video.currentTime"), 30)
