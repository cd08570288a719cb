"""Models against people."""

from annotator_app.models.comparisons import Comparison, ModelRun
from annotator_app.services.compare.comparisons import execute_comparison
from annotator_app.services.compare.model_runs import execute_model_run
from worker_tasks.runner import RunningJob


def compare(job: RunningJob, *, report_id: int) -> dict[str, int]:
    for comparison in Comparison.objects.filter(pk=report_id, result__isnull=True):
        execute_comparison(comparison=comparison, progress=job.progress)
    return {"id": report_id}


def model_run(job: RunningJob, *, report_id: int, scores: str = "") -> dict[str, int]:
    for run in ModelRun.objects.filter(pk=report_id, result__isnull=True):
        execute_model_run(run=run, progress=job.progress, scores=scores)
    return {"id": report_id}
