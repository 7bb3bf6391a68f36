"""The HTTP side of the stand-in: tokens, routing, the request log and injected faults."""

import json
import re
import threading
import traceback
from dataclasses import dataclass
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from urllib.parse import parse_qsl, unquote, urlsplit

from . import access, assets, documents, lineage, quality, suggestions, tasks  # noqa: F401 (they add their routes)
from .core import ROUTES, RefusalError, Request, State

TOKEN_PREFIX = "standin-token-of-"
CLIENT_VERSION = version("openmetadata-ingestion").rpartition(".")[0]


@dataclass
class Fault:
    pattern: str
    status: object
    stored: bool
    skip: int
    times: int


class OpenMetadataStandIn:
    def __init__(self):
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.standin = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/api"
        self.reset()
        threading.Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def reset(self, server_version=None):
        """Start again with nothing stored; by default as the version of the installed client."""
        self.state = State(server_version or CLIENT_VERSION)
        self.requests, self.faults, self.pauses, self.crashes = [], [], [], []
        self.most_columns = None
        self.restart()

    def restart(self):
        access.seed(self.state)
        quality.seed(self.state)

    @staticmethod
    def token(user):
        return TOKEN_PREFIX + user

    def fail(self, pattern, status=500, *, stored=False, skip=0, times=-1):
        """Answer `status` where "METHOD /path?query" matches, after letting `skip` such requests pass.

        With `stored`, the request takes effect first. The status "drop" closes the connection
        with no answer, "hang" keeps it open with none, and "empty" answers 200 with no body.
        """
        self.faults.append(Fault(pattern, status, stored, skip, times))

    def is_faulty(self, line):
        return self._is_too_much(line) or any(one.times != 0 and re.search(one.pattern, line) for one in self.faults)

    def _is_too_much(self, line):
        """A page of tables with more than `most_columns` columns in all never comes."""
        page = self.most_columns and re.match(r"GET /tables\?(?=.*columns).*limit=(\d+)", line)
        widths = sorted(len(table["columns"]) for table in self.state.all("table")) if page else []
        return bool(page) and sum(widths[-int(page[1]) :]) > self.most_columns

    def pause(self, pattern, action, *, skip=0):
        """Hold one matching request while `action` runs in its thread. Other requests are served meanwhile."""
        self.pauses.append(Fault(pattern, action, False, skip, 1))

    def pass_time(self, **span):
        """Make every document, suggestion and version of a table older, by a span such as `days=7`."""
        entities = [entity for kind in ("document", "table", "task", "suggestion") for entity in self.state.all(kind)]
        entities += [old for table in self.state.all("table") for old in self.state.series["versions", table["id"]]]
        for entity in entities:
            for key in entity.keys() & {"createdAt", "updatedAt"}:
                entity[key] -= timedelta(**span) // timedelta(milliseconds=1)

    def upgrade(self):
        """From 1.13 to the version of the installed client."""
        tasks.upgrade(self.state, CLIENT_VERSION)

    @property
    def alerts(self):
        """The test cases that a subscription to failed results has fired for. It never looks at earlier results."""
        return self.state.series["alerts"]

    @property
    def events(self):
        """The document that each change event carries, oldest first."""
        return self.state.series["events"]

    def stored_bytes(self, table_id):
        """Of all the documents that are named for the table, with their old versions."""
        own = (document for document in self.state.all("document") if table_id in document["name"])
        return sum(len(version) for document in own for version in documents.versions_of(self.state, document))

    def answer(self, request, target):
        line = f"{request.method} {target}"
        with self._lock:
            pause = first_due(self.pauses, line)
        if pause:
            try:
                pause.status()
            except Exception:
                self.crashes.append(traceback.format_exc())
        with self._lock:
            self.requests.append(request)
            fault = Fault(line, "hang", False, 0, 1) if self._is_too_much(line) else first_due(self.faults, line)
            body = self._dispatch(request) if fault is None or fault.stored else None
            if fault:
                request.status = fault.status
                body = {"code": fault.status, "message": "An injected fault"}
            return json.dumps(body).encode() if body is not None else b""

    def _dispatch(self, request):
        try:
            if not self.state.find("user", request.user):
                raise RefusalError(401, "Not Authorized! Invalid token")
            for method, pattern, handler in ROUTES:
                if method == request.method and (match := pattern.fullmatch(request.path)):
                    return handler(self.state, request, *(part and unquote(part) for part in match.groups()))
            raise RefusalError(404, "HTTP 404 Not Found")
        except RefusalError as refusal:
            request.status = refusal.status
            return {"code": refusal.status, "message": str(refusal)}
        except Exception:
            self.crashes.append(traceback.format_exc())
            request.status = 500
            return {"code": 500, "message": self.crashes[-1]}


def first_due(faults, line):
    for fault in faults:
        if fault.times != 0 and re.search(fault.pattern, line):
            fault.skip -= 1
            if fault.skip < 0:
                fault.times -= 1
                return fault
    return None


def no_constant(name):
    raise ValueError(f"{name} is not JSON")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        target = self.path.removeprefix("/api/v1")
        url = urlsplit(target)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        user = self.headers.get("Authorization", "").removeprefix(f"Bearer {TOKEN_PREFIX}")
        body = json.loads(raw, parse_constant=no_constant) if raw else None
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), body, user)
        content = self.server.standin.answer(request, target)
        if request.status == "hang":
            self.rfile.read(1)  # Until the client gives up.
        if request.status in ("drop", "hang"):
            self.close_connection = True
            return
        status, content = (200, b"") if request.status == "empty" else (request.status, content)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
