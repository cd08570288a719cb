"""What the tasks need of a product. Only the calls in here differ between the two."""

import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import psutil
from playwright.sync_api import Page

from benchmarks.editor import Clip
from benchmarks.harness import free_port

CLIP = Clip("320p", 568, 320, 900, True)
Track = dict[str, Any]  # In Praxino's REST shape.


class Product(ABC):
    sign_in_path: str
    step_key: str

    def __init__(self, home: Path) -> None:
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.start_seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[psutil.Process]:
        """Start it, timed up to its sign-in page."""
        self.home.mkdir(exist_ok=True)
        command, environment = self.command()
        with (self.home / "log").open("ab") as log, httpx.Client(trust_env=False) as client:
            began = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=self.home, env=environment, stdout=log, stderr=log
            )
            try:
                while not self._answers(client):
                    if process.poll() is not None or time.perf_counter() > began + 600:
                        raise RuntimeError((self.home / "log").read_text()[-3_000:])
                    time.sleep(0.02)
                self.start_seconds = time.perf_counter() - began
                yield psutil.Process(process.pid)
            finally:
                process.send_signal(signal.SIGTERM)
                process.wait()

    def _answers(self, client: httpx.Client) -> bool:
        try:
            return client.get(self.url + self.sign_in_path, timeout=60).is_success
        except httpx.TransportError:
            return False

    def client(self) -> httpx.Client:
        return httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Token {self.token()}"},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            limits=httpx.Limits(max_keepalive_connections=0),  # Alike for both servers.
            timeout=600,
            trust_env=False,
        )

    @abstractmethod
    def command(self) -> tuple[list[str], dict[str, str]]: ...

    @abstractmethod
    def token(self) -> str: ...

    @abstractmethod
    def sign_in(self, page: Page) -> None: ...

    @abstractmethod
    def add_clip(self, api: httpx.Client, clip: Path, tracks: list[Track]) -> str:
        """The address of its editor. With no tracks, nothing about the clip is configured."""

    @abstractmethod
    def type_frame(self, page: Page, frame: int) -> None:
        """Type a frame's number, counted here from 0, so that Enter goes there."""

    @abstractmethod
    def save_requests(self, api: httpx.Client, tracks: list[Track]) -> list[httpx.Request]:
        """For each track, a request that saves it as a new video's finished annotation."""

    @abstractmethod
    def import_request(
        self, api: httpx.Client, tasks: bytes, count: int
    ) -> tuple[int, httpx.Request]:
        """A new project, and a request that imports Label Studio's JSON into it."""

    @abstractmethod
    def list_path(self, project: int, page: int) -> str: ...

    @abstractmethod
    def export_path(self, project: int) -> str: ...
