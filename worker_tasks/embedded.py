"""On one machine, Celery and the scheduler are threads of the web process."""

import threading

from annotator_app.services import leases
from worker_tasks import scheduler, waking
from worker_tasks.lanes import SLOTS

NAME = "embedded"  # One server runs on a data folder, so a lease in this name is its own.
HEAD_START = 0.3  # Seconds that the first page has before Celery loads.

_stop = threading.Event()


def start() -> None:
    leases.release(worker=NAME, crashed=True)
    timer = threading.Timer(HEAD_START, _run)
    timer.daemon = True
    timer.start()


def _run() -> None:
    from worker_tasks.celery import controller

    threading.Thread(target=controller(SLOTS).start, daemon=True, name="celery").start()
    waking.workers_inside.set()
    scheduler.schedule(_stop)


def stop() -> None:
    if waking.workers_inside.is_set():
        _stop.set()
        leases.release(worker=NAME, crashed=False)
