"""Import annotation files, folders or zips into a project."""

import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from annotator_app.core.errors import UserError
from annotator_app.core.formats.parsing import parse_size
from annotator_app.core.formats.registry import FORMATS
from annotator_app.core.wording import counted
from annotator_app.selectors.access import projects_of
from annotator_app.services.transfer.imports import ImportOptions, Report, import_files
from server.management.base import PraxinoCommand
from server.management.transfer import add_mapping_argument, remark_lines

ADVICE = {
    "unknown_labels": "Use --map FROM=TO (or FROM= to leave one out), or --add-labels.",
    "unknown_videos": "Use `praxino add`, --video NAME or --skip-missing.",
}


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT", help="its name; it is created if need be")
        add("paths", metavar="PATH", type=Path, nargs="+")
        add("--format", default="", metavar="F", help=f"one of {', '.join(FORMATS)} (recognised)")
        add("--video", default="", metavar="NAME", help="the video, if the files do not name it")
        add("--add-labels", action="store_true", help="add the labels that the taxonomy lacks")
        add_mapping_argument(parser, "rename a label; FROM= leaves it out")
        add("--model", default="", metavar="NAME", help="store as this model's predictions")
        add("--size", default="", metavar="WxH", help="the size of the pictures annotated")
        add("--frame-offset", type=int, default=0, metavar="N", help="added to each frame number")
        add("--skip-missing", action="store_true", help="skip videos that the project lacks")
        add("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, **given: Any) -> None:
        plain = ("format", "video", "add_labels", "model", "frame_offset", "skip_missing")
        options = ImportOptions(
            mapping=dict(given["map"]),
            size=parse_size(given["size"]) if given["size"] else None,
            **{name: given[name] for name in plain},
        )
        before = {project.pk for project in projects_of(self.owner)}
        project = self.project(given["project"], create=True)
        try:
            with self.steps("Importing") as progress:
                report = import_files(
                    project=project,
                    user=self.owner,
                    paths=given["paths"],
                    options=options,
                    progress=progress,
                )
        except (UserError, KeyboardInterrupt) as error:
            if project.pk not in before:
                project.delete()
            if isinstance(error, KeyboardInterrupt):
                raise CommandError("Stopped. Nothing was imported.", returncode=130) from None
            lines = str(error), ADVICE.get(error.code), "Nothing was imported."
            raise CommandError("\n".join(filter(None, lines))) from error
        self.stdout.write(json.dumps(report, indent=2) if given["json"] else describe(report))


def describe(report: Report) -> str:
    shapes = counted(report["boxes"], "box", "boxes"), counted(report["outlines"], "outline")
    lines = [
        f"Imported {counted(report['tracks'], 'track')} ({', '.join(shapes)}) on "
        f"{counted(len(report['annotations']), 'video')} from {FORMATS[report['format']].title}."
    ]
    for name in ("videos_added", "accepted", "waiting_for_review", "predictions"):
        if report[name]:
            lines.append(f"{name.replace('_', ' ').capitalize()}: {report[name]:,}")
    if report["labels_added"]:
        lines.append(f"Labels added: {', '.join(report['labels_added'])}")
    lines += remark_lines("Skipped", report["skipped"]) + remark_lines("Note", report["notes"])
    return "\n".join(lines)
