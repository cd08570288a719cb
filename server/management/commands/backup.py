"""Write all data to one file, while the server runs or not."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from server.backups.writing import back_up
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a zip; an older one is replaced at the end")

    def handle(self, file: Path, **options: Any) -> None:
        if file.is_dir():
            raise CommandError(f"{file} is a folder. Name a file, such as {file / 'praxino.zip'}.")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with self.progress("Backing up") as progress:
                lost = back_up(file, progress)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error}") from error
        self.stdout.write(
            f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). Keep it private: it holds "
            "participants' ids and passwords' hashes."
        )
        if lost:
            raise CommandError(f"The store has lost {len(lost)} file(s). Run `praxino verify`.")
