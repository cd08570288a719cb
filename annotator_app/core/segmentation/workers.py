"""Spread a run's work over the cores.

The work runs on threads: decoding, BLAS and the compiled loops release the interpreter's lock.
Each piece of work runs on one thread from start to end, so the number of cores changes no result.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float, str], None]  # the share done and what is going on; may raise to stop


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Progress is reported from the calling thread alone, at least once a second."""

    def __init__(self, pool: ThreadPoolExecutor, cores: int, progress: Progress) -> None:
        self._pool, self.cores, self._progress = pool, cores, progress
        self._start = self._end = self._done = 0.0
        self._message = ""

    def stage(self, share: float, message: str) -> None:
        """Begin the next stage, which is about `share` of the whole run."""
        self._start, self._end, self._message = self._end, self._end + share, message
        self.report(0)

    def report(self, done: float) -> None:
        """Say what share of this stage is done."""
        self._done = done
        self._progress(self._start + done * (self._end - self._start), self._message)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Only a few items run ahead, so few results wait in memory."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(function, item))
            if len(pending) > 3 * self.cores:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def each(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        """`map` over the items that make up a whole stage."""
        for done, result in enumerate(self.map(function, items), start=1):
            self.report(done / len(items))
            yield result

    def _result(self, future: Future[Result]) -> Result:
        while not wait([future], timeout=1).done:
            self.report(self._done)
        return future.result()


@contextmanager
def working(cores: int | None, progress: Progress) -> Iterator[Workers]:
    cores = cores or available_cores()
    pool, opencv_threads = ThreadPoolExecutor(cores), cv2.getNumThreads()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        try:
            yield Workers(pool, cores, progress)
        finally:
            pool.shutdown(cancel_futures=True)
            cv2.setNumThreads(opencv_threads)
