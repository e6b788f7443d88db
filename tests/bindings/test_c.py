"""The shared library, through its header."""

import subprocess

from tests.bindings.conformance import conform
from tests.service import BUILD, Case


class Library(Case):
    def test_it_gives_the_service_s_answers(self):
        def drive(source, seeks):
            return subprocess.check_output([BUILD / "tests/driver", source], input=seeks, cwd=self.folder, text=True)

        conform(self, drive)
