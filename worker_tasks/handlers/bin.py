from annotator_app.services.bin import release_deleted
from worker_tasks.runner import RunningJob


def release(job: RunningJob, *, folder: str, hashes: list[str]) -> None:
    release_deleted(folder=folder, hashes=hashes)
