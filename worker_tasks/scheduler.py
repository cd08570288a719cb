"""Write the jobs that recur, and wake each lane that has a job due or a lease run out."""

import logging
import threading
import time

from django import db
from django.db import close_old_connections, connection

from annotator_app.models.jobs import Lane
from annotator_app.services.jobs import enqueue
from annotator_app.services.leases import due_jobs
from annotator_app.services.pruning import prune_scratch
from worker_tasks.waking import wake

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5
# Each kind of job that recurs, and the seconds between its runs.
RECURRING = {"crowds.tick": 5, "studies.tick": 10, "videos.sweep": 6 * 3_600, "upkeep.prune": 600}


def schedule(stop: threading.Event) -> None:
    """Run until stopped. Two schedulers at once do no harm."""
    next_run = dict.fromkeys(RECURRING, time.monotonic() + 2)
    while not stop.is_set():
        try:
            close_old_connections()
            for kind, seconds in RECURRING.items():
                if time.monotonic() >= next_run[kind]:
                    enqueue(kind=kind, lane=Lane.STUDIES, key=kind, keep=False)
                    next_run[kind] = time.monotonic() + seconds
            for lane in due_jobs().values_list("lane", flat=True).distinct():
                wake(lane)
        except db.Error as error:
            log.warning("The scheduler cannot use the database: %s", error)
            connection.close()
        stop.wait(TICK_SECONDS)


def start_sweeping() -> None:
    """Clear this machine's stale scratch files, now and every hour. No job could reach them all."""

    def sweep() -> None:
        while True:
            prune_scratch()
            time.sleep(3_600)

    threading.Thread(target=sweep, daemon=True).start()
