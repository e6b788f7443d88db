"""Tickline as others get it: from the package, from a clone, as a subproject and for Windows. Run ./dev shipped."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from tests.browser import BrowserCase
from tests.packaging.headers import HEADERS, declared, installed_name
from tests.service import ENVIRONMENT, ROOT, SECOND, Case


def run(*words, **keywords):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **keywords)
    assert done.returncode == 0, done.stdout
    return done.stdout


def wine_environment(case):
    env = os.environ | {"WINEPREFIX": str(case.folder / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    # Or Wine would offer to download .NET and a browser.
    env |= {"WINEDLLOVERRIDES": "mscoree,mshtml="}
    case.addCleanup(subprocess.run, ["wineserver", "--wait"], env=env)
    return env


class Installed:
    """Checks a tree that `install` has put under a folder outside the checkout."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.outside = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.root = cls.outside / "root"
        cls.install()
        (program,) = cls.root.glob("**/bin/tickline")
        (library,) = cls.root.glob("**/libtickline.so")
        cls.prefix, cls.libraries = program.parent.parent, library.parent
        cls.enterClassContext(mock.patch("tests.service.TICKLINE", program))
        cls.env = ENVIRONMENT | {
            "PATH": f"{program.parent}:{ENVIRONMENT['PATH']}",
            "PKG_CONFIG_PATH": str(cls.libraries / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(cls.root),
            "LD_LIBRARY_PATH": str(cls.libraries),
        }

    def shell(self, script):
        return run("bash", "-ec", script, cwd=self.folder, env=self.env)

    def test_the_readme_s_game_is_recorded_pushed_and_seen_on_the_page(self):
        readme = (ROOT / "README.md").read_text()
        self.write("game.c", re.search(r"```c\n(.*?)```", readme, re.DOTALL)[1])
        self.shell(re.search(r"^cc game\.c .*", readme, re.MULTILINE)[0])
        self.assertIn(str(self.libraries / "libtickline-recorder.so.0"), self.shell("ldd game"))
        service = self.serve()
        self.tickline("push", "match.tkl", f"{service.url}/v1/matches/game")
        self.assertHas(service.get("game"), frames=129, outcome="ended")
        self.assertHas(service.get("game/seek?frame=80"), paused=True)
        self.tickline("import", ROOT / "fixtures/short.csv", "-o", "short.tkl")
        self.tickline("push", "short.tkl", f"{service.url}/v1/matches/short")
        self.assertHas(service.get("short/seek?match=1:00"), match_us=60 * SECOND)
        self.browser.get(f"{service.url}/?match=game")
        self.expect("main", "timeout", "Official duration")

    def test_a_wholly_static_game_records_and_uploads(self):
        service = self.serve()
        flags = "$(pkg-config --static --cflags --libs tickline-recorder)"
        self.shell(f"cc -static {ROOT}/examples/sample_match.c {flags}")
        self.shell(f"./a.out sample.tkl {service.url}/v1/matches/sample")
        self.assertHas(service.get("sample"), outcome="ended")

    def test_each_header_stands_alone_as_c_and_as_c_plus_plus(self):
        for header in [installed_name(path) for paths in HEADERS.values() for path in paths]:
            # Linking shows that C++ sees the functions under their C names.
            function = declared((self.prefix / "include" / header).read_text())[0]
            self.write(
                "alone",
                f"#include <{header}>\nint main(void) {{ return sizeof(&{function}) == 0; }}\n"
                f"void (*used)(void) = (void (*)(void)){function};\n",
            )
            for compiler in ["cc -x c -std=c11", "c++ -x c++ -std=c++11"]:
                flags = "-Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags --libs tickline-recorder)"
                self.shell(f"{compiler} alone {flags}")

    def test_the_man_page_and_completion_know_every_command(self):
        page = self.shell(f"MANWIDTH=200 man --warnings -M {self.prefix}/share/man tickline")
        self.assertNotIn("warning", page)
        commands = self.commands()
        self.assertEqual(re.findall(r"^   tickline (.*)", page, re.MULTILINE), commands)
        for line, want in [
            ("c", "changes chapters check clock copy correct"),
            ("clock ''", "audit replay"),
            ("serve --tl", "--tls-cert --tls-key"),
            ("import x --o", "--output"),
            ("info ''", ""),
        ]:
            script = f"COMP_WORDS=(tickline {line}); COMP_CWORD={len(line.split())}; _tickline; echo ${{COMPREPLY[@]}}"
            self.assertEqual(
                self.shell(f". {self.prefix}/share/bash-completion/completions/tickline; {script}"), want + "\n"
            )

    def test_the_unit_s_command_serves(self):
        unit = (self.prefix / "lib/systemd/system/tickline.service").read_text()
        command = re.search("^ExecStart=(.*)", unit, re.MULTILINE)[1]
        node = self.spawn("bash", "-c", f"TICKLINE_LISTEN=127.0.0.1:0 TICKLINE_STORE=s.db; exec {self.root}{command}")
        self.assertIn("listening on http://127.0.0.1:", node.stdout.readline())


class FromPackage(Installed, BrowserCase):
    @classmethod
    def install(cls):
        (package,) = ROOT.glob("dist/*.deb")
        assert "libmicrohttpd12" in run("dpkg-deb", "--field", package, "Depends")
        run("dpkg-deb", "--extract", package, cls.root)
        run("dpkg-deb", "--control", package, cls.outside / "control")

    def test_lintian_finds_no_error(self):
        run("lintian", "--fail-on", "error", *ROOT.glob("dist/*.deb"))

    def test_a_service_that_runs_is_restarted_by_an_upgrade_and_stopped_by_a_removal(self):
        def calls(script, *words):
            """The script sees a running systemd, whose tools only say how they were called."""
            text = (self.outside / "control" / script).read_text().replace("/run/systemd/system", str(self.folder))
            tools = 'systemctl() { :; }; deb-systemd-invoke() { echo "$@" >&2; }\n'
            return run("bash", "-c", tools + text, script, *words, env=self.env | {"DPKG_MAINTSCRIPT_NAME": script})

        self.assertEqual(calls("postinst", "configure", "0.0.1"), "try-restart tickline.service\n")
        self.assertEqual(calls("postinst", "configure") + calls("prerm", "upgrade", "9"), "")
        self.assertEqual(calls("prerm", "remove"), "stop tickline.service\n")


class FromClone(Installed, BrowserCase):
    @classmethod
    def install(cls):
        run("git", "clone", ROOT.as_uri(), "clone", cwd=cls.outside)
        run("meson", "setup", "-Dtests=disabled", "build", "clone", cwd=cls.outside)
        run("meson", "install", "-C", "build", "--destdir", cls.root, cwd=cls.outside)


class AsSubproject(Case):
    """A game, with the source archive unpacked in its subprojects."""

    def build(self, *options, env=None):
        (archive,) = ROOT.glob("dist/*.tar.gz")
        shutil.copytree(ROOT / "tests/packaging/game", self.folder, dirs_exist_ok=True)
        (self.folder / "subprojects/tickline").mkdir(parents=True)
        run("tar", "-xf", archive, "--strip-components=1", "-C", self.folder / "subprojects/tickline")
        run("meson", "setup", "build", "-Dtickline:werror=true", *options, cwd=self.folder, env=env)
        run("ninja", "-C", "build", cwd=self.folder)

    def test_it_needs_only_zlib(self):
        (self.folder / "only").mkdir()
        shutil.copy(run("pkg-config", "--path", "zlib").strip(), self.folder / "only")
        self.build(env=os.environ | {"PKG_CONFIG_LIBDIR": str(self.folder / "only")})
        self.assertEqual(run("build/game", cwd=self.folder), "recorded\n")
        needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", self.folder / "build/game"))
        self.assertEqual(sorted(needed), ["libc", "libz"])

    def test_it_builds_for_windows_and_records_under_wine(self):
        self.build("--cross-file", ROOT / "packaging/mingw-w64.ini")
        needed = re.findall(r"DLL Name: (.*)", run("x86_64-w64-mingw32-objdump", "-p", self.folder / "build/game.exe"))
        self.assertEqual(sorted(needed), ["KERNEL32.dll", "msvcrt.dll", "zlib1.dll"])
        shutil.copy("/usr/x86_64-w64-mingw32/lib/zlib1.dll", self.folder / "build")
        self.assertIn("recorded", run("wine", "build/game.exe", cwd=self.folder, env=wine_environment(self)).split())
        self.assertEqual([path.name for path in self.folder.glob("*.tkl*")], ["pärty.tkl"])
        self.tickline("check", "pärty.tkl")
