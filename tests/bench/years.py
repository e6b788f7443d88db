"""A store that has run for a year, with a million matches: pages of lists, and a month's report."""
import contextlib
import http.client
import json
import statistics
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.bench.bench import answer_ms, compare, row, timed
from tests.postgres import sql
from tests.service import SECOND, description

MATCHES, FIRST_S, DAYS = 1_000_000, 1767225600, 365
DURATIONS = list(description()["components"]["schemas"]["Durations"]["properties"])
FILTERS = """
    - day=2026-07-01 from=2026-03-01&to=2026-03-31 from=2026-07-01 to=2026-02-01 prefix=org7- prefix=org7-00
    phase=play phase=post outcome=abandoned outcome=ended idle_for=0 tag=mode:m1 tag=season:s0 tag=series:77777
    tag=none:such tag=mode:m1&tag=region:r2 tag=season:s3&prefix=org7- tag=mode:m1&from=2026-03-01&to=2026-03-31
    tag=mode:m1&outcome=abandoned outcome=abandoned&from=2026-03-01&to=2026-03-31 prefix=org7-&day=2026-07-01
    zone=America/Los_Angeles&day=2026-07-01 tag=season:s0&from=2026-07-01
""".split()
# Each is met by a fifth of the matches, all over the year, and both by none.
WORST = "tag=mode:m1&tag=size:n2"
MONTH = "/v1/durations?from=2026-03-01&to=2026-03-31&group_by=day,tag:mode"
FIGURES = ", ".join(
    f"sum({name}), min({name}), max({name}), percentile_disc(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY {name})"
    for name in DURATIONS
)
MONTH_SQL = f"""SELECT day, tags->>'mode', count(*),
  count(*) FILTER (WHERE ended), min(start_utc), max(end_utc), {FIGURES}
  FROM matches WHERE day BETWEEN 59 AND 89 GROUP BY 1, 2 ORDER BY 1, 2"""


def match_of(number):
    """Its id, start, length, kind of last note and tags. Twenty organisers number their matches in order."""
    draw = Random(number)
    tags = {"mode": f"m{draw.randrange(5)}", "region": f"r{draw.randrange(8)}"}
    tags |= {"season": f"s{number * 4 // MATCHES}", "series": str(number // 3)}
    tags["size"] = tags["mode"].replace("m", "n")
    last = 5 if number >= MATCHES - 5000 else 11 if draw.random() < 0.02 else 10
    start_s = FIRST_S + number * DAYS * 86400 // MATCHES
    return f"org{draw.randrange(20)}-{number:07}", start_s, draw.randrange(600 * SECOND, 3000 * SECOND), last, tags


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def block(kind, content):
    head = struct.pack("<BI", kind, len(content))
    return head + struct.pack("<I", zlib.crc32(head)) + content + struct.pack("<I", zlib.crc32(content))


def batch_of(number):
    """A .tkl, since only that brings its tags along."""
    name, start_s, length, last, tags = match_of(number)
    notes = [(1, 0, 0), (3, 0, start_s * SECOND), (6, 0, 0), (last, length, 0)]
    records = bytes(3) + b"".join(bytes([kind, 0]) + varint(2 * at) + varint(2 * value) for kind, at, value in notes)
    named = "".join(f"{tag}\0{value}\0" for tag, value in tags.items()).encode()
    file = b"\x89TKL\r\n\x1a\n\1\0\0\0" + block(0x83, named) + block(1, records)
    return f"{name} 0 {len(file)}\n".encode() + file


def fill(service):
    def post(first):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
            body = b"".join(map(batch_of, range(first, first + 1000)))
            connection.request("POST", "/v1/batches", body, {"Content-Type": "application/vnd.tickline.batches"})
            reply = connection.getresponse().read()
            assert reply.count(b'"digest"') == 1000, reply[:400]

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(post, range(0, MATCHES, 1000)))


def fill_peer(bench, cluster):
    with (bench.folder / "matches.tsv").open("w") as out:
        for _, start_s, length, last, tags in map(match_of, range(MATCHES)):
            lengths = [
                length if name in ("match_us", "played_us", "recorded_us", "wall_us") else 0 for name in DURATIONS
            ]
            times = [start_s * SECOND, start_s * SECOND + length]
            print((start_s - FIRST_S) // 86400, last == 10, json.dumps(tags), *times, *lengths, sep="\t", file=out)
    columns = ", ".join(f"{name} bigint" for name in ["start_utc", "end_utc", *DURATIONS])
    sql(cluster.url, f"CREATE TABLE matches (day int, ended bool, tags jsonb, {columns})")
    sql(cluster.url, f"\\copy matches FROM '{bench.folder / 'matches.tsv'}'")
    sql(cluster.url, "CREATE INDEX ON matches (day)")
    sql(cluster.url, "VACUUM ANALYZE")


def page_ms(service, query):
    """The slower of the first page and the second."""
    after = service.get(f"/v1/matches?{query}").json["next"]
    targets = [f"/v1/matches?{query}"] + [f"/v1/matches?{query}&after={after}"] * (after is not None)
    return max(statistics.median(answer_ms(service, target) for _ in range(3)) for target in targets)


def measure(bench, service, store):
    queries = [f"order={order}&{each}".removesuffix("&-") for each in FILTERS for order in ("id", "newest")]
    pages = sorted((page_ms(service, query), query) for query in queries)
    slow = "".join(f"; `{query}` {ms:.0f} ms" for ms, query in pages[-4:] if ms >= 20)
    over = sum(ms >= 20 for ms, _ in pages)
    ours = f"median {pages[len(pages) // 2][0]:.1f} ms, most {pages[-1][0]:.0f} ms; {over} over{slow}"
    row(f"A page of 100, among a million in {store}, under {len(pages)} filters", ours, "", "< 20 ms", over == 0)
    worst = max(page_ms(service, f"order={order}&{WORST}") for order in ("id", "newest"))
    row("The same for two common tags that no match has both of", f"{worst:.0f} ms", "", "< 100 ms", worst < 100)
    totals = []
    seconds = timed(lambda: totals.append(service.get("/v1/durations").json))
    row("Totals of all those matches", f"{seconds:.1f} s", "", "answered", totals[0].get("count") == MATCHES)

    peer = bench.postgres("work_mem=256MB")
    fill_peer(bench, peer)
    theirs = [line.split("|")[2] for line in sql(peer.url, MONTH_SQL).splitlines()]
    assert [str(group["count"]) for group in service.get(MONTH).json["groups"]] == theirs
    connecting_s = min(timed(lambda: sql(peer.url, "SELECT 1")) for _ in range(5))
    times = bench.alternate(
        lambda: answer_ms(service, MONTH), lambda: (timed(lambda: sql(peer.url, MONTH_SQL)) - connecting_s) * 1000
    )
    compare(f"A month by day and tag, in {store}", times[0], "the same SQL in PostgreSQL", times[1], " ms", at_most=1)


def million(bench):
    service = bench.serve()
    fill(service)
    measure(bench, service, "SQLite")


def million_postgres(bench):
    cluster = bench.postgres()
    service = bench.serve(store=cluster.url)
    fill(service)
    sql(cluster.url, "VACUUM ANALYZE")
    measure(bench, service, "PostgreSQL")
