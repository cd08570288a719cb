"""A worker's side of a job row: take it, hold it, end it. A lapsed lease is offered again."""

from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator_app.models.jobs import Job, JobStatus
from annotator_app.services.webhooks import job_finished

LEASE = timedelta(seconds=30)
MAX_FAILURES = 5  # Errors and lost workers, together.
OUTAGE_ATTEMPTS = 80  # Until then an outage counts as no failure: about an hour.


def due_jobs() -> QuerySet[Job]:
    """Jobs that a worker may take now."""
    busy = Job.objects.filter(status=JobStatus.RUNNING).exclude(key="").values("key")
    free = Q(status=JobStatus.PENDING) & ~Q(key__in=busy)
    return Job.objects.filter(free | Q(status=JobStatus.RUNNING), due_at__lte=timezone.now())


def claim(*, among: QuerySet[Job], worker: str) -> Job | None:
    for job in among.order_by("-priority", "pk")[:5]:
        lease = {
            "status": JobStatus.RUNNING,
            "due_at": timezone.now() + LEASE,
            "attempts": job.attempts + 1,
            "failures": job.failures + (job.status == JobStatus.RUNNING),
            "worker": worker,
        }
        unchanged = Job.objects.filter(pk=job.pk, attempts=job.attempts, status=job.status)
        try:
            with transaction.atomic():
                if unchanged.filter(due_at__lte=timezone.now()).update(**lease):
                    job.refresh_from_db()
                    return job
        except IntegrityError:  # Another job with its key has just started.
            continue
    return None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this lease on it stands."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, status=JobStatus.RUNNING)


@transaction.atomic
def renew(*, job: Job) -> None:
    held(job).update(due_at=timezone.now() + LEASE)


@transaction.atomic
def succeed(*, job: Job, result: Any) -> None:
    if job.keep:
        done = {"result": result, "progress": 1, "message": "", "error": ""}
        ended = held(job).update(status=JobStatus.DONE, ended_at=timezone.now(), **done)
    else:
        ended, _ = held(job).delete()
    if ended:
        job_finished(job=job, status=JobStatus.DONE, result=result)


@transaction.atomic
def stop(*, job: Job, status: JobStatus, error: str) -> bool:
    """End a job without a result. False if the lease had already been lost."""
    if ended := held(job).update(status=status, error=error, ended_at=timezone.now()):
        job_finished(job=job, status=status, error=error)
    return bool(ended)


def try_later(*, job: Job, error: str) -> None:
    due_at = timezone.now() + timedelta(seconds=3**job.failures)
    held(job).update(
        status=JobStatus.PENDING, due_at=due_at, failures=job.failures + 1, error=error
    )


def wait_out(*, job: Job, error: str) -> None:
    """Put a job back during an outage, which says nothing against the job."""
    due_at = timezone.now() + timedelta(seconds=min(job.attempts, 60))
    held(job).update(status=JobStatus.PENDING, due_at=due_at, error=error)


def release(*, worker: str, crashed: bool) -> None:
    """Offer again, at once, what a worker that has gone was running."""
    running = Job.objects.filter(status=JobStatus.RUNNING, worker=worker)
    running.update(
        due_at=timezone.now(), status=JobStatus.RUNNING if crashed else JobStatus.PENDING
    )
