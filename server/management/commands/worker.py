"""Run jobs for a server that has REDIS_URL."""

from argparse import ArgumentParser
from typing import Any

from annotator_app.models.jobs import Lane
from server.management.base import PraxinoCommand
from worker_tasks import standalone


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lanes", nargs="+", choices=Lane.values, default=Lane.values, help="default: all"
        )

    def handle(self, lanes: list[str], **options: Any) -> None:
        standalone.work(lanes)
