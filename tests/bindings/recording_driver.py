"""The driver for Python's pool (recording.py)."""

import sys

import tickline

CALLS = {
    "frame": lambda room, frame: room.frame(int(frame)),
    "set_tick_rate": lambda room, rate: room.set_tick_rate(float(rate)),
    "restore": lambda room, us, label: room.restore(match_us=int(us), label=label),
    "restore_to_frame": lambda room, frame, epoch, label: room.restore_to_frame(
        int(frame), epoch=int(epoch), label=label
    ),
    "hud": lambda room, us, runs, by, label: room.hud(int(us), runs=runs, by=by, label=label),
}


def attempt(call, *values):
    try:
        call(*values)
        print("ok")
    except tickline.Error as error:
        print(error.code)


pool, room = tickline.Pool("spool", url=sys.argv[1], token="secret", close_wait_ms=2000), None
for name, *words in (line.strip().split("|") for line in sys.stdin):
    room = room or pool.recorder("room", tick_rate=60)
    attempt(CALLS.get(name) or getattr(tickline.Recorder, name), room, *(word or None for word in words))
attempt(pool.close)
