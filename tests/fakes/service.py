"""What both provider fakes share: HTTP on loopback, a movable clock, books and faults."""

import json
import random
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Fault(Enum):
    THROTTLE = "429, and nothing happens"
    FAIL_BEFORE = "5xx, and nothing happens"
    FAIL_AFTER = "the work is done, then 5xx"
    DROP_BEFORE = "the connection is cut, and nothing happens"
    DROP_AFTER = "the work is done, then the connection is cut"
    HANG_AFTER = "the work is done, then no answer until the caller gives up"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


@dataclass
class Reply:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)

    @classmethod
    def html(cls, text, status=200):
        return cls(status, text.encode(), {"Content-Type": "text/html; charset=utf-8"})


class Refusal(Exception):
    def __init__(self, message, code="", status=400):
        super().__init__(message)
        self.code, self.status = code, status


def require(condition, message, code="", status=400):
    if not condition:
        raise Refusal(message, code, status)


@dataclass(frozen=True)
class Charge:
    kind: str
    listing: str
    assignment: str
    worker: str
    amount: int
    fee: int


class Clock:
    """Real time, plus however far a test has moved it."""

    def __init__(self):
        self.offset = 0.0

    def __call__(self):
        return time.time() + self.offset

    def advance(self, seconds):
        self.offset += seconds


class FakeService:
    """Subclasses give `operation`, `perform`, `refusal`, `throttled`, `failure` and `page`.

    `allow_http` lets listings point at plain HTTP on loopback, for tests with a browser.
    """

    def __init__(self, *, clock=None, seed=0, balance=1_000_000, allow_http=False):
        self.clock, self.random = clock or Clock(), random.Random(seed)
        self.balance, self.allow_http = balance, allow_http
        self.books, self.refusals = [], []
        self.calls, self.injected = Counter(), Counter()
        self.choose_fault = lambda operation: None
        self.lock = threading.RLock()
        self._later = []

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.site = f"http://localhost:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, operation, *faults):
        """Meet the next calls of one operation with these faults."""
        waiting = list(faults)
        self.choose_fault = lambda name: waiting.pop(0) if waiting and name == operation else None

    def later(self, seconds, action):
        self._later.append((self.clock() + seconds, action))

    def catch_up(self):
        """Do whatever the clock says is due."""
        now = self.clock()
        due = [action for when, action in self._later if when <= now]
        self._later = [(when, action) for when, action in self._later if when > now]
        for action in due:
            action()

    def charge(self, *details):
        entry = Charge(*details)
        self.balance -= entry.amount + entry.fee
        self.books.append(entry)

    @property
    def spent(self):
        return sum(entry.amount + entry.fee for entry in self.books)

    def is_public_https(self, url):
        parts = urlsplit(url)
        return parts.scheme == "https" or (self.allow_http and parts.hostname == "127.0.0.1")

    def handle(self, request):
        """Give the fault that was injected, and the reply, which is None if it gets lost."""
        self.catch_up()
        operation, fault = self.operation(request), None
        try:
            if operation is None:
                return None, self.page(request)
            self.calls[operation] += 1
            if fault := self.choose_fault(operation):
                self.injected[operation, fault] += 1
            if fault is Fault.THROTTLE:
                return fault, self.throttled()
            if fault not in (Fault.FAIL_BEFORE, Fault.DROP_BEFORE):
                reply = self.perform(operation, request)
        except Refusal as refusal:
            self.refusals.append((operation, str(refusal)))
            reply = self.refusal(refusal)
        if fault in (Fault.FAIL_BEFORE, Fault.FAIL_AFTER):
            return fault, self.failure()
        return fault, None if fault else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        with self.server.fake.lock:
            fault, reply = self.server.fake.handle(request)
        if reply is None:
            if fault is Fault.HANG_AFTER:
                self.rfile.read(1)
            self.close_connection = True
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response_only(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
