"""Rows to and from JSON lines, by the models of the schema that the database has at the time."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain
from typing import IO, Any

import orjson
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast
from django.utils import timezone

from server.schema import APP, applied_migrations

Table = type[models.Model]
CACHES = {"SeekCopy", "FrameEncoding"}
VALUES_AT_ONCE = 20_000  # SQLite takes 32,766 in a statement.


def tables() -> dict[str, Table]:
    loader = MigrationLoader(None)
    state = loader.project_state([(APP, name) for name in applied_migrations()[-1:]])
    found = state.apps.get_app_config(APP).get_models(include_auto_created=True)
    return {table._meta.db_table: table for table in found if table.__name__ not in CACHES}


def columns(table: Table) -> dict[str, models.Field]:
    return {field.attname: field for field in table._meta.concrete_fields}


@contextmanager
def snapshot() -> Iterator[datetime]:
    """Within the block, the database stands still for this thread. No writer waits for it."""
    taken_at = timezone.now()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                cursor.execute("SELECT 1 FROM django_migrations")
                yield taken_at
            return
        cursor.execute("BEGIN DEFERRED")
        try:
            cursor.execute("SELECT 1 FROM django_migrations").fetchall()
            yield taken_at
        finally:
            cursor.execute("ROLLBACK")


def dump(table: Table, file: IO[bytes]) -> int:
    """JSON goes as its text, and bytes as base64. Gives the number of rows."""
    wanted = [
        Cast(name, models.TextField()) if isinstance(field, models.JSONField) else name
        for name, field in columns(table).items()
    ]
    count = 0
    for row in table._base_manager.order_by("pk").values_list(*wanted).iterator(200):
        file.write(orjson.dumps(row, lambda raw: base64.b64encode(raw).decode()) + b"\n")
        count += 1
    return count


def load(table: Table, names: list[str], file: IO[bytes]) -> None:
    fields, quote = [columns(table)[name] for name in names], connection.ops.quote_name
    readers = [(place, read) for place, field in enumerate(fields) if (read := _reader(field))]
    listed = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({listed}) VALUES "
    slots, step = f"({', '.join(['%s'] * len(names))})", VALUES_AT_ONCE // len(names)
    with connection.cursor() as cursor:
        while lines := file.readlines(2**20):
            rows = [orjson.loads(line) for line in lines]
            for row in rows:
                for place, read in readers:
                    row[place] = None if row[place] is None else read(row[place])
            for start in range(0, len(rows), step):
                some = rows[start : start + step]
                cursor.execute(insert + ", ".join([slots] * len(some)), list(chain(*some)))


def _reader(field: models.Field) -> Callable[[str], Any] | None:
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    if isinstance(field, models.DateTimeField):
        return lambda text: connection.ops.adapt_datetimefield_value(datetime.fromisoformat(text))
    if connection.vendor == "postgresql":  # Unlike SQLite, it cannot hold the character U+0000.
        if isinstance(field, models.JSONField):
            return partial(re.compile(r"(?<!\\)((?:\\\\)*)\\u0000").sub, "\\1\ufffd")
        if isinstance(field, models.CharField | models.TextField):
            return lambda text: text.replace("\0", "\ufffd")
    return None
