"""What the commands share: a ready database, plain errors, projects by name, and progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotator_app.core.errors import UserError
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.selectors.access import projects_of
from annotator_app.services.accounts import ensure_owner
from annotator_app.services.jobs import Progress, cancel_job
from annotator_app.services.projects import create_project
from server.prepare import prepare
from worker_tasks.runner import work_until


class PraxinoCommand(BaseCommand):
    """A command that acts as the installation's owner, with or without a running server."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    owner: User

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand.replace("_", "-"), **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.set_up()
            return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None

    def set_up(self) -> None:
        prepare()
        self.owner = ensure_owner()

    def project(self, name: str, *, create: bool = False) -> Project:
        """The owner's project of this name, in any letter case, or `#ID`."""
        projects = list(projects_of(self.owner))
        found = [p for p in projects if name in (p.name, f"#{p.pk}")] or [
            p for p in projects if p.name.casefold() == name.strip().casefold()
        ]
        if len(found) > 1:
            ids = " or ".join(f"'#{project.pk}'" for project in found)
            raise CommandError(f"Several projects are called “{name}”. Name one as {ids}.")
        if not found and not create:
            names = ", ".join(project.name for project in projects) or "none yet"
            raise CommandError(f"There is no project called “{name}”. Your projects: {names}.")
        return found[0] if found else create_project(name=name, user=self.owner)

    @contextmanager
    def progress(self, title: str) -> Iterator[Progress]:
        """A progress bar on the terminal, which is gone when the work is done."""
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress as Bar

        console = Console(stderr=True)
        with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(escape(title), total=1)
            yield lambda share, message="": bar.update(
                task, completed=share, description=escape(message or title)
            )

    def finish(self, job: Job, title: str) -> Any:
        """See a job to its end, here unless a worker gets there first, and give its result."""
        with self.progress(title) as show:

            def ended() -> bool:
                job.refresh_from_db()
                show(job.progress, job.message)
                return job.ended

            try:
                work_until(ended, only=Job.objects.filter(pk=job.pk), on_progress=show)
            except KeyboardInterrupt:
                cancel_job(job=job)
                raise
        if job.status != JobStatus.DONE:
            raise CommandError(job.error)
        return job.result
