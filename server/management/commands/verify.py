"""Check stored files against their hashes, and rows against each other."""

from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError

from annotator_app import storage
from annotator_app.selectors import integrity
from annotator_app.services.jobs import Progress, stage
from server.backups.tables import snapshot
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def handle(self, **options: Any) -> None:
        with self.progress("Verifying") as progress:
            with snapshot():
                problems = list(integrity.row_problems(stage(progress, 0, 0.5, "Checking rows")))
            problems += _file_problems(stage(progress, 0.5, 1, "Checking files"))
        for problem in problems:
            self.stdout.write(problem)
        if problems:
            raise CommandError(f"Found {len(problems):,} problem(s).")
        self.stdout.write("Files and rows are sound.")


def _file_problems(progress: Progress) -> Iterator[str]:
    """The server may be running: a file is missing only if it is needed before and after."""
    needed = integrity.needed_files()
    names, found = sorted({*needed, *storage.names()}), {}
    for done, name in enumerate(names):
        progress(done / len(names))
        if problem := integrity.file_problem(name):
            found[name] = problem
    still_needed = needed.keys() & integrity.needed_files().keys() if found else set()
    for name, problem in found.items():
        if name in still_needed:
            yield f"The file {name} of {needed[name]} {problem}."
        elif storage.exists(name):
            yield f"The file {name} {problem}."
