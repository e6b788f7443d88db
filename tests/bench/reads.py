"""Seeks, and a day's figures."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.bench.bench import FRAMES_KEY, FRAMES_TABLE, answer_ms, compare, note, spread, timed
from tests.bench.ticks import VARIANTS
from tests.postgres import PROGRAMS, free_port, sql
from tests.service import LINES, SECOND, TICKLINE, TKL, lines

NGINX = """daemon off; worker_processes auto; pid nginx.pid; events {}
http {
  access_log off; keepalive_requests 1000000000; default_type application/json;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:%d reuseport; return 200 '%s'; }
}"""

# A wrong answer divides by zero, which ends pgbench.
SEEK_SQL = """\\set match random(0, 1999)
\\set at random(0, 1790000000)
SELECT frame FROM frames WHERE match = :match AND match_us <= :at ORDER BY match_us DESC, frame DESC LIMIT 1 \\gset
\\set check 1 / CASE WHEN abs(:frame - :at / 15625) < 64 THEN 1 ELSE 0 END
"""

DAY_SQL = """SELECT count(*) AS matches, count(*) FILTER (WHERE ended) AS ended, sum(played_us) AS played,
  sum(paused_us) AS paused, sum(match_us) AS total, min(match_us), max(match_us),
  percentile_disc(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY match_us) AS middle FROM matches WHERE day = %s"""


def fill(bench, service, matches):
    files = [bench.timeline(match, bench.ticks.csv(match)).read_bytes() for match in range(VARIANTS)]
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda match: service.append(f"m{match}", files[match % VARIANTS], TKL), range(matches))
        assert {reply.status for reply in replies} == {200}


def start_nginx(bench, body):
    port = free_port()
    (bench.folder / "nginx.conf").write_text(NGINX % (port, body))
    command = ["nginx", "-e", "stderr", "-p", bench.folder, "-c", "nginx.conf"]
    nginx = bench.enter_context(subprocess.Popen(command, env={"PATH": os.environ["PATH"] + ":/usr/sbin"}))
    bench.callback(nginx.terminate)
    while nginx.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return port
        time.sleep(0.05)
    raise RuntimeError("nginx did not start")


def seek_warm(bench):
    service = bench.serve()
    fill(bench, service, VARIANTS)
    port = start_nginx(bench, service.get("m0/seek?match=0").body.decode())
    ours, theirs = bench.alternate(
        lambda: bench.load("seek", service.port, 64, VARIANTS, 5, "m")["rate"],
        lambda: bench.load("constant", port, 64, VARIANTS, 5, "m")["rate"],
    )
    compare("Seeks over HTTP, warm", ours, "nginx, a constant", theirs, "/s", at_least=0.8)


def fill_peer(bench, matches):
    """A row a frame, with a cache of a tenth of them. Frozen rows let a seek read the index alone."""
    cluster = bench.postgres("wal_level=minimal", "max_wal_senders=0", "maintenance_work_mem=1GB")
    statements = [FRAMES_TABLE, "COPY frames FROM STDIN (FORMAT csv, FREEZE)", FRAMES_KEY, "ANALYZE frames"]
    command = [PROGRAMS / "psql", "-Xq1", "-vON_ERROR_STOP=1", *(f"-c{words}" for words in statements), cluster.url]
    variants = [bench.ticks.rows(match, "@").encode() for match in range(VARIANTS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as psql:
        for match in range(matches):
            psql.stdin.write(variants[match % VARIANTS].replace(b"@", b"%d" % match))
    sql(cluster.url, "CREATE EXTENSION pg_prewarm; CHECKPOINT")
    tenth = int(sql(cluster.url, "SELECT pg_total_relation_size('frames')")) // 10
    cluster.stop()
    cluster.settings += (f"shared_buffers={tenth}B",)
    cluster.start()
    return cluster


def seek_cold(bench):
    service = bench.serve()
    fill(bench, service, 2000)
    service.stop()
    size = (bench.folder / "store.db").stat().st_size
    service = bench.serve("--cache-mib", str(size // 10 >> 20))
    cluster = fill_peer(bench, 2000)

    # Beyond its own cache, each side reads from the system's, and neither waits for the disk.
    def ours():
        (bench.folder / "store.db").read_bytes()
        return bench.load("seek", service.port, 64, 2000, 5, "m")["rate"]

    def theirs(clients):
        sql(cluster.url, "SELECT pg_prewarm('frames_pkey', 'read')")
        return bench.pgbench(cluster, SEEK_SQL, clients)

    ours(), theirs(8)  # Fills their own caches.
    clients = max([2, 4, 8, 16, 64], key=theirs)
    rates = bench.alternate(ours, lambda: theirs(clients))
    compare("Seeks over 2,000 matches, a tenth cached", rates[0], f"PostgreSQL, {clients} clients", rates[1], "/s", 1)


def seek_file(bench):
    def seeks(path, frames):
        times, rng = bench.ticks.of(0, frames), Random(1)

        def seek():
            frame = rng.randrange(frames)
            command = [TICKLINE, "seek", path, "--match", f"{times[frame] / SECOND:.6f}", "--json"]
            assert times[json.loads(subprocess.check_output(command))["frame"]] == times[frame]

        return lambda: sum(timed(seek) for _ in range(50)) / 50 * 1000

    sizes = [10_000_000, 100_000]
    large, small = bench.alternate(*(seeks(bench.timeline(n, bench.ticks.csv(0, n)), n) for n in sizes))
    compare("`tickline seek`, 10 million frames", large, "100,000 frames", small, " ms", at_most=2)


def ask(connection, method, target, body=""):
    """http.client would cost as much as the answer."""
    head = f"{method} {target} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {LINES}\r\nContent-Length: {len(body)}"
    connection.sendall(f"{head}\r\n\r\n{body}".encode())
    reply = connection.recv(4096)
    assert reply.startswith(b"HTTP/1.1 200")
    return json.loads(reply.split(b"\r\n\r\n")[1])


def days(bench):
    service, cluster, rng, first_day = bench.serve(), bench.postgres(), Random(1), 20513
    matches = [(n * 30 // 100_000, rng.randrange(600 * SECOND, 3000 * SECOND)) for n in range(100_000)]

    def post(numbers):
        connection = socket.create_connection(("127.0.0.1", service.port))
        for number in numbers:
            day, length = matches[number]
            start = {"session_us": 0, "event": "start", "utc_s": (first_day + day) * 86400 + number % 80000}
            ask(
                connection,
                "POST",
                f"/v1/matches/m{number}/records",
                lines(start, {"session_us": length, "event": "end"}),
            )
        connection.close()

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(post, (range(first, len(matches), 16) for first in range(16))))
    (bench.folder / "matches.csv").write_text("".join(f"{day},t,{length},{length},0\n" for day, length in matches))
    for statement in [
        "CREATE TABLE matches (day int, ended bool, match_us bigint, played_us bigint, paused_us bigint)",
        f"\\copy matches FROM '{bench.folder / 'matches.csv'}' CSV",
        "CREATE INDEX ON matches (day)",
        "VACUUM ANALYZE",
    ]:
        sql(cluster.url, statement)
    want = [sql(cluster.url, DAY_SQL % day) for day in range(30)]

    def ours():
        connection = socket.create_connection(("127.0.0.1", service.port))
        for day in rng.choices(range(30), k=3000):
            got = ask(connection, "GET", f"/v1/days/2026-03-{day + 1:02}")
            figures = "{matches}|{ended}|{played_us}|{paused_us}|{total}|{min}|{max}|{{{p50},{p95}}}"
            assert figures.format_map(got | got["match_us"]) == want[day]
        connection.close()

    script = "\\set day random(0, 29)\n" + DAY_SQL % ":day;\n"
    rates = bench.alternate(lambda: 3000 / timed(ours), lambda: bench.pgbench(cluster, script, 1))
    compare("A day's figures, of 100,000 matches", rates[0], "PostgreSQL", rates[1], "/s", at_least=1)
    for query in ["matches?order=newest&day=2026-03-02", "matches?phase=play", "days", "durations"]:
        note(f"`/v1/{query}` there", spread([answer_ms(service, f"/v1/{query}") for _ in range(5)], " ms"))


def seek_hud(bench):
    service = bench.serve()

    def seeks(settings):
        """Each round has a period and nine settings."""
        name, rounds = f"m{settings}", settings // 9
        records = [{"session_s": 0, "event": "start", "hud_runs": "down", "hud": 100}]
        for number in range(rounds):
            records.append({"session_s": number * 90, "event": "period", "label": str(number)})
            records += [{"session_s": number * 90 + 10 * i, "hud": 100 - 10 * i, "hud_exact": True} for i in range(9)]
        assert service.append(name, lines(*records)).status == 200
        asked = Random(1).choices(range(rounds), k=20_000)
        body = json.dumps([{"hud": 47, "period": str(number)} for number in asked])

        def run():
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
                began = time.perf_counter()
                connection.request("POST", f"/v1/matches/{name}/seek", body, {"Content-Type": "application/json"})
                text = connection.getresponse().read()
                took = time.perf_counter() - began
            assert [at["match_us"] for at in json.loads(text)["answers"]] == [(n * 90 + 53) * 10**6 for n in asked]
            return took / len(asked) * 1e6

        return run

    many, few = bench.alternate(seeks(89_900), seeks(100))
    compare("A seek by HUD and period, among 100,000 cues", many, "among 100", few, " µs", at_most=1.5)
