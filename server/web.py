"""The web server: waitress, which receives a request's whole body before Django sees any of it."""

import socket
import tempfile
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, parse_cookie
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error

from annotator_app.api.authentication import TokenAuthentication
from annotator_app.api.errors import error_response
from server.sessions import SessionStore

THREADS = 8
MAX_CONNECTIONS = 900
MAX_REQUEST_BYTES = 64 * 2**30
MAX_STRANGER_BYTES = 4 * 2**20  # More than any participant's call.


def web_server(listener: socket.socket) -> Any:
    # Bodies wait there. The system's folder may be memory.
    tempfile.tempdir = str(settings.SCRATCH)
    server: Any = create_server(
        WSGIHandler(),
        sockets=[listener],
        threads=THREADS,
        ident="Praxino",
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        recv_bytes=2**18,
        outbuf_high_watermark=2 * 2**20,
        **_proxy_trust(),
    )
    server.channel_class = _Channel
    return server


def _proxy_trust() -> dict[str, Any]:
    """Whose word is taken for a client's address and scheme. A tunnel's end is on this machine."""
    proxy = settings.PROXY or ("127.0.0.1" if settings.PUBLIC_URL.startswith("https:") else "")
    headers = {"x-forwarded-for", "x-forwarded-proto"}
    return {"trusted_proxy": proxy, "trusted_proxy_headers": headers} if proxy else {}


class _Parser(HTTPRequestParser):
    """Stores a large body only for someone who is signed in, so that no stranger fills the disk.

    A refused body of known length is read to its end and dropped: most clients that are cut off
    while they send never show the answer.
    """

    error: Any
    is_checked = is_refused = False

    def received(self, data: bytes) -> int:
        if self.is_refused:
            used = min(len(data), self.content_length - self.body_bytes_received)
            self.body_bytes_received += used
        else:
            used = super().received(data)
            size = max(self.content_length, self.body_bytes_received)
            if size > MAX_STRANGER_BYTES and not self.is_checked and not self.error:
                self.is_checked, self.is_refused = True, not _is_signed_in(self.headers)
        if self.is_refused and self.body_bytes_received >= self.content_length:
            self.error, self.completed = _NotSignedIn(""), True
        return used


class _Channel(HTTPChannel):
    parser_class = _Parser


class _NotSignedIn(Error):
    def to_response(self, ident: str | None = None) -> Any:
        message = "Sign in, or send “Authorization: Token ...” with a token that is not revoked."
        response = error_response(401, "not_signed_in", message)
        return "401 Unauthorized", list(response.items()), response.content


def _is_signed_in(headers: Any) -> bool:
    close_old_connections()  # As Django does before each request, in its own threads.
    cookie = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    request = HttpRequest()
    request.META["HTTP_AUTHORIZATION"] = headers.get("AUTHORIZATION", "")
    try:
        by_token = TokenAuthentication().authenticate(Request(request))
    except AuthenticationFailed:
        return False
    return bool(by_token) or SESSION_KEY in SessionStore(cookie)
