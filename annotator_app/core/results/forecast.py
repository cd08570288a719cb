"""A dry run: how many answers and people a study is likely to take, on simulated crowds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from annotator_app.core.errors import LimitError
from annotator_app.core.reduction import Settings, Stimulus, simulate
from annotator_app.core.reduction.crowds import FAMILIES, make_crowd

WORLDS = 30
MOST_ANSWERS = 20_000  # for one search; following every child can ask for far more
DRAWS = 2_000


class Design(NamedTuple):
    """All of a search that its length depends on."""

    root: Stimulus
    strategy: str
    settings: Settings
    at_once: int = 10


class Range(NamedTuple):
    """The 10th, 50th and 90th percentile."""

    low: int
    likely: int
    high: int


@dataclass(frozen=True)
class Planned:
    """A search to be simulated or, with no design, a fixed number of answers."""

    action_type: int
    design: Design | None
    fixed_answers: int = 0


@dataclass(frozen=True)
class Forecast:
    """`capped` says, for each search, whether any world was stopped at `MOST_ANSWERS`."""

    searches: list[Range]
    capped: list[bool]
    answers: Range
    people: Range


def forecast(
    searches: Sequence[Planned], confirm: bool, progress: Callable[[float], None]
) -> Forecast:
    """Run each design in `WORLDS` worlds, then draw whole studies from those runs.

    A person sees one stimulus of each action type, so the busiest action type sets the head count.
    """
    designs = list(dict.fromkeys(search.design for search in searches if search.design))
    runs: dict[Design | None, list[int]] = defaultdict(list)
    for index, design in enumerate(designs):
        for seed, family in enumerate(islice(cycle(FAMILIES), WORLDS)):
            report = partial(progress, (index + seed / WORLDS) / len(designs))
            runs[design].append(_answers(design, family, seed, confirm, report))

    chance = np.random.default_rng(0)
    samples = [runs[search.design] or [search.fixed_answers] for search in searches]
    draws = np.array([chance.choice(sample, DRAWS) for sample in samples])
    types = np.array([search.action_type for search in searches])
    by_type = [draws[types == action_type].sum(axis=0) for action_type in set(types)]
    return Forecast(
        searches=[_range(row) for row in draws],
        capped=[MOST_ANSWERS in runs[search.design] for search in searches],
        answers=_range(draws.sum(axis=0)),
        people=_range(np.max(by_type, axis=0)),
    )


def _answers(
    design: Design, family: str, seed: int, confirm: bool, report: Callable[[], None]
) -> int:
    """One search can take minutes, so `report` is called before each answer, to let it stop."""
    root, strategy, settings, at_once = design
    crowd = make_crowd(family, root, seed)

    def judge(stimulus: Stimulus) -> bool:
        report()
        return crowd(stimulus)

    try:
        return simulate(root, judge, strategy, at_once, seed, settings, confirm, MOST_ANSWERS).asked
    except LimitError:
        return MOST_ANSWERS


def _range(values: np.ndarray) -> Range:
    return Range(*(round(value) for value in np.percentile(values, (10, 50, 90))))
