"""Many rooms in one process, and many pools on one service."""

import os
import re
import resource
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.bench import FRAMES_KEY, FRAMES_TABLE, answer_ms, compare, note, peak_mib, row, spread, written_bytes
from tests.bench.ticks import RATE
from tests.bench.writes import LIVE_SQL
from tests.postgres import sql
from tests.service import BUILD, ROOT, cpu_seconds

POOL = 1000

# As LIVE_SQL, with the batches of a whole pool in each commit.
GROUPED_SQL = """\\set n :n + 1
\\set request :n * 2 + :client_id
\\set match :first + :request %% 10 * 1000
\\set second :request / 10
INSERT INTO frames SELECT :match + room, :second::bigint * 10000000 + at, :second::bigint * 64 + i
  FROM generate_series(0, 999) AS room, unnest('{%s}'::bigint[]) WITH ORDINALITY AS ticks (at, i)
"""


def rooms(bench):
    service, seconds = bench.serve(), 60
    command = [BUILD / "examples/room_server", bench.folder / "rooms", service.url, str(POOL), str(seconds)]
    with subprocess.Popen(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))) as game:
        time.sleep(seconds - 1)
        status = Path(f"/proc/{game.pid}/status").read_text()
        threads, kib = (int(re.search(rf"{name}:\s+(\d+)", status)[1]) for name in ("Threads", "VmHWM"))
        share, descriptors = cpu_seconds(game.pid) / (seconds - 1), len(os.listdir(f"/proc/{game.pid}/fd"))
    matches = service.get(f"/v1/matches?limit={POOL}").json["matches"]
    assert (
        game.returncode == 0 and [(m["outcome"], m["frames"]) for m in matches] == [("ended", seconds * 60 + 1)] * POOL
    )
    ours = f"{threads} threads, {descriptors} descriptors, {kib // 1024} MiB, {share:.0%} of a core"
    met = threads <= 8 and kib <= 100 << 10 and share <= 0.2
    row("1,000 uploading rooms at 60 Hz, for a minute", ours, "", "≤ 8 threads, 100 MiB, 20%", met)


def rooms_in_node(bench):
    subprocess.run([ROOT / "packaging/npm"], check=True, capture_output=True)
    service, seconds = bench.serve(), bench.seconds(20)

    def loop(url):
        words = [ROOT / "tests/bench/rooms.js", ROOT / "build-npm/package", bench.folder / "rooms", url, str(seconds)]
        return map(float, subprocess.check_output(["node", *words]).split())

    (share, mib, frame_ns), (bare_share, bare_mib, _) = loop(service.url), loop("")
    assert [m["frames"] for m in service.get(f"/v1/matches?limit={POOL}").json["matches"]] == [seconds * 60] * POOL
    ours, theirs = (f"{cpu:.1%} of a core, {peak:.0f} MiB" for cpu, peak in [(share, mib), (bare_share, bare_mib)])
    met = share - bare_share < 0.15 and mib - bare_mib < 100
    row("1,000 uploading rooms at 60 Hz in Node", ours, f"the loop alone: {theirs}", "< 15% and 100 MiB more", met)
    row("A frame's call there, with cold caches", f"{frame_ns:.0f} ns", "", "< 300 ns", frame_ns < 300)


def room_changes(bench):
    silent = bench.enter_context(socket.create_server(("127.0.0.1", 0)))
    down = bench.enter_context(socket.socket())
    down.bind(("127.0.0.1", 0))
    ports = {"up": bench.serve().port, "down": down.getsockname()[1], "silent": silent.getsockname()[1]}
    frames, clocks = [], []
    for state, port in ports.items():
        report = subprocess.check_output(
            [BUILD / "tests/bench_rooms", bench.folder / state, f"http://127.0.0.1:{port}"]
        )
        opening, closing, frame, clock = map(float, report.split())
        ours = f"p99 {opening / 1000:.0f} µs and {closing / 1000:.0f} µs"
        row(f"Opening and closing a room, service {state}", ours, "", "< 200 µs", max(opening, closing) < 200_000)
        frames.append(frame)
        clocks.append(clock)
    compare(
        "A frame's call there, to each room in turn, with cold caches",
        frames,
        "`clock_gettime`",
        clocks,
        " ns",
        at_most=2,
    )


def idle_seconds():
    """The time, and how long the machine's cores have been idle or waiting for the disk."""
    return time.monotonic(), sum(map(int, Path("/proc/stat").read_text().split()[4:6])) / 100


def sustain_pools(bench, nodes, matches, seconds, work, least_spare=1 / 3):
    """Gives how many batches were sent."""
    questions = {"/v1/matches/p0/seek?match=0": [], "/v1/matches?phase=play": []}
    idle = []
    ports = ",".join(str(node.port) for node in nodes)
    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(bench.load, "live-pooled", ports, matches // POOL, matches, seconds, "p")
        while not load.done():
            time.sleep(1)
            idle.append(idle_seconds())
            for target, times in questions.items() if nodes[0].get("p0").status == 200 else []:
                times.append(answer_ms(nodes[0], target))
    # The first seconds go to packing the batches and making the matches.
    (began, idle_before), (ended, idle_after) = idle[max(-len(idle), 2 - seconds)], idle[-2]
    spare = (idle_after - idle_before) / (ended - began) / os.cpu_count()
    figures, mib = load.result(), max(map(peak_mib, nodes))
    met = figures["rate"] > 0.99 * matches and figures["p99_ms"] < 250 and mib < 1024 and spare >= least_spare
    ours = f"{figures['rate']:,} batches/s, p99 {figures['p99_ms']} ms, {mib} MiB, {spare:.0%} of the CPU idle"
    row(work, ours, "", "p99 < 250 ms, < 1 GiB" + f", ≥ {least_spare:.0%} idle" * (least_spare > 0), met)
    note("A seek and a list meanwhile", ", ".join(spread(times, " ms") for times in questions.values()))
    return matches * (seconds + 1)


def pools(bench):
    for matches, seconds in (20_000, bench.seconds(60)), (50_000, bench.seconds(120)):
        store = bench.folder / f"{matches}.db"
        service = bench.serve("--cache-mib", "640", store=store)
        batches = sustain_pools(
            bench, [service], matches, seconds, f"{matches:,} live matches in pools, for {seconds} s"
        )
        cpu_us, written = cpu_seconds(service.process.pid) / batches * 1e6, written_bytes(service) / batches
        service.kill()
        began = time.perf_counter()
        service = bench.serve("--cache-mib", "640", store=store)
        start = f"a start after `kill -9` takes {time.perf_counter() - began:.1f} s"
        note("A batch there costs", f"{cpu_us:.0f} µs and {written:,.0f} bytes of writes; {start}")
        service.kill()


def pools_at_most(bench):
    service, cluster = bench.serve("--cache-mib", "640"), bench.postgres()
    sql(cluster.url, f"{FRAMES_TABLE}; {FRAMES_KEY}")

    def theirs(script, clients, batches):
        def run():
            first, text = next(bench.names) * 10_000, script % ",".join(map(str, bench.ticks.of(0, RATE)))
            rate = bench.pgbench(cluster, text, clients, "-Dn=0", f"-Dfirst={first}")
            rows = int(sql(cluster.url, f"SELECT count(*) FROM frames WHERE match >= {first}"))
            assert rows == bench.transactions * batches * RATE
            sql(cluster.url, "CHECKPOINT")
            return rate * batches

        return run

    def ours():
        return bench.load("append-pooled", service.port, 10, 10_000, 64)["rate"]

    rates, single, grouped = bench.alternate(ours, theirs(LIVE_SQL, 32, 1), theirs(GROUPED_SQL, 2, POOL))
    compare("Live batches in pools, at most", rates, "PostgreSQL, 64 rows a commit", single, "/s", at_least=15)
    compare("The same", rates, "PostgreSQL, 64,000 rows a commit", grouped, "/s", at_least=1)


def pools_postgres(bench):
    cluster = bench.postgres()
    nodes = [bench.serve(store=cluster.url) for _ in range(2)]
    sustain_pools(bench, nodes, 15_000, bench.seconds(60), "15,000 live matches in pools, on two PostgreSQL nodes", 0)
