"""What a strategy answers: where the next person goes, what was found, and the tree to draw."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from annotator_app.core.reduction.stimulus import Kind, Stimulus

Status = Literal["running", "waiting", "done", "root_unrecognised", "exhausted"]
State = Literal["untested", "open", "recognised", "unrecognised", "minimal", "pruned"]
Confirmation = Literal["pending", "confirmed", "refuted"]


class Assignment(NamedTuple):
    stimulus: Stimulus
    purpose: Literal["search", "confirm"]


@dataclass(frozen=True)
class Result:
    """A recognised stimulus with no recognised child, and the probability that this is true."""

    stimulus: Stimulus
    kind: Kind
    probability: float
    confirmation: Confirmation | None = None


@dataclass(frozen=True)
class Node:
    """A stimulus in the tree."""

    state: State
    parent: Stimulus | None
    cut: str | None
    depth: int


@dataclass(frozen=True)
class Plan:
    """The state of a search. The tree is laid out on first use: arrivals need only `next`.

    `places` can be given out without planning again: all that fixed panels still lack, or one of
    an adaptive search.
    `confirmations` keeps the outcome of every confirmation, even if the search then moved on.
    """

    status: Status
    places: dict[Assignment, int]
    results: list[Result]
    confirmations: dict[Stimulus, Confirmation]
    lay_out: Callable[[], dict[Stimulus, Node]] = field(repr=False, compare=False)

    @property
    def next(self) -> Assignment | None:
        """Where the next person goes: the node with the most places left."""
        return max(self.places, key=self.places.__getitem__, default=None)

    def queue(self) -> list[Assignment]:
        """Every place in turn, so that the panels fill side by side."""
        most = max(self.places.values(), default=0)
        return [
            place for left in range(most, 0, -1) for place, n in self.places.items() if n >= left
        ]

    @cached_property
    def nodes(self) -> dict[Stimulus, Node]:
        """Every stimulus worth drawing, parents first."""
        return self.lay_out()
