"""What a strategy is given: the search's settings, and everything that people have said so far."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from annotator_app.core.errors import InputError
from annotator_app.core.reduction.stimulus import DEFAULT_RULES, Rules, Stimulus


@dataclass(frozen=True)
class Settings:
    """A stimulus is recognised when more than `threshold` of people name it.

    `panel` is the size of a fixed panel, `follow` applies to the paper strategy alone, and
    `results` is how many distinct minimal videos to look for.
    """

    panel: int = 30
    threshold: float = 0.5
    follow: Literal["best", "every"] = "best"
    results: int = 1
    rules: Rules = DEFAULT_RULES

    def __post_init__(self) -> None:
        if self.panel < 1 or self.results < 1:
            raise InputError("A search needs a panel of at least 1, and at least 1 result to find.")
        if not 0 < self.threshold < 1:
            raise InputError("The recognition threshold must lie between 0 and 1.")


class Tally(NamedTuple):
    """The valid answers to one stimulus, and the people who are looking at it now."""

    right: int = 0
    wrong: int = 0
    ungraded: int = 0
    in_flight: int = 0

    @property
    def answered(self) -> int:
        return self.right + self.wrong + self.ungraded

    @property
    def asked(self) -> int:
        return sum(self)

    @property
    def rate(self) -> float | None:
        """The share of right answers. It is unknown while any waits: those are mostly wrong."""
        return self.right / self.answered if self.answered and not self.ungraded else None

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest rate that grading can still give."""
        total = self.answered
        return (self.right / total, (self.right + self.ungraded) / total) if total else (0.0, 1.0)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the true rate that holds whichever way the ungraded answers go."""
        if not self.answered:
            return 0.0, 1.0
        low, high = self.bounds
        return _wilson(low, self.answered)[0], _wilson(high, self.answered)[1]

    def verdict(self, panel: int, threshold: float = 0.5) -> bool | None:
        """Whether a fixed panel recognised it; None until it is full and grading cannot matter."""
        if self.answered < panel:
            return None
        low, high = self.bounds
        return True if low > threshold else False if high <= threshold else None

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


NO_ANSWERS = Tally()


def _wilson(rate: float, total: int, z: float = 1.96) -> tuple[float, float]:
    """Wilson's score interval: (p + z²/2n ± z √(p(1-p)/n + z²/4n²)) / (1 + z²/n)."""
    centre = rate + z * z / (2 * total)
    reach = z * math.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
    scale = 1 + z * z / total
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


@lru_cache(maxsize=1024)
def chance_above(right: int, wrong: int, threshold: float) -> float:
    """P(true rate > threshold) from a flat prior: P(Binomial(n + 1, threshold) <= right)."""
    trials = right + wrong + 1
    hit, miss = math.log(threshold), math.log1p(-threshold)
    terms = (
        math.log(math.comb(trials, k)) + k * hit + (trials - k) * miss for k in range(right + 1)
    )
    return min(1.0, sum(map(math.exp, terms)))


@dataclass(frozen=True)
class Evidence:
    """All that a strategy may look at.

    `tallies` steer the search. `panels` are the fresh answers that confirm the results named in
    `confirming`. `queue_right` is the share of queued answers that graders have accepted so far.
    """

    tallies: Mapping[Stimulus, Tally] = field(default_factory=dict)
    panels: Mapping[Stimulus, Tally] = field(default_factory=dict)
    pruned: frozenset[Stimulus] = frozenset()
    extended: frozenset[Stimulus] = frozenset()
    confirming: frozenset[Stimulus] = frozenset()
    queue_right: float = 0.0

    def tally(self, stimulus: Stimulus) -> Tally:
        return self.tallies.get(stimulus, NO_ANSWERS)

    def panel(self, stimulus: Stimulus) -> Tally:
        return self.panels.get(stimulus, NO_ANSWERS)

    def pooled(self, stimulus: Stimulus, panel: int) -> Tally:
        """The search's answers and, once it has `panel` answers, its fresh panel's."""
        own, fresh = self.tally(stimulus), self.panel(stimulus)
        return own.plus(fresh) if fresh.answered >= panel else own

    def adding(self, stimulus: Stimulus, change: Tally, purpose: str = "search") -> "Evidence":
        if purpose == "confirm":
            return replace(
                self, panels={**self.panels, stimulus: self.panel(stimulus).plus(change)}
            )
        return replace(self, tallies={**self.tallies, stimulus: self.tally(stimulus).plus(change)})
