"""A real server and a real browser, for benchmarks and for tests."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self, TypeVar

import httpx

if TYPE_CHECKING:
    from playwright.sync_api import Browser

PRAXINO = [sys.executable, "-P", str(Path(__file__).parent.parent / "manage.py")]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

Found = TypeVar("Found")

# A port is chosen long before its server binds it, and must stay free while that server is down. So
# each process takes them in turn from a block of its own, below the range of outgoing connections.
_FIRST_PORT = 10_000 + os.getpid() % 100 * 200
_ports = cycle(range(_FIRST_PORT, _FIRST_PORT + 200))


def free_port() -> int:
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_ports))):
            return port


def wait_until(is_so: Callable[[], Found], what: str, seconds: float = 120) -> Found:
    """Ask ten times a second, and give the first answer that is true."""
    deadline = time.monotonic() + seconds
    while not (found := is_so()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return found


def add_video(api: httpx.Client, project: int, name: str, content: bytes | IO[bytes]) -> int:
    """Upload a video, and give its id once it is ready."""
    added = api.post(f"projects/{project}/videos/", files={"file": (name, content)})
    video: int = added.raise_for_status().json()["id"]
    wait_until(lambda: api.get(f"videos/{video}/").json()["status"] == "ready", name)
    return video


class Server:
    """`praxino serve` on a data folder. It keeps its port when it is started again."""

    def __init__(self, home: Path, **environment: str) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.home, self.log, self.port = home, home / "server.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        blank = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "STORAGE_URL"), "")
        self.environment = os.environ | blank | {"PRAXINO_HOME": str(home)} | environment
        self.process: subprocess.Popen[bytes]

    def start(self, timeout: float = 120) -> Self:
        command = [*PRAXINO, "serve", "--no-browser", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        deadline = time.monotonic() + timeout
        with httpx.Client(timeout=timeout, trust_env=False) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    client.get(f"{self.url}/healthz").raise_for_status()
                except httpx.HTTPError:
                    time.sleep(0.02)
                else:
                    return self
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.stop()

    def run(self, *arguments: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        """A `praxino` command on the same data."""
        command = [*PRAXINO, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{arguments} failed:\n{done.stdout}{done.stderr}")
        return done

    @cached_property
    def token(self) -> str:
        return self.run("token").stdout.strip()

    def client(self) -> httpx.Client:
        """The REST API as the owner. Paths are relative to /api/v1/."""
        headers = {"Authorization": f"Token {self.token}"}
        base = f"{self.url}/api/v1/"
        return httpx.Client(base_url=base, headers=headers, timeout=120, trust_env=False)

    @property
    def printed_link(self) -> str:
        """The one-time sign-in link of the latest start."""
        return re.findall(r"http\S+/sign-in/\S+", self.log.read_text())[-1]


def browser_path() -> str | None:
    """PRAXINO_BROWSER, or a Chromium on the PATH. None leaves the choice to Playwright."""
    return os.environ.get("PRAXINO_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )


@contextmanager
def chromium(*options: str) -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=browser_path(), args=[*QUIET, *options]
        )
        try:
            yield browser
        finally:
            browser.close()
