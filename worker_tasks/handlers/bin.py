"""Deleting for good."""

from annotator_app.services.workspace.purging import purge_project, release_deleted
from worker_tasks.runner import RunningJob


def purge(job: RunningJob, *, project_id: int) -> None:
    purge_project(project_id=project_id, progress=job.progress)


def release(job: RunningJob, *, folders: list[str], hashes: list[str]) -> None:
    release_deleted(folders=folders, hashes=hashes)
