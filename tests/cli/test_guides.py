"""Runs each command in the guides, and compares what it prints."""
import re
import subprocess

from tests.service import BUILD, ENVIRONMENT, ROOT, Case


class Guides(Case):
    def follow(self, name):
        text = (ROOT / "docs" / name).read_text().replace("http://127.0.0.1:8420", self.serve().url)
        rows = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).splitlines()
        script = "\n".join(row[2:] for row in rows if row[:2] in ("$ ", "> "))
        (self.folder / "fixtures").symlink_to(ROOT / "fixtures")
        env = ENVIRONMENT | {"PATH": f"{BUILD}:{ENVIRONMENT['PATH']}", "no_proxy": "127.0.0.1", "LC_ALL": "C"}
        printed = subprocess.check_output(["bash", "-ec", script], cwd=self.folder, env=env, text=True)
        self.assertEqual(printed.splitlines(), [row for row in rows if row[:2] not in ("$ ", "> ")])

    def test_replay_players(self):
        self.follow("replay.md")

    def test_stats_pipelines(self):
        self.follow("stats.md")

    def test_esports_tools(self):
        self.follow("esports.md")

    def test_files(self):
        self.follow("files.md")

    def test_the_readme(self):
        self.follow("../README.md")

    def test_clocks(self):
        self.follow("clock.md")
