"""Write many rows without making a model instance for each, which is ten times slower.

Values must be as the database takes them: ids for foreign keys, and `json_text` for JSON.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson
from django.db import connection
from django.db.models import Field, Model

from annotator_app.core.batching import batched

Rows = Iterable[Sequence[Any]]


def json_text(value: Any) -> str:
    return orjson.dumps(value).decode()


def insert_rows(template: Model, varying: str, rows: Rows, *, skip_existing: bool = False) -> int:
    """Insert the unsaved `template` once for each row of values for the fields in `varying`.

    Gives how many were inserted. `skip_existing` leaves out those that are not unique.
    """
    meta, named = template._meta, _fields(type(template), varying)
    rest = [f for f in meta.concrete_fields if f not in named and not f.auto_created]
    same = [f.get_db_prep_save(f.pre_save(template, add=True), connection) for f in rest]
    columns = ", ".join(map(_column, [*named, *rest]))
    ending = " ON CONFLICT DO NOTHING" * skip_existing
    statement = f"INSERT INTO {meta.db_table} ({columns}) VALUES {{}}{ending}"
    return sum(_execute(statement, ((*row, *same) for row in rows)))


def update_rows(model: type[Model], changing: str, rows: Rows) -> None:
    """Each row is an id, then the new values of the fields in `changing`."""
    table = model._meta.db_table
    changes = ", ".join(
        f"{_column(field)} = CAST(given.column{place} AS {field.db_type(connection)})"
        for place, field in enumerate(_fields(model, changing), start=2)
    )
    source = f"(VALUES {{}}) AS given WHERE {table}.id = given.column1"
    sum(_execute(f"UPDATE {table} SET {changes} FROM {source}", rows))


def _fields(model: type[Model], names: str) -> list["Field[Any, Any]"]:
    by_name = {field.name: field for field in model._meta.concrete_fields}
    return [by_name[name] for name in names.split()]


def _column(field: "Field[Any, Any]") -> str:
    return connection.ops.quote_name(str(field.column))


def _execute(statement: str, rows: Rows) -> Iterator[int]:
    """Run it with a batch of rows in place of `{}`, and give each batch's count."""
    with connection.cursor() as cursor:
        for batch in batched(rows):
            one = f"({','.join(['%s'] * len(batch[0]))})"
            cursor.execute(statement.format(",".join([one] * len(batch))), [*chain(*batch)])
            yield cursor.rowcount
