"""Run the web server and, on one machine, the workers beside it. Ctrl-C ends them all."""

import ctypes
import gc
import os
import platform
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

from django.conf import settings
from django.urls import reverse
from filelock import FileLock, Timeout

from annotator_app.core.errors import ConflictError
from annotator_app.models.users import User
from annotator_app.services.workspace.accounts import sign_in_path
from server.web import web_server
from worker_tasks import embedded, scheduler

DEFAULT_PORT = 8000
M_ARENA_MAX = -8


def local_address() -> str:
    """Where the server on this data folder last listened."""
    with suppress(FileNotFoundError):
        return (settings.HOME / "address").read_text()
    return f"http://127.0.0.1:{DEFAULT_PORT}"


def serve(*, owner: User, host: str, port: int | None, open_browser: bool) -> None:
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # A heap for each thread would keep freed frames.
    lock = FileLock(settings.HOME / "serve.lock", blocking=False)
    try:
        if not settings.REDIS_URL:
            lock.acquire()
    except Timeout:
        raise ConflictError(
            f"Praxino is already running on this data folder, at {local_address()}. "
            "`praxino link` gives a sign-in link."
        ) from None
    listener = _listen(host, port)
    server = web_server(listener)
    _announce(owner, _address(host, listener.getsockname()[1]), open_browser)
    reverse("home")  # Loads every view, before any other thread imports.
    gc.freeze()
    scheduler.start_sweeping()
    if not settings.REDIS_URL:
        embedded.start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    server.run()  # Until Ctrl-C.
    embedded.stop()
    sys.stdout.flush()
    os._exit(0)  # Job threads are not waited for: their rows are offered again.


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, DEFAULT_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, OverflowError) as error:
        message = f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port."
        raise ConflictError(message) from error


def _address(host: str, port: int) -> str:
    everywhere = host in ("0.0.0.0", "::")
    name = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(socket.gethostname() if everywhere else name)
    address = f"http://{name}:{port}"
    (settings.HOME / "address").write_text(address)
    return address


def _announce(owner: User, address: str, open_browser: bool) -> None:
    print(f"Praxino is at {address}, with its data in {settings.HOME}. Ctrl-C stops it.")
    if settings.REDIS_URL:  # A server's log is no place for a way in.
        print("`praxino link` gives a sign-in link.", flush=True)
        return
    print(f"Sign in with this one-time link: {address}{sign_in_path(user=owner)}", flush=True)
    if open_browser:
        link = address + sign_in_path(user=owner)
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
