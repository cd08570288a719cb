"""Which version of the tables the program knows, and which one the database has."""

from collections.abc import Iterable
from pkgutil import iter_modules

from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator_app import migrations
from annotator_app.core.errors import ConflictError

APP = "annotator_app"


def known_migrations() -> list[str]:
    return sorted(module.name for module in iter_modules(migrations.__path__))


def applied_migrations() -> list[str]:
    applied = MigrationRecorder(connection).applied_migrations()
    return sorted(name for app, name in applied if app == APP)


def refuse_newer(applied: Iterable[str], what: str) -> None:
    if unknown := set(applied) - set(known_migrations()):
        raise ConflictError(
            f"{what} was written by a newer version of Praxino (it has the schema change "
            f"{max(unknown)}). Upgrade Praxino to open it. Nothing has been changed."
        )


def migrate(to: str = "") -> None:
    """Django's own tables come first, so that a schema which looks finished is finished."""
    for target in (["auth"], ["sessions"], [APP, to] if to else [APP]):
        call_command("migrate", *target, verbosity=0, interactive=False, skip_checks=True)
