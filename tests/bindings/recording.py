"""One script holds the pool of each language to the same calls, with the same codes and the same match in the service.

A driver opens a pool on the folder "spool" with the URL that it is given, and in that a recorder for "room" at 60 Hz.
It takes a call a line, with its arguments after bars, and prints "ok" or the code. Then it closes both, and prints the
same for that. An empty argument is left out.
"""
import json

from tests.postgres import free_port

SCRIPT = [
    ("tag|map|Überlauf", "ok"),
    ("tag|a:b|c", "bad_record"),
    ("frame|1", "ok"),
    ("start|warm-up", "ok"),
    ("restart|", "ok"),
    ("period|round 1", "ok"),
    ("period|", "bad_record"),
    ("hud|115000000|down|frames|bömb", "ok"),
    ("frame|5", "ok"),
    ("frame|4", "frame_backwards"),
    ("pause|timeout", "ok"),
    ("restore_to_frame|900|0|", "not_recorded"),
    ("restore_to_frame|5|0|backup", "ok"),
    ("restore_to_period|round 9|", "not_recorded"),
    ("restore_to_period|round 1|again", "ok"),
    ("resume|", "ok"),
    ("new_epoch", "ok"),
    ("set_tick_rate|59.94", "ok"),
    ("set_tick_rate|-1", "bad_record"),
    ("frame|0", "ok"),
    ("restore|7000000|jump", "ok"),
    ("mark|ace", "ok"),
    ("end|gg", "ok"),
    ("start|", "match_ended"),
    ("abandon|", "ok"),
]
EVENTS = [("start", "warm-up"), ("restart", None), ("period", "round 1"), ("hud", "bömb"), ("pause", "timeout")]
EVENTS += [("restore", "backup"), ("restore", "again"), ("period", "round 1"), ("resume", None), ("restore", "jump")]
EVENTS += [("mark", "ace"), ("end", "gg")]


def conform_recording(case, drive):
    """`drive` takes a service's URL and the calls, and gives what it printed. The first pool finds no service, and the
    second sends what that one owes."""
    calls, codes = "".join(f"{call}\n" for call, _ in SCRIPT), [code for _, code in SCRIPT]
    case.assertEqual(drive(f"http://127.0.0.1:{free_port()}", calls).split(), [*codes, "unavailable"])
    service = case.serve(store="recorded.db", env={"TICKLINE_WRITE_TOKEN": "secret", "TICKLINE_READ_TOKEN": "read"})
    case.assertEqual(drive(service.url, "").split(), ["ok"])

    def get(route):
        return service.get(f"room{route}", Authorization="Bearer read")

    case.assertHas(get(""), outcome="ended", frames=3, tags={"map": "Überlauf"})
    events = get("/events").json["events"]
    case.assertEqual([(event["event"], event["label"]) for event in events], EVENTS)
    case.assertHas(events[9], epoch=1, frame=0, match_us=7_000_000)
    records = [json.loads(line) for line in get("/records").body.splitlines()]
    case.assertEqual([record["tick_rate"] for record in records if "tick_rate" in record], [60, 59.94])
    case.assertHas(
        next(record for record in records if "hud_us" in record), hud_us=115_000_000, hud_runs="down", hud_by="frames"
    )
