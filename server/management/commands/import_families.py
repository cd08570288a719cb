"""Import published minimal videos with their rates, and print the study's statistics."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator_app.core.results.summary import summarise
from annotator_app.selectors.results import Results
from annotator_app.services.studies.published import new_published_study, read_path, store_families
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="its name; it is created if it is new")
        parser.add_argument("path", type=Path, help="a folder or zip that holds families.csv")
        parser.add_argument("--name", default="", help="a name for the new study")

    def handle(self, *, project: str, path: Path, name: str, **options: Any) -> None:
        with self.progress("Importing") as progress:
            families = read_path(path, progress=progress)
            study = new_published_study(project=self.project(project, create=True), name=name[:200])
            try:
                store_families(study=study, families=families, progress=progress)
            except BaseException:
                study.delete()
                raise
        self.stdout.write(
            f"Imported {len(families)} families as “{study.name}” (study {study.pk})."
        )
        summary = summarise(Results(study).families)
        for spread in (*summary.rates, summary.side):
            if spread.mean is not None:
                digits = 1 if spread is summary.side else 2
                self.stdout.write(
                    f"{spread.label:<22}{spread.mean:6.{digits}f}  (n = {spread.count})"
                )
