"""Train the actor-action paper's models on a project's accepted annotations, and score them."""

import json
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.core.management.base import CommandError, CommandParser

from annotator_app.api.baselines import BaselineRunDetailSerializer, BaselineSettingsSerializer
from annotator_app.core.segmentation.dataset import Settings
from annotator_app.core.segmentation.layout import Table, lay_out, remarks
from annotator_app.models.baselines import BaselineRun
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.access import require_role
from annotator_app.services.compare.baselines import repeat_run, resume_run, start_run
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT")
        add("--json", action="store_true", help="print the run as the REST API gives it")
        add("--seed", type=int, metavar="N", help=f"default {Settings.seed}")
        limit = f"a video with more frames is long (default {Settings.long_frames})"
        add("--long-frames", type=int, metavar="N", help=limit)
        add("--dense", action="store_true", help="sample features twice as densely")
        add("--unlabelled", action="store_true", help="also segment the unlabelled videos")
        earlier = parser.add_mutually_exclusive_group().add_argument
        earlier("--resume", type=int, metavar="RUN", help="finish a run, or show a finished one")
        earlier("--repeat", type=int, metavar="RUN", help="run again on a run's recorded data")

    def handle(self, *args: Any, **given: Any) -> None:
        project = self.project(given["project"])
        require_role(self.owner, project, Role.REVIEWER)
        run = self.begin(project, given)
        if run.job and not run.finished_at:
            try:
                self.finish(run.job, run.name)
            except KeyboardInterrupt:
                raise CommandError(
                    f"Stopped. Go on with --resume {run.pk}.", returncode=130
                ) from None
            run.refresh_from_db()
        if given["json"]:
            self.stdout.write(json.dumps(BaselineRunDetailSerializer(run).data, indent=2))
        else:
            self.show(run)

    def begin(self, project: Project, given: dict[str, Any]) -> BaselineRun:
        chosen = {name: given[name] for name in asdict(Settings())}
        chosen = {name: v for name, v in chosen.items() if v is not None and v is not False}
        number = given["resume"] if given["repeat"] is None else given["repeat"]
        if number is None:
            settings = BaselineSettingsSerializer(data=chosen)
            if not settings.is_valid():
                name, [problem, *_] = next(iter(settings.errors.items()))
                raise CommandError(f"--{name.replace('_', '-')}: {problem}")
            return start_run(project=project, user=self.owner, settings=Settings(**chosen))
        if chosen:
            raise CommandError("A run that is resumed or repeated keeps its own settings.")
        if not (run := project.baseline_runs.filter(pk=number).first()):
            raise CommandError(f"“{project.name}” has no run {number}.")
        if given["repeat"]:
            return repeat_run(run=run, user=self.owner)
        if not (run.active or run.finished_at):
            resume_run(run=run)
        return run

    def show(self, run: BaselineRun) -> None:
        data = run.data or {}
        used = ", ".join(f"{count:,} {use}" for use, count in data["videos"].items())
        parts = [f"{run.name}, seed {run.settings.seed}. Videos: {used}."]
        parts += map(as_text, lay_out(run.tables or {}))
        self.stdout.write("\n\n".join([*parts, *remarks(data, run.tables)]))


def as_text(table: Table) -> str:
    """Aligned columns, with each heading over its own."""
    names = [name for _, columns in table.groups for name in columns]
    rows = [(table.corner, names), *table.text_rows()]
    first, widths = max(len(name) for name, _ in rows), [max(len(n), 5) + 2 for n in names]
    remaining = iter(widths)
    headings = "".join(
        heading.rjust(sum(islice(remaining, len(columns)))) for heading, columns in table.groups
    )
    lines = [name.ljust(first) + "".join(map(str.rjust, cells, widths)) for name, cells in rows]
    return "\n".join([table.title, table.note, " " * first + headings, *lines])
