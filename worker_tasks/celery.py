"""The Celery app. Its one task is a wake-up call: a lane has job rows that are due."""

from collections.abc import Iterable
from typing import Any

from celery import Celery
from django.conf import settings

from worker_tasks import embedded, lanes

app = Celery("praxino", broker=settings.REDIS_URL or "memory://localhost/", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,  # The scheduler repeats a lost call.
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=0,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=(
        {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
        if settings.REDIS_URL
        else {"polling_interval": 0.02}
    ),
)


@app.task(name="work_off")
def work_off(lane: str) -> None:
    lanes.work_off(lane, "" if settings.REDIS_URL else embedded.NAME)


def controller(queues: Iterable[str]) -> Any:
    """A worker for some lanes, each a queue. Its spare thread turns surplus calls away."""
    names = sorted({str(lane) for lane in queues})
    return app.WorkController(
        pool_cls="threads",
        concurrency=sum(len(lanes.SLOTS[lane]) for lane in names) + 1,
        queues=names,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
