"""How long one client's quick question waits behind other clients' slow ones."""

import contextlib
import http.client
import json
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.bench import answer_ms, row
from tests.service import GOLDEN, LINES, TKL, lines

CLIENTS, SECONDS, SETTINGS = 32, 4, 99_000
SLOW = {
    "300 seeks by HUD among 99,000 settings": ("POST", "matches/cues/seek", json.dumps([{"hud": 47}] * 300)),
    "one such seek": ("GET", "matches/cues/seek?hud=47", None),
    "a list of 99,000 events": ("GET", "matches/cues/events", None),
    "an export of a million frames": ("GET", "matches/frames/records", None),
    "tick health of a million frames": ("GET", "matches/frames/intervals", None),
    "100,000 annotations": ("GET", "matches/frames/annotations/kills", None),
    "chapters of 100,000 annotations": ("GET", "matches/frames/chapters?format=webvtt&from=annotations:kills", None),
    "totals of 20,000 matches": ("GET", "durations?group_by=day", None),
}


def fill(bench, service):
    settings = [{"session_s": 10 * i, "hud": 100 - i % 9 * 10, "hud_exact": True} for i in range(SETTINGS)]
    kills = lines(*({"at": {"frame": 10 * n}, "label": "kill"} for n in range(100_000)))
    short = lines({"session_s": 0, "utc": "2026-03-01T12:00:00Z", "event": "start"}, {"session_s": 60, "event": "end"})
    replies = [
        service.append("quick", GOLDEN.read_bytes(), TKL),
        service.append("cues", lines({"session_s": 0, "event": "start", "hud_runs": "down", "hud": 100}, *settings)),
        service.append("frames", bench.ticks.csv(0, 1_000_000), "text/csv", "?whole_match=true"),
        service.request("PUT", "/v1/matches/frames/annotations/kills", kills, Content_Type=LINES),
    ]
    for first in range(0, 20_000, 2000):
        body = "".join(f"m{number} 0 {len(short)}\n{short}" for number in range(first, first + 2000))
        replies.append(service.request("POST", "/v1/batches", body, Content_Type="application/vnd.tickline.batches"))
    assert {reply.status for reply in replies} == {200}


def keep_asking(service, request, stop):
    method, target, body = request
    while not stop.is_set():
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
            connection.request(method, f"/v1/{target}", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            assert reply.status in (200, 409), reply.read()
            while not stop.is_set() and reply.read(1 << 20):
                pass


def waits(bench):
    service = bench.serve()
    fill(bench, service)
    for name, request in SLOW.items():
        stop, waited = threading.Event(), []
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(keep_asking, service, request, stop) for _ in range(CLIENTS)]
            until = time.monotonic() + SECONDS
            while time.monotonic() < until:
                waited += [
                    answer_ms(service, f"/v1/matches{route}")
                    for route in ("/quick/spans", "/quick/durations", "?limit=1")
                ]
                time.sleep(0.02)
            stop.set()
        for client in clients:
            client.result()
        figures = f"median {statistics.median(waited):.1f} ms, most {max(waited):.0f} ms"
        row(f"A quick read behind {CLIENTS} clients that ask for {name}", figures, "", "< 500 ms", max(waited) < 500)
