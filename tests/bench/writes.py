"""Appends, in bulk and live, and the recorder's own call."""
import itertools
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.bench import FRAMES_KEY, FRAMES_TABLE, compare, note, row, spread, timed
from tests.bench.bench import answer_ms, peak_mib, written_bytes
from tests.bench.ticks import HALF_HOUR, RATE
from tests.postgres import PROGRAMS, sql
from tests.service import BUILD, LINES, TKL, cpu_seconds, lines

# Each client takes its share of 10,000 matches in turn.
LIVE_SQL = """\\set n :n + 1
\\set batch :n * 32 + :client_id
\\set match :first + :batch %% 10000
\\set second :batch / 10000
INSERT INTO frames SELECT :match, :second::bigint * 10000000 + at, :second::bigint * 64 + i
  FROM unnest('{%s}'::bigint[]) WITH ORDINALITY AS ticks (at, i)
"""


def bulk(bench):
    service, cluster, matches, rounds = bench.serve(), bench.postgres(), range(20), itertools.count()
    pool, frames = bench.enter_context(ThreadPoolExecutor(2)), len(matches) * HALF_HOUR
    times = [bench.ticks.of(match) for match in matches]

    def arrays(match):
        return lines(*({"frame": at, "session_us": times[match][at : at + 4096]} for at in range(0, HALF_HOUR, 4096)))

    forms = {
        "time arrays": (LINES, 5, arrays),
        "`.tkl`": (TKL, 5, lambda match: bench.timeline(match, bench.ticks.csv(match)).read_bytes()),
        "CSV": ("text/csv", 2, bench.ticks.csv),
        "JSON Lines": (LINES, 1.5, lambda m: lines(*({"frame": f, "session_us": t} for f, t in enumerate(times[m])))),
    }

    def appends(kind, make):
        bodies = [body.encode() if isinstance(body, str) else body for body in map(make, matches)]

        def append(body):
            assert service.append(f"m{next(rounds)}", body, kind).json["records"] >= HALF_HOUR

        return lambda: frames / timed(lambda: list(pool.map(append, bodies)))

    copies = [bench.copy_command(match) for match in matches]

    def copy(half):
        command = [PROGRAMS / "psql", "-X", *(f"-c{command}" for command in copies[half::2]), cluster.url]
        assert subprocess.check_output(command, text=True) == f"COPY {HALF_HOUR}\n" * len(copies[half::2])

    def theirs():
        sql(cluster.url, "TRUNCATE frames")
        rate = frames / timed(lambda: list(pool.map(copy, range(2))))
        sql(cluster.url, "TRUNCATE frames; CHECKPOINT")  # So that it writes nothing during Tickline's turn.
        return rate

    sql(cluster.url, f"{FRAMES_TABLE}; {FRAMES_KEY}")
    *ours, copied = bench.alternate(*(appends(kind, make) for kind, _, make in forms.values()), theirs)
    for (name, (_, target, _)), rates in zip(forms.items(), ours):
        compare(f"Bulk append, {name}", rates, "`COPY`", copied, " frames/s", at_least=target)


def end_told_ms(service, name):
    """From sending a match's end until a follower that waits for ends alone has it, and nothing else."""
    cursor = service.get("/v1/changes?after=now").json["next"]
    with ThreadPoolExecutor(1) as pool:
        told = pool.submit(service.get, f"/v1/changes?only=ends&wait=30&after={cursor}")
        time.sleep(1)
        began = time.perf_counter()
        service.append(name, lines({"session_s": 0, "event": "start"}, {"session_s": 60, "event": "end"}))
        assert [change["id"] for change in told.result().json["changes"]] == [name]
        return (time.perf_counter() - began) * 1000


def sustain(bench, service, matches, work):
    """A minute at the pace of play, while a dashboard looks on. Gives the batches sent, with each match's first."""
    questions = {"/v1/matches?phase=play": [], "/v1/days/2026-03-01": [], "/v1/changes": []}
    ends = []
    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(bench.load, "live", service.port, 256, matches, 60)
        while not load.done():
            for target, times in questions.items():
                times.append(answer_ms(service, target))
            ends.append(end_told_ms(service, f"ended-{len(ends)}"))
    figures = load.result()
    met = figures["rate"] > 0.99 * matches and figures["p99_ms"] < 100 and peak_mib(service) < 512
    ours = f"{figures['rate']:,} batches/s, p99 {figures['p99_ms']} ms, {peak_mib(service)} MiB"
    row(work, ours, "", "p99 < 100 ms, < 512 MiB", met)
    note("A list, a day and the feed meanwhile", ", ".join(spread(times, " ms") for times in questions.values()))
    note("An end reaches a follower of ends in", spread(ends, " ms"))
    return matches * 61


def live(bench):
    service, cluster = bench.serve(), bench.postgres()
    batches = sustain(bench, service, 10_000, "10,000 live matches for a minute")
    note("A batch there writes", f"{written_bytes(service) / batches:,.0f} bytes")
    service.kill()
    began, service = time.perf_counter(), bench.serve()
    note("A start after `kill -9` there takes", f"{time.perf_counter() - began:.1f} s")
    sql(cluster.url, f"{FRAMES_TABLE}; {FRAMES_KEY}")

    # Each side begins 10,000 new matches in each round, and keeps those of earlier ones.
    def theirs():
        first, script = next(bench.names) * 10_000, LIVE_SQL % ",".join(map(str, bench.ticks.of(0, RATE)))
        rate = bench.pgbench(cluster, script, 32, "-Dn=0", f"-Dfirst={first}")
        assert int(sql(cluster.url, f"SELECT count(*) FROM frames WHERE match >= {first}")) == bench.transactions * RATE
        sql(cluster.url, "CHECKPOINT")
        return rate

    ours, committed = bench.alternate(lambda: bench.load("append", service.port, 256, 10_000, 16)["rate"], theirs)
    compare("Live batches, at most", ours, "PostgreSQL, 64 rows a commit", committed, "/s", at_least=3)


def live_postgres(bench):
    cluster = bench.postgres()
    service = bench.serve(store=cluster.url)
    position = "SELECT pg_current_wal_lsn() - '0/0'"
    wal = int(sql(cluster.url, position))
    batches = sustain(bench, service, 3000, "3,000 live matches on PostgreSQL")
    node, database = (cpu_seconds(*pids) / batches * 1e6 for pids in ([service.process.pid], cluster.processes()))
    wal = (int(sql(cluster.url, position)) - wal) / batches
    note("A batch there costs", f"node {node:.0f} µs, database {database:.0f} µs, {wal:,.0f} bytes of WAL")
    (most,) = bench.alternate(lambda: bench.load("append", service.port, 256, 3000, 16)["rate"])
    row("Live batches on PostgreSQL, at most", spread(most, "/s"), "", "≥ 3,000/s", statistics.median(most) >= 3000)


def streams(bench):
    service = bench.serve()

    def appends(viewers):
        prefix = f"s{next(bench.names)}-"
        sockets = []
        with ThreadPoolExecutor(1) as pool:
            figures = pool.submit(bench.load, "append", service.port, 256, 1000, 160, prefix)
            while service.get(f"{prefix}999").status != 200:
                time.sleep(0.01)
            for match in range(viewers):
                sockets.append(socket.create_connection(("127.0.0.1", service.port)))
                sockets[-1].sendall(
                    f"GET /v1/matches/{prefix}{match}/live HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
                )
        for viewer in sockets:
            assert viewer.recv(1 << 16).count(b"data:") > 1
            viewer.close()
        return figures.result()["rate"]

    watched, alone = bench.alternate(lambda: appends(1000), lambda: appends(0))
    compare("Live batches, with 1,000 event streams", watched, "with none", alone, "/s", at_least=0.9)


def recorder(bench):
    report = subprocess.check_output([BUILD / "tests/bench_recorder", bench.folder / "match.tkl"], text=True)
    ours, theirs, hud = zip(*(map(float, line.split()) for line in report.splitlines()))
    compare("The recorder's call for a frame", ours, "`clock_gettime`", theirs, " ns", at_most=2)
    note("Its call for the HUD clock, on every tick", spread(hud, " ns"))
