"""One set of cases and one runner hold C, JavaScript, Python and C# to the service's answers.

Each language has a driver, which knows no expected answer. It opens a match, and takes a seek a line:
CLOCK|VALUE|EPOCH_OR_PERIOD|SNAP. It prints each one's position or error code. Then it prints every span, mark and
period, as LABEL|LENGTH and its position, and last the durations. Values are parted by bars, and an unknown one is
empty.
"""
import random
import re

from tests.service import ROOT, SECOND, TKL, lines

SEEDS = range(12)
START_US = 1_772_409_500 * SECOND


POSITION = """epoch session_us frame recorded_frame next_frame match_us logic_us utc phase paused superseded
    recorded_us period elapsed_us hud_us hud_label""".split()
DURATIONS = """match_us played_us unrecorded_us superseded_us paused_us lobby_us post_us recorded_us logic_us
    outage_us wall_us""".split()


def random_log(draw):
    records = []
    for epoch in range(draw.randint(1, 3)):
        time = frame = 0
        records.append({"epoch": epoch, "session_us": 0, "utc_us": START_US + 900 * SECOND * epoch, "tick_rate": 64})
        for step in range(draw.randint(20, 40)):
            for _ in range(draw.choice([1, 5, 300])):
                time, frame = time + 15625 + draw.randrange(300), frame + draw.choice([1, 1, 1, 4])
                records.append({"session_us": time, "frame": frame})
            events = [{"event": name, "label": "résumé"} for name in ("pause", "resume", "resume", "mark")]
            events += [{"event": "period", "label": f"round {step}", "hud": 115, "hud_runs": "down"}]
            events += [{"event": "restore", "match_us": draw.randrange(5 * SECOND)}]
            records.append({"session_us": time} | (draw.choice(events) if epoch or step else {"event": "start"}))
    return lines(*records, {"event": "end", "session_us": time})


def random_seek(draw):
    time = draw.randrange(60 * SECOND)
    seeks = [{"frame": draw.randrange(5000)}, {"match_us": time}, {"logic_us": time}, {"utc_us": START_US + time}]
    seeks += [{"session_us": time, "epoch": draw.randrange(2)}, {"recorded_us": time}]
    return draw.choice(seeks) | ({"snap": True} if draw.randrange(4) == 0 else {})


def joined(*values):
    return "|".join("" if value is None else str(value) for value in values)


def seek_line(query):
    name = next(name for name in query if name not in ("period", "epoch", "snap"))
    return joined(name.removesuffix("_us"), query[name], query.get("period", query.get("epoch")), "snap" in query)


def expected_lines(service, match, seeks):
    def position(answer):
        return answer.get("code") or joined(*map(answer.get, POSITION))

    yield from map(position, service.seek_many(match, seeks).json["answers"])
    for name in "spans", "marks", "periods":
        for item in service.get(f"{match}/{name}").json[name]:
            yield from (joined(item["label"], item.get("length_us", item.get("played_us", 0))), position(item))
    yield joined(*map(service.get(f"{match}/durations").json.get, DURATIONS))


def conform(case, drive, kinds=("tkl",)):
    """`drive` takes a match's path or URL and the seeks, and gives what it printed. A kind is tkl, jsonl or url."""
    service, seen = case.serve(store=f"{'-'.join(kinds)}.db"), set()
    for seed in SEEDS:
        draw = random.Random(seed)
        log, seeks = random_log(draw), [random_seek(draw) for _ in range(200)]
        seeks += [{"period": f"round {step}", "elapsed_us": 1000} for step in range(20)]
        seeks += [{"period": f"round {step}", "hud_us": 114 * SECOND} for step in range(20)]
        case.assertEqual(service.append(f"m{seed}", log).status, 200)
        sources = {
            "jsonl": case.write(f"{seed}.jsonl", log),
            "tkl": case.write(f"{seed}.tkl", service.get(f"m{seed}/records", Accept=TKL).body),
            "url": f"{service.url}/v1/matches/m{seed}",
        }
        expected = list(expected_lines(service, f"m{seed}", seeks))
        seen.update(expected)
        for kind in kinds:
            printed = drive(sources[kind], "".join(seek_line(seek) + "\n" for seek in seeks))
            case.assertEqual(printed.splitlines(), expected, (seed, kind))
    case.assertLess({"ambiguous", "not_recorded"}, seen)
    service.stop()


def examples(case, guide, language):
    """Each example of a guide, and the lines that its comments say that it prints."""
    service = case.serve(store="guide.db")
    case.tickline("push", ROOT / "fixtures/short.csv", f"{service.url}/v1/matches/short")
    (case.folder / "fixtures").symlink_to(ROOT / "fixtures")
    text = (ROOT / "docs" / guide).read_text().replace("http://127.0.0.1:8420", service.url)
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    case.assertNotEqual(found, [])
    return [(code, re.findall(r"(?:print|log|WriteLine)\(.*\);? +(?:#|//) (.*)", code)) for code in found]
