"""Make the data folder and the database ready for this version of the program."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.utils import timezone
from filelock import FileLock

from annotator_app.services.keys import require_same_keys
from server import schema

POSTGRES_LOCK = 0x7072_6178  # Any number will do, so long as every machine uses it.


def prepare() -> None:
    upgrade()
    require_same_keys()


def upgrade() -> None:
    """Create or upgrade the tables. When there is nothing to do, this takes two queries."""
    if schema.applied_migrations() == schema.known_migrations():
        return
    with changing_schema():
        applied = schema.applied_migrations()
        schema.refuse_newer(applied, "This data")
        if applied != schema.known_migrations():
            if applied:
                _back_up()
            schema.migrate()


@contextmanager
def changing_schema() -> Iterator[None]:
    """One process at a time, whichever machine it is on."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [POSTGRES_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [POSTGRES_LOCK])


def _back_up() -> None:
    """Only the tables: an upgrade never changes stored files."""
    from server.backups.writing import back_up_tables

    path = settings.HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
    path.parent.mkdir(exist_ok=True)
    print(f"Upgrading the data, after a backup of its tables to {path}.", file=sys.stderr)
    back_up_tables(path)
