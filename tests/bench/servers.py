"""Game servers' logs: many that post at once, one late in its day, and a large file."""

import asyncio
import resource
import statistics
import subprocess
import time
from datetime import timedelta

from tests.bench.bench import row
from tests.formats.stand_in import KILL, TICK_RATE, Game, Poster, stamp
from tests.service import TICKLINE

SERVERS, POSTS_A_SECOND, SECONDS = 500, 5, 20
HIT = (
    KILL.replace("killed", "attacked")
    + ' (damage "27") (damage_armor "3") (health "73") (armor "97") (hitgroup "chest")'
)


def day(maps):
    game = Game()
    for _ in range(maps):
        game.match("de_nuke", 24)
    return game.load("de_nuke", 60).restart().play(12).say('World triggered "Round_Start"', after=15)


def live_post(name, game, number):
    """Four lines of a fight, with the headers that CS2 sends."""
    at = game.now + timedelta(seconds=number / POSTS_A_SECOND)
    body = "".join(f"{stamp(at)} - {text}\n" for text in [HIT] * 3 + [KILL if number % 25 == 0 else HIT])
    head = f"POST /v1/servers/{name}/log?zone=UTC HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n"
    head += f"Content-Length: {len(body)}\r\n"
    head += f"X-LogBytes-BeginOffset: {10**6 + number * 700}\r\n"
    head += f"X-Tick-End: {number * TICK_RATE // POSTS_A_SECOND}\r\nX-Timestamp: {stamp(at)}\r\n"
    return f"{head}\r\n{body}".encode()


async def keep_posting(port, posts, began, waits):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for number, post in enumerate(posts):
        due = began + number / POSTS_A_SECOND if began else time.monotonic()
        await asyncio.sleep(due - time.monotonic())
        writer.write(post)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.split(b"Content-Length: ")[1].split()[0]))
        assert b'"refused":{}' in body, body
        waits.append((time.monotonic() - due) * 1000)
    writer.close()


def many_servers(bench):
    service, game, waits = bench.serve(), day(3), []
    for server in range(SERVERS):
        Poster(game, f"s{server}").post(service)
    posts = [
        [live_post(f"s{server}", game, number + server % 5) for number in range(SECONDS * POSTS_A_SECOND)]
        for server in range(SERVERS)
    ]

    async def post_all():
        began = time.monotonic() + 1
        await asyncio.gather(
            *(
                keep_posting(service.port, own, began + n / SERVERS / POSTS_A_SECOND, waits)
                for n, own in enumerate(posts)
            )
        )

    asyncio.run(post_all())
    with open(f"/proc/{service.process.pid}/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
    service.stop()
    p99 = statistics.quantiles(waits, n=100)[98]
    row(
        f"{SERVERS} servers, {POSTS_A_SECOND} posts a second each",
        f"p99 {p99:.0f} ms, {peak:.0f} MiB",
        "",
        "< 100 ms, < 256 MiB",
        p99 < 100 and peak < 256,
    )


def late_post(bench):
    service, costs = bench.serve(store=bench.folder / "late.db"), {}
    for name, game in ("early", day(0)), ("late", day(16)):
        Poster(game, name).post(service)
        waits = []
        asyncio.run(keep_posting(service.port, [live_post(name, game, number) for number in range(500)], None, waits))
        costs[name] = statistics.mean(waits)
    ratio = costs["late"] / costs["early"]
    row(
        "A post in a server's 17th map",
        f"{costs['late']:.2f} ms",
        f"in its first: {costs['early']:.2f} ms",
        f"{ratio:.2f} ×, for ≤ 2 ×",
        ratio <= 2,
    )


def large_log(bench):
    path, game = bench.folder / "large.log", Game()
    with path.open("w") as log:
        while log.tell() < 500e6:
            game.lines = []
            for at, text in game.match("de_nuke", 24).lines:
                log.write(f"L {at:%m/%d/%Y - %H:%M:%S}: {text}\n")
                if "Round_Start" in text:
                    log.write(
                        "".join(f"L {at + timedelta(seconds=n):%m/%d/%Y - %H:%M:%S}: {HIT}\n" * 4 for n in range(25))
                    )

    def seconds(*words):
        began = time.monotonic()
        subprocess.run(words, check=True, capture_output=True)
        return time.monotonic() - began

    def within_limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    info = [TICKLINE, "info", path, "--zone", "UTC"]
    ours, theirs = (min(seconds(*words) for _ in range(3)) for words in (info, ["grep", "-c", "Round_Start", path]))
    fits = subprocess.run(info, capture_output=True, preexec_fn=within_limit).returncode == 0
    path.unlink()
    memory = "under" if fits else "over"
    row(
        "`info` on 500 MB of logs",
        f"{ours:.2f} s, {memory} 64 MiB",
        f"`grep -c`: {theirs:.2f} s",
        f"{theirs / ours:.2f} ×, for ≥ 0.5 ×",
        fits and theirs / ours >= 0.5,
    )


def servers(bench):
    many_servers(bench)
    late_post(bench)
    large_log(bench)
