"""A streamed download that can be followed and cancelled as a job.

The request that sends the bytes does the work, so nothing is stored. It holds the job's lease.
A worker gets the job only if no request came, or if the server that was sending has died.
"""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from waitress.channel import ClientDisconnected

from annotator_app.core.errors import ConflictError, UserError
from annotator_app.models.jobs import Job, JobStatus, Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.services import leases
from annotator_app.services.jobs import Progress, enqueue

KIND = "downloads.lapse"
START_SECONDS = 30
LEASE = timedelta(minutes=10)  # Browsers pause a download, and ask where to save it.
REPORT_SECONDS = 0.25
BROKEN_OFF = "The download stopped before its end. Start it again from its page."


class DownloadCancelledError(ClientDisconnected):
    """The web server drops the connection, so that the browser keeps no part of the file."""


def expect_download(*, project: Project, user: User, title: str) -> Job:
    return enqueue(
        kind=KIND, lane=Lane.STUDIES, title=title, project=project, user=user, delay=START_SECONDS
    )


def follow_download(*, job: Job, chunks: Callable[[Progress], Iterator[bytes]]) -> Iterator[bytes]:
    """Send `chunks` as this job, which serves once: browsers try a broken download again."""
    lease = {"attempts": job.attempts + 1, "due_at": timezone.now() + LEASE}
    if not _waiting(job).filter(cancel_requested=False).update(status=JobStatus.RUNNING, **lease):
        raise ConflictError(BROKEN_OFF)
    job.refresh_from_db()
    reporter = _Reporter(job)
    try:
        return _sent(job, chunks(reporter), reporter)
    except Exception as error:
        leases.stop(job=job, status=JobStatus.FAILED, error=_cause(error))
        raise


def refuse_download(*, job: Job, error: Exception) -> None:
    """The browser does not show why a download was refused, so its job says it."""
    _waiting(job).update(status=JobStatus.FAILED, error=_cause(error), ended_at=timezone.now())


def _waiting(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, kind=KIND, status=JobStatus.PENDING)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else BROKEN_OFF


class _Reporter:
    def __init__(self, job: Job) -> None:
        self.job, self.reported = job, time.monotonic()

    def __call__(self, share: float, message: str = "") -> None:
        self.job.progress, self.job.message = share, message[:300]
        self.report()

    def report(self) -> None:
        if time.monotonic() - self.reported < REPORT_SECONDS:
            return
        job, self.reported = self.job, time.monotonic()
        state = {"progress": job.progress, "message": job.message, "due_at": timezone.now() + LEASE}
        leases.held(job).update(**state)
        if Job.objects.filter(pk=job.pk, cancel_requested=True).exists():
            raise DownloadCancelledError


def _sent(job: Job, chunks: Iterator[bytes], reporter: _Reporter) -> Iterator[bytes]:
    try:
        for chunk in chunks:
            yield chunk
            reporter.report()
    except (DownloadCancelledError, GeneratorExit):
        leases.stop(job=job, status=JobStatus.CANCELLED, error="Cancelled.")
        raise
    except Exception as error:
        leases.stop(job=job, status=JobStatus.FAILED, error=_cause(error))
        raise
    leases.succeed(job=job, result=None)
