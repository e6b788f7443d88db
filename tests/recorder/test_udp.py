"""The example server and client, through a relay that delays, drops and reorders."""
import heapq
import json
import random
import select
import socket
import subprocess
import threading
import time

from tests.postgres import free_port
from tests.service import BUILD, Case


def tells_of_end(packet):
    """The timer takes the server's value at the end. So it would go back there too, if that news were a frame late."""
    words = packet.split()
    return words[0] == b"snapshot" and words[8] == b"2"


class Relay(threading.Thread):
    def __init__(self, server_port):
        super().__init__()
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.server, self.client, self.running = ("127.0.0.1", server_port), None, True

    def run(self):
        chance, flying = random.Random(5), []
        while self.running:
            if select.select([self.socket], [], [], 0.002)[0]:
                packet, sender = self.socket.recvfrom(999)
                self.client = self.client if sender == self.server else sender
                delay = 0.02 + (chance.uniform(0, 0.4) if chance.random() < 0.3 else 0)
                if tells_of_end(packet):
                    self.socket.sendto(packet, self.client)
                elif chance.random() > 0.1:
                    to = self.client if sender == self.server else self.server
                    heapq.heappush(flying, (time.monotonic() + delay, packet, to))
            while flying and flying[0][0] < time.monotonic():
                self.socket.sendto(*heapq.heappop(flying)[1:])

    def stop(self):
        self.running = False
        self.join()
        self.socket.close()


class Udp(Case):
    def boot(self, port):
        return self.spawn(BUILD / "examples/udp_server", "match.tkl", str(port), stdin=subprocess.PIPE)

    def frames_until(self, condition):
        deadline = time.monotonic() + 60
        while len(self.frames) < 20 or not condition():
            self.assertLess(time.monotonic(), deadline)
            self.frames.append([int(word) for word in self.client.stdout.readline().split()[:6]])

    def play_until(self, server, timer_us, then):
        self.frames_until(lambda: self.frames[-1][4] > timer_us)
        print(then, file=server.stdin, flush=True)
        self.frames_until(lambda: self.frames[-1][4] == self.frames[-20][4])

    def test_the_timer_follows_a_pause_and_a_restart(self):
        port = free_port(socket.SOCK_DGRAM)
        relay = Relay(port)
        relay.start()
        self.addCleanup(relay.stop)
        server = self.boot(port)
        self.client, self.frames = self.spawn(BUILD / "examples/udp_client", str(relay.socket.getsockname()[1])), []
        self.frames_until(lambda: True)
        self.assertEqual(self.frames[-1][4], 0)
        print("start", file=server.stdin, flush=True)
        self.play_until(server, 2_000_000, "pause")
        print("resume", file=server.stdin, flush=True)
        self.frames_until(lambda: self.frames[-1][4] > self.frames[-20][4] + 500_000)
        server.kill()
        server.wait()
        server = self.boot(port)
        self.frames_until(lambda: self.frames[-1][0] == 1)
        print("resume", file=server.stdin, flush=True)
        self.play_until(server, self.frames[-1][4] + 1_500_000, "end")
        self.assertRegex(server.communicate()[0], r"^[1-9]\d* claims, not flagged")
        played = len(self.frames)

        # It gives back the time that it counted while the server was down, and goes back nowhere else.
        steps_back = [now[0] for last, now in zip(self.frames, self.frames[1:]) if now[4] < last[4]]
        self.assertEqual(steps_back, [1])
        official_us = json.loads(self.tickline("info", "match.tkl", "--json"))["durations"]["match_us"]
        end = json.loads(self.tickline("seek", "match.tkl", "--match", f"{official_us / 1e6}", "--json"))
        self.assertHas(end, match_us=self.frames[-1][4], hud_us=self.frames[-1][5], period="round 1")
        self.assertLess(end["hud_us"], 112_000_000)
        # Both programs run on this machine, so the true offset is the time that it has slept.
        asleep_us = (time.clock_gettime_ns(time.CLOCK_BOOTTIME) - time.monotonic_ns()) // 1000
        for _, local_us, server_us, bound_us, _, _ in self.frames:
            self.assertLessEqual(abs(server_us - local_us - asleep_us), bound_us + 1000)

        # The client stays for the next match, which begins in epoch 0 again.
        (self.folder / "match.tkl").unlink()
        print("start", file=self.boot(port).stdin, flush=True)
        self.frames_until(lambda: len(self.frames) > played and self.frames[-1][0] == 0 and self.frames[-1][4] > 0)
        self.assertGreater(self.frames[-1][5], end["hud_us"])
