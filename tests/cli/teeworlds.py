"""Holds the HUD clock to a real match's own: `python3 -m tests.cli.teeworlds FOLDER`, with that match's two files."""
import csv
import gzip
import json
import sys
import tempfile
from pathlib import Path

from tests.service import TKL, Service, lines

TICK_US = 20_000
folder = Path(sys.argv[1])
with gzip.open(folder / "teeworlds-ticks.csv.gz", "rt") as file:
    ticks = {(int(row["launch"]), int(row["tick"])): row for row in csv.DictReader(file)}


def with_clock(records):
    """As if the game had reported its clock after each tick's events."""
    epoch, setting = 0, None
    for record in records:
        if setting and ("frame" in record or "epoch" in record):
            yield setting
            setting = None
        yield record
        epoch = record.get("epoch", epoch)
        tick = ticks.get((epoch, record.get("frame")))
        if tick and tick["state"] != "warmup" and (tick["state"] != "end_match" or tick["clock_ticks"] == "6952"):
            runs = "up" if tick["state"] == "running" else "no"
            setting = {"hud_us": int(tick["clock_ticks"]) * TICK_US, "hud_runs": runs, "hud_by": "frames"}


with tempfile.TemporaryDirectory() as scratch:
    service = Service(Path(scratch, "store.db"))
    try:
        service.append("bare", (folder / "teeworlds-two-crashes.tkl").read_bytes(), TKL)
        service.append("m", lines(*with_clock(map(json.loads, service.get("bare/records").body.splitlines()))))
        running = [key for key, tick in ticks.items() if tick["state"] == "running"]
        answers = service.seek_many("m", [{"epoch": epoch, "frame": frame} for epoch, frame in running]).json["answers"]
        durations, bare = (service.get(f"{match}/durations").json for match in ("m", "bare"))
        end = service.get(f"m/seek?recorded_us={durations['recorded_us']}").json
    finally:
        service.stop()

# The kills lost some ticks, and superseded play has no reading by frames.
played = [(key, at) for key, at in zip(running, answers) if at.get("phase") == "play" and not at["superseded"]]
errors = [abs(at["hud_us"] / TICK_US - int(ticks[key]["clock_ticks"])) for key, at in played]
print(f"{len(errors)} ticks of play read within {max(errors):g}. The end reads {end['hud_us'] / 1e6} s.")
assert len(errors) > 6900 and max(errors) <= 3 and end["hud_us"] == 6952 * TICK_US
assert durations == bare and round((end["hud_us"] - durations["match_us"]) / 1e6) == 2
