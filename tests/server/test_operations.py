"""Rates, outages, pruning, and the client's address behind a proxy."""

import errno
import io
import os
import time
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator_app import storage
from annotator_app.models.jobs import Job
from annotator_app.services import leases, limits
from annotator_app.services.jobs import enqueue
from annotator_app.services.pruning import prune_scratch
from annotator_app.services.studies import dry_runs
from tests.support.clips import clip_bytes
from tests.support.servers import one_pass_only
from tests.support.stacks import OneMachine
from tests.support.videos import ready_video
from worker_tasks.runner import run_one


def test_an_address_that_asks_too_often_is_told_when_to_come_back(api, settings, monkeypatch):
    monkeypatch.setattr(limits.time, "time", lambda: 615.0)
    settings.REQUESTS_A_MINUTE = 2
    *_, last = answers = [api.get("/api/v1/projects/") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert last["Retry-After"] == "45"
    assert api.get("/api/v1/projects/", REMOTE_ADDR="192.0.2.1").status_code == 200


@one_pass_only
@pytest.mark.parametrize("proxy", ["", "127.0.0.1"])
def test_only_the_proxy_can_say_who_the_client_is(tmp_path, proxy):
    machine = OneMachine(tmp_path)
    machine.environment = {"PRAXINO_PROXY": proxy, "PRAXINO_REQUESTS_A_MINUTE": "1"}
    with machine, machine.client() as client:

        def statuses(forwarded):
            headers = ({"X-Forwarded-For": forwarded.format(n)} for n in range(4))
            return {client.get("/healthz", headers=each).status_code for each in headers}

        assert (429 in statuses("192.0.2.{}")) == (not proxy)
        assert 429 in statuses("192.0.2.{}, 192.0.2.200")  # A client can forge all but the last.


def failing(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def test_a_full_disk_is_named_and_stores_nothing(api, project, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(OSError(errno.ENOSPC, "No space left on device")))
    file = io.BytesIO(clip_bytes(2))
    answer = api.post(f"/api/v1/projects/{project.pk}/videos/", {"file": file}, "multipart")
    assert (answer.status_code, list(storage.names())) == (503, [])
    assert "disk is full" in answer.json()["error"]["message"]


@pytest.mark.parametrize(
    ("error", "attempts", "cause"),
    [
        (storage.StoreError(), leases.OUTAGE_ATTEMPTS + leases.MAX_FAILURES - 1, "file store"),
        (KeyError("x"), leases.MAX_FAILURES, "KeyError"),
    ],
)
def test_a_job_waits_an_outage_out_but_not_for_ever(
    api, project, run_jobs, monkeypatch, caplog, error, attempts, cause
):
    caplog.set_level("CRITICAL")
    args = {"video_id": ready_video(project, frames=2).pk}
    job = enqueue(kind="videos.index", args=args, lane="media", project=project)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "open_seekable", failing(error))
        while run_one(Job.objects.all()):
            Job.objects.update(due_at=timezone.now())
    job.refresh_from_db()
    assert (job.status, job.attempts) == ("failed", attempts)
    assert cause in job.error
    api.post(f"/api/v1/jobs/{job.pk}/retry/")
    run_jobs()
    assert Job.objects.get().status == "done"


def test_old_jobs_and_sessions_are_pruned(run_jobs):
    def ended(kind, lane, **age):
        Job.objects.create(kind=kind, lane=lane, status="done", ended_at=now - timedelta(**age))

    now = timezone.now()
    ended("old tracking", "assist", minutes=61)
    ended("tracking", "assist", minutes=50)
    ended("old import", "media", days=31)
    ended("import", "media", days=29)
    ended(dry_runs.KIND, "heavy", days=400)
    for key, days in (("old", -1), ("live", 1)):
        Session.objects.create(session_key=key, expire_date=now + timedelta(days=days))
    enqueue(kind="upkeep.prune", lane="studies", keep=False)
    run_jobs()
    assert {job.kind for job in Job.objects.all()} == {"tracking", "import", dry_runs.KIND}
    assert Session.objects.get().pk == "live"


def test_scratch_files_go_once_nothing_in_them_has_changed_for_a_day(settings, tmp_path):
    settings.SCRATCH, long_ago = tmp_path, time.time() - 25 * 3_600
    for name in ("left/part", "busy/part", "upload"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for name in ("left/part", "left", "busy", "upload"):
        os.utime(tmp_path / name, (long_ago, long_ago))
    prune_scratch()
    assert [path.name for path in tmp_path.iterdir()] == ["busy"]
