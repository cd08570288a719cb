"""Write many rows at once, and know their ids."""

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Model

from annotator_app.models.bulk import Rows, insert_rows


def copies(template: Model, varying: str, rows: Rows) -> range:
    """As `insert_rows`, but gives the new rows' ids."""
    model = type(template)
    first = (model._base_manager.aggregate(last=Max("pk"))["last"] or 0) + 1
    count = insert_rows(
        template, f"id {varying}", ((pk, *row) for pk, row in enumerate(rows, first))
    )
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
    return range(first, first + count)
