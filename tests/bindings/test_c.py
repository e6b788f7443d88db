"""The shared library, through its header."""

import subprocess

from tests.bindings.conformance import conform
from tests.bindings.recording import conform_recording
from tests.service import BUILD, Case


class Library(Case):
    def test_it_gives_the_service_s_answers(self):
        def drive(source, seeks):
            return subprocess.check_output([BUILD / "tests/driver", source], input=seeks, cwd=self.folder, text=True)

        conform(self, drive)

    def test_its_pool_records_the_script(self):
        def drive(url, calls):
            return subprocess.check_output([BUILD / "tests/recording", url], input=calls, cwd=self.folder, text=True)

        conform_recording(self, drive)
