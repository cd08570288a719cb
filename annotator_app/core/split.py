"""A train and test split that is even over pairs, seeded, and stable as videos are added."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

TRAIN, TEST = "train", "test"


class Item(NamedTuple):
    id: int
    content: str  # The file's hash.
    source: str  # The hash of the file that it was trimmed from, if any.
    pair: str
    side: str  # Empty if it has none yet.
    binned: bool = False  # It follows its family, and counts towards no share.


def families(items: Iterable[Item]) -> list[list[Item]]:
    """Videos that must share a side: equal files, and clips with their source. Oldest first."""
    parent: dict[object, object] = {}

    def root(key: object) -> object:
        while (above := parent.setdefault(key, key)) != key:
            parent[key] = parent[above]
            key = above
        return key

    ordered = sorted(items)
    for item in ordered:
        for relative in (item.content, item.source):
            if relative:
                parent[root(relative)] = root(item.id)
    found = defaultdict(list)
    for item in ordered:
        found[root(item.id)].append(item)
    return list(found.values())


def settled_side(family: list[Item]) -> str:
    """The side of a family's oldest video that has one."""
    return next((item.side for item in family if item.side), "")


def split(items: Iterable[Item], test_share: float, seed: int) -> dict[int, str]:
    """A side for every video. Families that have one keep it; the others even out each pair.

    A pair's first video goes to train, so that test holds nothing that cannot be learnt.
    """
    sides: dict[int, str] = {}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()

    def place(family: list[Item], side: str) -> None:
        for item in family:
            sides[item.id] = side
            counts[item.pair][side] += not item.binned
            totals[side] += not item.binned

    def shortfall(tally: Counter[str], joining: int) -> float:
        """By how many videos test would be short of its share if these went to train."""
        return test_share * (tally.total() + joining) - tally[TEST]

    waiting = []
    for family in families(items):
        if (side := settled_side(family)) or all(item.binned for item in family):
            place(family, side)
        else:
            waiting.append(family)
    for family in sorted(waiting, key=partial(_turn, seed=seed)):
        pairs = Counter(item.pair for item in family if not item.binned)
        short = sum(n * shortfall(counts[pair], n) for pair, n in pairs.items()) / pairs.total()
        # Rounding within many rare pairs would starve one side, so the total breaks near ties.
        short += max(-0.45, min(shortfall(totals, 0) / 2, 0.45))
        learnable = all(counts[pair][TRAIN] for pair in pairs)
        half = sum(n * n for n in pairs.values()) / pairs.total() / 2
        place(family, TEST if learnable and short >= half else TRAIN)
    return sides


def _turn(family: list[Item], seed: int) -> tuple[int, bytes]:
    """The largest families go first, and the seed orders equal ones. The bin plays no part."""
    contents = [item.content for item in family if not item.binned]
    return -len(contents), hashlib.sha256(f"{seed}:{min(contents)}".encode()).digest()
