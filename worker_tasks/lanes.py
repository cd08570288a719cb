"""How many jobs of each lane a process runs at once, and whether in threads or in children."""

import logging
import queue
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from django import db
from django.db import close_old_connections, connection
from django.db.models import Q

from annotator_app.models.jobs import Job, Lane
from worker_tasks import runner
from worker_tasks.child import Child

log = logging.getLogger(__name__)


def _in_child(child: Child, job: Job) -> None:
    if job.cancel_requested:
        runner.execute(job)
    elif not child.run(job):
        runner.fail(job, "Its process died, perhaps for lack of memory.")


Slot = Callable[[Job], None]
SLOTS: dict[str, list[Slot]] = {
    Lane.STUDIES: [runner.execute] * 2,
    Lane.MEDIA: [runner.execute] * 2,
    Lane.ASSIST: [partial(_in_child, Child(linger=900, niceness=0)) for _ in range(2)],
    Lane.HEAVY: [partial(_in_child, Child(linger=20, niceness=5))],
}

# Last in, first out: the child that has just worked is the warm one.
_free: dict[str, queue.LifoQueue[Slot]] = defaultdict(queue.LifoQueue)
for _lane, _slots in SLOTS.items():
    for _slot in _slots:
        _free[_lane].put(_slot)
_called = {lane: threading.Event() for lane in SLOTS}


def work_off(lane: str, worker: str = "") -> None:
    """Run a lane's due jobs until none is left. If all its slots are busy, they will do it."""
    _called[lane].set()
    jobs = Job.objects.filter(Q(lane=lane) | Q(cancel_requested=True))
    while _called[lane].is_set():
        try:
            slot = _free[lane].get_nowait()
        except queue.Empty:
            return
        try:
            _called[lane].clear()
            close_old_connections()
            while runner.run_one(jobs, slot, worker):
                pass
        except db.Error as error:
            log.warning("The database failed; the lane %s will be called again: %s", lane, error)
            connection.close()
        finally:
            _free[lane].put(slot)
