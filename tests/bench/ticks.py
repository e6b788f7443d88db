"""The frame times that the benchmark sends: a real loop's, repeated to any length."""
import csv
import gzip
import time
from array import array

RATE, TICK_US, HALF_HOUR = 64, 15625, 1800 * 64
VARIANTS, VARIANT_STEP = 20, 977  # As in load.c.


def timed_loop(seconds):
    began = time.monotonic_ns()
    for tick in range(seconds * RATE):
        time.sleep(max(0, began + tick * TICK_US * 1000 - time.monotonic_ns()) / 1e9)
        yield time.monotonic_ns() // 1000


def logged(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as log:
        return [int(row["session_us"]) for row in csv.DictReader(log)]


class Ticks:
    def __init__(self, log, folder):
        """Without a log, it runs a loop for longer than a chunk lasts, so that no chunk holds a repeat."""
        times = logged(log) if log.exists() else list(timed_loop(70))
        self.source = log.name if log.exists() else "a loop timed in this run"
        self.times = [at - times[0] for at in times]
        self.path = folder / "ticks"
        self.path.write_bytes(array("q", self.times))

    def of(self, match, frames=HALF_HOUR):
        length, first = len(self.times) - 1, match % VARIANTS * VARIANT_STEP
        origin = first // length * self.times[-1] + self.times[first % length]
        return [k // length * self.times[-1] + self.times[k % length] - origin for k in range(first, first + frames)]

    def csv(self, match, frames=HALF_HOUR):
        rows = (f"{frame},{at}\n" for frame, at in enumerate(self.of(match, frames)) if frame > 0)
        return "frame,session_us,event,tick_rate,utc\n0,0,start,64,2026-03-01T12:00:00Z\n" + "".join(rows)

    def rows(self, match, key):
        """As the peer's table has them."""
        return "".join(f"{key},{at},{frame}\n" for frame, at in enumerate(self.of(match)))
