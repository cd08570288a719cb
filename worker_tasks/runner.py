"""Run job rows in this process: take a lease, keep it alive, call the handler, record the end."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django import db
from django.db import connection, transaction
from django.db.models import QuerySet

from annotator_app.core.errors import UserError
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.services import leases
from annotator_app.services.jobs import Progress, no_progress
from annotator_app.services.outages import outage

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.25
CANCELLED = "Cancelled."


class JobStopped(BaseException):
    """The job was cancelled, or its lease was lost. Not an Exception, so handlers let it pass."""


class RunningJob:
    """What a handler is given: the job's row, and a way to report progress."""

    def __init__(self, row: Job, on_progress: Progress = no_progress) -> None:
        self.row = row
        self._on_progress = on_progress
        self._reported = time.monotonic()

    def progress(self, share: float, message: str = "") -> None:
        """Cheap enough for an inner loop. Raises JobStopped if the work should stop."""
        if time.monotonic() - self._reported < REPORT_SECONDS:
            return
        self._reported = time.monotonic()
        self._on_progress(share, message)
        wanted = leases.held(self.row).filter(cancel_requested=False)
        if connection.in_atomic_block:  # A write would hold the row against its own heartbeat.
            going_on = wanted.exists()
        else:
            going_on = bool(wanted.update(progress=min(share, 1), message=message[:300]))
        if not going_on:
            raise JobStopped


def worker_name() -> str:
    return f"{socket.gethostname()[:80]}:{os.getpid()}"


def _handler(job: Job, suffix: str = "") -> Callable[..., Any] | None:
    module, _, name = job.kind.rpartition(".")
    module = f"worker_tasks.handlers.{module}"
    return getattr(import_module(module), name + suffix, None) if find_spec(module) else None


def execute(job: Job, on_progress: Progress = no_progress, *, strict: bool = False) -> None:
    """Run a leased job. With `strict`, an unexpected error is raised instead of retried."""
    try:
        if job.cancel_requested:
            raise JobStopped
        if job.failures >= leases.MAX_FAILURES:
            raise UserError("Its worker died each time it ran, perhaps for lack of memory.")
        if (handler := _handler(job)) is None:
            raise UserError(f"This version of Praxino has no job called {job.kind}.")
        started = time.monotonic()
        leases.succeed(job=job, result=handler(RunningJob(job, on_progress), **job.args))
        if job.project_id:
            seconds = round(time.monotonic() - started, 3)
            log.info("Job done", extra={"facts": _facts(job) | {"seconds": seconds}})
    except JobStopped:
        give_up(job, JobStatus.CANCELLED, CANCELLED)
    except KeyboardInterrupt:
        give_up(job, JobStatus.CANCELLED, CANCELLED)
        raise
    except UserError as error:
        give_up(job, JobStatus.FAILED, str(error))
    except Exception as error:
        if strict:
            raise
        log.exception("Job %s (%s) failed", job.pk, job.kind, extra={"facts": _facts(job)})
        if not connection.in_atomic_block:
            connection.close()
        cause = outage(error)
        if cause and job.attempts < leases.OUTAGE_ATTEMPTS:
            leases.wait_out(job=job, error=cause)
        else:
            fail(job, cause or f"{type(error).__name__}: {error}"[:1_000])


def _facts(job: Job) -> dict[str, Any]:
    return {"job": job.pk, "kind": job.kind, "project": job.project_id, "attempt": job.attempts}


def fail(job: Job, error: str) -> None:
    if job.failures + 1 < leases.MAX_FAILURES:
        leases.try_later(job=job, error=error)
    else:
        give_up(job, JobStatus.FAILED, error)


def give_up(job: Job, status: JobStatus, error: str) -> None:
    log.info("Job %s", status, extra={"facts": _facts(job)})
    hook = _handler(job, "_failed")
    with transaction.atomic():
        if leases.stop(job=job, status=status, error=error) and hook:
            hook(error, **job.args)


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    """Renew the job's lease from another thread while the block runs."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(leases.LEASE.total_seconds() / 5):
            try:
                leases.renew(job=job)
            except db.Error:
                log.warning("Could not renew the lease on job %s", job.pk)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def run_one(among: QuerySet[Job], run: Callable[[Job], None] = execute, worker: str = "") -> bool:
    """Run the first of these jobs that is due. False if none is."""
    job = leases.claim(among=leases.due_jobs() & among, worker=worker or worker_name())
    if job:
        with heartbeat(job):
            run(job)
    return job is not None


def work_until(
    done: Callable[[], bool], *, only: QuerySet[Job], on_progress: Progress = no_progress
) -> None:
    """Be a worker for some jobs, for a command that may have no server beside it."""
    while not done():
        if not run_one(only, partial(execute, on_progress=on_progress)):
            time.sleep(0.05)
