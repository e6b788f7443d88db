"""Holds the source to the plan of rooms in docs/architecture.md."""
import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A file may include those of its own folder and of the folders before it.
ORDER = """
    base system
    timeline/clock timeline/model timeline/tkl timeline/query timeline/ingest
    formats/text formats/beside formats/answers formats/adapter formats/records formats/games formats/servers
    client recorder bindings/bridge bindings/javascript bindings/node
    store/sql store/matches store/attached store/servers store/queries store/sqlite store/postgres store
    http/net http/signing http/request http/live http/routes http/routes/many http/server http
    cli cli/archive cli/annotate
    cli/commands/match cli/commands/push cli/commands/service cli/commands/clock cli/commands
""".split()
MOST_MODULES = 16


def module_of(path):
    """A header, its source and that source's twin for Windows are one module."""
    return Path(re.sub(r"(_windows)?\.[ch]$", "", str(path)))


def includes():
    """The modules that each module includes."""
    graph = {}
    for room in {folder.split("/")[0] for folder in ORDER}:
        for path in (ROOT / room).rglob("*.[ch]"):
            module = module_of(path.relative_to(ROOT))
            names = re.findall(r'^#include "(?!tickline)(.+)"', path.read_text(), re.MULTILINE)
            graph.setdefault(module, set()).update({module_of(name) for name in names} - {module})
    return graph


class Rooms(unittest.TestCase):
    def test_includes_point_one_way(self):
        upward = [
            f"{module} includes {other}"
            for module, others in includes().items()
            for other in others
            if ORDER.index(str(other.parent)) > ORDER.index(str(module.parent)) and module != Path("cli/main")
        ]
        self.assertEqual(upward, [])

    def test_no_modules_include_one_another(self):
        graph = includes()
        self.assertCountEqual(graphlib.TopologicalSorter(graph).static_order(), graph)

    def test_the_timeline_reads_no_clock_and_only_its_file_format_opens_files(self):
        users = {
            (str(module.parent), other.name)
            for module, others in includes().items()
            for other in others
            if module.parts[0] == "timeline" and other.parts[0] == "system"
        }
        self.assertEqual(users, {("timeline/tkl", "disk")})

    def test_no_folder_is_a_heap(self):
        folders = [module.parent for module in includes()]
        self.assertEqual({folder for folder in folders if folders.count(folder) > MOST_MODULES}, set())
