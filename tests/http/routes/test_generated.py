"""The OpenAPI description, as code generators read it."""
import json
import shutil
import subprocess

from tests.service import ROOT, SECOND, Case, description

TOOLS = ROOT / "node_modules/.bin"


def schemas_in(node):
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [node] * isinstance(node, dict) + [schema for child in children for schema in schemas_in(child)]


class Generated(Case):
    def test_every_integer_has_64_bits(self):
        integers = [node for node in schemas_in(description()) if "integer" in str(node.get("type"))[:20]]
        self.assertEqual({node.get("format") for node in integers}, {"int64"})

    def test_a_generated_client_compiles_and_works(self):
        def run(*words):
            done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            return done.stdout

        (self.folder / "node_modules").symlink_to(TOOLS.parent)
        shutil.copy(ROOT / "tests/http/routes/generated_client.mts", self.folder)
        (self.folder / "openapi.json").write_text(json.dumps(description()))
        run(TOOLS / "openapi-typescript", "openapi.json", "-o", "openapi.d.mts")
        run(TOOLS / "tsc", "--strict", "--module", "nodenext", "--target", "es2022", "generated_client.mts")
        script = 'import("./generated_client.mjs").then((m) => m.follow(process.argv[1])).then(JSON.stringify)'
        self.assertEqual(
            json.loads(run("node", "-e", script + ".then(console.log)", self.serve().url)),
            [2, [], 2405 * SECOND, [SECOND, "not_recorded"]],
        )
