"""Announces results. It takes webhooks from `tickline changes --only ends --post`, on the port that it is given."""
import base64
import hmac
import http.server
import json
import os
import sys
import time

SECRET = base64.b64decode(os.environ["TICKLINE_WEBHOOK_SECRET"].removeprefix("whsec_"))
announced: set[str] = set()


def is_signed(event_id: str, timestamp: str, signatures: str, body: bytes) -> bool:
    digest = hmac.digest(SECRET, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    wanted = b"v1," + base64.b64encode(digest)
    is_recent = timestamp.isdecimal() and abs(time.time() - int(timestamp)) < 300
    return is_recent and any(hmac.compare_digest(wanted, given) for given in signatures.encode().split())


class Bot(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        event_id, timestamp, signatures = (
            self.headers.get(f"webhook-{n}", "") for n in ("id", "timestamp", "signature")
        )
        if not is_signed(event_id, timestamp, signatures, body):
            return self.send_error(401)
        # An event may come twice, and then has the same id.
        if event_id not in announced:
            match = json.loads(body)["data"]
            minutes, seconds = divmod((match["match_us"] or 0) // 1_000_000, 60)
            print(f"{match['id']} {match['outcome'] or 'goes on again'} after {minutes}:{seconds:02}", flush=True)
            announced.add(event_id)
        self.send_response(204)
        self.end_headers()


http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Bot).serve_forever()
