"""Numbers and lists in English sentences."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 box" and "1,200 boxes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
