"""Asking for background work, and following it."""

import time
from datetime import timedelta
from functools import partial
from typing import Any, Protocol

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Least
from django.dispatch import Signal
from django.utils import timezone

from annotator_app.core.errors import ConflictError
from annotator_app.models.jobs import ACTIVE, Job, JobStatus, Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User

job_waiting = Signal()  # Sent with a `lane`, after the commit. Workers listen.


class Progress(Protocol):
    """Told the share of the work that is done. It raises if the work should stop."""

    def __call__(self, share: float, message: str = "") -> None: ...


def no_progress(share: float, message: str = "") -> None:
    """For work that nobody watches."""


def stage(progress: Progress, start: float, end: float, title: str = "") -> Progress:
    """For a part of some work, which takes it from one share to another."""
    return lambda share, message="": progress(start + (end - start) * share, message or title)


def enqueue(
    *,
    kind: str,
    args: dict[str, Any] | None = None,
    lane: Lane,
    title: str = "",
    project: Project | None = None,
    user: User | None = None,
    key: str = "",
    delay: float = 0,
    priority: int = 0,
    keep: bool = True,
) -> Job:
    """Write a job in the caller's transaction.

    Of jobs with one `key`, one at most waits and one at most runs. Higher priorities go first.
    Without `keep`, the row is deleted when the job succeeds: for frequent jobs that nobody follows.
    """
    due_at = timezone.now() + timedelta(seconds=delay)
    job = Job(kind=kind, args=args or {}, lane=lane, key=key, due_at=due_at, keep=keep)
    job.title, job.project, job.created_by, job.priority = title[:300], project, user, priority
    if key:
        job = _join_or_save(job)
    else:
        job.save()
    if not delay:
        _wake(lane)
    return job


@transaction.atomic(savepoint=False)
def _join_or_save(job: Job) -> Job:
    waiting = Job.objects.filter(key=job.key, status=JobStatus.PENDING, attempts=0)
    while True:
        # The update locks the waiting job, so it cannot start before the caller has committed.
        if waiting.update(due_at=Least("due_at", Value(job.due_at)), cancel_requested=False):
            return waiting.get()
        try:
            with transaction.atomic():
                job.save()
        except IntegrityError:
            if not waiting.exists():
                raise
        else:
            return job


def _wake(lane: str) -> None:
    transaction.on_commit(partial(job_waiting.send, sender=Job, lane=lane))


def wait_for(job: Job, timeout: float) -> Job:
    """The job as it stands when it ends or the time is up. Never call this in a transaction."""
    deadline = time.monotonic() + timeout
    unfinished = Job.objects.filter(pk=job.pk, status__in=ACTIVE)
    while unfinished.exists() and time.monotonic() < deadline:
        time.sleep(0.008)
    job.refresh_from_db()
    return job


def cancel_job(*, job: Job) -> None:
    """A running job stops when it next reports progress. A waiting one is ended unstarted."""
    Job.objects.filter(pk=job.pk, ended_at=None).update(cancel_requested=True)
    Job.objects.filter(pk=job.pk, status=JobStatus.PENDING).update(due_at=timezone.now())
    _wake(Lane.STUDIES)  # Any lane ends cancelled jobs, and this one is never busy for long.
    job.refresh_from_db()


@transaction.atomic
def retry_job(*, job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, status__in=[JobStatus.FAILED, JobStatus.CANCELLED])
    fresh = {"failures": 0, "error": "", "cancel_requested": False, "ended_at": None}
    if not stopped.update(status=JobStatus.PENDING, due_at=timezone.now(), **fresh):
        raise ConflictError("Only a failed or cancelled job can be tried again.")
    _wake(job.lane)
    job.refresh_from_db()
