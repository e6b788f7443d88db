"""Stands in for a Counter-Strike 2 server: it writes a log as the game does, and posts it."""

from datetime import datetime, timedelta

KILL = '"red 1<2><[U:1:2]><TERRORIST>" [0 0 0] killed "blue 1<3><[U:1:3]><CT>" [0 9 0] with "ak47"'
FREEZE, FIGHT, WAIT = 15, 60, 5
ROUND = FREEZE + FIGHT + WAIT
TICK_RATE = 64


class Game:
    """Its `lines` are pairs of a time and a text. Rounds go to the two sides in turn."""

    def __init__(self, began=datetime(2026, 3, 1, 21)):
        self.now, self.lines, self.map, self.score = began, [], "", 0

    def say(self, *texts, after=0):
        self.now += timedelta(seconds=after)
        self.lines += [(self.now, text) for text in texts]
        return self

    def load(self, name, after=0):
        self.map = name
        self.say(
            'Log file started (file "logs/a.log") (game "csgo") (version "1")', f'Loading map "{name}"', after=after
        )
        self.say('"mp_roundtime_defuse" = "1.92"', f'"mp_freezetime" = "{FREEZE}"', '"mp_c4timer" = "40"')
        self.restart(after=5).say('World triggered "Warmup_Start"').say('World triggered "Round_Start"', after=2)
        return self.say(KILL, after=30)

    def restart(self, after=10):
        self.score = 0
        return self.say("Starting Freeze period", f'World triggered "Match_Start" on "{self.map}"', after=after)

    def scores(self):
        return f'(CT "{self.score // 2}") (T "{self.score - self.score // 2}")'

    def fight(self, freeze=FREEZE):
        self.score += 1
        self.say('World triggered "Round_Start"', after=freeze).say(KILL, after=FIGHT)
        return self.say(f'Team "CT" triggered "SFUI_Notice_CTs_Win" {self.scores()}')

    def play(self, rounds=1, freeze=FREEZE, wait=WAIT):
        for _ in range(rounds):
            self.fight(freeze).say("Starting Freeze period", after=wait)
        return self

    def backup(self, rounds, after=10):
        self.score = rounds
        self.say(f'World triggered "Match_Reloaded" on "{self.map}"', after=after)
        return self.say(f'World triggered "SFUI_Notice_Round_Draw" {self.scores()}', "Starting Freeze period")

    def finish(self):
        self.fight()
        score = f"{self.score // 2}:{self.score - self.score // 2}"
        return self.say(f"Game Over: competitive mg_active {self.map} score {score} after 9 min")

    def match(self, name, rounds=4, after=60):
        return self.load(name, after).restart().play(rounds - 1).finish()

    def text(self, first=0, end=None):
        return "".join(f"L {at:%m/%d/%Y - %H:%M:%S}: {text}\n" for at, text in self.lines[first:end])


def stamp(at):
    return f"{at:%m/%d/%Y - %H:%M:%S}.{at.microsecond // 1000:03}"


class Poster:
    """Posts a game's lines from the last that was acknowledged."""

    def __init__(self, game, name="lan", query="zone=UTC", ticks=False):
        self.game, self.target, self.ticks = game, f"/v1/servers/{name}/log?{query}", ticks
        self.acknowledged = self.offset = 0

    def post(self, service, end=None, is_lost=False):
        lines = self.game.lines[self.acknowledged : end]
        body = "".join(f"{stamp(at)} - {text}\n" for at, text in lines).encode()
        headers = {"Content_Type": "text/plain", "X_LogBytes_BeginOffset": str(self.offset)}
        if self.ticks:
            tick = round((lines[-1][0] - self.game.lines[0][0]).total_seconds() * TICK_RATE)
            headers |= {"X_Tick_End": str(tick), "X_Timestamp": stamp(lines[-1][0])}
        reply = service.request("POST", self.target, body, **headers)
        if reply.status == 200 and not is_lost:
            self.acknowledged += len(lines)
            self.offset += len(body)
        return reply

    def post_each(self, service):
        while self.acknowledged < len(self.game.lines):
            assert self.post(service, self.acknowledged + 1).json["refused"] == {}
