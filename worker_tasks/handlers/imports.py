"""Importing uploaded annotation files."""

from annotator_app.services.transfer.import_uploads import mark_stopped, run_import
from annotator_app.services.transfer.imports import Report
from worker_tasks.runner import RunningJob


def run(job: RunningJob, *, import_id: int) -> Report:
    return run_import(import_id=import_id, progress=job.progress)


def run_failed(message: str, *, import_id: int) -> None:
    mark_stopped(import_id=import_id, message=message)
