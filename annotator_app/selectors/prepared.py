"""Queries that run on a participant's every turn, compiled once.

The ORM takes many times longer to build one of these than the database takes to answer it.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import connection
from django.db.models import QuerySet

_STAND_IN = 2**62  # For the first id while compiling; the next one up stands for the second.


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[tuple[Any, ...]]]:
    """Turn a function from ids to a `values_list` into one from ids to its rows.

    The function must only pass its ids to filters. Values come as the driver gives them, so
    select no JSON and no times, and expect 0 and 1 for booleans.
    """

    @cache
    def compiled(count: int) -> tuple[str, tuple[Any, ...]]:
        return build(*range(_STAND_IN, _STAND_IN + count)).query.sql_with_params()

    @wraps(build)
    def rows(*ids: int) -> list[tuple[Any, ...]]:
        sql, params = compiled(len(ids))
        real = dict(enumerate(ids, _STAND_IN))
        with connection.cursor() as cursor:
            cursor.execute(sql, [real.get(param, param) for param in params])
            return cursor.fetchall()

    return rows
