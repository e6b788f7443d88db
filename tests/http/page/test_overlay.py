"""The overlay, as a broadcast shows it."""
import time

from tests.browser import MARKUP, BrowserCase
from tests.formats.stand_in import Game, Poster
from tests.service import SECOND, lines


class Overlay(BrowserCase):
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

    def test_the_overlay_goes_from_match_to_match_and_sits_out_a_quiet_log(self):
        service, game = self.serve(), Game().load("de_nuke").restart().play(2)
        poster = Poster(game)
        self.browser.get(f"{service.url}/overlay/?prefix=lan-&delay=0&idle_after=1")
        self.expect("#state", "Waiting for a match")
        poster.post(service)
        self.expect("#timer", "2:43")
        self.assertEqual(self.texts("#state"), [""])
        game.finish()
        poster.post(service)
        self.expect("#state", "Final")
        game.load("de_train", 60).restart().play()
        poster.post(service)
        self.expect("#timer", "1:2")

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

    def test_the_overlay_stops_after_idle_after_when_the_service_is_gone(self):
        service = self.serve()
        start = {"session_s": 0, "event": "start", "hud": "0:40", "hud_runs": "down", "hud_label": "bomb"}
        service.append("m", lines(start, {"session_s": 10}))
        self.browser.get(f"{service.url}/overlay/m?timer=hud&delay=0&idle_after=3")
        self.expect("body", "bomb 0:29")
        service.kill()
        self.expect("body", "bomb 0:30 No signal")
