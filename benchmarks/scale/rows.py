"""Write many rows at once, without making a model instance for each."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Model


def copies(template: Model, varying: str, rows: Iterable[Sequence[Any]]) -> range:
    """Insert the unsaved `template` once for each row of values for the fields in `varying`.

    The values must be as the database takes them. Gives the new rows' ids.
    """
    model, meta = type(template), template._meta
    named = [meta.get_field(name) for name in varying.split()]
    rest = [f for f in meta.concrete_fields if f not in named and not f.auto_created]
    same = [f.get_db_prep_save(f.pre_save(template, add=True), connection) for f in rest]
    columns = [str(field.column) for field in (*named, *rest)] + ["id"]  # type: ignore[union-attr]
    first = (model._base_manager.aggregate(last=Max("pk"))["last"] or 0) + 1
    values = ((*row, *same, pk) for pk, row in enumerate(rows, first))
    names, marks = ", ".join(map(connection.ops.quote_name, columns)), ",%s" * len(columns)
    count = 0
    with connection.cursor() as cursor:
        while batch := list(islice(values, 500)):
            places = ",".join([f"({marks[1:]})"] * len(batch))
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({names}) VALUES {places}", [*chain(*batch)]
            )
            count += len(batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
    return range(first, first + count)
