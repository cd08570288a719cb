"""What all strategies share: confirmation by a fresh panel, and laying out the tree."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ClassVar

from annotator_app.core.reduction.evidence import Evidence, Settings, Tally
from annotator_app.core.reduction.plan import (
    Assignment,
    Confirmation,
    Node,
    Plan,
    Result,
    State,
    Status,
)
from annotator_app.core.reduction.stimulus import Stimulus, family, route


@dataclass
class Progress:
    """A strategy's own reading of the evidence."""

    verdict: Callable[[Stimulus], bool | None]
    found: dict[Stimulus, float] = field(default_factory=dict)  # with P(minimal)
    open: list[Stimulus] = field(default_factory=list)  # nodes that it is working on
    places: dict[Stimulus, int] = field(default_factory=dict)
    waiting: bool = False


@dataclass(frozen=True)
class Strategy(ABC):
    """A pure function from evidence to a plan.

    It keeps no state, so a restart, a late answer or a changed verdict needs no repair: the plan
    is simply worked out again.
    """

    root: Stimulus
    settings: Settings
    #: Whether the answers that steer the search come from panels of a size fixed in advance.
    fixed_panels: ClassVar[bool]

    @abstractmethod
    def progress(self, evidence: Evidence) -> Progress: ...

    def children(self, parent: Stimulus) -> list[Stimulus]:
        return [child for _, child in family(parent, self.settings.rules)]

    def plan(self, evidence: Evidence) -> Plan:
        progress = self.progress(evidence)
        confirming = sorted(evidence.confirming, key=lambda stimulus: stimulus.key)
        confirmations = {result: self._confirmation(result, evidence) for result in confirming}
        panels = [node for result in confirming for node in (result, *self.children(result))]
        lacking = self.lacking(panels, evidence.panel)
        places = {Assignment(node, "confirm"): count for node, count in lacking.items()}
        places |= {Assignment(node, "search"): count for node, count in progress.places.items()}
        status: Status = "running"
        if not places:
            waiting = progress.waiting or "pending" in confirmations.values()
            status = "waiting" if waiting else self._ending(progress)
        rules = self.settings.rules
        return Plan(
            status=status,
            places=places,
            results=[
                Result(stimulus, stimulus.kind(rules), chance, confirmations.get(stimulus))
                for stimulus, chance in progress.found.items()
            ],
            confirmations=confirmations,
            lay_out=lambda: self._lay_out(evidence, progress, panels),
        )

    def offers(self, evidence: Evidence, count: int) -> list[Assignment]:
        """Where the next `count` people would go, all at once, as far as they are of use."""
        offers: list[Assignment] = []
        while queue := self.plan(evidence).queue()[: count - len(offers)]:
            offers += queue
            for stimulus, purpose in queue:
                evidence = evidence.adding(stimulus, Tally(in_flight=1), purpose)
        return offers

    def lacking(
        self, nodes: Iterable[Stimulus], tally: Callable[[Stimulus], Tally]
    ) -> dict[Stimulus, int]:
        """How many more people each node needs for a full panel."""
        counts = ((node, self.settings.panel - tally(node).asked) for node in nodes)
        return {node: count for node, count in counts if count > 0}

    def _ending(self, progress: Progress) -> Status:
        if progress.found:
            return "done"
        return "root_unrecognised" if progress.verdict(self.root) is False else "exhausted"

    def _confirmation(self, result: Stimulus, evidence: Evidence) -> Confirmation:
        """Confirmed if a fresh panel recognises the result, and none recognises a child."""
        own, *children = (
            evidence.panel(node).verdict(self.settings.panel, self.settings.threshold)
            for node in (result, *self.children(result))
        )
        if own is None or None in children:
            return "pending"
        return "confirmed" if own and not any(children) else "refuted"

    def refuted(self, evidence: Evidence) -> frozenset[Stimulus]:
        results = evidence.confirming
        return frozenset(
            node for node in results if self._confirmation(node, evidence) == "refuted"
        )

    def _lay_out(
        self, evidence: Evidence, progress: Progress, panels: list[Stimulus]
    ) -> dict[Stimulus, Node]:
        asked = [node for node, tally in evidence.tallies.items() if tally.asked]
        shown = {*asked, *progress.open, *panels, *evidence.pruned, *evidence.extended}
        nodes: dict[Stimulus, Node] = {}
        for stimulus, (parent, cut) in self._link(shown, progress).items():
            depth = nodes[parent].depth + 1 if parent else 0
            state = self._state(stimulus, evidence, progress)
            nodes[stimulus] = Node(state, parent, cut, depth)
        return nodes

    def _state(self, stimulus: Stimulus, evidence: Evidence, progress: Progress) -> State:
        if stimulus in evidence.pruned:
            return "pruned"
        if stimulus in progress.found and self._confirmation(stimulus, evidence) != "refuted":
            return "minimal"
        if not evidence.tally(stimulus).asked + evidence.panel(stimulus).asked:
            return "untested"
        fresh = evidence.panel(stimulus).verdict(self.settings.panel, self.settings.threshold)
        verdict = progress.verdict(stimulus) if fresh is None else fresh  # As the rate beside it.
        return "open" if verdict is None else "recognised" if verdict else "unrecognised"

    def _link(
        self, stimuli: Iterable[Stimulus], progress: Progress
    ) -> dict[Stimulus, tuple[Stimulus | None, str | None]]:
        """Give each stimulus one parent, filling in the steps that the search jumped over.

        Where the DAG offers several, a result is preferred, so that its family stays together,
        then a recognised parent.
        """
        rules = self.settings.rules
        links: dict[Stimulus, tuple[Stimulus | None, str | None]] = {self.root: (None, None)}
        offers: dict[Stimulus, list[tuple[Stimulus, str]]] = {}

        def attach(stimulus: Stimulus, parent: Stimulus | None, cut: str | None) -> None:
            links.setdefault(stimulus, (parent, cut))
            for child_cut, child in family(stimulus, rules):
                offers.setdefault(child, []).append((stimulus, child_cut))

        def merit(offer: tuple[Stimulus, str]) -> tuple[bool, bool]:
            return offer[0] in progress.found, progress.verdict(offer[0]) is True

        attach(self.root, None, None)
        for stimulus in sorted({*stimuli} - {self.root}, key=_largest_first):
            if stimulus in offers:
                attach(stimulus, *max(offers[stimulus], key=merit))
                continue
            for step in sorted(links, key=_largest_first, reverse=True):
                if cuts := route(step, stimulus, rules):
                    for cut in cuts:
                        parent, step = step, step.children(rules)[cut]
                        attach(step, parent, cut)
                    break
        return links


def _largest_first(stimulus: Stimulus) -> tuple[int, int, str]:
    """An order in which every parent comes before its children."""
    return -stimulus.side, -len(stimulus.frames), stimulus.key
