"""The npm package's recorder, installed outside the checkout. Run ./dev shipped."""
import json
import shutil
import signal
import subprocess

from tests.bindings.recording import conform_recording
from tests.packaging.test_shipped import run
from tests.postgres import free_port
from tests.service import ENVIRONMENT, ROOT, Case

TOOLS = ROOT / "node_modules/.bin"
OPEN = 'import { Pool } from "tickline/recorder"; const pool = await Pool.open("spool", { url: process.argv[2] });'
PLAY = 'const room = pool.recorder("room"); room.start(); for (let n = 0; n < 500; n++) room.frame(n);'


class Recorder(Case):
    def setUp(self):
        super().setUp()
        self.write("package.json", '{"type": "module"}')
        self.install()

    def install(self):
        run(
            "npm",
            "install",
            "--prefer-offline",
            "--no-audit",
            "--ignore-scripts",
            *ROOT.glob("dist/*.tgz"),
            cwd=self.folder,
        )

    def node(self, code, *words, given=""):
        return run(
            "node", self.write("game.js", code), *words, cwd=self.folder, env=ENVIRONMENT, input=given, timeout=120
        )

    def test_it_records_the_script(self):
        code = (ROOT / "tests/bindings/recording.js").read_text()
        conform_recording(self, lambda url, calls: self.node(code, url, given=calls))

    def test_what_is_wrong_is_thrown_with_its_code(self):
        code = """const room = pool.recorder("room"), codes = [];
            const calls = [() => room.frame(1.5), () => room.frame(NaN), () => room.frame("1"), () => room.frame(),
              () => room.mark(5), () => room.hud(0, { runs: "fast" }), () => pool.recorder("a", { tickRate: 60 }),
              () => pool.recorder("a\\0b"), () => Pool.open("other", { url: "ftp://a" }), () => Pool.open(),
              () => room.hud(5, "down"), () => room.hud(5, { hud_runs: "down" }), () => room.hud(null),
              () => room.restoreToFrame(0, 5), () => pool.recorder("a", 60),
              () => pool.recorder("room"), () => Pool.open("spool"), () => room.mark("a\\0b"), () => pool.close(),
              () => room.frame(1), () => room.snapshot(), () => pool.status(), () => pool.flush(), () => room.close()];
            for (const call of calls)
              try { await call(); console.log("ok") }
              catch (error) { console.log(error instanceof Error && error.code) }"""
        wanted = ["bad_request"] * 15 + ["conflict"] * 2 + ["ok"] * 2 + ["conflict"] * 4 + ["ok"]
        self.assertEqual(self.node(OPEN + code).split(), wanted)
        self.assertEqual(
            json.loads(self.tickline("events", "spool/room.tkl", "--json"))["events"][0]["label"], "a\ufffdb"
        )

    def test_nothing_is_lost_however_it_stops(self):
        in_worker = """import { Worker } from "node:worker_threads";
            const worker = new Worker(new URL("./worker.js", import.meta.url), { argv: process.argv.slice(2) });
            worker.on("message", () => worker.terminate());"""
        tell = '(await import("node:worker_threads")).parentPort.postMessage(0); setInterval(() => {}, 1000);'
        self.write("worker.js", OPEN + PLAY + tell)
        killed = 'await pool.flush(); process.kill(process.pid, "SIGKILL");'
        for number, code in enumerate([OPEN + PLAY, OPEN + PLAY + "process.exit();", OPEN + PLAY + killed, in_worker]):
            service = self.serve(store=f"{number}.db")
            done = subprocess.run(["node", self.write("game.js", code), service.url], cwd=self.folder, timeout=60)
            self.assertEqual(done.returncode, -signal.SIGKILL if killed in code else 0)
            self.node(OPEN + "await pool.close();", service.url)
            self.assertHas(service.get("room"), frames=500)
            shutil.rmtree(self.folder / "spool")

    def test_an_end_in_the_games_own_exit_listener_is_kept(self):
        leave = 'process.on("exit", () => (room.frame(500), room.end())); process.exit();'
        self.node(OPEN + PLAY + leave, self.serve().url)
        self.assertHas(json.loads(self.tickline("info", "spool/room.tkl", "--json")), frames=501, outcome="ended")

    def test_a_tag_that_the_service_would_not_take_is_refused(self):
        code = """const room = pool.recorder("room");
            room.start(); room.tag("winner", "none"); room.end();
            await pool.flush();
            try { room.tag("winner", "red") } catch (error) { console.log(error.code) }
            room.tag("winner", "none"); room.tag("mvp", "red 1");
            await pool.close();"""
        service = self.serve()
        self.assertEqual(self.node(OPEN + code, service.url).split(), ["match_ended"])
        self.assertEqual(service.get("room/tags").json, {"winner": "none", "mvp": "red 1"})

    def test_closing_fails_for_a_match_that_was_refused_long_before(self):
        code = """const room = pool.recorder("room");
            room.start(); room.end(); await room.close();
            while (pool.status().refused === 0) await new Promise((done) => setTimeout(done, 20));
            await pool.close().catch((error) => console.log(error.code));"""
        self.assertEqual(self.node(OPEN + code, f"{self.serve().url}/nowhere").split(), ["no_such_route"])

    def test_the_event_loop_runs_while_a_pool_waits_for_its_service(self):
        code = """let turns = 0; const turning = setInterval(() => turns++, 1);
            await pool.close().catch((error) => console.log(error.code, turns > 10)); clearInterval(turning);"""
        opening = OPEN.replace("{ url", "{ close_wait_ms: 1000, url")
        self.assertEqual(self.node(opening + PLAY + code, f"http://127.0.0.1:{free_port()}"), "unavailable true\n")

    def test_it_uploads_over_tls(self):
        cert, key = self.certificate()
        service = self.serve("--tls-cert", cert, "--tls-key", key)
        opening = OPEN.replace("{ url", f'{{ ca_file: "{cert}", url')
        self.node(opening + PLAY + "room.end(); await pool.close();", service.url)
        self.assertTrue((self.folder / "spool/room.sent").exists() and service.url.startswith("https:"))

    def test_without_its_binary_the_import_says_how_to_build_it_and_the_rest_works(self):
        package = self.folder / "node_modules/tickline"
        (binaries,) = (package / "prebuilt").iterdir()
        shutil.rmtree(binaries)
        code = """const { ClientClock } = await import("tickline");
            console.log((await ClientClock.create()).draw().synced);
            await import("tickline/recorder").catch((error) => console.log(error.message));"""
        self.assertRegex(self.node(code), f"^false\n.*packaging/node-addon PATH.* prebuilt/{binaries.name} ")
        run(ROOT / "packaging/node-addon", binaries)
        self.assertEqual(self.node(code), "false\n")
        self.assertNotIn("scripts", json.loads((package / "package.json").read_text()))

    def test_a_bundler_for_the_browser_never_sees_it(self):
        bundle = [TOOLS / "esbuild", "--bundle", "--platform=browser", "--format=esm", "page.js"]
        self.write("page.js", 'export * from "tickline";')
        self.assertNotIn("recorder.node", run(*bundle, cwd=self.folder))
        self.write("page.js", 'export * from "tickline/recorder";')
        self.assertIn(b"not currently exported", subprocess.run(bundle, cwd=self.folder, capture_output=True).stderr)

    def test_a_colyseus_client_s_timer_is_right_through_a_pause_and_a_reconnect(self):
        shutil.copytree(
            ROOT / "examples/colyseus", self.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules")
        )
        run("npm", "ci", "--no-audit", "--ignore-scripts", cwd=self.folder)
        self.install()
        strictly = ["--strict", "--checkJs", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
        run(TOOLS / "tsc", *strictly, "server.js", "client.js", cwd=self.folder)

        service, port = self.serve(), free_port()
        server = self.spawn("node", "server.js", service.url, str(port))
        self.assertIn("listening\n", server.stdout)
        printed = self.node((ROOT / "tests/bindings/colyseus_player.js").read_text(), f"ws://127.0.0.1:{port}")
        server.terminate()
        self.assertEqual(server.wait(30), 0)

        (match,) = service.get("/v1/matches").json["matches"]
        seen = {look["step"]: look for look in map(json.loads, printed.splitlines())}
        for step, look in seen.items():
            least, most = (
                service.get(f"{match['id']}/seek?snap=true&utc_ms={look[at]}").json for at in ("from_ms", "to_ms")
            )
            self.assertTrue(least["match_us"] - 100_000 < look["match_us"] < most["match_us"] + 100_000, (look, least))
            self.assertHas(least, paused=step in ("paused", "back"), phase=look["phase"])
        self.assertEqual(seen["back"]["match_us"], seen["paused"]["match_us"])
        self.assertEqual((len(seen), match["outcome"], match["durations"]["paused_us"] > 1_500_000), (5, "ended", True))
