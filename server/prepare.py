"""Make the data folder and the database ready for this version of the program."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from annotator_app import migrations


def prepare() -> None:
    """Create or upgrade the tables. When there is nothing to do, this takes two queries."""
    if _pending():
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _pending() -> set[str]:
    known = {path.stem for path in Path(migrations.__file__).parent.glob("[0-9]*.py")}
    applied = MigrationRecorder(connection).applied_migrations()
    if not any(app == "sessions" for app, _ in applied):  # The last to be applied.
        return known
    return known - {name for app, name in applied if app == "annotator_app"}
