"""Each reader of a game's own files, beside reading the file."""

import subprocess

from tests.bench.bench import spread, timed
from tests.service import TICKLINE

FILES = ["csgo-thirty-rounds.log.gz", "tf2-three-rounds.log.gz", "slippi-rollback.slp.gz", "spring-unfinished.sdfz"]
FILES += ["quakeworld-duel.mvd"]


def readers(bench):
    def ms(*words):
        return lambda: 1000 * timed(
            lambda: subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        )

    for name in FILES:
        path = bench.options.replays / name
        ours, theirs = bench.alternate(ms(TICKLINE, "info", path), ms("gzip", "-dcf", path))
        print(f"| `info {name}` | {spread(ours, ' ms')} | `gzip -dcf`: {spread(theirs, ' ms')} | | |", flush=True)
