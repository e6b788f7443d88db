"""The shared libraries export exactly what their headers declare and their .map files list."""
import re
import subprocess
import unittest

from tests.packaging.headers import HEADERS, declared
from tests.service import BUILD, ROOT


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
            self.assertEqual(exported, set(declared(text)))
