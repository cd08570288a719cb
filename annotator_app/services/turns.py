"""Long work that writes. SQLite has one write lock, so such work takes it in short turns."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

PAUSE = 0.25  # Of the time that the turn took.


@contextmanager
def turn() -> Iterator[None]:
    """A transaction, and then a pause in which other processes, which poll for the lock, get it."""
    with transaction.atomic():
        started = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(PAUSE * (time.monotonic() - started))
