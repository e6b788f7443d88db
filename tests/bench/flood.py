"""Pools that offer a service twice what it can take."""
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.bench import answer_ms, note, row, spread, timed
from tests.bench.pools import POOL
from tests.service import lines

CACHE = "--cache-mib", "1536"


def resident_mib(service):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) // 1024


def flood(bench, service, store):
    full_rate = bench.load("append-pooled", service.port, 10, 10_000, 16)["rate"]
    matches, seconds = round(2 * full_rate / POOL) * POOL, bench.seconds(120)
    seeks, ends, sizes = [], [], []

    def end(match):
        reply = service.append(match, lines({"session_s": 0, "event": "start"}, {"session_s": 1, "event": "end"}))
        assert reply.status == 200, reply.body

    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(bench.load, "flood", service.port, matches // POOL, matches, seconds, "f")
        end("first")
        while not load.done():
            time.sleep(1)
            seeks.append(answer_ms(service, "/v1/matches/first/seek?match=0"))
            ends.append(timed(lambda: end(f"end-{len(ends)}")) * 1000)
            sizes.append(resident_mib(service))
    figures = load.result()
    ours = (
        f"{figures['rate_in_time']:,} s of play a second; {figures['refusals']:,} refusals, p99 {figures['p99_ms']} ms"
    )
    met = figures["rate_in_time"] >= 0.8 * full_rate and figures["p99_ms"] < 250
    work = f"{matches:,} live matches on {store}, for {seconds} s"
    row(work, ours, f"its full rate: {full_rate:,}", "≥ 0.8 ×, and refusals in < 250 ms", met)
    middle, last = (
        statistics.median(sizes[len(sizes) * part // 4 :][: len(sizes) // 4]) for part in (2, 3)
    )  # noqa: E203
    row(
        "Its memory in the last quarter",
        f"{last:.0f} MiB",
        f"in the third: {middle:.0f} MiB",
        "≤ 1.1 ×",
        last <= 1.1 * middle,
    )
    note("A seek and an end meanwhile", f"{spread(seeks, ' ms')}, {spread(ends, ' ms')}")
    note("The pools catch up, with every frame, after", f"{figures['late_s']} s")


def flood_sqlite(bench):
    flood(bench, bench.serve(*CACHE), "SQLite")


def flood_postgres(bench):
    flood(bench, bench.serve(*CACHE, store=bench.postgres().url), "PostgreSQL")
