"""Keep the timers of a server that has REDIS_URL, and offer lost jobs again."""

from typing import Any

from server.management.base import PraxinoCommand
from worker_tasks import standalone


class Command(PraxinoCommand):
    help = __doc__

    def handle(self, **options: Any) -> None:
        standalone.schedule()
