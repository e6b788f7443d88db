"""The npm package, installed outside the checkout, in Node and in Chromium. Run ./dev shipped."""

import functools
import gzip
import http.server
import json
import shutil
import threading
import wave

from tests.bindings.conformance import conform, examples
from tests.browser import BrowserCase
from tests.packaging.test_shipped import run
from tests.service import ENVIRONMENT, ROOT, SECOND, description, lines

TOOLS = ROOT / "node_modules/.bin"


DRIVER = 'const { drive } = await import("./driver.js");'


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Package(BrowserCase):
    def setUp(self):
        super().setUp()
        self.write("package.json", '{"type": "module"}')
        run("npm", "install", "--offline", "--no-audit", *ROOT.glob("dist/*.tgz"), cwd=self.folder)
        shutil.copy(ROOT / "tests/bindings/driver.js", self.folder)

    def node(self, code):
        return run("node", self.write("example.js", code), cwd=self.folder, env=ENVIRONMENT)

    def in_browser(self, code):
        files = functools.partial(Files, directory=self.folder)
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), files))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        self.browser.get(f"http://127.0.0.1:{server.server_port}/")
        start = 'const { open, keepInStep } = await import("/node_modules/tickline/index.js");'
        return self.browser.execute_script(f"return (async () => {{ {start} {code} }})()")

    def test_the_guide_and_its_types(self):
        for code, printed in examples(self, "javascript.md", "js"):
            self.assertEqual(self.node(code).splitlines(), printed)
        self.write("openapi.json", json.dumps(description()))
        run(TOOLS / "openapi-typescript", "openapi.json", "-o", "openapi.d.ts", cwd=self.folder)
        shutil.copy(ROOT / "tests/bindings/typed.ts", self.folder)
        run(TOOLS / "tsc", "--strict", "--noEmit", "--module", "nodenext", "typed.ts", cwd=self.folder)

    def test_it_opens_a_response_or_a_static_file(self):
        self.write("m.csv", "session,event\n0,start\n9,end\n")
        shutil.copy(ROOT / "fixtures/golden-v3-whole.tkl", self.folder / "whole.tkl")
        code = """const codeOf = (source) =>
              open(source).then((match) => match.durations().match_us, (error) => error.code);
            const sources = ["m.csv?v=1", new URL("m.csv", location), fetch("m.csv"), await fetch("m.csv"), "gone.tkl"];
            return [...(await Promise.all(sources.map(codeOf))), (await open("whole.tkl")).videos().vod.url];"""
        self.assertEqual(self.in_browser(code), [9 * SECOND] * 4 + ["unavailable", "https://video.example/a.mp4"])

    def test_it_is_small(self):
        code = b"".join(path.read_bytes() for path in self.folder.glob("node_modules/tickline/*.js"))
        self.assertLess(len(gzip.compress(code)), 150_000)

    def test_it_gives_the_service_s_answers(self):
        def in_node(source, seeks):
            opened = json.dumps(source) if "://" in source else f"readFileSync({json.dumps(source)})"
            start = 'import { open } from "tickline"; import { readFileSync } from "node:fs";'
            return self.node(f"{start} {DRIVER} console.log(drive(await open({opened}), {json.dumps(seeks)}))")

        def in_browser(source, seeks):
            return self.in_browser(
                f"{DRIVER} return drive(await open(await (await fetch('{source}')).blob()), {json.dumps(seeks)})"
            )

        conform(self, in_node, ["tkl", "jsonl", "url"])
        conform(self, in_browser)

    def test_a_time_format_reads_as_it_does_everywhere(self):
        code = """import { open } from "tickline";
            const log = new TextEncoder().encode("utc,event\\n2026-03-01 9:00:00.5 PM -4,start\\n");
            console.log((await open(log, { time_format: "%F %l:%M:%S %p %z" })).seek({ match: 0 }).utc);"""
        self.assertEqual(self.node(code).strip(), "2026-03-02T01:00:00.500000Z")

    def test_a_file_has_its_videos_annotations_chapters_and_versions_and_no_zone_is_guessed(self):
        code = f"""import {{ open }} from "tickline"; import {{ readFileSync }} from "node:fs";
            const match = await open(readFileSync("{ROOT}/fixtures/golden-v3-whole.tkl"));
            const log = readFileSync("{ROOT}/fixtures/match.log");
            const zones = ["BST", "europe/berlin", "Europe/Berlin"]
                .map((zone) => open(log, {{ zone }}).then(() => "ok", (e) => e.code));
            console.log(JSON.stringify([match.seek({{ match: 1, in: "vod" }}).video_us,
                match.annotations("kills")[0].label,
                match.chapters({{ format: "webvtt", in: "vod" }}).includes("pistol"),
                match.versions()[1].by, await Promise.all(zones)]));"""
        self.assertEqual(
            json.loads(self.node(code)), [6 * SECOND, "ace", True, "referee", ["bad_request", "bad_request", "ok"]]
        )

    def test_it_follows_a_live_match_to_its_end(self):
        service = self.serve()
        service.append("m", lines({"session_us": 0, "frame": 0, "event": "start"}, {"session_us": SECOND}))
        code = f"""import {{ open }} from "tickline";
            const match = await open("{service.url}/v1/matches/m");
            for await (const now of match.follow({{ every_ms: 10 }}))
                console.log(now.durations.match_us, now.digest);"""
        follower = self.spawn("node", self.write("follow.js", code))
        for second, more in (1, {"frame": 60}), (2, {"event": "mark"}), (3, {}), (4, {"event": "end"}), (5, None):
            self.assertEqual(
                follower.stdout.readline().split(), [str(second * SECOND), service.get("m").json["digest"]]
            )
            if more is not None:
                service.append("m", lines({"session_us": (second + 1) * SECOND} | more))
        self.assertEqual(follower.wait(30), 0)

    def test_a_refresh_that_fails_keeps_the_version_that_it_has(self):
        service, downloads = self.serve(), []
        events = (
            {"session_s": 0, "event": "start"},
            {"session_s": 4, "event": "pause"},
            {"session_s": 9, "event": "end"},
        )
        service.append("m", lines(*events))

        def intercept(request):
            if request.path == "/correct":
                return service.correct("m", {"drop": 1}).status, b""
            downloads.append("/records" in request.path)
            return (503, b"") if downloads[-1] and sum(downloads) == 2 else None

        url = self.proxy(service, intercept)
        code = f"""import {{ open }} from "tickline";
            const match = await open("{url}/v1/matches/m");
            await fetch("{url}/correct");
            for (let i = 0; i < 2; i++) {{
                const news = await match.refresh().catch((error) => error.code);
                console.log(news, match.summary().version, match.durations().match_us);
            }}"""
        self.assertEqual(self.node(code).splitlines(), ["unavailable 0 4000000", "true 1 9000000"])

    def test_a_video_and_a_match_follow_each_other(self):
        with wave.open(str(self.folder / "film.wav"), "wb") as film:
            film.setparams((1, 1, 8000, 0, "NONE", ""))
            film.writeframes(bytes(8000 * 20))
        self.write("m.csv", "session,event\n0,start\n2,pause\n5,resume\n9,end\n")
        seen = self.in_browser(
            """const load = async (name) => (await fetch(name)).blob(), seen = [];
            const element = document.createElement("video");
            element.src = URL.createObjectURL(await load("film.wav"));
            const next = (name) => new Promise((done) => element.addEventListener(name, done));
            await next("loadedmetadata");
            let shown;
            const video = { points: [{ video: 3, match: 0 }] };
            const match = await open(await load("m.csv"));
            const step = keepInStep(element, match, video, (at) => (shown = at?.match_us ?? null));
            seen.push(shown, step.seek({ match: 4 }).video_us, element.currentTime);
            element.currentTime = 6;
            await next("seeked");
            return [...seen, shown];"""
        )
        self.assertEqual(seen, [None, 10 * SECOND, 10, 2 * SECOND])
