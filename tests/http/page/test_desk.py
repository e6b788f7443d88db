"""What a referee does on the page, beside a second admin. The subclasses do it all again on slower networks."""

import json
import shutil
import time
import unittest

from tests.browser import EXACT, LOSE_A_REPLY, BrowserCase
from tests.http.page.test_match import serve_video
from tests.service import SECOND, lines

EVENTS = [(0, "start"), (60, "pause"), (90, "resume"), (120, "mark"), (300, "end")]


def records(events):
    return lines(*({"session_s": second, "event": event} for second, event in events))


class Desk(BrowserCase):
    delay_ms = 0

    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.slow_down(self.delay_ms)

    def open_with(self, events):
        self.service.append("m", records(events))
        self.open_match("m")

    def correct(self, event):
        self.browser.find_element("xpath", f"//tr[.//button[.='{event}']]//button[.='Correct']").click()

    def events(self):
        return [
            (e["session_us"] // SECOND, e["event"], e["label"]) for e in self.service.get("m/events").json["events"]
        ]

    def test_a_form_and_a_draft_outlast_another_admins_correction(self):
        self.open_with(EVENTS)
        first = self.browser.current_window_handle
        self.correct("resume")
        self.press("Remove")
        self.find("[name=reason]").send_keys("Never lif")
        self.correct("mark")
        self.find("[name=label]").send_keys("half typed")

        self.browser.switch_to.new_window("window")
        self.open_match("m")
        self.seek("session", "0:30")
        self.press("Add an event")
        self.pick("event", "period")
        self.enter("label", "theirs")
        self.store_correction("The other admin's")
        self.expect("main", "Stored as version 1")
        self.browser.close()
        self.browser.switch_to.window(first)

        self.expect(".draft", "Version 1 was stored meanwhile", "Official duration 4:30 1:00")
        self.find("[name=reason]").send_keys("ted\n")
        self.expect("main", "Version 2 Never lifted")
        want = [(0, "start", None), (30, "period", "theirs"), (60, "pause", None), (120, "mark", "half typed")]
        self.assertEqual(self.events(), [*want, (300, "end", None)])
        self.assertFalse(self.is_held())

    def test_a_correction_lands_only_on_what_was_seen(self):
        self.open_with(EVENTS)
        self.correct("mark")
        self.enter("label", "mine")
        self.find(".draft button.main:enabled")
        self.find("[name=reason]").send_keys("Too late")
        self.service.correct("m", {"drop": 3})
        self.browser.execute_script("document.querySelector('.draft form').requestSubmit()")
        self.wait_until(lambda: "Version 1" in self.texts("main")[0] and self.all(".draft .problem"))
        self.assertHas(self.service.get("m"), version=1)
        self.assertTrue(self.is_held())

    def test_a_draft_is_not_applied_to_another_match_under_its_id(self):
        self.open_with(EVENTS)
        self.correct("pause")
        self.press("Remove")
        self.find(".draft button.main:enabled")
        self.service.request("DELETE", "/v1/matches/m")
        self.service.append("m", records([*EVENTS[:-1], (400, "end")]))
        self.enter("reason", "For the first match")
        self.expect("main", "Official duration 6:10.0", "Remove the pause")
        self.find(".draft .problem")
        self.assertHas(self.service.get("m"), version=0)

    def test_edits_outlast_a_revert_and_a_slow_store(self):
        self.service.append("m", records(EVENTS))
        self.service.correct("m", {"relabel": 0, "label": "undo me"})
        self.open_match("m")
        self.correct("pause")
        self.find("[name=label]").send_keys("only typed")
        self.press("Revert")
        self.expect(".draft", "Going back to version 0", "1 other edit will wait")
        self.store_correction("Back")
        self.expect("main", "Version 2 Back", "Label the pause")

        self.correct("mark")
        self.find(".draft button.main:enabled")
        self.find("[name=reason]").send_keys("First")
        during = "arguments[0].requestSubmit(); [...arguments[1].elements].find((e) => e.innerText == 'Remove').click()"
        self.browser.execute_script(during, self.find(".draft form"), self.find("form:has([name=label])"))
        self.expect("main", "Version 3 First")
        self.expect(".draft li", "Remove the mark")
        self.store_correction("Second")
        self.expect("main", "Version 4 Second Removed the mark at 1:30")
        self.assertEqual(
            [label or event for _, event, label in self.events()], ["start", "only typed", "resume", "end"]
        )

    def test_a_move_takes_the_typed_label_and_the_seek_that_is_under_way(self):
        self.open_with(EVENTS)
        self.correct("pause")
        self.find("[name=label]").send_keys("technical")
        self.seek("session", "0:45")
        self.press("Move to the cursor")
        self.expect(".draft", "Official duration 4:30 4:15")
        self.store_correction("Earlier")
        self.expect("main", "Stored as version 1")
        self.assertIn((45, "pause", "technical"), self.events())

    @unittest.skipUnless(shutil.which("ffmpeg"), "./dev peers installs ffmpeg")
    def test_a_seek_wins_over_a_playing_video(self):
        def video(script):
            return self.browser.execute_script(f"const video = document.querySelector('video'); {script}")

        self.service.append("m", records([(0, "start"), (300, "end")]))
        self.service.put("m/videos/v", {"url": serve_video(self, 300), "points": [{"video": "0:00", "match": "0:00"}]})
        self.open_match("m")
        self.wait_until(lambda: video("return video.readyState > 0"))
        video("video.muted = true; video.play()")
        self.expect(EXACT, "Match time 0:01.")
        for turn in range(10):
            minute = 1 + turn % 4
            time.sleep(turn * 0.03)  # So that the seek meets the video's own at every stage.
            self.seek("match", f"{minute}:00")
            self.wait_until(lambda: 0 < video("return video.currentTime") - 60 * minute < 10)  # noqa: B023
        self.expect(EXACT, "Match time 2:01.")


class SlowDesk(Desk):
    delay_ms = 100


class SlowerDesk(Desk):
    delay_ms = 300


class Closing(BrowserCase):
    open_with, correct, events = Desk.open_with, Desk.correct, Desk.events

    def setUp(self):
        super().setUp()
        self.service = self.serve()

    def test_a_match_whose_server_died_is_abandoned_at_the_cursor(self):
        self.open_with(EVENTS[:-1])
        self.seek("session", "1:40")
        self.press("Close the match")
        self.pick("outcome", "abandon")
        self.pick("place", "cursor")
        self.expect("[name=place]", "The cursor, at match time 1:10")
        self.enter("why", "The server hung here")
        self.expect(".badge", "Abandoned")
        self.expect("main", "Official duration 1:10.0", "The server hung here Moved the abandon at 1:30")
        self.assertEqual(self.events()[3], (100, "abandon", None))

    def test_an_end_that_was_dropped_is_put_back(self):
        self.open_with(EVENTS)
        self.correct("end")
        self.press("Remove")
        self.store_correction("By mistake")
        self.expect("main", "Official duration so far")
        self.press("Close the match")
        self.press("Close it")
        self.expect(".badge", "Ended")
        self.assertEqual(self.events()[-1], (300, "end", None))
        self.expect("main", "It was closed again later, by the end at 4:30")

    def test_a_match_is_closed_at_a_cursor_before_its_restore(self):
        self.service.append("m", records([(0, "start")]))
        self.service.append("m", lines({"session_s": 120, "event": "restore", "match": 60}, {"session_s": 200}))
        self.open_match("m")
        self.seek("session", "1:30")
        self.press("Close the match")
        self.pick("place", "cursor")
        self.enter("why", "It was decided here")
        self.expect("main", "Official duration 1:30.0", "It was decided here Removed the restore")

    def test_the_trail_tells_where_an_added_restore_goes(self):
        self.service.append("m", records(EVENTS))
        restore = {"event": "restore", "match_s": 20, "hud": "1:55", "hud_label": "round"}
        self.service.correct("m", {"add": restore, "at": {"session": 200}})
        self.open_match("m")
        self.expect("main", "Added a restore to match time 0:20 and a HUD setting of 1:55 for “round” at")

    def test_going_back_says_that_it_undoes_another_admins_version(self):
        self.service.append("m", records(EVENTS))
        self.service.correct("m", {"relabel": 0, "label": "mine"})
        self.open_match("m")
        self.press("Revert")
        self.service.correct("m", {"relabel": 1, "label": "theirs"})
        self.expect(".draft", "Version 2 was stored meanwhile. Going back undoes that too.")

    def test_another_admins_version_with_the_same_reason_is_not_taken_for_a_lost_one(self):
        self.open_with(EVENTS)
        self.correct("mark")
        self.press("Remove")
        self.find(".draft button.main:enabled")
        self.browser.execute_script(LOSE_A_REPLY, "/corrections", False)
        self.store_correction("Protest")
        self.expect(".draft", "may or may not be stored")
        theirs = {"reason": "Protest", "edits": [{"relabel": 1, "label": "technical"}]}
        self.service.request("POST", "/v1/matches/m/corrections", json.dumps(theirs), Content_Type="application/json")
        self.expect(".draft", "Remove the mark", "Version 1 was stored meanwhile")

    def test_a_match_that_gains_something_after_the_question_is_not_deleted(self):
        self.open_with(EVENTS)
        self.press("Delete")
        self.service.put("m/annotations/clips", [{"at": {"match": 5}}])
        self.press("Yes, delete")
        self.expect(".problem", "has changed meanwhile")
        self.assertEqual(self.service.get("m").status, 200)

    def test_a_match_is_ended_at_its_last_instant_however_it_was_timed(self):
        dated = [{"utc": "2026-03-01T20:00:00Z", "event": "start"}, {"utc": "2026-03-01T20:01:00Z", "event": "mark"}]
        framed = [{"frame": 0, "tick_rate": 10, "event": "start"}, {"frame": 600}]
        anchored = [dated[0] | {"session_s": 5}, {"session_s": 65}]
        for match, given in {"dated": dated, "framed": framed, "anchored": anchored}.items():
            self.service.append(match, lines(*given))
            self.open_match(match)
            self.press("Close the match")
            self.press("Close it")
            self.expect(".badge", "Ended")
            self.assertHas(self.service.get(f"{match}/durations"), match_us=60 * SECOND)

    def test_a_correction_whose_reply_is_lost_is_not_stored_twice(self):
        self.open_with(EVENTS)
        self.press("Add an event")
        self.pick("event", "mark")
        self.enter("label", "once")
        self.find(".draft button.main:enabled")
        self.browser.execute_script(LOSE_A_REPLY, "/corrections", True)
        self.store_correction("Lost")
        self.expect(".desk", "Stored as version 1")
        self.assertFalse(self.is_held())

    def test_an_edit_stays_with_its_event_and_a_second_move_replaces_the_first(self):
        twins = [{"session_s": 9, "event": "mark", "label": label} for label in "AB"]
        self.service.append("m", lines({"session_s": 0, "event": "start"}, *twins, {"session_s": 60, "event": "end"}))
        self.open_match("m")
        for moment in "0:20", "0:30":
            self.seek("match", moment)
            self.correct("mark")
            self.press("Move to the cursor")
            self.expect(".draft li", f"to {moment}")
        self.find(".draft button.main:enabled")
        self.service.correct("m", {"drop": 1})
        self.expect(".draft", "edit 1 has been changed meanwhile")

    def test_a_match_that_goes_on_after_the_question_is_not_closed_or_deleted(self):
        self.open_with(EVENTS[:-1])
        for second, (question, answer) in enumerate([("Close the match", "Close it"), ("Delete", "Yes, delete")], 200):
            self.press(question)
            self.service.append("m", lines({"session_s": second}))
            self.press(answer)
            self.expect(".problem", "has changed meanwhile")
            self.assertHas(self.service.get("m"), outcome=None)

    def test_a_match_is_deleted_after_a_question(self):
        self.open_with(EVENTS)
        self.service.put("m/tags", {"series": "final"})
        self.expect(".tags", "final")
        self.press("Delete")
        self.expect(".question", "Delete m, of 4:30, with its 1 tag?")
        self.press("Cancel")
        self.assertEqual(self.service.get("m").status, 200)
        self.press("Delete")
        self.press("Yes, delete")
        self.expect("h1", "No matches yet")

    def test_a_doubt_is_found_from_home_shown_and_settled(self):
        self.service.append("clean", records(EVENTS))
        rows = "utc,event\n2026-10-25 02:10:00,start\n2026-10-25 02:40:00,end\n"
        self.tickline("push", self.write("m.csv", rows), f"{self.service.url}/v1/matches/m", "--zone", "Europe/Berlin")
        self.browser.get(self.service.url)
        self.press("1 match has doubts")
        self.wait_until(lambda: self.texts(".id") == ["m"])
        self.expect("tbody", "1 doubt")
        self.find(".id").click()
        self.expect(".warning", "A doubt:")
        self.press("Settle it")
        self.store_correction("The stream shows summer time")
        self.expect("main", "Settled the doubt hour_unsure. The duration stayed the same.")
        self.assertEqual((self.all(".warning"), self.service.get("m").json["doubts"]), ([], 0))
