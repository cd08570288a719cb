"""Tell the workers that a lane has work. A lost call costs a second, and never a job."""

import logging
import threading
from typing import Any

from django.conf import settings

log = logging.getLogger(__name__)

workers_inside = threading.Event()  # Set once this process runs workers of its own.


def wake(lane: str) -> None:
    if not settings.REDIS_URL and not workers_inside.is_set():
        return
    from worker_tasks.celery import work_off

    try:
        work_off.apply_async([lane], queue=lane, expires=10)
    except Exception as error:
        log.warning("The broker took no wake-up call: %s", error)


def on_job_waiting(*, lane: str, **kwargs: Any) -> None:
    wake(lane)
