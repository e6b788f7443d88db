"""The shared libraries export exactly what their headers declare and their .map files list."""
import re
import subprocess
import unittest

from tests.service import BUILD, ROOT

HEADERS = {
    "tickline": ["include/tickline/timeline.h", "timeline/clock/tickline_clock.h", "timeline/clock/tickline_audit.h"],
    "tickline-recorder": ["include/tickline/recorder.h"],
}


class Symbols(unittest.TestCase):
    def test_exports_are_those_listed_and_declared(self):
        for name, headers in HEADERS.items():
            table = subprocess.check_output(
                ["nm", "-D", "--defined-only", BUILD / f"packaging/lib{name}.so"], text=True
            )
            exported = set(re.findall(r" [^A] (\w+)", table))
            listed = re.findall(r"(tl_\w+);", (ROOT / f"packaging/{name}.map").read_text())
            text = "".join((ROOT / header).read_text() for header in headers)
            self.assertEqual(exported, set(listed))
            self.assertEqual(exported, set(re.findall(r"^(?!static)\w[\w *]*\b(tl_\w+)\(", text, re.MULTILINE)))
