"""The C# file on Mono, with the libraries of the Debian package, and the DLLs for Windows. Run ./dev shipped."""

import re
import zipfile

from tests.bindings.conformance import conform, examples
from tests.packaging.test_shipped import run
from tests.service import ENVIRONMENT, ROOT, Case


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
        for code, lines in examples(self, "csharp.md", "csharp"):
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

    def test_the_dlls_export_what_it_imports_and_need_only_windows(self):
        source = (self.folder / "zip/Tickline.cs").read_text()
        for constant, name in ("Mapper", "tickline"), ("Records", "tickline-recorder"):
            table = run("x86_64-w64-mingw32-objdump", "-p", self.folder / f"zip/{name}.dll")
            imported = set(re.findall(rf"DllImport\({constant}\)[^;]*? (tl_\w+)\(", source))
            self.assertGreater(len(imported), 10)
            self.assertLessEqual(imported, set(re.findall(r"\] (tl_\w+)", table)))
            self.assertEqual(sorted(re.findall(r"DLL Name: (.*)", table)), ["KERNEL32.dll", "msvcrt.dll"])
