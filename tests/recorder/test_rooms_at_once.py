"""examples/room_server.c with a real service. ROUNDS in the environment sets how often both are killed."""

import json
import os
import socket
import subprocess
import time
from random import Random

from tests.service import BUILD, ENVIRONMENT, MARK, Case


class Rooms(Case):
    def rooms(self, url, rooms, seconds, **env):
        command = [BUILD / "examples/room_server", "spool", url, str(rooms), str(seconds)]
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT | env))
        self.addCleanup(process.kill)
        return process

    def files(self):
        return sorted((self.folder / "spool").glob("*.tkl"))

    def assertServed(self, service):
        """The service has exactly the files' records and tags. It gives the matches."""

        def essence(summary):
            return summary["stored"], summary["digest"], summary["tags"]

        served = service.get("/v1/matches?limit=1000").json["matches"]
        files = {path.stem: essence(json.loads(self.tickline("info", path, "--json"))) for path in self.files()}
        self.assertEqual({match["id"]: essence(match) for match in served}, files)
        return served

    def test_rooms_share_requests_and_need_only_the_token_that_appends(self):
        service = self.serve("--public-reads", env={"TICKLINE_WRITE_TOKEN": "w", "TICKLINE_APPEND_TOKEN": "a"})
        self.assertEqual(self.rooms(service.url, 30, 1.5, TICKLINE_TOKEN="a").wait(), 0)
        matches = self.assertServed(service)
        self.assertEqual([(m["outcome"], m["frames"], list(m["tags"])) for m in matches], [("ended", 91, ["map"])] * 30)
        # What the service had whole is not sent again, even if it is gone there.
        service.request("DELETE", f"/v1/matches/{matches[0]['id']}", Authorization="Bearer w")
        self.assertEqual(self.rooms(service.url, 1, 0, TICKLINE_TOKEN="a").wait(), 0)
        self.assertEqual(service.get(matches[0]["id"]).status, 404)
        service.stop()
        self.assertNotIn("/records", service.log.read_text())

    def test_a_match_is_kept_beside_another_that_the_service_has_under_its_id(self):
        self.leave_matches_unsent(30)
        service = self.serve()
        taken = next(path for path in self.files() if path.stat().st_size > 0)
        for match in taken.stem, f"{taken.stem}.2":
            service.append(match, MARK)
        self.assertEqual(self.rooms(service.url, 1, 0).wait(), 0)
        self.assertHas(service.get(taken.stem), next_seq=1, frames=0)
        self.assertHas(
            service.get(f"{taken.stem}.3"), digest=json.loads(self.tickline("info", taken, "--json"))["digest"]
        )

    def leave_matches_unsent(self, count):
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        game = self.rooms(f"http://127.0.0.1:{silent.getsockname()[1]}", 20, 600, MATCH_SECONDS="0.2")
        self.wait_until(lambda: len(self.files()) >= count and any(path.stat().st_size > 0 for path in self.files()))
        game.kill()
        game.wait()

    def test_the_next_pool_sends_what_an_outage_left(self):
        self.leave_matches_unsent(300)
        service = self.serve()
        self.assertEqual(self.rooms(service.url, 1, 0).wait(), 0)
        self.assertGreater(sum(match["outcome"] == "ended" for match in self.assertServed(service)), 150)

    def test_push_sends_a_folder_past_a_match_that_is_refused(self):
        self.leave_matches_unsent(100)
        service = self.serve()
        taken = self.files()[3].stem
        service.append(taken, MARK)
        self.tickline("push", "spool", service.url, "--remove", status=1)
        self.assertIn(f"{taken}.tkl: the service holds a different match", self.stderr)
        live = {match["id"] for match in service.get("/v1/matches?limit=1000").json["matches"] if not match["outcome"]}
        self.assertEqual({path.stem for path in self.files() if path.stat().st_size > 0}, live)
        service.request("DELETE", f"/v1/matches/{taken}")
        self.assertIn("the service has all of", self.tickline("push", "spool", service.url))

    def test_both_are_killed_at_random_and_the_service_ends_with_the_files_records(self):
        service = self.serve()
        for seed in range(int(os.environ.get("ROUNDS", 6))):
            rng = Random(seed)
            game = self.rooms(service.url, 8, 600, MATCH_SECONDS="1.5")
            for _ in range(rng.randint(0, 2)):
                time.sleep(rng.uniform(0, 1.2))
                service.kill()
                service = self.serve(port=service.port)
            time.sleep(rng.uniform(0, rng.choice([0.05, 1.5])))
            game.kill()
            game.wait()
        self.assertEqual(self.rooms(service.url, 8, 0.1).wait(), 0)
        service.kill()
        self.assertEqual({match["outcome"] for match in self.assertServed(self.serve())}, {"ended", None})
