"""What the benchmark's parts share: a server, a signed-in page, and each task's time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Page

from benchmarks.harness import Server

PAUSE = 0.02  # Seconds between two looks at work that is under way.
PATIENCE = 300


@dataclass
class Run:
    """One pass through every task, with inputs of `scale` times the small size."""

    server: Server
    api: httpx.Client
    page: Page
    folder: Path
    scale: int
    times: dict[tuple[str, str], tuple[int, float]] = field(default_factory=dict)

    @contextmanager
    def timing(self, name: str, size: int, unit: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.times[name, unit] = size, time.perf_counter() - started

    def post(self, path: str, **options: Any) -> Any:
        response = self.api.post(path, **options)
        if response.is_error:
            raise RuntimeError(f"{path}: {response.text}")
        return response.json()

    def project(self) -> int:
        return int(self.post("projects/", json={"name": f"Project {next(_numbers)}"})["id"])

    def finish(self, job: int) -> None:
        while (state := self.api.get(f"jobs/{job}/").json())["status"] in ("pending", "running"):
            time.sleep(PAUSE)
        if state["status"] != "done":
            raise RuntimeError(f"{state['title']}: {state['error']}")

    def upload(self, project: int, paths: list[Path]) -> list[int]:
        """Add videos, and give their ids once all are ready."""
        address = f"projects/{project}/videos/"
        ids = [self.post(address, files={"file": (p.name, p.read_bytes())})["id"] for p in paths]
        self.wait_for_videos(project, len(paths))
        return ids

    def wait_for_videos(self, project: int, wanted: int) -> None:
        def number(status: str) -> int:
            query = {"status": status, "page_size": "1"}
            return int(self.api.get(f"projects/{project}/videos/", params=query).json()["count"])

        deadline = time.monotonic() + PATIENCE
        while number("ready") < wanted:
            if number("failed") or time.monotonic() > deadline:
                raise RuntimeError("A generated video did not become ready.")
            time.sleep(PAUSE)


_numbers = count(1)
