"""Runs the real program for the tests, and holds every reply to the OpenAPI description."""
import functools
import http.client
import http.server
import json
import os
import re
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.request
from pathlib import Path

import jsonschema

from tests.postgres import PROGRAMS, Cluster, in_schema

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
TICKLINE = BUILD / "tickline"
GOLDEN = ROOT / "fixtures/golden-v1.tkl"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TICKLINE_")}
POSTGRES_URL = os.environ.get("POSTGRES_URL")
LINES, TKL = "application/x-ndjson", "application/vnd.tickline"
SECOND = 1_000_000
MARK = '{"event":"mark"}'
FIRST_MARK = '{"session_s":0,"event":"mark"}'  # It can be sent again to a match that has no frames.


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def cpu_seconds(*pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids)
    return sum(int(field[11]) + int(field[12]) for field in fields) / 100


@functools.cache
def description():
    """As the service gives it, which fills in what its tables list."""
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Path(folder) / "store.db")
        try:
            with urllib.request.urlopen(f"{service.url}/openapi.json") as reply:
                return json.load(reply)
        finally:
            service.stop()


def resolved(node):
    """The schema with its references followed, and closed, so that a field that is not described fails too."""
    if isinstance(node, list):
        return [resolved(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        kind, name = node["$ref"].split("/")[-2:]
        return resolved(description()["components"][kind][name])
    schema = {key: resolved(value) for key, value in node.items() if key != "allOf"}
    for base in node.get("allOf", []):
        base = resolved(base)
        schema["properties"] = base["properties"] | schema["properties"]
        schema["required"] = base["required"] + schema["required"]
    return schema | {"additionalProperties": False} if "properties" in schema else schema


@functools.cache
def described_paths():
    return resolved(description()["paths"])


def check_described(method, target, reply):
    for path, methods in described_paths().items():
        if re.fullmatch(re.sub(r"{\w+}", "[^/]*", path), target.split("?")[0]) and method.lower() in methods:
            responses = methods[method.lower()]["responses"]
            content = responses[str(reply.status) if reply.status < 400 else f"{reply.status // 100}XX"].get("content")
            if content and "schema" in content[reply.headers.get_content_type()] and reply.json is not None:
                jsonschema.Draft202012Validator(content[reply.headers.get_content_type()]["schema"]).validate(
                    reply.json
                )
            return


class Service:
    def __init__(self, store, *options, log=None, port=0, env=None, **popen):
        self.log = log or Path(f"{store}.log")
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [TICKLINE, "serve", "--listen", f"127.0.0.1:{port}", "--store", store, *options],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=ENVIRONMENT | (env or {}),
                **popen,
            )
        with self.process.stdout as out:
            words = out.readline().split()
        assert words, self.log.read_text()
        self.url = words[-1]
        self.port = int(self.url.rsplit(":", 1)[1])

    def stop(self):
        """Ends it as an operator would. A sanitizer's finding shows in the exit status."""
        if self.process.poll() is None:
            self.process.terminate()
        assert self.process.wait(60) in (0, -9), self.log.read_text()[-4000:]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, target, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(
                method,
                target,
                body.encode() if isinstance(body, str) else body,
                {name.replace("_", "-"): value for name, value in headers.items()},
            )
            reply = connection.getresponse()
            reply.body = reply.read()
        finally:
            connection.close()
        is_json = (
            reply.headers.get_content_type().endswith(("/json", "+json")) and "Content-Encoding" not in reply.headers
        )
        reply.json = json.loads(reply.body) if is_json and reply.body else None
        check_described(method, target, reply)
        return reply

    def get(self, target, **headers):
        return self.request("GET", target if target.startswith("/") else f"/v1/matches/{target}", **headers)

    def put(self, target, value):
        return self.request("PUT", f"/v1/matches/{target}", json.dumps(value), Content_Type="application/json")

    def append(self, match, body, kind=LINES, query="", **headers):
        return self.request("POST", f"/v1/matches/{match}/records{query}", body, Content_Type=kind, **headers)

    def merge(self, match, body, kind=TKL, query="", **headers):
        return self.request("POST", f"/v1/matches/{match}/merge{query}", body, Content_Type=kind, **headers)

    def claim(self, match, client, body, kind="text/csv", query=""):
        return self.request("POST", f"/v1/matches/{match}/clients/{client}/claims{query}", body, Content_Type=kind)

    def post(self, target, value):
        return self.request("POST", f"/v1/matches/{target}", json.dumps(value), Content_Type="application/json")

    def correct(self, match, *edits, query="", **more):
        return self.post(f"{match}/corrections{query}", {"reason": "why", "edits": edits or None} | more)

    def seek_many(self, match, queries, query=""):
        target = f"/v1/matches/{match}/seek{query}"
        return self.request("POST", target, json.dumps(queries), Content_Type="application/json")


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def store(self, name):
        """A file, or under tests.postgres a schema. A URL, or a file that the test has put there, stays as it is."""
        if "://" in name:
            return name
        if POSTGRES_URL is None or (self.folder / name).exists():
            return self.folder / name
        return in_schema(POSTGRES_URL, re.sub(r"\W", "_", self.folder.name + name))

    def serve(self, *options, store="store.db", **keywords):
        service = Service(self.store(store), *options, log=self.folder / "service.log", **keywords)
        self.addCleanup(service.stop)
        return service

    def tickline(self, *words, status=0, stdin=b"", env=None):
        """Gives standard output, and leaves standard error in `self.stderr`."""
        done = subprocess.run(
            [TICKLINE, *words],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=ENVIRONMENT | (env or {}),
            timeout=300,
        )
        self.stderr = done.stderr.decode()
        self.assertEqual(done.returncode, status, self.stderr)
        return done.stdout.decode(errors="surrogateescape")

    def commands(self):
        """The names that --help lists."""
        return re.findall(r"^  (\w+(?: \w+)?)  ", self.tickline("--help"), re.MULTILINE)

    def spawn(self, *words, stdout=subprocess.PIPE, **keywords):
        """A program that runs beside the test, and is ended with it."""
        process = subprocess.Popen(words, cwd=self.folder, stdout=stdout, text=True, env=ENVIRONMENT, **keywords)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def certificate(self):
        """The paths of a new certificate for localhost, and of its key."""
        cert, key = self.folder / "cert.pem", self.folder / "key.pem"
        names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, *names]
        subprocess.run(command, check=True, capture_output=True)
        return cert, key

    def proxy(self, service, intercept):
        """The URL of a proxy. `intercept` sees each request, and may give a status and a body to answer it with."""

        class Relay(http.server.BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                answer = intercept(self)
                if answer is None:
                    kept = {name: self.headers[name] for name in ("Accept", "Content-Type") if name in self.headers}
                    reply = service.request(self.command, self.path, body or None, **kept)
                    answer = reply.status, reply.body
                status, text = answer
                self.wfile.write(b"HTTP/1.0 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, len(text), text))

            do_GET = do_POST = relay

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def assertHas(self, answer, **fields):
        answer = getattr(answer, "json", answer)
        self.assertEqual({name: answer.get(name, "absent") for name in fields}, fields, answer)

    def assertRefused(self, reply, status, code, **fields):
        self.assertEqual(reply.status, status, reply.body)
        self.assertHas(reply, code=code, **fields)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)


class ClusterCase(Case):
    """Each test has an empty PostgreSQL store, at `url`."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(Cluster("fsync=off"))

    def setUp(self):
        super().setUp()
        self.url = in_schema(self.cluster.url, self._testMethodName)

    def hold(self, table):
        """Locks a table's rows until the test ends."""
        holder = self.spawn(PROGRAMS / "psql", "-XAtq", self.url, stdin=subprocess.PIPE)
        print(f"BEGIN; SELECT 1 FROM {table} FOR UPDATE;", file=holder.stdin, flush=True)
        self.assertEqual(holder.stdout.readline(), "1\n")
