"""The page's arithmetic, held equal to the C that it mirrors."""
import csv
import json
import subprocess
from random import Random

from tests.browser import BrowserCase
from tests.service import BUILD, SECOND, lines

REPLAY = """const [trace, done] = arguments;
import("/page/clock.js").then(({ ClientClock }) => {
  const [clock, sent, rows] = [new ClientClock(), {}, []];
  for (const [kind, now, ...v] of trace) {
    if (kind === "send") sent[v[0]] = now;
    if (kind === "reply") clock.exchange(sent[v[0]], { received_us: v[2], sent_us: v[3] }, now);
    if (kind === "snapshot") clock.snapshot({ server_us: v[1], match_us: v[3], paused: !!v[4], restores: v[5] }, now);
    if (kind === "reset") clock.reset();
    if (kind === "draw") rows.push(clock.draw(now));
  }
  done(rows);
});"""

VIEW = """const [trace, delay, done] = arguments;
import("/page/timer.js").then(({ DelayedTimer }) => {
  const [timer, rows] = [new DelayedTimer(), []];
  for (const [kind, ...v] of trace) {
    if (kind === "hold") timer.hold(v[0]);
    if (kind === "exchange") timer.clock.exchange(v[0], { received_us: v[2], sent_us: v[2] }, v[1]);
    const reading = kind === "draw" && timer.draw(v[0], delay);
    if (reading) rows.push([reading.match_us, reading.hud_us]);
  }
  done(rows);
});"""

MAP = """const [id, recorded, matches, done] = arguments;
import("/page/tickline.js").then(async ({ Axis, Tickline }) => {
  const axis = new Axis(await new Tickline().match(id).spans());
  done([recorded.map((us) => axis.at(us)), matches.map((us) => axis.recordedOf(us))]);
});"""


def random_trace(rng):
    trace, now, offset, match, paused, restores = [], 0, 1_772_000_000 * SECOND, 0, 0, 0
    for request in range(600):
        up, down = (rng.randrange(rng.choice([3_000, 80_000, 1_300_000])) for _ in range(2))
        offset += (up + down) // 20_000 + (rng.randrange(-3 * SECOND, 3 * SECOND) if request % 250 == 249 else 0)
        trace += [["send", now, request], ["reply", now + up + down, request, 0] + [now + up + offset] * 2]
        now, match = now + up + down, match + (0 if paused else up + down)
        paused ^= rng.random() < 0.05
        if rng.random() < 0.02:
            match, restores = match // 2, restores + 1
        trace += [["snapshot", now, 0, now + offset - down, 0, match, paused, restores]] * (rng.random() < 0.5)
        trace += [["reset", now]] * (rng.random() < 0.005) + [["draw", now]]
    return trace


def random_stream(rng):
    """A match's snapshots, some late and some told twice, between a viewer's frames and time requests."""
    trace, offset = [], 1_772_000_000 * SECOND
    state = {"epoch": 0, "match_us": 0, "paused": False, "restores": 0, "recording_epoch": 0, "outcome": None}
    hud, waiting = {"hud_us": None, "hud_runs": None, "hud_setting": None}, []
    for now in range(SECOND, 90 * SECOND, SECOND // 10):
        state["match_us"] += 0 if state["paused"] else SECOND // 10
        state["paused"] ^= rng.random() < 0.03
        if rng.random() < 0.01:
            state["match_us"] = max(0, state["match_us"] - rng.randrange(5 * SECOND))
            state[rng.choice(["restores", "recording_epoch"])] += 1
        if now > 80 * SECOND:
            state = waiting[-1] if waiting and waiting[-1]["outcome"] else state | {"paused": True, "outcome": "ended"}
        if rng.random() < 0.02 and not state["outcome"]:
            runs = rng.choice(["up", "down", "down", "no"])
            hud = {"hud_us": rng.randrange(-SECOND, 9 * SECOND), "hud_runs": runs, "hud_setting": now}
        elif hud["hud_runs"] == "up" and not state["paused"]:
            hud["hud_us"] += SECOND // 10
        elif hud["hud_runs"] == "down" and not state["paused"] and hud["hud_us"] > 0:
            hud["hud_us"] = max(0, hud["hud_us"] - SECOND // 10)
        waiting.append(state | hud | {"server_us": now + offset, "hud_paused": state["paused"]})
        if rng.random() < 0.08:
            trace += [["hold", snapshot] for snapshot in waiting + waiting[:1]]
            waiting = []
        if now % SECOND == 0:
            trace.append(["exchange", now - rng.randrange(40_000), now, now + offset - 10_000])
        trace.append(["draw", now])
    return trace


def random_match(rng):
    """It closes with a second in which nothing happens, since spans cannot show a change at the last instant."""
    records, session, epoch = [{"session_s": 0, "utc": "2026-03-01T23:59:30.25Z"}], 0, 0
    for event in rng.choices(["start", "pause", "resume", "resume", "restore", None], k=14) + ["end"] * rng.randrange(
        2
    ):
        session += rng.randrange(1, 9)
        if event is None:
            records.append({"session_s": session})
            epoch, session = epoch + 1, rng.randrange(50)
        records.append({"epoch": epoch, "session_s": session, "event": event, "match_s": rng.randrange(20)})
    return lines(*records, {"session_s": session + 1})


class Modules(BrowserCase):
    def setUp(self):
        super().setUp()
        self.service = self.serve()
        self.browser.get(self.service.url)

    def test_the_clock_equals_the_one_in_c(self):
        for seed in range(8):
            trace = random_trace(Random(seed))
            text = "".join(",".join(map(str, row)) + "\n" for row in trace)
            want = list(csv.DictReader(self.tickline("clock", "replay", stdin=text.encode()).splitlines()))
            for got, row in zip(self.browser.execute_async_script(REPLAY, trace), want, strict=True):
                self.assertIsNone(got.pop("hud_us"))
                self.assertEqual(got, {name: int(row[name]) if row[name] else None for name in got}, seed)

    def test_the_overlays_timer_equals_that_of_watch(self):
        for seed in range(12):
            trace, delay = random_stream(Random(seed)), seed % 3 * SECOND
            command = [BUILD / "tests/viewer_replay", str(delay)]
            text = subprocess.check_output(command, input=json.dumps(trace).encode())
            want = [json.loads(line) for line in text.splitlines()]
            self.assertGreater(len({str(row) for row in want}), 50)
            self.assertEqual(self.browser.execute_async_script(VIEW, trace, delay), want, seed)

    def test_the_axis_equals_a_seek(self):
        for seed in range(30):
            self.service.append(f"m{seed}", random_match(Random(seed)))
            recorded = range(0, self.service.get(f"m{seed}/durations").json["recorded_us"] + 1, SECOND // 2)
            matches = range(-20 * SECOND, 60 * SECOND, SECOND // 2)
            instants, found = self.browser.execute_async_script(MAP, f"m{seed}", [*recorded], [*matches])
            fields = ["epoch", "session_us", "match_us", "utc", "phase", "paused"]
            for got, want in zip(instants, self.seeks(seed, "recorded_us", recorded), strict=True):
                self.assertHas(got, **{name: want[name] for name in fields})
            self.assertEqual(found, [want.get("recorded_us") for want in self.seeks(seed, "match_us", matches)], seed)

    def seeks(self, seed, clock, values):
        return self.service.seek_many(f"m{seed}", [{clock: value} for value in values]).json["answers"]
