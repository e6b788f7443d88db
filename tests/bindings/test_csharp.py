"""The C# file on Mono, with the libraries of the Debian package, and the DLLs for Windows. Run ./dev shipped."""

import re
import subprocess
import zipfile

from tests.bindings.conformance import conform, examples
from tests.bindings.layouts import offsets_in_c
from tests.bindings.recording import conform_recording
from tests.packaging.test_shipped import run, wine_environment
from tests.service import ENVIRONMENT, ROOT, Case

STRUCTS = {"Failure": "tl_error", "Snapshot": "tl_match_snapshot", "Reading": "tl_clock_reading"}


class CSharp(Case):
    def setUp(self):
        super().setUp()
        (archive,) = ROOT.glob("dist/*-windows-x64.zip")
        self.enterContext(zipfile.ZipFile(archive)).extractall(self.folder / "zip")
        run("dpkg-deb", "--extract", *ROOT.glob("dist/*.deb"), self.folder / "root")

    def compiled(self, source):
        run("mcs", "-warnaserror", "-out:game.exe", "zip/Tickline.cs", source, cwd=self.folder)
        (library,) = self.folder.glob("root/**/libtickline.so")
        env = ENVIRONMENT | {"LD_LIBRARY_PATH": str(library.parent), "LC_ALL": "C.UTF-8", "no_proxy": "127.0.0.1"}
        return lambda *words, given="": run(
            "mono", "game.exe", *words, cwd=self.folder, env=env, input=given
        ).splitlines()

    def test_the_guide(self):
        for code, lines in examples(self, "library.md", "csharp"):
            self.assertEqual(self.compiled(self.write("Game.cs", code))(), lines)

    def test_it_gives_the_service_s_answers(self):
        game = self.compiled(ROOT / "tests/bindings/InCSharp.cs")
        conform(self, lambda source, seeks: "\n".join(game("answer", source, given=seeks)))

    def test_a_room_allocates_nothing_drives_a_clock_and_outlives_its_pool(self):
        service = self.serve()
        self.assertEqual(
            self.compiled(ROOT / "tests/bindings/InCSharp.cs")("record", service.url),
            ["0", "False|frame_backwards|1", "True|True|round 1|bömb", "True|7|799|90000000|Play|Still"],
        )
        self.assertHas(service.get("room"), frames=800, outcome="ended", tags={"map": "Überlauf"})

    def test_its_pool_records_the_script(self):
        game = self.compiled(ROOT / "tests/bindings/InCSharp.cs")
        conform_recording(self, lambda url, calls: "\n".join(game("follow", url, given=calls)))

    def test_its_structs_are_those_of_c(self):
        rows = [row.split("|") for row in self.compiled(ROOT / "tests/bindings/InCSharp.cs")("layouts")]
        own = {
            STRUCTS.get(name, "tl" + re.sub("([A-Z])", r"_\1", name.removeprefix("Raw")).lower()): list(
                map(int, offsets)
            )
            for name, *offsets in rows
        }
        self.assertEqual((own, len(own)), (offsets_in_c(own), 14))

    def test_the_dlls_pool_records_the_script_under_wine(self):
        sources = ["-I", ROOT / "include", ROOT / "tests/bindings/recording.c", "tickline-recorder.dll", "tickline.dll"]
        run("x86_64-w64-mingw32-gcc", *sources, "-o", "game.exe", cwd=self.folder / "zip")
        env = wine_environment(self)

        def drive(url, calls):
            command = ["wine", "zip/game.exe", url]
            return subprocess.check_output(command, input=calls, cwd=self.folder, env=env, text=True, timeout=300)

        conform_recording(self, drive)

    def test_the_dlls_export_what_it_imports_and_need_only_windows(self):
        source = (self.folder / "zip/Tickline.cs").read_text()
        for constant, name in ("Mapper", "tickline"), ("Records", "tickline-recorder"):
            table = run("x86_64-w64-mingw32-objdump", "-p", self.folder / f"zip/{name}.dll")
            imported = set(re.findall(rf"DllImport\({constant}\)[^;]*? (tl_\w+)\(", source))
            self.assertGreater(len(imported), 10)
            self.assertLessEqual(imported, set(re.findall(r"\] (tl_\w+)", table)))
            needed = set(re.findall(r"DLL Name: (.*)", table))
            self.assertEqual(needed - {"WINHTTP.dll"}, {"KERNEL32.dll", "msvcrt.dll"})
