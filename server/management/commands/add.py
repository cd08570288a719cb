"""Add videos to a project, which is made if need be. A zip or a folder of images is one video."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from annotator_app.core.errors import UserError
from annotator_app.core.video.sources import Source, find_sources
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.access import require_role
from annotator_app.services.jobs import Progress, stage
from annotator_app.services.media.video_files import clean_text
from annotator_app.services.media.videos import add_video_now
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", metavar="PROJECT", help="the project's name")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="file or folder")

    def handle(self, project: str, paths: list[Path], **options: Any) -> None:
        try:
            sources = list(find_sources(paths))
        except OSError as error:
            raise CommandError(f"{error.filename} cannot be read: {error.strerror}.") from error
        if not sources:
            raise CommandError(f"There are no videos or images in {', '.join(map(str, paths))}.")
        target = self.project(project, create=True)
        require_role(self.owner, target, Role.REVIEWER)
        added, each = 0, 1 / len(sources)
        try:
            with self.steps("Adding") as progress:
                for done, source in enumerate(sources):
                    name = clean_text(source.filename)
                    step = stage(progress, done * each, (done + 1) * each, name)
                    added += self.add(target, source, step)
        except KeyboardInterrupt:
            stopped = (
                f"Stopped, with {added} of {len(sources)} added. Run it again to add the rest."
            )
            raise CommandError(stopped, returncode=130) from None
        summary = f"{added} of {len(sources)} videos added to “{target.name}”."
        if added < len(sources):
            raise CommandError(summary)
        self.stdout.write(summary)

    def add(self, project: Project, source: Source, progress: Progress) -> bool:
        progress(0)
        try:
            video = add_video_now(project=project, source=source, progress=progress)
        except UserError as error:
            self.stderr.write(str(error))
            return False
        except OSError as error:
            self.stderr.write(f"{source.path} cannot be added: {error.strerror}.")
            return False
        self.stdout.write(
            f"{video.name}: {video.width} x {video.height}, {video.frame_count:,} frames"
        )
        return True
