"""A tournament's servers: the verdict on their facts, and the ways in which their logs arrive."""

import gzip
import json
import shutil
import subprocess
import unittest
from datetime import datetime, timedelta, timezone
from random import Random

from tests.formats.games import server_log, world
from tests.formats.stand_in import FREEZE, KILL, ROUND, TICK_RATE, WAIT, Game, Poster
from tests.service import POSTGRES_URL, ROOT, SECOND, TICKLINE, TKL, Case, lines

KEY = "0123456789abcdef" * 4
VIDEO = {"url": "https://video.example/a.mp4", "points": [{"video": 5, "utc": "2026-03-01T21:00:00Z"}]}


def begun(rounds):
    return Game().load("de_nuke").restart().play(rounds)


def eventful(rng):
    game = Game()
    for name in "de_nuke", "de_train", "de_nuke":
        game.load(name, 90).restart().play(3)
        for _ in range(6):
            rng.choice(
                [
                    lambda: game.play(2),
                    lambda: game.play(freeze=200),
                    lambda: game.play(wait=45),
                    lambda: game.backup(rng.randint(1, 3)).play(),
                    lambda: game.restart().play(rng.randint(0, 3)).backup(3),
                    lambda: game.load(name, 300).backup(2),
                    lambda: game.finish().backup(2, after=40),
                    lambda: game.say("Match pause is enabled - TimeOutTs").say(
                        "Match pause is disabled - TimeOutTs", after=30
                    ),
                ]
            )()
        game.finish().restart(20).say('World triggered "Round_Start"', after=FREEZE)
    return game


class Servers(Case):
    def listed(self, service, prefix="lan-", **headers):
        return service.get(f"/v1/matches?prefix={prefix}", **headers).json["matches"]

    def outcomes(self, service):
        return [(match["id"], match["outcome"]) for match in self.listed(service)]

    def info(self, log, *options):
        text = log if isinstance(log, str) else log.text()
        return json.loads(self.tickline("info", self.write("a.log", text), "--json", "--zone", "UTC", *options))

    def pauses(self):
        pauses = json.loads(self.tickline("pauses", "a.log", "--json", "--zone", "UTC"))["pauses"]
        return [(pause["label"], pause["length_us"] // SECOND) for pause in pauses]

    def assertRounds(self, summary, rounds, doubts=()):
        self.assertHas(summary["durations"], match_us=(rounds * ROUND - WAIT) * SECOND)
        self.assertEqual([warning["code"] for warning in summary["warnings"]], list(doubts))


class Verdicts(Servers):
    def test_a_backup_takes_up_a_match_whatever_came_between(self):
        for story, epochs in [
            (begun(4).backup(2), 1),
            (begun(4).backup(1).backup(4), 1),
            (begun(4).restart().play(3).backup(4), 1),
            (begun(4).load("de_nuke", 300).restart().play().backup(3), 2),
            (begun(4).finish().load("de_train", 60).load("de_nuke", 60).backup(4), 3),
        ]:
            summary = self.info(story.play(6 - story.score).finish())
            self.assertRounds(summary, 7)
            self.assertEqual((len(summary["matches"]), len(summary["epochs"])), (1, epochs))
            periods = json.loads(self.tickline("periods", "a.log", "--json"))["periods"]
            self.assertEqual([period["label"] for period in periods], [f"round {number}" for number in range(1, 8)])

    def test_pauses_have_their_kinds(self):
        game = begun(2).play(wait=WAIT + 40).play(freeze=FREEZE + 100)
        for kind, seconds in ("TimeOutCTs", 30), ("TechnicalTimeOutTs", 70):
            game.say(f"Match pause is enabled - {kind}").say(f"Match pause is disabled - {kind}", after=seconds).play()
        game.say("Match pause is enabled - mp_pause_match", "Match pause is enabled - TimeOutTs")
        game.say("Match pause is disabled - TimeOutTs", after=30).say(
            "Match pause is disabled - mp_unpause_match", after=20
        )
        self.assertRounds(self.info(game.finish()), 7)
        self.assertEqual(
            self.pauses(), [("halftime", 40), ("unlogged", 100), ("tactical", 30), ("technical", 70), (None, 50)]
        )

    def test_a_command_counts_only_if_the_game_bears_it_out(self):
        def command(name, after=0):
            return game.say(f'rcon from "192.0.2.1:27015": command "{name}"', after=after)

        game = begun(2)
        command("mp_pause_match").play()
        command("mp_pause_match")
        command("mp_unpause_match", 20)
        command("mp_unpause_match", 60).play()
        game.say('World triggered "Round_Start"', after=FREEZE)
        command("pause", 5).say(KILL.replace("killed", "attacked"), after=2)
        command("unpause", 3).say(KILL, after=10)
        command("pause", 10)
        command("unpause", 200).say(KILL, after=30).say('Team "CT" triggered "SFUI_Notice_CTs_Win" (CT "2") (T "3")')
        game.score = 5
        self.assertRounds(self.info(game.say("Starting Freeze period", after=WAIT).finish()), 6)
        self.assertEqual(self.pauses(), [(None, 80), ("engine", 200)])

    def test_a_log_without_its_first_lines_learns_the_freeze_time_and_has_a_doubt_if_rounds_are_missing(self):
        game = begun(3).play(freeze=FREEZE + 100).finish()
        start = next(number for number, line in enumerate(game.lines) if line[1] == KILL) + 1
        self.assertRounds(self.info(game.text(start)), 5)
        self.assertRounds(self.info(game.text(start + 5)), 4, ["no_start"])

    def test_a_server_may_idle_for_forty_days(self):
        game = Game().match("de_nuke").restart(40 * 86400).play(2).finish()
        summary = self.info(game, "--pick", "2")
        self.assertRounds(summary, 3)
        self.assertLess(summary["durations"]["recorded_us"], 300 * SECOND)

    def test_only_matches_are_listed(self):
        game = begun(1).restart().play(2).load("de_train", 60).restart().play(2).finish().restart()
        game.say('World triggered "Round_Start"', after=FREEZE).say(
            'Team "CT" triggered "SFUI_Notice_Target_Saved" (CT "1") (T "0")', after=115
        )
        listed = [(match["map"], match["outcome"], match["picked"]) for match in self.info(game)["matches"]]
        self.assertEqual(listed, [("de_nuke", "abandoned", False), ("de_train", "ended", True)])

    def test_team_fortress_has_the_pauses_that_its_round_lengths_tell(self):
        def hurt(*seconds):
            return [
                (at, '"a<2><[U:1:2]><Red>" triggered "damage" against "b<3><[U:1:3]><Blue>" (damage "9")')
                for at in seconds
            ]

        length = 'World triggered "Round_Length" (seconds "%d.00")'
        first = [
            world(0, "Round_Start"),
            world(20, "Game_Paused"),
            world(50, "Game_Unpaused"),
            world(135, "Round_Win"),
            (135, length % 100),
        ]
        second = [
            world(140, "Round_Start"),
            *hurt(150, 160, 240, 250),
            world(270, "Game_Over"),
            world(270, "Round_Win"),
            (270, length % 60),
        ]
        self.assertHas(self.info(server_log(*first, *second))["durations"], match_us=165 * SECOND)
        self.assertEqual((self.pauses(), self.stderr), ([(None, 35), ("unlogged", 70)], ""))

    def test_a_folder_is_read_in_the_order_of_its_lines_and_holds_one_server(self):
        game = begun(3).load("de_nuke", 300).backup(3).finish()
        crash = max(number for number, line in enumerate(game.lines) if line[1].startswith("Log file"))
        (self.folder / "logs").mkdir()
        self.write("logs/b.log.gz", gzip.compress(game.text(0, crash).encode()))
        self.write("logs/a.log", game.text(crash))
        self.write("logs/notes.txt", "nothing")
        self.assertEqual(json.loads(self.tickline("info", "logs", "--json", "--zone", "UTC")), self.info(game))
        self.write("logs/other.log", Game().match("de_train").text())
        self.tickline("info", "logs", status=1)
        self.assertIn("two servers", self.stderr)

    def test_a_folder_is_in_order_through_the_hour_that_comes_twice(self):
        game = Game(datetime(2026, 10, 25, 1, 50)).load("de_nuke").restart()
        (self.folder / "logs").mkdir()
        for name, rounds in ("a", 35), ("b", 20), ("c", 5):
            first = 0 if name == "a" else len(game.lines)
            game.say("Log file closed", 'Log file started (game "csgo")').play(rounds)
            game.lines[first:] = [(at - timedelta(hours=at.hour >= 3), text) for at, text in game.lines[first:]]
            self.write(f"logs/{name}.log", game.text(first))
        summary = json.loads(self.tickline("info", "logs", "--json", "--zone", "Europe/Berlin"))
        self.assertEqual((summary["durations"]["match_us"], len(summary["matches"])), (60 * ROUND * SECOND, 1))

    def test_a_series_has_chapters_in_its_one_video(self):
        self.write("a.log", Game().match("de_nuke", 2, 0).match("de_train", 2).text())
        self.write("vod.json", json.dumps(VIDEO))
        for pick in "12":
            self.tickline("import", "a.log", "--zone", "UTC", "--pick", pick, "-o", f"{pick}.tkl")
        chapters = self.tickline("chapters", "1.tkl", "2.tkl", "--format", "youtube", "--in", "vod.json")
        self.assertEqual(
            chapters,
            "00:00 Start\n00:52 de_nuke: round 1\n02:12 de_nuke: round 2\n"
            "05:14 de_train: round 1\n06:34 de_train: round 2\n",
        )
        self.tickline("chapters", "1.tkl", "2.tkl", "--format", "youtube", status=2)


class Posts(Servers):
    def test_how_a_log_is_cut_never_changes_the_verdict(self):
        service = self.serve()
        for seed in range(12):
            rng = Random(seed)
            game, url = eventful(rng), f"{service.url}/v1/matches"
            poster, end = Poster(game, f"posted{seed}"), 0
            while poster.acknowledged < len(game.lines):
                end = max(end, poster.acknowledged) + rng.choice([1, 1, 3, 20])
                self.assertHas(poster.post(service, end, is_lost=rng.random() < 0.2), refused={})
            for end in sorted(rng.sample(range(40, len(game.lines)), 5)) + [None]:
                self.tickline(
                    "push", self.write("a.log", game.text(0, end)), f"{url}/grown{seed}", "--each", "--zone", "UTC"
                )
            self.tickline("push", "a.log", f"{url}/whole{seed}", "--each", "--zone", "UTC")
            posted, grown, whole = (
                [(match["digest"], match["tags"], match["doubts"]) for match in self.listed(service, f"{way}{seed}-")]
                for way in ("posted", "grown", "whole")
            )
            self.assertEqual((posted, grown, len(whole) >= 3), (whole, whole, True), seed)

    def test_a_new_verdict_swaps_a_match_and_keeps_what_is_attached(self):
        service, game = self.serve(), begun(3).finish()
        poster = Poster(game)
        poster.post_each(service)
        service.put("lan-1/tags", {"map": "the decider"})
        service.put("lan-1/videos/vod", VIDEO)
        service.put("lan-1/annotations/clips", [{"at": {"match": 100}}])
        clips = service.get("lan-1/annotations/clips").json
        cursor = service.get("/v1/changes?only=ends").json["next"]
        game.restart(30).play(2)
        poster.post_each(service)
        self.assertEqual(self.outcomes(service), [("lan-1", "ended"), ("lan-2", None)])
        game.backup(3).play().finish()
        poster.post(service)
        self.assertEqual(self.outcomes(service), [("lan-1", "ended")])
        self.assertRounds(service.get("lan-1").json, 5)
        self.assertHas(service.get("lan-1"), tags={"map": "the decider"}, version=0)
        self.assertEqual(
            (service.get("lan-1/annotations/clips").json, service.get("lan-1/videos/vod").status), (clips, 200)
        )
        ends = service.get(f"/v1/changes?only=ends&after={cursor}").json["changes"]
        self.assertEqual(
            [(change["id"], change["match_us"]) for change in ends], [("lan-1", (5 * ROUND - WAIT) * SECOND)]
        )
        self.assertHas(service.get("/v1/days/2026-03-01"), matches=1, played_us=(5 * ROUND - WAIT) * SECOND)

    def test_what_a_person_has_worked_on_gets_a_doubt_in_place_of_a_new_verdict(self):
        service, game = self.serve(), begun(3).finish().restart(30).play(2)
        poster = Poster(game)
        poster.post(service)
        service.correct("lan-1", {"relabel": 1, "label": "pistol"})
        service.put("lan-2/tags", {"series": "final"})
        before = [match["digest"] for match in self.listed(service)]
        game.backup(3).finish()
        poster.post(service)
        self.assertEqual([match["digest"] for match in self.listed(service)], before)
        for match in "lan-1", "lan-2":
            self.assertHas(service.get(match).json["warnings"][-1], code="verdict_changed", doubt=True)

    def test_a_referees_close_outlasts_the_servers_next_posts(self):
        service, game = self.serve(), begun(3)
        poster = Poster(game)
        poster.post(service)
        now = {"utc": service.get("lan-1/seek?match=99:00&snap=true").json["utc"]}
        self.assertRefused(service.append("lan-1", lines(now | {"event": "mark"})), 409, "conflict")
        self.assertEqual(service.append("lan-1", lines(now | {"event": "abandon"})).status, 200)
        closed = service.get("lan-1").json
        game.play(2).finish()
        poster.post_each(service)
        self.assertHas(service.get("lan-1"), outcome="abandoned", digest=closed["digest"])
        self.assertHas(service.get("lan-1").json["warnings"][-1], code="verdict_changed", doubt=True)

    def test_another_servers_log_replaces_nothing(self):
        service = self.serve()
        url = f"{service.url}/v1/matches/lan"
        self.tickline("push", self.write("a.log", Game().match("de_nuke").text()), url, "--each", "--zone", "UTC")
        other = Game(datetime(2026, 3, 1, 22)).match("de_train")
        self.tickline("push", self.write("b.log", other.text()), url, "--each", "--zone", "UTC", status=1)
        self.assertRefused(
            service.request("POST", "/v1/matches/lan-1/withdraw?source=1&latest_us=9000000000000000"), 409, "conflict"
        )
        service.merge("lan-3", service.get("lan-1/records", Accept=TKL).body)
        service.request("DELETE", "/v1/matches/lan-1")
        self.assertHas(Poster(other).post(service), match="lan-4")
        self.assertEqual([match["tags"]["map"] for match in self.listed(service)], ["de_nuke", "de_train"])

    def test_a_post_counts_once_across_a_restart_and_a_maps_load(self):
        service, game = self.serve(), begun(2)
        poster = Poster(game)
        poster.post(service, 12)
        poster.post(service, is_lost=True)
        service.kill()
        service, poster.offset = self.serve(), 0
        game.load("de_nuke", 100).backup(2).finish()
        self.assertGreater(poster.post(service).json["repeated_bytes"], 0)
        self.assertEqual([match["digest"] for match in self.listed(service)], [self.info(game)["digest"]])

    def test_a_clock_that_is_set_back_or_is_not_of_its_zone_stops_no_posts(self):
        service = self.serve()
        back, wrong = begun(3), Game(datetime(2026, 3, 29, 2, 55)).match("de_nuke", 6, 0)
        back.say("Log file closed", after=-3600).finish()
        Poster(back, "back").post_each(service)
        Poster(wrong, "wrong", "zone=Europe/Berlin").post_each(service)
        for match in "back-1", "wrong-1":
            self.assertHas(service.get(match), outcome="ended")
            self.assertHas(service.get(match).json["warnings"][0], code="clock_stepped")

    @unittest.skipIf(POSTGRES_URL, "the facts are the same bytes in both stores")
    def test_the_golden_server_goes_on_where_it_was(self):
        shutil.copy(ROOT / "fixtures/golden-v7-server.db", self.folder / "store.db")
        service, game = self.serve(), begun(3)
        game.restart().play().backup(2).finish()
        self.assertHas(Poster(game).post(service), match="lan-1", refused={})
        self.assertHas(service.get("lan-1"), digest=self.info(game)["digest"])

    def test_ticks_become_frames(self):
        service, game = self.serve(), begun(2).finish()
        Poster(game, ticks=True).post_each(service)
        self.assertHas(
            service.get(f"lan-1/seek?frame={(47 + 100) * TICK_RATE}"), match_us=100 * SECOND, period="round 2"
        )
        self.assertRounds(service.get("lan-1").json, 3)

    def test_only_facts_are_stored_and_a_server_is_no_match(self):
        service, game = self.serve(), Game().match("de_nuke")
        Poster(game.say('"red 1<2><[U:1:2]><CT>" say "a secret"', after=9)).post(service)
        Poster(Game().load("de_train"), "warming").post(service)
        servers = [
            (server["name"], server["map"], server["match"]) for server in service.get("/v1/servers").json["servers"]
        ]
        self.assertEqual(servers, [("lan", "de_nuke", "lan-1"), ("warming", "de_train", None)])
        for route, key in (
            ("matches", "matches"),
            ("matches?order=newest", "matches"),
            ("changes", "changes"),
            ("days", "days"),
        ):
            self.assertEqual(len(service.get(f"/v1/{route}").json[key]), 1, route)
        self.assertEqual(service.get("/v1/matches?phase=lobby").json["matches"], [])
        self.assertHas(service.get("/v1/durations"), count=1)
        self.assertEqual(service.request("DELETE", "/v1/servers/warming").status, 204)
        service.stop()
        self.assertIn("1 of 1 match", self.tickline("copy", self.store("store.db"), "copy.db"))
        self.assertNotRegex((self.folder / "copy.db").read_bytes(), b"red 1|U:1|secret|ak47")
        copy = self.serve(store=str(self.folder / "copy.db"))
        self.assertEqual([server["name"] for server in copy.get("/v1/servers").json["servers"]], ["lan"])

    def test_a_token_in_the_url_has_its_scope_and_is_never_told(self):
        env = {"TICKLINE_SIGNING_KEY": KEY, "TICKLINE_WRITE_TOKEN": "admin"}
        service = self.serve(env=env)
        token = self.tickline("token", "--may", "append", "--match", "lan-*", "--expires", "1h", env=env).strip()
        for name, query, status in [
            ("lan", "zone=UTC", 401),
            ("other", f"zone=UTC&token={token}", 403),
            ("lan", f"token={token}", 400),
            ("lan", f"zone=UTC&token{token}", 400),
            ("lan", f"zone=UTC&token={token}", 200),
        ]:
            reply = Poster(begun(2), name, query).post(service)
            self.assertEqual((reply.status, token[:20].encode() in reply.body), (status, False))
        self.assertEqual(len(self.listed(service, Authorization="Bearer admin")), 1)
        service.stop()
        self.assertRegex(service.log.read_text(), "lan/log 200")
        self.assertNotIn(token[:20], service.log.read_text())

    def test_a_post_past_a_limit_is_dropped_in_a_way_that_lets_the_game_go_on(self):
        service, game = self.serve(), Game()
        game.say(*['World triggered "Round_Start"'] * 100_001)
        self.assertHas(Poster(game).post(service), code="too_large")
        self.assertHas(Poster(begun(2)).post(service), match="lan-1")

    def test_a_server_that_runs_for_long_forgets_its_oldest_facts_and_keeps_counting(self):
        service, game = self.serve(), Game()
        poster = Poster(game)
        for _ in range(13):
            for _ in range(10):
                game.match("de_nuke", 50)
            self.assertHas(poster.post(service, len(game.lines) - 30), refused={})
        poster.post(service)
        matches = service.get("/v1/matches?limit=1000").json["matches"]
        self.assertEqual({match["id"] for match in matches}, {f"lan-{number}" for number in range(1, 131)})
        self.assertEqual(
            {(match["durations"]["match_us"], match["doubts"]) for match in matches},
            {((50 * ROUND - WAIT) * SECOND, 0)},
        )

    def test_a_quiet_log_is_not_taken_for_a_lost_one_and_watch_goes_from_match_to_match(self):
        service = self.serve()
        game = (
            Game(datetime.now(timezone.utc).replace(microsecond=0, tzinfo=None) - timedelta(hours=1))
            .load("de_nuke")
            .restart()
            .play(2)
        )
        poster = Poster(game)
        poster.post(service)
        watch = self.spawn(
            TICKLINE,
            "watch",
            service.url,
            "--prefix",
            "lan-",
            "--json",
            "--delay",
            "0",
            "--idle-after",
            "0.2",
            stderr=subprocess.DEVNULL,
        )

        def states_until(wanted):
            seen = [json.loads(watch.stdout.readline())]
            while not wanted(seen[-1]):
                seen.append(json.loads(watch.stdout.readline()))
            return {line["state"] for line in seen}

        self.assertLessEqual(
            states_until(lambda line: (line["match_us"] or 0) > (2 * ROUND + 1.5) * SECOND), {"connecting", "playing"}
        )
        game.finish()
        poster.post(service)
        states_until(lambda line: line["state"] == "ended")
        game.load("de_train", 5).restart().play()
        poster.post(service)
        states_until(lambda line: line["period"] == "round 2" and line["state"] == "playing")


class Following(Servers):
    def follow(self, service, path):
        return self.spawn(
            TICKLINE, "push", path, f"{service.url}/v1/matches/lan", "--follow", "--each", "--zone", "UTC"
        )

    def add(self, path, text):
        with (self.folder / path).open("a") as log:
            log.write(text)

    def assertSeries(self, service, game):
        self.write("whole.log", game.text())
        self.tickline("push", "whole.log", f"{service.url}/v1/matches/whole", "--each", "--zone", "UTC")
        wanted = [service.get(f"whole-{number}/records", Accept=TKL).body for number in (1, 2, 3)]
        self.wait_until(
            lambda: [service.get(f"lan-{number}/records", Accept=TKL).body for number in (1, 2, 3)] == wanted
        )
        self.assertEqual(len(self.listed(service)), 3)

    def test_a_file_is_followed_through_rotation_and_a_restart(self):
        service, game = self.serve(), begun(2)
        self.add("a.log", game.text())
        push = self.follow(service, "a.log")
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", None)])
        (self.folder / "a.log").rename(self.folder / "a.log.1")
        written = len(game.lines)
        self.add(
            "a.log", game.say("Log file closed", after=2).finish().load("de_train", 60).restart().play(2).text(written)
        )
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended"), ("lan-2", None)])
        push.kill()
        written = len(game.lines)
        self.add("a.log", game.finish().text(written))
        self.follow(service, "a.log")
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended"), ("lan-2", "ended")])
        written = len(game.lines)
        self.write(
            "a.log.2", (self.folder / "a.log").read_text() + game.load("de_dust2", 60).restart().play(2).text(written)
        )
        written = len(game.lines)
        self.write(
            "a.log",
            game.say("Log file closed", after=2)
            .finish()
            .restart()
            .say('World triggered "Round_Start"', after=FREEZE)
            .text(written),
        )
        self.assertSeries(service, game)

    def test_a_folder_is_followed_across_a_crash_and_keeps_its_ids_when_old_files_go(self):
        service, game = self.serve(), Game().match("de_nuke")
        (self.folder / "logs").mkdir()
        push = self.follow(service, "logs")
        self.add("logs/9.log", game.text())
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended")])
        written = len(game.lines)
        self.add("logs/8.log", game.load("de_train", 60).restart().play().text(written))
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended"), ("lan-2", None)])
        push.kill()
        (self.folder / "logs/9.log").unlink()
        written = len(game.lines)
        self.add("logs/8.log", game.restart().play(3).text(written))
        self.follow(service, "logs")
        self.wait_until(lambda: service.get("lan-2").json["durations"]["match_us"] == 3 * ROUND * SECOND)
        written = len(game.lines)
        self.add("logs/7.log", game.load("de_train", 300).restart().play(2).text(written))
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended"), ("lan-2", "abandoned"), ("lan-3", None)])
        written = len(game.lines)
        self.add("logs/7.log", game.backup(3).finish().text(written))
        self.wait_until(lambda: self.outcomes(service) == [("lan-1", "ended"), ("lan-2", "ended")])
        written = len(game.lines)
        self.add("logs/6.log", game.match("de_dust2").text(written))
        self.assertSeries(service, game)
