"""What the parts share: a server, its API and a browser, and an annotator who keeps saving."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median
from threading import Event
from typing import Any, TypeVar

import httpx
from playwright.sync_api import Page

from annotator_app.services.workspace.accounts import ensure_owner
from annotator_app.services.workspace.projects import create_project
from benchmarks.growth import Growth, seconds
from benchmarks.harness import Server
from benchmarks.report import Report
from tests.support.factories import annotate, video_row

Input = TypeVar("Input")
PATIENCE = 2.0  # Seconds. Whatever takes longer must be a job, and a job must stop within this.


class Bench:
    def __init__(self, server: Server, api: httpx.Client, page: Page, report: Report) -> None:
        self.server, self.api, self.page, self.report = server, api, page, report
        self.growth = Growth(report)
        self.saves: list[float] = []
        owner = ensure_owner()
        video = video_row(create_project(name="At work", user=owner))
        self._draft = annotate(video, [], [], status="draft", user=owner)
        page.goto(server.printed_link)

    def time(
        self,
        name: str,
        unit: str,
        inputs: Mapping[int, Input],
        task: Callable[[Input], object],
        *,
        at_most: float | None = PATIENCE,
    ) -> None:
        """Run the task on the input of each size."""
        tasks = {size: partial(task, given) for size, given in inputs.items()}
        self.growth.compare(name, unit, tasks, at_most=at_most)

    def time_read(
        self, name: str, unit: str, inputs: Mapping[int, Input], task: Callable[[Input], object]
    ) -> None:
        """For what can be repeated: the median of three, which leaves out loading a library."""
        times = {
            size: median(seconds(partial(task, given)) for _ in range(3))
            for size, given in inputs.items()
        }
        self.growth.judge(name, unit, times, at_most=PATIENCE)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """The answer's JSON, if it has any."""
        answer = self.api.request(method, path, json=body)
        if answer.is_error:
            raise RuntimeError(f"{method} {path} answered {answer.status_code}: {answer.text}")
        return answer.json() if "json" in answer.headers.get("Content-Type", "") else None

    def open(self, path: str, ready: str = "true") -> None:
        """Load a page, until the JavaScript expression `ready` holds."""
        answer = self.page.goto(self.server.url + path)
        assert answer and answer.ok, path
        self.page.wait_for_function(f"() => {ready}")

    def follow(self, job: int, until: Callable[[Any], bool] = lambda job: False) -> Any:
        """The job, once it has ended or `until` holds."""
        while not (found := self.call("GET", f"jobs/{job}/"))["ended_at"] and not until(found):
            time.sleep(0.02)
        if found["status"] == "failed":
            raise RuntimeError(f"{found['title']} failed: {found['error']}")
        return found

    def cancel(self, name: str, job: int) -> None:
        """Once the job has shown progress, time how soon it stops."""

        def stop() -> None:
            self.call("POST", f"jobs/{job}/cancel/")
            assert self.follow(job)["status"] == "cancelled", f"{name} ended before its cancel"

        self.follow(job, until=lambda job: job["progress"] or job["message"])
        self.report.figure(f"cancel {name}", seconds(stop), "s", at_most=PATIENCE)

    @contextmanager
    def beside_an_annotator(self) -> Iterator[None]:
        """Someone in another project saves ten edits a second. A failed save raises."""
        done = Event()

        def work() -> None:
            path = f"annotations/{self._draft.pk}/edits/"
            while not done.wait(0.1):
                version = len(self.saves)
                ops = [{"op": "reopen", "frames": [0]}]
                edit = {"id": f"edit-{version}", "version": version, "ops": ops}
                self.saves.append(seconds(partial(self.call, "POST", path, edit)))

        with ThreadPoolExecutor(1) as pool:
            annotator = pool.submit(work)
            try:
                yield
            finally:
                done.set()
        annotator.result()

    def finish(self) -> None:
        if self.saves:
            name = f"the slowest of an annotator's {len(self.saves):,} saves meanwhile"
            self.report.figure(name, max(self.saves), "s", at_most=PATIENCE)
        self.growth.print_table()
