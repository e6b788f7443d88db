"""Measures how cost grows with a match, and the service's memory under the worst bodies. Not part of the tests."""
import contextlib
import gzip
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from tests.service import GOLDEN, LINES, TICKLINE, TKL, Service, lines

BODY = 32 << 20


def peak_mib(service):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) // 1024


def timed(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def command(*words):
    began = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", TICKLINE, *words], capture_output=True, check=True)
    return f"{time.perf_counter() - began:.3f} s, {int(done.stderr.split()[-1]) // 1024} MiB"


def growth(folder, frames):
    rng, log, file = Random(1), folder / "log.csv", folder / "match.tkl"
    with log.open("w") as out:
        out.write("frame,session_us,event\n0,0,start\n")
        out.writelines(f"{frame},{frame * 15625 + rng.getrandbits(7)}\n" for frame in range(1, frames))
    service = Service(folder / f"{frames}.db", "--quiet")
    print(f"{frames:,} frames")
    print("  import:", command("import", log, "-o", file))
    print("  check: ", command("check", file))
    print("  seek:  ", command("seek", file, "--match", "1:00:00"))
    print("  push:  ", command("push", file, f"{service.url}/v1/matches/m"))
    print(f"  export: {timed(lambda: service.get('m/records')):.3f} s")
    appends = [timed(lambda: service.append("m", lines({"event": "mark"}))) for _ in range(200)]
    print(f"  small append: {statistics.median(appends) * 1000:.1f} ms; the service's peak: {peak_mib(service)} MiB")
    service.stop()


def worst_bodies():
    nested = '{"frame":0,"x":[' + "{}," * 349_000 + "{}]}\n"
    marks = lines({"event": "mark", "label": "x" * 256}) * 100_000
    zeros = '{"frame":%d,"session_us":[' + "0," * 499_999 + "0]}\n"
    for text in [nested * (BODY // len(nested)), marks, "".join(zeros % (n * 500_000) for n in range(10))]:
        yield text.encode(), {}
        yield gzip.compress(text.encode()), {"Content_Encoding": "gzip"}


def overload(folder):
    service, bodies, statuses = Service(folder / "overload.db", "--quiet"), list(worst_bodies()), Counter()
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch), 1_000_000)
        growth(Path(scratch), 10_000_000)
        overload(Path(scratch))
