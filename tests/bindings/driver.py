"""The driver for Python (conformance.py)."""

import sys
from datetime import datetime

import tickline

POSITION = """epoch session_us frame recorded_frame next_frame match_us logic_us utc phase paused superseded
    recorded_us period elapsed_us hud_us hud_label""".split()


def show(*values):
    texts = (f"{value:%FT%T.%fZ}" if isinstance(value, datetime) else value for value in values)
    print("|".join("" if text is None else str(text) for text in texts))


def show_position(at):
    show(*(getattr(at, name) for name in POSITION))


match = tickline.open(sys.argv[1])
for clock, value, within, snap in (line.strip().split("|") for line in sys.stdin):
    query = {clock if clock == "frame" else f"{clock}_us": int(value), "snap": snap == "True" or None}
    try:
        show_position(match.seek(**query, **{"period" if clock in ("elapsed", "hud") else "epoch": within or None}))
    except tickline.Error as error:
        show(error.code)
for item in match.spans() + match.marks() + match.periods():
    show(item.label, getattr(item, "length_us", getattr(item, "played_us", 0)))
    show_position(item)
show(*vars(match.durations()).values())
