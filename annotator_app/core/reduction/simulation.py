"""Run a search against a function in place of people."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.reduction.adaptive import AdaptiveStrategy
from annotator_app.core.reduction.evidence import NO_ANSWERS, Evidence, Settings, Tally
from annotator_app.core.reduction.paper import PaperStrategy
from annotator_app.core.reduction.plan import Assignment, Plan
from annotator_app.core.reduction.stimulus import Stimulus
from annotator_app.core.reduction.strategy import Strategy

STRATEGIES: dict[str, type[AdaptiveStrategy | PaperStrategy]] = {
    "adaptive": AdaptiveStrategy,
    "paper": PaperStrategy,
}
DEFAULT_SETTINGS = Settings()
_SENT, _RIGHT, _WRONG = Tally(in_flight=1), Tally(1, 0, 0, -1), Tally(0, 1, 0, -1)
Judge = Callable[[Stimulus], bool]


def make_strategy(name: str, root: Stimulus, settings: Settings = DEFAULT_SETTINGS) -> Strategy:
    if name not in STRATEGIES:
        raise InputError(f"There is no strategy called {name!r}. Use {' or '.join(STRATEGIES)}.")
    return STRATEGIES[name](root, settings)


@dataclass(frozen=True)
class Simulation:
    """How a simulated search ended; `unconfirmed` is how it stood before any confirmation."""

    plan: Plan
    evidence: Evidence
    unconfirmed: "Simulation | None" = None

    @property
    def minimal(self) -> list[Stimulus]:
        """Where the search ended, including results at the floor or with a single frame."""
        return [result.stimulus for result in self.plan.results]

    @property
    def asked(self) -> int:
        counts = (*self.evidence.tallies.values(), *self.evidence.panels.values())
        return sum(tally.asked for tally in counts)


def simulate(
    root: Stimulus,
    judge: Judge,
    strategy: str = "adaptive",
    in_flight: int = 10,
    seed: int = 0,
    settings: Settings = DEFAULT_SETTINGS,
    confirm: bool = False,
    limit: int | None = None,
) -> Simulation:
    """Run the strategy that runs live studies, with `judge(stimulus)` as each new person's answer.

    Up to `in_flight` people are looking at once, and they answer in random order. `confirm` then
    gives each result its fresh panels. Asking for more than `limit` answers raises `LimitError`.
    """
    if in_flight < 1:
        raise InputError("At least one person must be in flight.")
    crowd = _Session(make_strategy(strategy, root, settings), judge, in_flight, seed, limit)
    searched = crowd.run(Evidence())
    if not confirm:
        return searched
    confirmed = crowd.run(replace(searched.evidence, confirming=frozenset(searched.minimal)))
    return replace(confirmed, unconfirmed=searched)


class _Session:
    """People who arrive whenever there is room, and answer late and out of order."""

    def __init__(
        self, strategy: Strategy, judge: Judge, room: int, seed: int, limit: int | None
    ) -> None:
        self.strategy, self.judge, self.room, self.limit = strategy, judge, room, limit
        self.random = random.Random(seed)
        self.asked = 0

    def run(self, evidence: Evidence) -> Simulation:
        looking: list[tuple[Assignment, bool]] = []
        queue: deque[Assignment] = deque()
        counts = {"search": dict(evidence.tallies), "confirm": dict(evidence.panels)}
        evidence = replace(evidence, tallies=counts["search"], panels=counts["confirm"])

        def count(place: Assignment, change: Tally) -> Tally:
            """In place: a copy for each answer would take longer with every node."""
            tallies = counts[place.purpose]
            tallies[place.stimulus] = tally = tallies.get(place.stimulus, NO_ANSWERS).plus(change)
            return tally

        has_news = True
        while True:
            if len(looking) < self.room and not queue and (has_news or not looking):
                plan, has_news = self.strategy.plan(evidence), not self.strategy.fixed_panels
                queue.extend(plan.queue())
                if not queue and not looking:
                    return Simulation(plan, evidence)
            if len(looking) < self.room and queue:
                place = queue.popleft()
                looking.append((place, self._ask(place.stimulus)))
                count(place, _SENT)
                continue
            place, right = looking.pop(self.random.randrange(len(looking)))
            tally = count(place, _RIGHT if right else _WRONG)
            # A plan for fixed panels changes only when one of them is full.
            has_news |= tally.answered >= self.strategy.settings.panel

    def _ask(self, stimulus: Stimulus) -> bool:
        self.asked += 1
        if self.limit is not None and self.asked > self.limit:
            raise LimitError(f"This search needs more than {self.limit:,} answers.")
        return bool(self.judge(stimulus))
