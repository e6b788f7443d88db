"""How cost grows with a match, and the service's memory under the worst bodies."""
import contextlib
import gzip
import statistics
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from urllib.request import urlopen

from tests.bench.bench import peak_mib, timed
from tests.service import GOLDEN, LINES, TICKLINE, TKL, lines

BODY = 32 << 20


def command(*words):
    began = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", TICKLINE, *words], capture_output=True, check=True)
    return f"{time.perf_counter() - began:.3f} s, {int(done.stderr.split()[-1]) // 1024} MiB"


def growth(bench):
    for frames in [1_000_000, 10_000_000]:
        grow(bench, frames)


def grow(bench, frames):
    log, file = bench.folder / "log.csv", bench.folder / "match.tkl"
    log.write_text(bench.ticks.csv(0, frames))
    service = bench.serve(store=bench.folder / f"{frames}.db")
    print(f"{frames:,} frames")
    print("  import:", command("import", log, "-o", file))
    print("  check: ", command("check", file))
    print("  seek:  ", command("seek", file, "--match", "1:00:00"))
    print("  push:  ", command("push", file, f"{service.url}/v1/matches/m"))
    print(f"  export: {timed(lambda: service.get('m/records')):.3f} s")
    appends = [timed(lambda: service.append("m", lines({"event": "mark"}))) for _ in range(200)]
    print(f"  small append: {statistics.median(appends) * 1000:.1f} ms; the service's peak: {peak_mib(service)} MiB")
    service.stop()


def corrections(bench):
    for frames in [1_000_000, 10_000_000]:
        correct(bench, frames)


def correct(bench, frames):
    """Each step has a service of its own, so that its peak and its cold cache are its own too."""
    log, store = bench.folder / "log.csv", bench.folder / f"{frames}.db"
    log.write_text(bench.ticks.csv(0, frames))
    rng = Random(1)
    kills = lines(
        *({"at": {"frame": rng.randrange(frames)}, "label": "kill", "data": {"n": n}} for n in range(100_000))
    )
    penalty = {"add": {"event": "pause"}, "at": {"match": "1:00:00"}}
    steps = {
        "push": lambda service: command("push", log, f"{service.url}/v1/matches/m", "--whole-match"),
        "a correction": lambda service: succeed(service.correct("m", penalty)),
        "its revert": lambda service: succeed(service.correct("m", revert=0)),
        "100,000 annotations in": lambda service: succeed(
            service.request("PUT", "/v1/matches/m/annotations/kills", kills, Content_Type=LINES)
        ),
        "and out": lambda service: urlopen(f"{service.url}/v1/matches/m/annotations/kills").read(),
    }
    print(f"{frames:,} frames")
    for name, step in steps.items():
        service = bench.serve(store=store)
        print(f"  {name}: {timed(lambda: step(service)):.3f} s; the service's peak: {peak_mib(service)} MiB")
        service.stop()


def succeed(reply):
    assert reply.status == 200, reply.body


def worst_bodies():
    nested = '{"frame":0,"x":[' + "{}," * 349_000 + "{}]}\n"
    marks = lines({"session_s": 0, "event": "mark", "label": "x" * 256}) * 100_000
    zeros = '{"frame":%d,"session_us":[' + "0," * 499_999 + "0]}\n"
    for text in [nested * (BODY // len(nested)), marks, "".join(zeros % (n * 500_000) for n in range(10))]:
        yield text.encode(), {}
        yield gzip.compress(text.encode()), {"Content_Encoding": "gzip"}


def overload(bench):
    service, bodies, statuses = bench.serve(), list(worst_bodies()), Counter()
    service.append("live", GOLDEN.read_bytes(), TKL)

    def flood(client):
        body, headers = bodies[client % len(bodies)]
        for attempt in range(2):
            with contextlib.suppress(ConnectionError):
                statuses[service.append(f"m{client}.{attempt}", body, LINES, **headers).status] += 1

    def seek():
        assert service.get("live/seek?match=35").json["epoch"] == 4

    with ThreadPoolExecutor(64) as pool:
        floods, seeks = [pool.submit(flood, client) for client in range(64)], []
        while not all(flood.done() for flood in floods):
            seeks.append(timed(seek))
            time.sleep(0.05)
    print(f"64 clients, 128 of the worst bodies: {dict(statuses)}; the service's peak: {peak_mib(service)} MiB")
    print(f"  {len(seeks)} seeks meanwhile: median {statistics.median(seeks) * 1000:.0f} ms, worst {max(seeks):.2f} s")
    service.stop()
