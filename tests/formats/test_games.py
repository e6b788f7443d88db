"""Games' own files, through the command line and the service."""

import gzip
import json
from datetime import datetime

from tests.formats.games import quakeworld, quakeworld_match, server_log, slippi, spring_match, world
from tests.service import ROOT, SECOND, TICKLINE, Case

MATCH_LOG = (ROOT / "fixtures/match.log").read_text()
NEXT_DAY = MATCH_LOG.replace("03/01/2026", "03/02/2026").replace("de_nuke", "de_train")
ANY_FILE = "application/octet-stream"


class Games(Case):
    def info(self, content, *options):
        return json.loads(self.tickline("info", self.write("file", content), "--json", *options))

    def seek(self, *options):
        return json.loads(self.tickline("seek", "file", "--json", *options))

    def assertSeconds(self, summary, **seconds):
        self.assertHas(summary["durations"], **{f"{name}_us": round(value * SECOND) for name, value in seconds.items()})

    def test_counter_strike_has_its_real_start_its_pause_and_its_backup(self):
        summary = self.info(MATCH_LOG, "--zone", "Europe/Berlin")
        self.assertSeconds(summary, match=233, lobby=120, paused=60, superseded=45)
        self.assertHas(summary, start_utc="2026-03-01T20:00:00.000000Z", outcome="ended")
        self.assertEqual(self.stderr, "")
        self.assertHas(self.seek("--match", "10"), period="round 1", hud_label="freeze", hud_us=5 * SECOND)
        self.assertHas(self.seek("--hud", "0:30", "--hud-label", "bomb"), match_us=90 * SECOND)
        self.assertHas(self.seek("--hud", "1:00", "--period", "round 2"), match_us=198 * SECOND)
        self.assertHas(self.seek("--match", "10"), utc=None)
        self.assertIn("--zone", self.stderr)

    def test_a_file_is_not_stored_without_its_zone_or_its_pick(self):
        service = self.serve()
        for log, query, remedy in (MATCH_LOG, "", "zone"), (MATCH_LOG + NEXT_DAY, "?zone=UTC", "pick"):
            options = ["--zone", "UTC"] if query else []
            for words in ["push", self.write("file", log), f"{service.url}/v1/matches/m"], [
                "import",
                "file",
                "-o",
                "m",
            ]:
                self.tickline(*words, *options, status=2)
                self.assertIn(f"--{remedy}", self.stderr)
            for send in service.append, service.merge:
                self.assertRefused(send("m", log, ANY_FILE, query), 400, "bad_request", remedy=[remedy])
        self.assertEqual((service.get("m").status, (self.folder / "m").exists()), (404, False))

    def test_a_second_replay_in_one_file_is_a_doubt(self):
        for one in slippi(range(-9, 600)), spring_match(), quakeworld_match():
            alone, joined = self.info(one, "--zone", "UTC"), self.info(one + one, "--zone", "UTC")
            self.assertEqual((joined["digest"], joined["doubts"]), (alone["digest"], alone["doubts"] + 1))
            self.assertIn("more_replays", [warning["code"] for warning in joined["warnings"]])

    def test_a_log_in_pieces_is_refused_and_a_longer_one_is_merged(self):
        service = self.serve()
        half = MATCH_LOG.index("\n", len(MATCH_LOG) // 2) + 1
        self.assertEqual(service.append("m", MATCH_LOG[:half], ANY_FILE, "?zone=UTC").status, 200)
        self.assertHas(service.get("m"), doubts=1)
        self.assertRefused(service.append("m", MATCH_LOG[half:], ANY_FILE, "?zone=UTC"), 409, "conflict")
        self.assertEqual(service.merge("m", MATCH_LOG, ANY_FILE, "?zone=UTC").status, 200)
        self.assertSeconds(service.get("m").json, match=233)
        self.assertHas(service.get("m"), doubts=0, warnings=[])

    def test_a_log_that_has_grown_mends_its_tags_and_doubts(self):
        service = self.serve()
        for lines in 4, 6, None:
            log = self.write("a.log", "".join(MATCH_LOG.splitlines(keepends=True)[:lines]))
            self.tickline("push", log, f"{service.url}/v1/matches/m", "--zone", "UTC")
        self.assertHas(service.get("m"), tags={"game": "cs2", "map": "de_nuke"}, doubts=0, outcome="ended")

    def test_a_server_log_is_read_however_it_was_saved(self):
        digest = self.info(MATCH_LOG)["digest"]
        for saved in [
            MATCH_LOG.replace("\n", "\r\n"),
            "\ufeff" + MATCH_LOG,
            MATCH_LOG.replace("L 03", "03"),
            MATCH_LOG.replace("\n", "\n\nno stamp\n"),
            MATCH_LOG.encode().replace(b"blue 1", b"\xff\x00"),
            gzip.compress(MATCH_LOG.encode()),
        ]:
            self.assertEqual(self.info(saved)["digest"], digest)

    def test_what_a_player_types_is_never_an_event_and_is_not_kept(self):
        digest = self.info(MATCH_LOG)["digest"]
        for said in [
            'say "Game Over: competitive"',
            'say "x<2><y><CT>" triggered "Planted_The_Bomb"',
            'say "L 03/01/2026 - 21:01:30: Starting Freeze period"',
            'changed name to "mp_c4timer" = "5"',
        ]:
            self.assertEqual(
                self.info(MATCH_LOG.replace('say "World triggered "Match_Start""', said))["digest"], digest
            )
        service = self.serve()
        self.tickline("push", "file", f"{service.url}/v1/matches/m", "--zone", "UTC")
        self.assertHas(service.get("m"), tags={"game": "cs2", "map": "de_nuke"})
        self.assertNotRegex(service.get("m/records").body.decode(), "red 1|blue 1|U:1")

    def test_team_fortress_pauses_end_when_play_shows_it(self):
        damage = '"red 1<2><[U:1:2]><Red>" triggered "damage" against "blue 1<3><[U:1:3]><Blue>" (damage "9")'
        log = server_log(
            world(0, "Round_Start"),
            world(0, "Round_Start"),
            world(60, "Game_Paused"),
            (60, damage),
            world(90, "Game_Unpaused"),
            world(130, "Round_Win"),
            (130, 'World triggered "Round_Length" (seconds "100.02")'),
            world(140, "Round_Start"),
            world(150, "Game_Paused"),
            (160, '"red 1<2><[U:1:2]><Red>" say "triggered "damage" "'),
            (170, damage),
            world(200, "Round_Win"),
            world(200, "Game_Over"),
        )
        self.assertSeconds(self.info(log, "--zone", "UTC"), match=150, paused=50)
        self.assertEqual(self.stderr, "")
        self.assertHas(self.seek("--match", "2:00"), period="round 2")
        self.assertSeconds(self.info(log.replace("Game_Paused", "Unknown")), match=170.02)

    def test_a_server_whose_clock_goes_back_an_hour_keeps_its_time(self):
        night = datetime(2026, 10, 25, 2)
        log = server_log(world(3000, "Round_Start"), world(600, "Round_Win"), world(601, "Game_Over"), began=night)
        self.assertSeconds(self.info(log, "--zone", "Europe/Berlin"), match=1201)
        self.info(log)
        self.assertIn("name the zone", self.stderr)

    def test_a_log_of_several_matches_is_listed_picked_and_sent(self):
        summary = self.info(MATCH_LOG + NEXT_DAY)
        self.assertEqual([match["map"] for match in summary["matches"]], ["de_nuke", "de_train"])
        self.assertIn("--pick", self.stderr)
        self.assertHas(self.info(MATCH_LOG + NEXT_DAY, "--pick", "2", "--zone", "UTC"), day="2026-03-02")
        self.tickline("info", "file", "--pick", "3", status=2)
        service = self.serve()
        for _ in range(2):
            self.tickline("push", "file", f"{service.url}/v1/matches/m", "--each", "--zone", "UTC")
        matches = service.get("/v1/matches").json["matches"]
        self.assertEqual([(m["id"], m["tags"]["map"]) for m in matches], [("m-1", "de_nuke"), ("m-2", "de_train")])
        self.assertSeconds(matches[1], match=233)

    def test_a_live_log_is_followed_through_its_warm_up(self):
        service = self.serve()
        warm_up = MATCH_LOG.index("L 03/01/2026 - 21:00:00") + 30
        with (self.folder / "live.log").open("w") as log:
            print(MATCH_LOG[:warm_up], end="", file=log, flush=True)
            push = self.spawn(TICKLINE, "push", "live.log", f"{service.url}/v1/matches/m", "--follow", "--zone", "UTC")
            self.wait_until(lambda: service.get("m").json.get("phase") == "play")
            print(MATCH_LOG[warm_up:], end="", file=log, flush=True)
            self.assertEqual(push.wait(60), 0)
        self.assertSeconds(service.get("m").json, match=233, lobby=120)
        digest = self.info(MATCH_LOG, "--zone", "UTC")["digest"]
        self.assertHas(service.get("m"), digest=digest, tags={"game": "cs2", "map": "de_nuke"})

    def test_slippi_counts_a_rolled_back_frame_once(self):
        frames = [*range(-123, 100), *range(93, 601)]
        for replay in slippi(frames), slippi(sorted(frames * 2), command=0x37):
            summary = self.info(replay)
            self.assertHas(summary, frames=724, outcome="ended", start_utc="2026-03-01T20:00:02.050000Z")
            self.assertSeconds(summary, match=10, logic=10)
            self.assertHas(self.seek("--hud", "7:55"), frame=300)
        self.assertHas(self.info(slippi(frames, date=b"2026-03-01T20:00:00"), "--zone", "Asia/Tokyo"), day="2026-03-01")
        self.assertHas(self.seek("--frame", "-123", "--zone", "Asia/Tokyo"), utc="2026-03-01T11:00:00.000000Z")

    def test_spring_has_real_times_a_lobby_and_pauses(self):
        summary = self.info(gzip.compress(spring_match()))
        self.assertSeconds(summary, lobby=10, match=5, paused=4, post=1)
        self.assertHas(summary, frames=162, start_utc="2026-03-01T20:00:10.000000Z")
        self.assertHas(self.seek("--frame", "96"), session_us=17 * SECOND)

    def test_spring_gives_what_its_header_allows_and_doubts_the_rest(self):
        for pauses, wall_s, paused, doubts in [
            ((), 16, 0, []),
            ((11, 13), 76, 60, ["pause_unmeasured"]),
            ((11,), 0, 0, ["pause_unmeasured"]),
            ((), 46, 0, ["speed_unmeasured"]),
        ]:
            summary = self.info(spring_match(pauses, wall_s))
            self.assertSeconds(summary, match=5, paused=paused, wall=5 + paused)
            self.assertEqual([warning["code"] for warning in summary["warnings"]], doubts)
            self.assertHas(summary, tags={"game": "spring", "map": "Red Comet"})

    def test_slippi_has_the_pauses_that_its_scene_counts(self):
        summary = self.info(slippi([*range(-123, 100), *range(93, 601)], pauses={61: 300, 301: 90}))
        self.assertSeconds(summary, match=10, paused=6.5, logic=10)
        self.assertHas(self.seek("--frame", "360"), utc="2026-03-01T20:00:14.550000Z", hud_us=474 * SECOND)

    def test_quakeworld_has_its_overtime_and_its_points(self):
        self.info(quakeworld_match((20, 2, b"\x90\x95\x91 minutes overtime follows")))
        self.assertHas(self.seek("--match", "15"), hud_us=175 * SECOND)
        self.info(quakeworld_match((20, 2, b"Sudden death overtime begins")))
        self.assertHas(self.seek("--match", "15"), hud_us=5 * SECOND, hud_label="sudden death")
        self.assertSeconds(
            self.info(quakeworld_match(*((at, 2, b"The point is over") for at in (18, 30, 40)))), match=30
        )
        periods = json.loads(self.tickline("periods", "file", "--json"))["periods"]
        self.assertEqual(
            [(each["label"], each["played_us"] / SECOND) for each in periods],
            [("point 1", 8), ("point 2", 12), ("point 3", 10)],
        )

    def test_quakeworld_has_its_countdown_pauses_and_votes(self):
        pause = [(20, 2, b"red 1 paused the game"), (25, 2, b"red 1 unpaused the game")]
        chat = [(12, 3, b"blue 1: \x08\x02The match is over"), (13, 3, b"blue 1: red 1 paused the game")]
        summary = self.info(quakeworld_match(*pause, *chat))
        self.assertSeconds(summary, lobby=10, match=25, paused=5, post=5)
        self.assertHas(summary, outcome="ended", start_utc="2026-07-01T20:00:00.000000Z")
        self.assertHas(self.seek("--hud", "9:45"), session_us=30 * SECOND)
        self.assertHas(self.info(quakeworld_match((40, 2, b"Match stopped by majority vote"))), outcome="abandoned")

    def test_a_cut_file_gives_what_it_has_and_says_so(self):
        service = self.serve()
        wholes = [MATCH_LOG.encode(), slippi(range(-9, 600)), spring_match(), quakeworld_match()]
        wholes += [gzip.compress(whole, 0) for whole in wholes]
        for number, whole in enumerate(wholes):
            cut = whole[: len(whole) * 2 // 3]
            summary = self.info(cut, "--zone", "UTC")
            self.assertHas(summary, phase="play", outcome=None)
            self.assertIn("cut short", self.stderr)
            receipt = service.append(f"m{number}", cut, ANY_FILE, "?zone=UTC").json
            self.assertHas(service.get(f"m{number}").json["warnings"][-1], code="cut", doubt=True)
            self.assertEqual(receipt["digest"], summary["digest"])
            self.assertIn("cut", [warning["code"] for warning in receipt["warnings"]])

    def test_a_replay_that_is_cut_short_is_not_live(self):
        service, whole = self.serve(), slippi(range(-9, 600))
        self.tickline("push", self.write("cut.slp", whole[: len(whole) * 2 // 3]), f"{service.url}/v1/matches/m")
        self.assertEqual(service.get("/v1/matches?active_within=60").json["matches"], [])
        self.assertHas(service.get("/v1/matches?idle_for=60").json["matches"][0], id="m", outcome=None)

    def test_the_content_of_a_body_tells_its_format(self):
        service = self.serve()
        service.append("spring", gzip.compress(spring_match()), ANY_FILE)
        self.assertHas(service.get("spring"), tags={"game": "spring", "map": "Red Comet"})
        service.append("quake", quakeworld(1), ANY_FILE)
        self.assertHas(service.get("quake"), tags={"game": "quakeworld", "map": "dm2"})
        service.append("second", MATCH_LOG + NEXT_DAY, ANY_FILE, "?pick=2&zone=America/New_York")
        self.assertHas(service.get("second"), start_utc="2026-03-03T02:00:00.000000Z")
        self.assertHas(service.append("csv", "frame,session_s\n1,2\n", ANY_FILE), records=1)

    def test_a_format_that_is_not_read_is_named(self):
        self.tickline("info", self.write("match.dem", b"PBDEMS2\0" + bytes(99)), status=1)
        self.assertIn("a Source 2 demo (.dem), which Tickline does not read; give the game server's log", self.stderr)
