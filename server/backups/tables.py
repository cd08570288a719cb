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
ROWS_AT_ONCE = 200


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


def dump(table: Table, file: IO[bytes]) -> Iterator[int]:
    """JSON goes as its text, and bytes as base64. Gives the number of rows in each batch."""
    wanted = [
        Cast(name, models.TextField()) if isinstance(field, models.JSONField) else name
        for name, field in columns(table).items()
    ]
    query = table._base_manager.order_by("pk").values_list(*wanted).query
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NAIVE_UTC
    with connection.chunked_cursor() as cursor:  # The ORM's own conversions would double the time.
        cursor.execute(*query.sql_with_params())
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            file.write(b"".join([orjson.dumps(row, _base64, options) for row in rows]))
            yield len(rows)


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def load(table: Table, names: list[str], file: IO[bytes]) -> Iterator[int]:
    """Gives the number of rows in each batch."""
    fields = [columns(table)[name] for name in names]
    readers = [(place, read) for place, field in enumerate(fields) if (read := _reader(field))]
    while lines := (file.read(2**18) + file.readline()).splitlines():
        rows = [orjson.loads(line) for line in lines]
        for place, read in readers:
            for row in rows:
                if row[place] is not None:
                    row[place] = read(row[place])
        _insert(table, fields, rows)
        yield len(rows)


def _insert(table: Table, fields: list[models.Field], rows: list[list[Any]]) -> None:
    quote = connection.ops.quote_name
    listed = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({listed}) VALUES "
    slots = f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # Its `executemany` is a round trip for each row.
            cursor.execute(insert + ", ".join([slots] * len(rows)), list(chain(*rows)))
        else:
            cursor.executemany(insert + slots, rows)


def _reader(field: models.Field) -> Callable[[str], Any] | None:
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    if isinstance(field, models.DateTimeField) and connection.vendor == "sqlite":
        return lambda text: text.removesuffix("+00:00").replace("T", " ")  # As Django stores it.
    if connection.vendor == "postgresql":  # Unlike SQLite, it cannot hold the character U+0000.
        if isinstance(field, models.JSONField):
            return partial(re.compile(r"(?<!\\)((?:\\\\)*)\\u0000").sub, "\\1\ufffd")
        if isinstance(field, models.CharField | models.TextField):
            return lambda text: text.replace("\0", "\ufffd")
    return None
