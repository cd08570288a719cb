"""Work through many things a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

AT_ONCE = 500  # Ids in one `IN (...)`, or rows in one statement: well within SQLite's limit.


def batched(items: Iterable[Item], size: int = AT_ONCE) -> Iterator[list[Item]]:
    """Lists of `size` items, the last perhaps shorter, as `itertools.batched` from Python 3.12."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
