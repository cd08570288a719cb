from datetime import timedelta

import pytest
from django.utils import timezone

from annotator_app.core.errors import InputError
from annotator_app.models.jobs import Job, Lane
from annotator_app.services import leases
from annotator_app.services.jobs import cancel_job, enqueue, retry_job
from worker_tasks import runner
from worker_tasks.handlers import bin as handlers


@pytest.fixture
def ask(db, monkeypatch):
    """Enqueue a job that runs the given function."""
    monkeypatch.setattr(runner, "REPORT_SECONDS", 0)

    def ask(handler=lambda job: "fine", **options):
        monkeypatch.setattr(handlers, "trial", handler, raising=False)
        return enqueue(kind="bin.trial", lane=Lane.MEDIA, **options)

    return ask


def later():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def work(job):
    later()
    runner.run_one(Job.objects.all())
    job.refresh_from_db()
    return job.status


def take():
    return leases.claim(among=leases.due_jobs(), worker="elsewhere")


def test_a_lapsed_lease_is_offered_again_and_its_holder_is_ignored(ask):
    job = ask()
    stale = take()
    assert take() is None
    assert work(job) == "done"
    assert not leases.stop(job=stale, status="failed", error="late")
    assert (job.result, job.attempts) == ("fine", 2)


def test_of_jobs_with_one_key_one_waits_and_one_runs(ask):
    first = ask(key="k")
    assert ask(key="k") == first
    running = take()
    second = ask(key="k")
    assert second != first
    assert take() is None
    leases.succeed(job=running, result=None)
    assert take() == second


def test_asking_again_is_not_swallowed_by_a_cancelled_job(ask):
    cancel_job(job=ask(key="same"))
    assert work(ask(key="same")) == "done"


def test_a_job_that_keeps_failing_stops_with_its_cause_and_can_be_retried(ask, monkeypatch):
    told = []
    monkeypatch.setattr(handlers, "trial_failed", told.append, raising=False)
    job = ask(lambda job: 1 / 0)
    assert [work(job) for _ in range(5)] == ["pending"] * 4 + ["failed"]
    assert told == [job.error] == ["ZeroDivisionError: division by zero"]
    monkeypatch.setattr(handlers, "trial", lambda job: 1)
    retry_job(job=job)
    assert work(job) == "done"


def test_a_job_that_keeps_killing_its_worker_stops(ask):
    job = ask()
    for _ in range(5):
        later()
        take()
    assert work(job) == "failed"


def test_bad_input_is_not_retried(ask):
    def refuse(job):
        raise InputError("That is no video.")

    job = ask(refuse)
    assert (work(job), job.error) == ("failed", "That is no video.")


def test_a_cancelled_job_stops_at_its_next_report(ask):
    steps = []

    def count(job):
        for step in range(5):
            job.progress(step / 5)
            steps.append(step)
            if step == 1:
                cancel_job(job=Job.objects.get())

    assert (work(ask(count)), steps) == ("cancelled", [0, 1])
