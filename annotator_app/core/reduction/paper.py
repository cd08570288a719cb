"""The protocol of Ben-Yosef, Kreiman and Ullman: a fixed panel on each child in turn."""

import math

from annotator_app.core.reduction.evidence import Evidence, chance_above
from annotator_app.core.reduction.stimulus import Stimulus
from annotator_app.core.reduction.strategy import Progress, Strategy


class PaperStrategy(Strategy):
    """Follow the best recognised child, or every one, until a node has none."""

    fixed_panels = True

    def progress(self, evidence: Evidence) -> Progress:
        walk = _Walk(self, evidence)
        for start in (self.root, *sorted(evidence.extended, key=lambda node: node.key)):
            walk.begin(start)
        progress = walk.progress
        progress.places = self.lacking(progress.open, evidence.tally)
        return progress


class _Walk:
    """One depth-first pass over what is known, which stops wherever more answers are needed."""

    def __init__(self, strategy: PaperStrategy, evidence: Evidence) -> None:
        self.children = strategy.children
        self.root = strategy.root
        self.settings = strategy.settings
        self.evidence = evidence
        self.progress = Progress(self.verdict)
        self.seen: set[Stimulus] = set()
        self.goal = 0

    def verdict(self, node: Stimulus) -> bool | None:
        return self.evidence.tally(node).verdict(self.settings.panel, self.settings.threshold)

    def begin(self, start: Stimulus) -> None:
        """Search from the root, or from a node that the researcher extended, recognised or not."""
        if start in self.evidence.pruned:
            return
        if self.verdict(start) is None:
            self.wait_for([start])
        elif self.verdict(start) or start in self.evidence.extended:
            wanted = self.settings.results if start == self.root else 1
            self.goal = len(self.progress.found) + wanted
            self.visit(start)

    def wait_for(self, nodes: list[Stimulus]) -> None:
        self.progress.open += nodes
        self.progress.waiting = True

    def visit(self, node: Stimulus) -> bool:
        """Search below a node. True if the walk should go on to its siblings afterwards."""
        if node in self.seen:
            return True
        self.seen.add(node)
        verdicts = {child: self.verdict(child) for child in self.children(node)}
        if self.verdict(node) and all(verdict is False for verdict in verdicts.values()):
            self.progress.found[node] = self.chance_minimal(node)
            return len(self.progress.found) < self.goal
        live = [
            child
            for child, verdict in verdicts.items()
            if verdict is not False and child not in self.evidence.pruned
        ]
        if self.settings.follow == "best":
            return self.visit_best_first(live)
        for child in live:
            if verdicts[child]:
                self.visit(child)
            else:
                self.wait_for([child])
        return True

    def visit_best_first(self, children: list[Stimulus]) -> bool:
        while children:
            best = self.best_of(children)
            if best is None:
                self.wait_for(children)
                return False
            if not self.visit(best):
                return False
            children.remove(best)
        return True

    def best_of(self, children: list[Stimulus]) -> Stimulus | None:
        """The child with the highest rate (the first, in a tie), unless grading could change it."""
        tallies = [self.evidence.tally(child) for child in children]
        if any(tally.answered < self.settings.panel for tally in tallies):
            return None
        lows, highs = zip(*(tally.bounds for tally in tallies), strict=True)
        best = lows.index(max(lows))
        beats_earlier = all(high < lows[best] for high in highs[:best])
        beats_later = all(high <= lows[best] for high in highs[best + 1 :])
        recognised = lows[best] > self.settings.threshold
        return children[best] if recognised and beats_earlier and beats_later else None

    def chance_minimal(self, node: Stimulus) -> float:
        """Independent flat priors, with every ungraded answer counted against the result."""
        threshold, panel = self.settings.threshold, self.settings.panel
        own, *children = (self.evidence.pooled(n, panel) for n in (node, *self.children(node)))
        return chance_above(own.right, own.wrong + own.ungraded, threshold) * math.prod(
            1 - chance_above(child.right + child.ungraded, child.wrong, threshold)
            for child in children
        )
