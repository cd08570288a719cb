"""Send each person to the stimulus where one more answer is worth most.

The search keeps one belief about the whole DAG. From the recognised node that is most likely to be
minimal it walks down for as long as a child is probably recognised, jumping over levels that need
no test. The next person goes to the node where the walk stops, or to one of its children. A node
that turns out unrecognised stops being a candidate, which is all that backing up takes.
"""

from collections import Counter
from functools import cached_property
from operator import attrgetter

from annotator_app.core.reduction.evidence import NO_ANSWERS, Evidence, Tally
from annotator_app.core.reduction.outlook import Outlook, outlook_for
from annotator_app.core.reduction.stimulus import Stimulus, family, is_temporal, route
from annotator_app.core.reduction.strategy import Progress, Strategy

MOST_IN_FLIGHT = 30  # beyond this, an arrival would be sent out on stale news
DECIDED = 0.9  # how sure the tree must be to call a node recognised, or not

GO_DOWN = 0.55  # P(recognised) at which the walk takes a child
LONGEST_JUMP = 3  # untested levels in one walk
PREFER_DROP, PREFER_SCALE = 0.35, 0.05  # added to P(recognised) in choosing that child
INFORMATION = 0.17  # Fisher information of one answer about a margin near the threshold

LEAST_ON_RESULT, LEAST_ON_EACH = 8, 3  # answers: no result rests on the model alone
# A result must reach P(minimal) >= SURE - answers spent / PATIENCE. Answers about its own family
# count in full, and others at ELSEWHERE.
SURE, PATIENCE, ELSEWHERE = 0.98, 850.0, 0.6
# The model is too sure of crowds unlike those it was fitted to, as people will be. A result's odds
# are multiplied by this, measured on the held-out crowds, when it is reported. It steers nothing.
MODESTY = 0.7

_by_key = attrgetter("key")


class AdaptiveStrategy(Strategy):
    fixed_panels = False

    def progress(self, evidence: Evidence) -> Progress:
        search = _Search(self, evidence)
        targets = [search.pursue(self.root, self.settings.results)]
        targets += [search.pursue(start, 1) for start in sorted(evidence.extended, key=_by_key)]
        progress, total = search.progress, search.total
        progress.open = [target for target in targets if target]
        if progress.open and total.in_flight < MOST_IN_FLIGHT:
            progress.places = {min(progress.open, key=lambda n: evidence.tally(n).in_flight): 1}
        progress.waiting |= total.in_flight > 0 or (total.ungraded > 0 and not progress.found)
        return progress


class _Search:
    """One reading of the evidence."""

    def __init__(self, strategy: AdaptiveStrategy, evidence: Evidence) -> None:
        self.root, self.settings = strategy.root, strategy.settings
        self.children = strategy.children
        self.pruned = evidence.pruned
        self.tallies = {node: tally for node, tally in evidence.tallies.items() if any(tally)}
        self.total = Tally(*map(sum, zip(NO_ANSWERS, *self.tallies.values(), strict=True)))
        # A full fresh panel is evidence too. A result that it refutes is never a result again.
        self.refuted = strategy.refuted(evidence)
        self.panel_verdicts = {
            node: evidence.panel(node).verdict(self.settings.panel, self.settings.threshold)
            for result in self.refuted
            for node in (result, *self.children(result))
        }
        for node in evidence.panels:
            if any(pooled := evidence.pooled(node, self.settings.panel)):
                self.tallies[node] = pooled
        self.tested = tuple(sorted({self.root, *self.tallies}, key=_by_key))
        # Ungraded answers are mostly wrong, so leaving them out would flatter every node.
        self.expected = self._outlook(evidence.queue_right)
        self.progress = Progress(self.verdict)
        self.claimed: list[Stimulus] = []
        self.taken: set[Stimulus] = set()  # Known to be like a claimed result, or below one.
        self.compared: Counter[Stimulus] = Counter()  # With how many of the claimed, so far.

    def tally(self, node: Stimulus) -> Tally:
        return self.tallies.get(node, NO_ANSWERS)

    def outlook(self, share_right: float, *, except_for: Stimulus | None = None) -> Outlook:
        """The belief if that share of the ungraded answers is right (and none of one node's)."""
        return self._outlook(share_right, except_for) if self.total.ungraded else self.expected

    def _outlook(self, share_right: float, except_for: Stimulus | None = None) -> Outlook:
        counts = []
        for node in self.tested:
            right, wrong, ungraded, _ = self.tallies.get(node, NO_ANSWERS)
            accepted = ungraded * share_right if ungraded and node != except_for else 0
            counts.append((right + accepted, wrong + ungraded - accepted))
        return outlook_for(self.root, self.settings, self.tested, tuple(counts))

    @cached_property
    def extremes(self) -> tuple[Outlook, Outlook]:
        return self.outlook(0.0), self.outlook(1.0)

    def verdict(self, node: Stimulus) -> bool | None:
        low, high = (outlook.chance(node) for outlook in self.extremes)
        if high < 1 - DECIDED or (node == self.root and self.hopeless(node, high)):
            return False
        return True if low > DECIDED else None

    def hopeless(self, start: Stimulus, chance: float) -> bool:
        """Giving up costs the whole search, so it takes much more than an ordinary verdict."""
        answered = self.tally(start).answered
        return (answered >= 20 and chance < 0.01) or (answered >= 150 and chance <= 0.5)

    def pursue(self, start: Stimulus, wanted: int) -> Stimulus | None:
        """Collect results below `start`. Gives the node to ask about, if more are needed."""
        if self.is_pruned(start):
            return None
        if self.tally(start).asked < LEAST_ON_EACH:
            return start
        for _ in range(wanted):
            focus = self.focus(start)
            if focus is None:
                return self.long_shot(start)
            if not self.sure_enough(focus, self.expected):
                return self.most_telling(focus)
            if unheard := self.unheard(focus):
                return min(unheard, key=lambda node: self.tally(node).in_flight)
            self.claim(focus)
        return None

    def focus(self, start: Stimulus) -> Stimulus | None:
        """The node below `start` that is the best bet for a minimal video."""
        dead_ends: set[Stimulus] = set()
        for node in self.expected.minimal:
            if end := self.descend(node, start, LONGEST_JUMP, dead_ends):
                return end
        return None

    def long_shot(self, start: Stimulus) -> Stimulus | None:
        """With no candidate left: a doubted start, or a doubted child of a recognised node."""
        chance = self.expected.chance
        if chance(start) <= 0.5:
            return None if self.hopeless(start, chance(start)) else start
        parents = (n for n in self.tested if chance(n) > 0.5 and self.allowed(n, start))
        children = [
            child
            for parent in parents
            for child in self.children(parent)
            if 0.02 < chance(child) <= GO_DOWN and self.allowed(child, start)
            if self.tally(child).asked < self.settings.panel
        ]
        return max(children, key=chance, default=None)

    def is_below(self, node: Stimulus, top: Stimulus) -> bool:
        return top == self.root or route(top, node, self.settings.rules) is not None

    def is_pruned(self, node: Stimulus) -> bool:
        return any(self.is_below(node, top) for top in self.pruned)

    def allowed(self, node: Stimulus, start: Stimulus) -> bool:
        return not self.is_taken(node) and not self.is_pruned(node) and self.is_below(node, start)

    def is_taken(self, node: Stimulus) -> bool:
        if node not in self.taken:
            new, self.compared[node] = self.claimed[self.compared[node] :], len(self.claimed)
            if not any(_alike(node, result) or self.is_below(node, result) for result in new):
                return False
            self.taken.add(node)
        return True

    def is_refuted(self, node: Stimulus) -> bool:
        """Whether the panels that refuted a result would refute this node too."""
        verdict = self.panel_verdicts.get
        contradicted = verdict(node) is False or any(map(verdict, self.children(node)))
        return contradicted or any(_alike(node, result) for result in self.refuted)

    def descend(
        self, node: Stimulus, start: Stimulus, jumps: int, dead_ends: set[Stimulus]
    ) -> Stimulus | None:
        """Walk down while a child is probably recognised. None if no way ends on a new bet."""
        if node in dead_ends or not self.allowed(node, start):
            return None
        likely = self.likely_children(node) if jumps else []
        if not likely:
            return None if self.is_refuted(node) else node
        for child in likely:
            if end := self.descend(child, start, jumps - (child not in self.tallies), dead_ends):
                return end
        dead_ends.add(node)
        return None

    def likely_children(self, node: Stimulus) -> list[Stimulus]:
        """Those that are probably recognised, best first."""
        cuts = family(node, self.settings.rules)
        estimates = self.expected.estimates([child for _, child in cuts])
        merits = {
            child: chance + _preference(cut, child)
            for (cut, child), (chance, _) in zip(cuts, estimates, strict=True)
            if chance > GO_DOWN or child in self.claimed
        }
        return sorted(merits, key=merits.__getitem__, reverse=True)

    def askable(self, focus: Stimulus) -> list[Stimulus]:
        return [node for node in (focus, *self.children(focus)) if node not in self.pruned]

    def sure_enough(self, node: Stimulus, outlook: Outlook) -> bool:
        """The bar sinks as answers are spent, since a rate near the threshold never settles."""
        here = sum(self.tally(member).answered for member in self.askable(node))
        tries = len(self.claimed) + len(self.refuted) + 1
        elsewhere = max(0.0, self.total.answered / tries - here)
        bar = SURE - (here + ELSEWHERE * elsewhere) / PATIENCE
        return node in outlook.minimal and outlook.minimal[node] >= bar

    def unheard(self, focus: Stimulus) -> list[Stimulus]:
        return [
            node
            for node in self.askable(focus)
            if self.tally(node).answered < (LEAST_ON_RESULT if node == focus else LEAST_ON_EACH)
        ]

    def most_telling(self, focus: Stimulus) -> Stimulus:
        """Of a node and its children, the one whose next answer should remove the most doubt.

        That is p(1 - p), times the share of the margin's variance that one more answer removes
        after those in flight.
        """
        if self.tally(focus).asked < LEAST_ON_EACH:
            return focus
        nodes = self.askable(focus)
        worths = []
        for node, (chance, variance) in zip(nodes, self.expected.estimates(nodes), strict=True):
            share, coming = variance * INFORMATION, self.tally(node).in_flight + 1
            worths.append(chance * (1 - chance) * share / (1 + share * coming) ** 2)
        return nodes[worths.index(max(worths))]

    def claim(self, node: Stimulus) -> None:
        """Report a result only if it stands whichever way the ungraded answers go."""
        outlooks = [self.outlook(0.0), self.outlook(1.0, except_for=node)]
        if all(self.stands(node, outlook) for outlook in outlooks):
            chance = min(outlook.minimal[node] for outlook in outlooks)
            self.progress.found[node] = MODESTY * chance / (MODESTY * chance + 1 - chance)
        else:
            self.progress.waiting = True
        self.claimed.append(node)

    def stands(self, node: Stimulus, outlook: Outlook) -> bool:
        if outlook is self.expected:
            return True
        best_child = max(map(outlook.chance, self.children(node)), default=0.0)
        on_the_edge = outlook.chance(node) > 0.5 and best_child <= GO_DOWN
        return on_the_edge and self.sure_enough(node, outlook)


def _preference(cut: str, child: Stimulus) -> float:
    """Among children that are about as safe, take the cut that removes most."""
    if is_temporal(cut):
        return PREFER_DROP if len(child.frames) > 1 else 0.0
    return PREFER_SCALE if cut == "scale" else 0.0


def _alike(one: Stimulus, other: Stimulus) -> bool:
    """Whether two stimuli differ by less than a pixel, as two orders of the same cuts can."""
    gaps = (one.x - other.x, one.y - other.y, one.extent - other.extent)
    close = max(map(abs, gaps)) < one.pitch and abs(one.side - other.side) <= 1
    return close and one.frames == other.frames
