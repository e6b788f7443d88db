"""The mapper itself, beside NumPy and DuckDB, and over HTTP."""

import http.client
import json
import re
import subprocess
import sys

import numpy

from tests.bench.bench import compare, note, spread, timed
from tests.bench.reads import fill, start_nginx
from tests.bench.ticks import HALF_HOUR, VARIANTS
from tests.service import BUILD, TICKLINE, Service

MILLION = 1_000_000
ASOF = """COPY (SELECT e.*, f.session_us AS match_us FROM read_csv('events.csv') e
  ASOF JOIN read_csv('frames.csv') f ON e.tick >= f.frame) TO 'theirs.csv'"""
WRK = """local requests = {}
init = function()
  for i = 1, 5000 do
    requests[i] = wrk.format(nil, "/v1/matches/m" .. i %% %d .. "/seek?match_us=" .. math.random(0, 1790000000))
  end
end
request = function() return requests[math.random(#requests)] end
"""


def one_size(bench, frames, name):
    sys.path.insert(0, str(BUILD / "bindings/python"))
    import tickline

    path, times = bench.timeline(frames, bench.ticks.csv(0, frames)), numpy.array(bench.ticks.of(0, frames))
    wanted = numpy.random.default_rng(1).integers(0, frames, MILLION)
    wanted.tofile(bench.folder / "frames")
    table, timeline = (numpy.arange(frames, dtype=float), times.astype(float)), tickline.open(path)
    assert (timeline.map(frame=wanted).match_us == times[wanted]).all()

    def in_c(file):
        *rates, total = map(
            int, subprocess.check_output([BUILD / "tests/bench_mapper", path, bench.folder / file]).split()
        )
        assert total == times[wanted].sum()
        return rates

    in_order = numpy.sort(wanted)
    in_order.tofile(bench.folder / "sorted")
    rates, in_python, theirs, rates_in_order, theirs_in_order = bench.alternate(
        lambda: in_c("frames"),
        lambda: MILLION / timed(lambda: timeline.map(frame=wanted, to="match_us")),
        lambda: MILLION / timed(lambda: numpy.interp(wanted, *table)),
        lambda: in_c("sorted")[-1],
        lambda: MILLION / timed(lambda: numpy.interp(in_order, *table)),
    )
    first, singly, at_once = zip(*rates)
    compare(f"`tl_seek`, {name}", singly, "`numpy.interp`", theirs, "/s", at_least=0.5)
    compare("`tl_map` there", at_once, "`numpy.interp`", theirs, "/s", at_least=5)
    compare("`tl_map` there, sorted", rates_in_order, "`numpy.interp`", theirs_in_order, "/s", at_least=1)
    compare("`map` there, from Python", in_python, "`numpy.interp`", theirs, "/s", at_least=3)
    note("The first `tl_map` there, which decodes", spread(first, "/s"))


def mapper(bench):
    one_size(bench, HALF_HOUR, "half an hour of frames")
    one_size(bench, 10 * MILLION, "10 million frames")


def annotate(bench):
    times, ticks = bench.ticks.of(0), numpy.random.default_rng(1).integers(0, HALF_HOUR, MILLION)
    path = bench.timeline(0, bench.ticks.csv(0))
    (bench.folder / "frames.csv").write_text("frame,session_us\n" + "".join(f"{f},{t}\n" for f, t in enumerate(times)))
    (bench.folder / "events.csv").write_text("tick,player\n" + "".join(f"{tick},red {tick % 5}\n" for tick in ticks))

    def run(*words):
        with (bench.folder / "ours.csv" if words[0] == TICKLINE else bench.folder / "out").open("w") as out:
            return MILLION / timed(lambda: subprocess.run(words, cwd=bench.folder, stdout=out, check=True))

    ours, theirs = bench.alternate(
        lambda: run(TICKLINE, "annotate", path, "events.csv", "--by", "frame=tick"), lambda: run("duckdb", "-c", ASOF)
    )
    for name in "ours.csv", "theirs.csv":
        rows = (bench.folder / name).read_text().splitlines()[1:]
        assert sum(int(line.split(",")[2]) for line in rows) == sum(times[tick] for tick in ticks)
    compare("`annotate`, a million rows and 12 columns", ours, "DuckDB, one column", theirs, " rows/s", at_least=2)


def seek_bulk(bench):
    service, count = bench.serve(), 100_000
    fill(bench, service, 1)
    times, frames = bench.ticks.of(0), numpy.random.default_rng(1).integers(0, HALF_HOUR, count).tolist()
    bodies = {"seek": json.dumps([{"frame": frame} for frame in frames]), "map": json.dumps({"frame": frames})}
    replies = {}

    def ask(route):
        connection = http.client.HTTPConnection("127.0.0.1", service.port)
        connection.request("POST", f"/v1/matches/m0/{route}", bodies[route], {"Content-Type": "application/json"})
        replies[route] = connection.getresponse().read()
        connection.close()

    def in_c():
        command = [BUILD / "tests/bench_mapper", path, bench.folder / "frames"]
        return int(subprocess.check_output(command).split()[2])

    path = bench.timeline(0, bench.ticks.csv(0))
    numpy.array(frames).tofile(bench.folder / "frames")
    ask("seek")
    whole, arrays, mapped = bench.alternate(
        lambda: count / timed(lambda: ask("seek")), lambda: count / timed(lambda: ask("map")), in_c
    )
    expected = [times[frame] for frame in frames]
    assert [answer["match_us"] for answer in json.loads(replies["seek"])["answers"]] == expected
    assert json.loads(replies["map"])["match_us"] == expected
    compare("Bulk seek over HTTP, one client, one column by `/map`", arrays, "`tl_map`", mapped, "/s", at_least=0.15)
    compare("The same, for whole positions by `/seek`", whole, "`tl_map`", mapped, "/s", at_least=0.15)


def seek_wrk(bench):
    (bench.folder / "seeks.lua").write_text(WRK % VARIANTS)

    def rate(port):
        command = ["wrk", "-t1", "-c32", "-d5", "-s", bench.folder / "seeks.lua", f"http://127.0.0.1:{port}"]
        report = subprocess.check_output(command, text=True)
        assert "Non-2xx" not in report and "Socket errors" not in report, report
        return float(re.search(r"Requests/sec: +([\d.]+)", report)[1])

    quiet, logging = bench.serve(), Service(bench.folder / "logging.db")
    bench.callback(logging.stop)
    for service in quiet, logging:
        fill(bench, service, VARIANTS)
    ports = quiet.port, logging.port, start_nginx(bench, quiet.get("m0/seek?match=0").body.decode())
    ours, logged, theirs = bench.alternate(*(lambda port=port: rate(port) for port in ports))
    compare("Warm seeks, by `wrk -t1 -c32`", ours, "nginx, a constant", theirs, "/s", at_least=0.85)
    compare("The same with our access log on", logged, "nginx, with none", theirs, "/s", at_least=0.8)
