"""The wheel, installed outside the checkout. Run ./dev shipped."""

import json
import re
import tempfile
from pathlib import Path

from tests.bindings.conformance import conform, examples
from tests.bindings.layouts import offsets_in_c
from tests.bindings.recording import conform_recording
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
        # The matches' files and their store are still in the folder.
        self.tickline("archive", self.serve(store="tkl-jsonl-url.db").url, "archive")
        self.assertIn("\nOK", self.run_python(ROOT / "tests/bindings/in_python.py", self.serve().url))

    def test_its_pool_records_the_script(self):
        driver = ROOT / "tests/bindings/recording_driver.py"
        conform_recording(self, lambda url, calls: self.run_python(driver, url, given=calls))

    def test_its_structs_are_those_of_c(self):
        structs = {"tl_pool_options": "_PoolOptions", "tl_pool_status": "_PoolStatus", "tl_recorder_status": "_Status"}
        structs |= {"tl_recorder_options": "_Options"}
        code = f"""if True:
            import ctypes, json, tickline._recorder
            def offsets(kind, start=0):
                for name, inner in kind._fields_:
                    at = start + getattr(kind, name).offset
                    yield from offsets(inner, at) if hasattr(inner, "_fields_") else [at]
            kinds = {{name: getattr(tickline._recorder, own) for name, own in {structs}.items()}}
            print(json.dumps({{name: [*offsets(kind), ctypes.sizeof(kind)] for name, kind in kinds.items()}}))"""
        self.assertEqual(json.loads(self.run_python("-c", code)), offsets_in_c(structs))

    def test_its_tag_names_the_glibc_that_it_needs(self):
        libraries = self.python.parent.parent.glob("lib/*/site-packages/tickline/*.so*")
        newest = max(map(int, re.findall(r"@GLIBC_2\.(\d+)", run("nm", "-D", *libraries))))
        self.assertRegex(next(ROOT.glob("dist/*.whl")).name, rf"-py3-none-manylinux_2_{newest}_\w+\.whl$")

    def test_the_library_needs_only_libc_and_zlib(self):
        (library,) = self.python.parent.parent.glob("lib/*/site-packages/tickline/_library.so")
        outside = [
            row.split()[0] for row in run("ldd", library).splitlines() if "=>" in row and str(library.parent) not in row
        ]
        self.assertCountEqual(outside, ["libc.so.6", "libz.so.1"])
