"""Private, throwaway PostgreSQL clusters. `python3 -m tests.postgres COMMAND...` runs a command with one in
$POSTGRES_URL, and removes it afterwards.
"""
import contextlib
import os
import secrets
import select
import shutil
import signal
import socket
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

# Debian keeps the server's programs off the PATH.
FOUND = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
PROGRAMS = Path(FOUND[-1] if FOUND else shutil.which("initdb") or "initdb").parent
# PostgreSQL refuses to run as root.
OWNER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sql(url, statement):
    command = [PROGRAMS / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout.strip()


def in_schema(url, name):
    """The URL of a store that has a schema of that database to itself."""
    sql(url, f"SET client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS {name}")
    return f"{url}?options=-csearch_path%3D{name}"


@contextlib.contextmanager
def tls_in_front_of(port, cert, key):
    """The port of a proxy that adds TLS. It gathers each answer, so its records are larger than the server's own."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(8)
            self.request.sendall(b"S")
            with contextlib.suppress(OSError), context.wrap_socket(self.request, server_side=True) as client:
                with socket.create_connection(("127.0.0.1", port)) as server:
                    while self.relay(client, server):
                        pass

        def relay(self, client, server):
            if client.pending() or client in select.select([client, server], [], [])[0]:
                return (asked := client.recv(1 << 16)) and not server.sendall(asked)
            time.sleep(0.005)
            return (answer := server.recv(1 << 20)) and not client.sendall(answer)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


class Cluster:
    """A server on loopback. With `primary`, it is a standby of that one."""

    def __init__(self, *settings, primary=None):
        self.folder = Path(tempfile.mkdtemp(prefix="tickline-postgres-"))
        self.data, self.port, self.settings = self.folder / "data", free_port(), settings
        self.password = primary.password if primary else secrets.token_hex(12)
        self.url = self.url_with()
        if OWNER:
            shutil.chown(self.folder, OWNER["user"])
        if primary:
            self.run("pg_basebackup", "--no-sync", "--checkpoint=fast", "-R", "-d", primary.url)
        else:
            (self.folder / "password").write_text(self.password)
            (self.folder / "password").chmod(0o644)
            self.run(
                "initdb", "--no-sync", "-Utickline", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale"
            )
        self.start()

    def url_with(self, *others):
        hosts = ",".join(f"127.0.0.1:{cluster.port}" for cluster in (self, *others))
        return f"postgresql://tickline:{self.password}@{hosts}/postgres"

    def run(self, program, *words):
        command = [PROGRAMS / program, "-D", self.data, *words]
        subprocess.run(command, check=True, cwd=self.folder, stdout=subprocess.DEVNULL, **OWNER)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", *self.settings]
        with (self.folder / "log").open("a") as log:
            command = [PROGRAMS / "postgres", "-D", self.data, *(f"-c{setting}" for setting in settings)]
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True, **OWNER
            )
        while subprocess.run([PROGRAMS / "pg_isready", "-q", "-d", self.url]).returncode != 0:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.02)

    def processes(self):
        """The server and its children, each of which leads a process group of its own."""
        pid = self.process.pid
        children = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                if int(stat.read_text().rsplit(")", 1)[1].split()[1]) == pid:
                    children.append(int(stat.parent.name))
        return [pid, *children]

    def signal(self, number):
        self.process.send_signal(signal.SIGSTOP)  # So that it starts no child meanwhile.
        for pid in reversed(self.processes()):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        if number != signal.SIGSTOP:
            self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """Ends it with no checkpoint, as a crash would."""
        if self.process.poll() is None:
            self.signal(signal.SIGCONT)
            self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    # The command gets Ctrl-C too, and the cluster must outlast it.
    signal.signal(signal.SIGINT, lambda *_: None)
    with Cluster("fsync=off") as cluster:
        child = subprocess.Popen(sys.argv[1:], env=os.environ | {"POSTGRES_URL": cluster.url})
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        sys.exit(child.wait())
