"""Runs each command in the guides, and compares what it prints."""
import re
import subprocess

from tests.postgres import free_port
from tests.service import BUILD, ENVIRONMENT, POSTGRES_URL, ROOT, Case


class Guides(Case):
    def follow(self, name):
        text = (ROOT / "docs" / name).read_text()
        settings = dict(re.findall(r"(TICKLINE_(?:SIGNING_KEY|WRITE_TOKEN|READ_TOKEN))=([\w-]+)", text))
        first = self.serve(env=settings)
        second = self.serve(env=settings) if POSTGRES_URL else first
        ports = {"8420": first.port, "8421": second.port, "8430": free_port()}
        text = re.sub(r"(?:(?<=//127\.0\.0\.1:)|(?<=\.py ))(8420|8421|8430)", lambda found: str(ports[found[0]]), text)
        rows = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).splitlines()
        script = "\n".join(row[2:] for row in rows if row[:2] in ("$ ", "> "))
        for folder in "fixtures", "examples":
            (self.folder / folder).symlink_to(ROOT / folder)
        env = ENVIRONMENT | {"PATH": f"{BUILD}:{ENVIRONMENT['PATH']}", "no_proxy": "127.0.0.1", "LC_ALL": "C"}
        printed = subprocess.check_output(["bash", "-ec", script], cwd=self.folder, env=env, text=True)
        self.assertEqual(printed.splitlines(), [row for row in rows if row[:2] not in ("$ ", "> ")])

    def test_replay_players(self):
        self.follow("replay.md")

    def test_stats_pipelines(self):
        self.follow("stats.md")

    def test_esports_tools(self):
        self.follow("esports.md")

    def test_a_platform(self):
        self.follow("platform.md")

    def test_files(self):
        self.follow("files.md")

    def test_the_readme(self):
        self.follow("../README.md")

    def test_clocks(self):
        self.follow("clock.md")

    def test_every_link_leads_somewhere(self):
        def anchors(page):
            headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
            return ["", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)]

        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / (path or page.name)
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    self.assertTrue(target.exists() and (target.suffix != ".md" or anchor in anchors(target)))
