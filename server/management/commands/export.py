"""Export a project's accepted annotations to a folder or a zip."""

import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from annotator_app.core.formats.registry import FORMATS, REPORT
from annotator_app.core.wording import counted
from annotator_app.models.annotations import Annotation
from annotator_app.services.transfer.exports import ExportOptions, export_project
from server.management.base import PraxinoCommand
from server.management.transfer import add_mapping_argument, remark_lines

SHOWN = 20


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT")
        add("format", metavar="FORMAT", help=f"one of {', '.join(FORMATS)}")
        add("out", metavar="OUT", type=Path, help="a new or empty folder, or a name ending in .zip")
        add("--images", action="store_true", help="add the frames as JPEG files")
        add("--interpolate", action="store_true", help="also write frames between key frames")
        add_mapping_argument(parser, "for A2D: give a pair, an actor or an action A2D's name")
        add("--annotation", type=int, action="append", metavar="ID", help="only this, even a draft")
        add("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, **given: Any) -> None:
        project, annotations = self.project(given["project"]), None
        if ids := given["annotation"]:
            annotations = Annotation.objects.filter(pk__in=ids, video__in=project.videos.all())
            if unknown := set(ids) - set(annotations.values_list("pk", flat=True)):
                raise CommandError(f"“{project.name}” has no annotation {min(unknown)}.")
        with self.steps("Exporting") as progress:
            export = export_project(
                project=project,
                format=given["format"],
                options=ExportOptions(given["images"], given["interpolate"], dict(given["map"])),
                annotations=annotations,
            )
            try:
                export.save(given["out"], progress)
            except OSError as error:
                raise CommandError(f"{given['out']} could not be written: {error}") from error
        report = export.report()
        text = json.dumps(report, indent=2) if given["json"] else describe(report, given["out"])
        self.stdout.write(text)


def describe(report: dict[str, Any], out: Path) -> str:
    left_out = report["left_out"]
    lines = [f"Exported {counted(report['exported'], 'video')} to {out}."]
    lines += [f"Left out “{row['video']}”: {row['reason']}" for row in left_out[:SHOWN]]
    if left_out[SHOWN:]:
        lines.append(f"Left out {len(left_out) - SHOWN:,} more; {REPORT} lists them.")
    lines += remark_lines("Note", report["notes"])
    return "\n".join([*lines, f"This format cannot hold: {report['cannot_hold']}"])
