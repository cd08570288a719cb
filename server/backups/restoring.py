"""Open a backup in an empty installation: all of it, or none of its rows."""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import DataError, connection, transaction
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator_app import storage
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.visits import Participant
from annotator_app.services.crowds.recruiting import hold_paid_studies
from annotator_app.services.jobs import Progress, no_progress, stage
from annotator_app.services.keys import adopt_vault_key
from annotator_app.services.studies.lost_exposures import note_gap
from server import schema
from server.backups import tables
from server.backups.writing import FILES_SHARE
from server.prepare import changing_schema, upgrade


def restore(path: Path, progress: Progress = no_progress) -> int:
    """Gives the number of paid studies that are now on hold."""
    with _reading(path) as archive:
        manifest, key = orjson.loads(archive.read("manifest.json")), archive.read("secret_key")
        schema.refuse_newer(manifest["migrations"], path.name)
        _require_key(key.decode(), path)
        with _no_server():
            _require_empty()
            _restore_files(archive, manifest["files"], stage(progress, 0, FILES_SHARE))
            with changing_schema(), connection.constraint_checks_disabled(), transaction.atomic():
                _require_empty()  # Again: the files may have taken hours.
                _restore_tables(archive, manifest, stage(progress, FILES_SHARE, 1))
                _adopt_key(key)
                adopt_vault_key()
                running = Job.objects.filter(status=JobStatus.RUNNING)
                running.update(status=JobStatus.PENDING, due_at=timezone.now())
                note_gap(backup_taken_at=datetime.fromisoformat(manifest["taken_at"]))
                return hold_paid_studies()  # In this transaction, or a worker could pay first.


@contextmanager
def _reading(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            if not {"manifest.json", "secret_key"} <= set(archive.namelist()):
                raise BadZipFile("it has no manifest")
            yield archive
    except (BadZipFile, zlib.error, EOFError, orjson.JSONDecodeError) as error:
        raise InputError(f"{path} is damaged, or is no backup of Praxino: {error}.") from error
    except DataError as error:
        raise InputError(f"This database cannot hold a value in {path}: {error}") from error


def _require_key(key: str, path: Path) -> None:
    if (os.environ.get("PRAXINO_SECRET_KEY") or key) != key:
        raise ConflictError(
            "PRAXINO_SECRET_KEY is not the backup's key, without which returning participants "
            f"would look new. Set it to what `unzip -p {path.name} secret_key` prints, start "
            "every process again, and restore."
        )


def _adopt_key(key: bytes) -> None:
    if not os.environ.get("PRAXINO_SECRET_KEY"):
        with storage.replacing(settings.HOME / "secret_key") as file:
            Path(file.name).chmod(0o600)
            file.write(key)
    settings.SECRET_KEY = key.decode()


@contextmanager
def _no_server() -> Iterator[None]:
    try:
        with FileLock(settings.HOME / "serve.lock", blocking=False):
            yield
    except Timeout:
        raise ConflictError("Praxino is running on this data folder. Stop it first.") from None


def _require_empty() -> None:
    if not schema.applied_migrations():
        return
    upgrade()
    if Project.with_binned.exists() or Participant.objects.exists():
        raise ConflictError(
            "This installation has data of its own, which a restore never overwrites. "
            "Set PRAXINO_HOME to a new folder, or DATABASE_URL to a new database."
        )


def _restore_files(archive: ZipFile, files: dict[str, str], progress: Progress) -> None:
    for done, (name, digest) in enumerate(files.items()):
        progress(done / len(files), "Restoring files")
        _restore_file(archive, name, digest)


def _restore_file(archive: ZipFile, name: str, digest: str) -> None:
    """It is read twice, so that nothing damaged is ever stored."""
    place = PurePosixPath(name)
    if place.is_absolute() or ".." in place.parts or "\\" in name:
        raise BadZipFile(f"{name} leads out of the store")
    with _member(archive, f"files/{name}") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != digest:  # type: ignore[call-overload]
            raise BadZipFile(f"{name} does not match its hash")
        file.seek(0)
        storage.save(name, file)


def _member(archive: ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except KeyError:
        raise BadZipFile(f"{name} is missing") from None


def _restore_tables(archive: ZipFile, manifest: dict[str, Any], progress: Progress) -> None:
    """Rows go into the schema that they came from, and are then upgraded like any others."""
    if schema.applied_migrations() != manifest["migrations"]:
        schema.migrate(to=manifest["migrations"][-1])
    every = tables.tables()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # Or a running scheduler would take a restored id.
            cursor.execute(f"LOCK {', '.join(map(connection.ops.quote_name, every))}")
        for name in (*every, Session._meta.db_table):  # A first start leaves an owner, and jobs.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
        done, total = 0, sum(table["rows"] for table in manifest["tables"].values())
        for name, table in every.items():
            with _member(archive, f"tables/{name}.jsonl") as file, _indexed_afterwards(name):
                for count in tables.load(table, manifest["tables"][name]["columns"], file):
                    progress((done := done + count) / total, "Restoring tables")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(every.values())):
            cursor.execute(statement)
    progress(1, "Checking the rows")
    connection.check_constraints()
    if manifest["migrations"] != schema.known_migrations():
        schema.migrate()


@contextmanager
def _indexed_afterwards(table: str) -> Iterator[None]:
    """SQLite builds an index by sorting sooner than it fills one. An error rolls all back."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        own = "type = 'index' AND sql IS NOT NULL AND tbl_name = %s"
        indexes = cursor.execute(f"SELECT name, sql FROM sqlite_master WHERE {own}", [table])
        statements = dict(indexes.fetchall())
        for name in statements:
            cursor.execute(f"DROP INDEX {connection.ops.quote_name(name)}")
        yield
        for statement in statements.values():
            cursor.execute(statement)
