"""A download's job reaches a worker only when no request is sending it."""

from annotator_app.core.errors import ConflictError
from annotator_app.services.downloads import BROKEN_OFF
from worker_tasks.runner import RunningJob


def lapse(job: RunningJob) -> None:
    raise ConflictError(BROKEN_OFF)
