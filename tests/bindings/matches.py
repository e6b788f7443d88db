"""Seeded matches and seeks, with the service's answers, that every binding must give too."""

import json
import random
import re

from tests.service import ROOT, SECOND, TKL, lines

SEEDS = range(12)
START_US = 1_772_409_500 * SECOND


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


def make_matches(case, service):
    """Writes SEED.jsonl, SEED.tkl and SEED.seeks, and gives the service's answers for each seed."""
    expected = []
    for seed in SEEDS:
        draw = random.Random(seed)
        log, seeks = random_log(draw), [random_seek(draw) for _ in range(200)]
        seeks += [{"period": f"round {step}", "elapsed_us": 1000} for step in range(20)]
        seeks += [{"period": f"round {step}", "hud_us": 114 * SECOND} for step in range(20)]
        case.assertEqual(service.append(f"m{seed}", log).status, 200)
        case.write(f"{seed}.jsonl", log)
        case.write(f"{seed}.tkl", service.get(f"m{seed}/records", Accept=TKL).body)
        case.write(f"{seed}.seeks", json.dumps(seeks))
        answers = [a.get("code") or a for a in service.seek_many(f"m{seed}", seeks).json["answers"]]
        lists = {name: service.get(f"m{seed}/{name}").json[name] for name in ("spans", "marks", "periods")}
        expected.append({"answers": answers, "durations": service.get(f"m{seed}/durations").json} | lists)
    kinds = {a if isinstance(a, str) else "found" for match in expected for a in match["answers"]}
    case.assertEqual(kinds, {"found", "ambiguous", "not_recorded"})
    return expected


def examples(case, guide, language):
    """Each example of a guide, and the lines that its comments say that it prints."""
    service = case.serve(store="guide.db")
    case.tickline("push", ROOT / "fixtures/short.csv", f"{service.url}/v1/matches/short")
    (case.folder / "fixtures").symlink_to(ROOT / "fixtures")
    text = (ROOT / "docs" / guide).read_text().replace("http://127.0.0.1:8420", service.url)
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    case.assertNotEqual(found, [])
    return [(code, re.findall(r"(?:print|log|WriteLine)\(.*\);? +(?:#|//) (.*)", code)) for code in found]
