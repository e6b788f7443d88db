"""The C# file on Mono, with the libraries of the Debian package, and the DLLs for Windows. Run ./dev shipped."""

import json
import re
import zipfile

from tests.bindings.matches import examples, make_matches
from tests.packaging.test_shipped import run
from tests.service import ENVIRONMENT, ROOT, Case

FIELDS = """epoch session_us frame recorded_frame next_frame match_us logic_us utc phase paused superseded
    recorded_us period elapsed_us hud_us hud_label""".split()


def joined(*values):
    return "|".join("" if value is None else str(value) for value in values)


def seek_line(query):
    name = next(name for name in query if name not in ("period", "epoch", "snap"))
    return joined(name.removesuffix("_us"), query[name], query.get("period", query.get("epoch")), "snap" in query)


def printed(expected):
    def position(answer):
        return answer if isinstance(answer, str) else joined(*map(answer.get, FIELDS))

    yield from map(position, expected["answers"])
    for span in expected["spans"] + expected["marks"] + expected["periods"]:
        yield from (joined(span["label"], span.get("length_us", span.get("played_us", 0))), position(span))
    yield joined(*map(expected["durations"].get, ["match_us", "paused_us", "recorded_us", "logic_us", "wall_us"]))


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
        for seed, expected in enumerate(make_matches(self, self.serve())):
            seeks = "\n".join(map(seek_line, json.loads((self.folder / f"{seed}.seeks").read_text())))
            self.assertEqual(game("answer", f"{seed}.tkl", given=seeks), list(printed(expected)))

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
            self.assertLess(imported, set(re.findall(r"\] (tl_\w+)", table)))
            self.assertEqual(sorted(re.findall(r"DLL Name: (.*)", table)), ["KERNEL32.dll", "msvcrt.dll"])
