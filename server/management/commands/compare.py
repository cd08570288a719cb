"""Score a project's baseline runs, outside models and annotators side by side."""

from typing import Any

import orjson
from django.core.management.base import CommandParser
from rich.console import Console
from rich.table import Table
from rich.text import Text

from annotator_app.api.comparisons import ComparisonSerializer
from annotator_app.core.comparison import layout
from annotator_app.core.comparison.simulated import HABITS
from annotator_app.services.compare.comparisons import start_comparison
from server.management.base import PraxinoCommand

COLUMNS = 3  # Of figures at a time: more would be broken up in a terminal of 80 characters.


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT")
        add("--runs", type=int, nargs="*", metavar="ID", help="baseline runs; default: the newest")
        add("--simulated", type=int, choices=range(len(HABITS) + 1), default=0, help="annotators")
        add("--every-video", action="store_true", help="not only the test videos")
        add("--json", action="store_true", help="print every figure")

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in ("runs", "simulated", "every_video")}
        project = self.project(options["project"])
        comparison = start_comparison(project=project, user=self.owner, **given)
        assert comparison.job
        self.finish(comparison.job, "Scoring")
        comparison.refresh_from_db()
        if options["json"]:
            self.stdout.write(orjson.dumps(ComparisonSerializer(comparison).data).decode())
        elif result := comparison.result:
            console = Console(file=self.stdout._out)
            for table in layout.tables(result):
                for first in range(0, len(table.columns), COLUMNS):
                    console.print(_drawn(table, slice(first, first + COLUMNS)))
            for why, count in result["left_out"].items():
                console.print(f"{count:,} of the videos {why}.")
            if not result["rows"]:
                console.print("There is no run, prediction or second labelling to score.")


def _drawn(table: layout.Table, part: slice) -> Table:
    drawn = Table("", "Videos", title=f"{table.title} (%, with 95% intervals)")
    for column in table.columns[part]:
        drawn.add_column(Text(column), justify="right", overflow="fold")
    for row, videos, cells in table.lines:
        drawn.add_row(Text(row["title"]), f"{videos:,}", *map(_cell, cells[part]))
    return drawn


def _cell(cell: dict[str, Any] | None) -> str:
    if cell is None:
        return "–"
    interval = "" if cell["low"] is None else f"\n{cell['low']:.0f}–{cell['high']:.0f}"
    return f"{cell['value']:.1f}{interval}"
