"""A webhook and a mail server on 127.0.0.1, for Apprise to deliver to."""

import json
import socket
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

SECRET = "s3cretTOKEN"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, body = self.server.hook, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = hook.status if self.path == f"/hooks/{SECRET}" else 404
        hook.received += [body] * (status == 200)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.path.encode())  # as servers do that quote the request in an error

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    """Set its `status` to have it refuse. Each of `received` has a title and a message."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hook = SimpleNamespace(
            url=f"json://127.0.0.1:{server.server_port}/hooks/{SECRET}", status=200, received=[]
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.hook
        server.shutdown()


class _Mailbox:
    def __init__(self):
        self.received = []

    async def handle_DATA(self, _server, _session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    """It demands the password in its `url`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    box = _Mailbox()
    box.url = f"mailto://steward:{SECRET}@example.com:{port}?smtp=127.0.0.1&from=us@example.com&to=team@example.com"
    login = {"authenticator": lambda *given: AuthResult(success=given[-1].password == SECRET.encode(), handled=False)}
    server = Controller(box, "127.0.0.1", port, server_hostname="127.0.0.1", auth_require_tls=False, **login)
    server.start()
    yield box
    server.stop()
