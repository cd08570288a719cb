"""Runs of the CRF baselines."""

from annotator_app.models.baselines import BaselineRun
from annotator_app.services.compare.baselines import execute_run
from worker_tasks.runner import RunningJob


def run(job: RunningJob, *, run_id: int) -> dict[str, int]:
    for unfinished in BaselineRun.objects.filter(pk=run_id, finished_at=None):
        execute_run(run=unfinished, progress=job.progress)
    return {"run": run_id}
