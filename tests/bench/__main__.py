"""Measures Tickline beside its peers, and prints the table of docs/performance.md."""
import argparse
import tempfile
from pathlib import Path

from tests.bench import fairness, flood, limits, mapper, pools, readers, reads, season, servers, sizes, writes, years
from tests.bench.bench import Bench
from tests.bench.ticks import Ticks
from tests.service import ROOT

ALL = [reads.seek_warm, reads.seek_cold, writes.bulk, writes.live, writes.streams, writes.live_postgres]
ALL += [mapper.mapper, mapper.annotate, mapper.seek_bulk, mapper.seek_wrk]
ALL += [pools.rooms, pools.rooms_in_node, pools.room_changes, pools.pools, pools.pools_at_most, pools.pools_postgres]
ALL += [sizes.files, sizes.stores, writes.recorder, reads.days, reads.seek_file, reads.seek_hud]
ALL += [readers.readers, limits.growth, limits.corrections, limits.overload, fairness.waits, servers.servers]
ALL += [season.push_folder, season.season, season.segments]
ALL += [sizes.thinned, years.million, years.million_postgres]
ALL += [flood.flood_sqlite, flood.flood_postgres]
QUICK = "seek_wrk mapper annotate seek_bulk seek_hud pools pools_postgres flood_sqlite".split()
NAMED = {measure.__name__: measure for measure in ALL}

parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help="any of " + ", ".join(NAMED))
parser.add_argument("--rounds", type=int, default=5, help="how often each side takes its turn (5)")
parser.add_argument(
    "--quick", action="store_true", help="for tuning: one round, short loads, and by default only a few"
)
parser.add_argument("--recordings", type=Path, default=ROOT.parent / "shared/recordings", help="logs, as *.csv.gz")
parser.add_argument("--replays", type=Path, default=ROOT.parent / "shared/replays", help="games' own files")
parser.add_argument("--ticks", type=Path, help="a 64 Hz log with session_us (ticks-64hz.csv.gz, or a timed loop)")
options = parser.parse_args()
options.rounds = 1 if options.quick else options.rounds
if not set(options.names) <= set(NAMED) or (options.ticks and not options.ticks.exists()):
    parser.error("check the names, and the path of the log")

with tempfile.TemporaryDirectory() as scratch:
    ticks = Ticks(options.ticks or options.recordings / "ticks-64hz.csv.gz", Path(scratch))
    print(f"Ticks are from {ticks.source}.\n\n| work | Tickline | peer | target | |\n|---|---|---|---|---|", flush=True)
    for name in options.names or (QUICK if options.quick else NAMED):
        with tempfile.TemporaryDirectory() as folder, Bench(Path(folder), ticks, options) as bench:
            NAMED[name](bench)
