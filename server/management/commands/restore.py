"""Open a backup in an empty installation, on either back end."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotator_app.selectors.lost_secrets import lost_secrets
from server.backups.restoring import restore
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="written by `praxino backup`")

    def set_up(self) -> None:
        """The backup says which tables to make, and brings its own owner."""

    def handle(self, file: Path, **options: Any) -> None:
        try:
            with self.progress("Restoring") as progress:
                held = restore(file, progress)
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error}") from error
        self.stdout.write(f"Restored {file}.")
        for advice in lost_secrets():
            self.stdout.write(advice)
        if held:
            self.stdout.write(
                f"Paid studies on hold: {held}. Nothing is paid until each has been reconciled and "
                "you confirm, on its Recruiting page, that the old copy has stopped."
            )
