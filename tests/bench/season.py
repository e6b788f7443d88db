"""A season's matches as a stats pipeline has them: a folder to push, and an archive to join events with."""
import gzip
import os
import subprocess

import numpy

from tests.bench.bench import compare, row, timed
from tests.bench.ticks import HALF_HOUR, VARIANTS
from tests.service import TICKLINE

MATCHES, EVENTS = 1000, 10_000_000
JOIN = """COPY (SELECT e.*, round(match_us + (tick - first_frame) * match_us_per_frame)::BIGINT AS match_us,
    make_timestamp(utc_us + round((tick - first_frame) * us_per_frame)::BIGINT) AS utc, period
  FROM read_csv('../events.csv') e LEFT JOIN segments ON game = id AND tick BETWEEN first_frame AND last_frame)
  TO '../theirs.csv'"""


def write_folder(bench):
    """Half-hour matches of 30 rounds, each with a pause."""
    (bench.folder / "season").mkdir()
    for variant in range(VARIANTS):
        rows = bench.ticks.csv(variant).replace("utc\n", "utc,label\n", 1).splitlines()
        for number, first in enumerate(range(2, HALF_HOUR, HALF_HOUR // 30)):
            for offset, event in (0, f"period,,,round {number + 1}"), (100, "pause"), (400, "resume"):
                rows[first + offset] += f",{event}"
        path = bench.timeline(variant, "\n".join(rows) + ",end\n")
        for match in range(variant, MATCHES, VARIANTS):
            os.link(path, bench.folder / f"season/m{match}.tkl")


def quietly(bench, *words, out="out", folder="."):
    """Gives the seconds that it took, and its peak in MiB."""
    with (bench.folder / out).open("w") as printed:
        command = ["/usr/bin/time", "-f%M", "-o", bench.folder / "peak", *words]
        seconds = timed(lambda: subprocess.run(command, cwd=bench.folder / folder, stdout=printed, check=True))
    return seconds, int((bench.folder / "peak").read_text()) // 1024


def push_folder(bench):
    write_folder(bench)
    loop = 'for file in season/*; do name=${file#*/}; "$0" push $file $1/v1/matches/${name%.tkl} || exit; done'

    def rate(*words):
        service = bench.serve(store=bench.folder / f"{next(bench.names)}.db")
        seconds, _ = quietly(bench, *words, service.url)
        assert service.get("/v1/durations").json["ended"] == MATCHES
        service.stop()
        return MATCHES / seconds

    ours, theirs = bench.alternate(lambda: rate(TICKLINE, "push", "season"), lambda: rate("bash", "-c", loop, TICKLINE))
    compare("`push` of a folder of 1,000 half-hour matches", ours, "a loop of `push`", theirs, "/s", at_least=5)


def season(bench):
    write_folder(bench)
    service, draw = bench.serve(), numpy.random.default_rng(1)
    quietly(bench, TICKLINE, "push", "season", service.url)
    quietly(bench, TICKLINE, "archive", service.url, "archive")
    matches, ticks = draw.integers(0, MATCHES, EVENTS), draw.integers(0, HALF_HOUR, EVENTS)
    with (bench.folder / "events.csv").open("w") as out:
        out.write("game,tick,player\n")
        out.writelines(f"m{match},{tick},red {tick % 5}\n" for match, tick in zip(matches.tolist(), ticks.tolist()))

    words = "annotate", "archive", "events.csv", "--by", "id=game", "--by", "frame=tick"
    ours, theirs = bench.alternate(
        lambda: quietly(bench, TICKLINE, *words, out="ours.csv"),
        lambda: quietly(bench, "duckdb", "-c", ".read matches.sql", "-c", JOIN, folder="archive"),
    )
    sums = "SELECT count(*), avg(match_us) FROM '%s'"
    (count, mean), (their_count, their_mean) = (
        subprocess.check_output(["duckdb", "-csv", "-noheader", "-c", sums % (bench.folder / name)]).split(b",")
        for name in ("ours.csv", "theirs.csv")
    )
    assert int(count) == int(their_count) == EVENTS and abs(float(mean) - float(their_mean)) < 7812
    rates = ([EVENTS / seconds for seconds, _ in side] for side in (ours, theirs))
    work = "`annotate`, 10 million events of 1,000 matches"
    compare(work, next(rates), "DuckDB's join on `segments`", next(rates), " rows/s", at_least=1)
    peak, their_peak = (max(mib for _, mib in side) for side in (ours, theirs))
    row("Its memory", f"{peak} MiB", f"DuckDB: {their_peak} MiB", "< 1 GiB", peak < 1024)


def segments(bench):
    service = bench.serve()
    for log in sorted(bench.options.recordings.glob("ticks-*.csv.gz")):
        name = log.name.split(".")[0]
        quietly(
            bench,
            TICKLINE,
            "push",
            bench.timeline(name, gzip.decompress(log.read_bytes()).decode()),
            f"{service.url}/v1/matches/{name}",
        )
    quietly(bench, TICKLINE, "archive", service.url, "archive")
    ours, files = (
        [sum(path.stat().st_size for path in bench.folder.glob(f"archive/*/{name}"))]
        for name in ("segments.*", "*.tkl")
    )
    compare("Size of `segments`, for the real tick loops", ours, "their `.tkl`", files, " bytes", at_most=0.1)
