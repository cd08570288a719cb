"""On many machines, workers and the scheduler are processes of their own, joined by Redis."""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from django import db
from django.conf import settings

from annotator_app.core.errors import ConflictError
from annotator_app.services import leases
from worker_tasks import scheduler
from worker_tasks.runner import worker_name

PULSE_SECONDS = 5


def work(lanes: Sequence[str]) -> NoReturn:
    from worker_tasks.celery import controller

    _supervise(controller(lanes).start)


def schedule() -> NoReturn:
    _supervise(lambda: scheduler.schedule(threading.Event()))


def _supervise(loop: Callable[[], None]) -> NoReturn:
    """Run until a signal comes. The file `alive` is touched meanwhile, for a health check."""
    if not settings.REDIS_URL:
        raise ConflictError("This needs REDIS_URL. Without it, `praxino serve` runs the jobs.")
    leases.release(worker=worker_name(), crashed=True)  # A container comes back under its name.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=loop, daemon=True)
    with suppress(KeyboardInterrupt):
        scheduler.start_sweeping()
        thread.start()
        while thread.is_alive():
            with suppress(OSError):
                (settings.HOME / "alive").touch()
            time.sleep(PULSE_SECONDS)
    with suppress(db.Error):
        leases.release(worker=worker_name(), crashed=False)
    os._exit(0 if thread.is_alive() else 1)  # Jobs are not waited for: they are offered again.
