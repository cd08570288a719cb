from annotator_app.services.pruning import prune_rows
from worker_tasks.runner import RunningJob


def prune(job: RunningJob) -> None:
    prune_rows()
