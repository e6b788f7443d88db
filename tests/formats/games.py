"""Makes small files as games write them. As a program, it leaves one of each in a folder, as seeds for fuzzing."""

import struct
import sys
from datetime import datetime, timedelta
from pathlib import Path

from tests.formats.stand_in import Game


def server_log(*lines, began=datetime(2026, 3, 1, 21)):
    """Each line is its second and its text."""
    return "".join(f"L {began + timedelta(seconds=at):%m/%d/%Y - %H:%M:%S}: {text}\n" for at, text in lines)


def world(at, event):
    return at, f'World triggered "{event}"'


def slippi(frames, date=b"2026-03-01T20:00:00Z", timer=2, ends=True, command=0x3A, pauses=None):
    """`pauses` has the sixtieths of a second for which it was paused before each of some frames."""

    def scene(frame):
        return (
            b""
            if pauses is None
            else struct.pack(">I", frame + 500 + sum(n for at, n in pauses.items() if at <= frame))
        )

    start = bytearray(b"\x36" + bytes(0x20))
    start[0x05], start[0x15:0x19] = timer, struct.pack(">I", 480)
    sizes = [(0x36, 0x20), (command, 8 + len(scene(0))), (0x39, 2), (0x77, 3)]
    events = bytes([0x35, 1 + 3 * len(sizes)]) + b"".join(struct.pack(">BH", *size) for size in sizes) + start
    events += b"".join(struct.pack(">Bi4x", command, frame) + scene(frame) + b"\x77\x39\x39\x39" for frame in frames)
    events += b"\x39\x02\xff" if ends else b""
    metadata = b"U\x08metadata{U\x07startAtSU" + bytes([len(date)]) + date + b"}}" if ends else b""
    return b"{U\x03raw[$U#l" + struct.pack(">I", len(events) if ends else 0) + events + metadata


def spring(*packets, game_s=0, wall_s=0):
    """Each packet is its second and its bytes. The game would gzip the result."""
    script = b"[game]\n{\n[player0]\n{\nmapname=a player's;\n}\nmapname=Red Comet;\n}\n"
    stream = b"".join(struct.pack("<fI", at, len(data)) + data for at, data in packets)
    header = b"spring demofile\0" + struct.pack(
        "<II272xQIIII32x", 5, 352, 1772395200, len(script), len(stream), game_s, wall_s
    )
    return header + script + stream


def spring_match(pauses=(12,), wall_s=20):
    """It starts at 10 s, and has six seconds of frames. The packets' time stands still in a pause."""
    frames = [(10 + n / 32, b"\2" if n % 16 else struct.pack("<Bi", 1, n)) for n in range(161)]
    lobby = [(7, struct.pack("<BI", 4, 3000)), (10, struct.pack("<BI", 4, 0))]
    stops = [(at, bytes([13, 0, is_paused])) for at in pauses for is_paused in (1, 0)]
    play = sorted(frames + stops, key=lambda packet: packet[0])
    return spring(*lobby, *play, (15, b"\x1e"), (15.5, b"\x1e"), (16, b"\2"), game_s=6 if wall_s else 0, wall_s=wall_s)


def quakeworld(seconds, *prints):
    """Each print is its second, its level and its text. There are five frames a second."""

    def block(ms, data):
        return struct.pack("<BBI", ms, 6, len(data)) + data

    blocks = [block(0, b'\x0b\0\0\x09fullserverinfo "\\timelimit\\10\\map\\dm2"\n\0')]
    for frame in range(1, seconds * 5 + 1):
        said = [bytes([8, level]) + text + b"\n\0" for at, level, text in prints if at * 5 == frame]
        blocks.append(block(200, b"\x01" + b"".join(said)))
    return b"".join(blocks)


def quakeworld_match(*more):
    coloured = bytes(letter | 0x80 for letter in b"The match has begun!")
    start = [(10, 2, b"matchdate: 2026-07-01 22:00:00 CEST"), (10, 2, coloured)]
    return quakeworld(45, *start, *more, (40, 2, b"The match is over"))


if __name__ == "__main__":
    played = Game().load("de_nuke").restart().play(3).backup(1).load("de_nuke", 90).backup(3).finish()
    lengths = server_log(
        world(0, "Round_Start"),
        world(9, "Game_Paused"),
        world(60, "Round_Win"),
        (60, 'World triggered "Round_Length" (seconds "20.5")'),
    )
    seeds = {
        "log": played.text().encode(),
        "tf2": lengths.encode(),
        "slp": slippi(range(-3, 30)),
        "sdf": spring_match(),
        "mvd": quakeworld_match(),
    }
    for extension, content in seeds.items():
        Path(sys.argv[1], f"seed.{extension}").write_bytes(content)
