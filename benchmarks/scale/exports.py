"""Downloads, and the server's memory while they stream."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import psutil

from annotator_app.core.formats.registry import FORMATS
from annotator_app.models.projects import Project
from benchmarks.harness import Server
from benchmarks.report import Report
from benchmarks.scale.calls import ids_in

MOST_GROWTH_MB = 50
QUICK_SECONDS = 4  # Of each download, unless all of it is asked for.
WHOLE = ("studies/{study_id}/trials.csv", "projects/{project_id}/export/cvat/")
OTHERS = (
    *(f"studies/{{study_id}}/{name}" for name in ("nodes.csv", "stimuli.zip")),
    "studies/{study_id}/recruiting/ledger.csv",
    *(f"projects/{{project_id}}/export/{name}/" for name in FORMATS if name != "cvat"),
)


def measure(server: Server, report: Report, *, full: bool) -> None:
    ids = ids_in(Project.objects.get(name="large"))
    for template in (*WHOLE, *OTHERS):
        patience = float("inf") if full or template in WHOLE else QUICK_SECONDS
        with server, server.client() as client:
            _download(client, template.format_map(ids), 0)  # Loads the writer and its libraries.
            with _memory(server.process.pid) as samples:
                start = time.perf_counter()
                size, is_whole = _download(client, template.format_map(ids), patience)
        part = "all" if is_whole else "the first"
        name = f"{template.split('/', 2)[2]}: {part} {size / 1e6:,.0f} MB"
        growth = (max(samples) - samples[0]) / 1e6
        name = f"{name} in {time.perf_counter() - start:.0f} s, memory grows by"
        report.figure(name, growth, "MB", at_most=MOST_GROWTH_MB)


def _download(client: httpx.Client, path: str, seconds: float) -> tuple[int, bool]:
    size, deadline = 0, time.monotonic() + seconds
    with client.stream("GET", path, timeout=None) as response:
        for chunk in response.raise_for_status().iter_raw():
            size += len(chunk)
            if time.monotonic() > deadline:
                return size, False
    return size, True


@contextmanager
def _memory(pid: int) -> Iterator[list[int]]:
    process, done = psutil.Process(pid), threading.Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
