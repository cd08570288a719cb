"""Queries that run on nearly every request, or on a participant's every turn, compiled once.

The ORM takes many times longer to build one of these than the database takes to answer it.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import connection
from django.db.models import QuerySet

Build = Callable[..., QuerySet[Any, Any]]
Statement = Callable[..., tuple[str, list[Any]]]
Key = int | str

_STAND_IN = 2**62  # For the first key while compiling; the next one up stands for the second.


def statement(build: Build) -> Statement:
    """Turn a function from keys to a query into one from keys to its SQL and parameters.

    The function must only pass its keys to exact filters.
    """

    @cache
    def compiled(*stand_ins: Key) -> tuple[str, tuple[Any, ...]]:
        return build(*stand_ins).query.sql_with_params()

    def filled(*keys: Key) -> tuple[str, list[Any]]:
        real = {
            str(number) if isinstance(key, str) else number: key
            for number, key in enumerate(keys, _STAND_IN)
        }
        sql, params = compiled(*real)
        return sql, [real.get(param, param) for param in params]

    return filled


def prepared(build: Build) -> Callable[..., list[tuple[Any, ...]]]:
    """The rows of a `statement` that is a `values_list`.

    Values come as the driver gives them, so select no JSON and no times, and expect 0 and 1 for
    booleans.
    """
    filled = statement(build)

    @wraps(build)
    def rows(*keys: Key) -> list[tuple[Any, ...]]:
        with connection.cursor() as cursor:
            cursor.execute(*filled(*keys))
            return cursor.fetchall()

    return rows
