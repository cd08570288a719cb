"""What the commands share: a ready database, plain errors, projects by name, and progress."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser, OutputWrapper

from annotator_app.core.errors import UserError
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.selectors.access import projects_of
from annotator_app.services.jobs import Progress, cancel_job, no_progress
from annotator_app.services.workspace.accounts import ensure_owner
from annotator_app.services.workspace.projects import create_project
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
        if not sys.stderr.isatty():
            yield no_progress
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress as Bar

        console, streams = Console(stderr=True), (self.stdout, self.stderr)
        with Bar(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            task = bar.add_task(escape(title), total=1)
            # The bar has replaced these with streams whose lines go above it.
            self.stdout, self.stderr = OutputWrapper(sys.stdout), OutputWrapper(sys.stderr)
            try:
                yield lambda share, message="": bar.update(
                    task, completed=share, description=escape(message or title)
                )
            finally:
                self.stdout, self.stderr = streams

    @contextmanager
    def steps(self, title: str) -> Iterator[Progress]:
        """As `progress`, but Ctrl-C takes effect at the next report. A second one does not wait.

        PyAV swallows an interrupt that lands while it reads or writes a file, and goes on without
        those bytes: a video would be kept with frames missing.
        """

        def interrupt(*unused: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            stopping.set()

        def report(share: float, message: str = "") -> None:
            if stopping.is_set():
                raise KeyboardInterrupt
            show(share, message)

        stopping, earlier = Event(), signal.signal(signal.SIGINT, interrupt)
        try:
            with self.progress(title) as show:
                yield report
        finally:
            signal.signal(signal.SIGINT, earlier)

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
