"""What the measurements share: servers, load, and rounds that alternate."""
import contextlib
import http.client
import itertools
import json
import re
import statistics
import subprocess
import time
from pathlib import Path

from tests.postgres import PROGRAMS, Cluster
from tests.service import BUILD, TICKLINE, Service

# Commits are synced, as Tickline's are. The peer gets memory for all its data, and no checkpoint in a round.
TUNED = ["shared_buffers=2GB", "max_wal_size=16GB", "checkpoint_timeout=1h", "max_connections=200"]
FRAMES_TABLE = "CREATE TABLE frames (match int, match_us bigint, frame bigint)"
FRAMES_KEY = "ALTER TABLE frames ADD PRIMARY KEY (match, match_us, frame)"


def timed(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def peak_mib(service):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) // 1024


def written_bytes(service):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{service.process.pid}/io").read_text())[1])


def answer_ms(service, target):
    """Service.get would spend longer on checking the reply."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
        began = time.perf_counter()
        connection.request("GET", target)
        reply = connection.getresponse()
        assert reply.status == 200 and reply.read()
        return (time.perf_counter() - began) * 1000


def spread(values, unit=""):
    middle = statistics.median(values)
    style = ",.0f" if middle >= 100 else ".3g"
    limits = f" ({min(values):{style}}–{max(values):{style}})" if len(values) > 1 else ""
    return f"{middle:{style}}{unit}{limits}"


def row(work, ours, theirs, target, met):
    print(f"| {work} | {ours} | {theirs} | {target} | {'met' if met else '**missed**'} |", flush=True)


def note(work, ours):
    print(f"| {work} | {ours} | | | |", flush=True)


def compare(work, ours, peer, theirs, unit, at_least=None, at_most=None):
    ratio = statistics.median(ours) / statistics.median(theirs)
    target, met = (f"≥ {at_least} ×", ratio >= at_least) if at_least else (f"≤ {at_most} ×", ratio <= at_most)
    row(work, spread(ours, unit), f"{peer}: {spread(theirs, unit)}", f"{ratio:.2f} ×, for {target}", met)


class Bench(contextlib.ExitStack):
    """What one measurement has started."""

    def __init__(self, folder, ticks, options):
        super().__init__()
        self.folder, self.ticks, self.options, self.names = folder, ticks, options, itertools.count()

    def alternate(self, *calls):
        return list(zip(*([call() for call in calls] for _ in range(self.options.rounds))))

    def seconds(self, in_full):
        """How long a load lasts."""
        return min(in_full, 10) if self.options.quick else in_full

    def serve(self, *options, store=None):
        service = Service(store or self.folder / "store.db", "--quiet", *options, log=self.folder / "log")
        self.callback(service.stop)
        return service

    def postgres(self, *settings):
        return self.enter_context(Cluster(*TUNED, *settings))

    def load(self, work, port, connections, matches, seconds, prefix=None):
        words = [work, port, self.ticks.path, prefix or f"r{next(self.names)}-", connections, matches, seconds]
        return json.loads(subprocess.check_output([BUILD / "tests/bench_load", *map(str, words)]))

    def pgbench(self, cluster, script, clients, *options):
        (self.folder / "script.sql").write_text(script)
        words = ["-n", "-Mprepared", f"-c{clients}", f"-j{min(clients, 2)}", "-T5", "-f", self.folder / "script.sql"]
        report = subprocess.check_output([PROGRAMS / "pgbench", *words, *options, cluster.url], text=True)
        self.transactions = int(re.search(r"actually processed: (\d+)", report)[1])
        return float(re.search(r"tps = ([\d.]+)", report)[1])

    def timeline(self, name, log, *options):
        path = self.folder / f"{name}.tkl"
        command = [TICKLINE, "import", "-", "-o", path, *options]
        subprocess.run(command, input=log.encode(), check=True, capture_output=True)
        return path

    def copy_command(self, match):
        """A psql command that loads a half-hour match into FRAMES_TABLE."""
        path = self.folder / f"rows-{match}.csv"
        path.write_text(self.ticks.rows(match, match))
        return f"\\copy frames FROM '{path}' CSV"
