"""The wheel, installed outside the checkout. Run ./dev shipped."""

import tempfile
from pathlib import Path

from tests.bindings.conformance import conform, examples
from tests.packaging.test_shipped import run
from tests.service import ENVIRONMENT, ROOT, Case


class Wheel(Case):
    @classmethod
    def setUpClass(cls):
        cls.python = cls.installed(*ROOT.glob("dist/*.whl"))

    @classmethod
    def installed(cls, package):
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("/usr/bin/python3", "-m", "venv", "--system-site-packages", home)
        run(home / "bin/pip", "install", "--no-index", package)
        return home / "bin/python"

    def run_python(self, *words, python=None, given=""):
        env = ENVIRONMENT | {"no_proxy": "127.0.0.1"}
        return run(python or self.python, "-B", *words, cwd=self.folder, env=env, input=given)

    def test_the_guide_from_a_git_url(self):
        python = self.installed(f"git+{ROOT.as_uri()}")
        for code, printed in examples(self, "python.md", "python"):
            self.assertEqual(self.run_python("-c", code, python=python).splitlines(), printed)

    def test_it_gives_the_service_s_answers(self):
        driver = ROOT / "tests/bindings/driver.py"
        conform(self, lambda source, seeks: self.run_python(driver, source, given=seeks), ["tkl", "jsonl", "url"])
        # The matches' files are still in the folder.
        self.assertIn("\nOK", self.run_python(ROOT / "tests/bindings/in_python.py", self.serve().url))

    def test_the_library_needs_only_libc_and_zlib(self):
        (library,) = self.python.parent.parent.glob("lib/*/site-packages/tickline/_library.so")
        outside = [
            row.split()[0] for row in run("ldd", library).splitlines() if "=>" in row and str(library.parent) not in row
        ]
        self.assertCountEqual(outside, ["libc.so.6", "libz.so.1"])
