"""What one client does must not hold up the others. These look at who is served first, and at work done for nobody."""
import contextlib
import gzip
import json
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

from tests.service import GOLDEN, MARK, TKL, Case, cpu_seconds, lines


class Fairness(Case):
    def assertRests(self, service):
        """Waits for half a second in which it uses under a fifth of a core. A sanitizer makes that take seconds."""
        for _ in range(60):
            before = cpu_seconds(service.process.pid)
            time.sleep(0.5)
            if cpu_seconds(service.process.pid) - before < 0.1:
                return
        self.fail("the service keeps working")

    def test_handshakes_that_wait_use_no_processor_and_can_go_on(self):
        cert, key = self.certificate()
        service = self.serve("--tls-cert", cert, "--tls-key", key)
        clients = [self.enterContext(socket.create_connection(("127.0.0.1", service.port), 60)) for _ in range(20)]
        for client in clients[1:]:
            client.sendall(b"\x16")
        self.assertRests(service)
        context = ssl.create_default_context(cafile=cert)
        with context.wrap_socket(clients[0], server_hostname="localhost") as secure:
            self.assertRests(service)
            secure.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            self.assertIn(b" 200 ", secure.recv(1000))
        service.stop()

    def begin_endless_seeks(self, service):
        """Each seek is ambiguous, so it decodes a chunk in each of 100 epochs. All of them take minutes."""
        times = [n * 1000 + n * n % 251 for n in range(1000)]
        service.append("m", lines(*({"epoch": epoch, "frame": 0, "session_us": times} for epoch in range(100))))
        body = json.dumps([{"frame": 500}] * 100_000).encode()
        head = "POST /v1/matches/m/seek HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        clients = [self.enterContext(socket.create_connection(("127.0.0.1", service.port), 60)) for _ in range(12)]
        for client in clients:
            client.sendall(head.encode() + body)
        return clients

    def test_slow_reads_let_all_else_through_and_end_with_their_clients(self):
        def drain(client):
            with contextlib.suppress(OSError):
                while client.recv(1 << 16):
                    pass

        service = self.serve("--cache-mib", "0")
        clients = self.begin_endless_seeks(service)
        with ThreadPoolExecutor(len(clients)) as pool:
            self.assertEqual({client.recv(12) for client in clients}, {b"HTTP/1.1 200"})
            reads = [pool.submit(drain, client) for client in clients]
            self.assertHas(service.append("a", GOLDEN.read_bytes(), TKL), next_seq=1)
            self.assertHas(service.append("a", gzip.compress(MARK.encode()), Content_Encoding="gzip"), next_seq=2)
            self.assertHas(service.get("a/seek?match=1"), epoch=0)
            self.assertHas(service.get("/v1/durations"), count=2)
            self.assertFalse(any(read.done() for read in reads))
            for client in clients:
                client.shutdown(socket.SHUT_RDWR)
        for client in clients:
            client.close()
        self.assertRests(service)

    def test_slow_reads_do_not_block_a_stop(self):
        service = self.serve()
        self.assertEqual(self.begin_endless_seeks(service)[0].recv(12), b"HTTP/1.1 200")
        service.stop()
        self.assertEqual(service.process.returncode, 0)
