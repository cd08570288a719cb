"""Send each person to the stimulus where one more answer is worth most.

The search keeps one belief about the whole DAG. From the recognised node that is most likely to be
minimal it walks down for as long as a child is probably recognised, jumping over levels that need
no test. The next person goes to the node where it stops, or to one of its children. A node that
turns out unrecognised simply stops being a candidate, which is all that backing up takes.
"""

import math
from functools import cached_property

from annotator_app.core.reduction.evidence import NO_ANSWERS, Evidence, Tally
from annotator_app.core.reduction.outlook import Outlook, outlook_for
from annotator_app.core.reduction.stimulus import Stimulus, family, is_temporal, route
from annotator_app.core.reduction.strategy import Progress, Strategy

WAVE = 10  # people worth recruiting at once
MOST_IN_FLIGHT = 30  # beyond this, an arrival would be sent out on stale news
DECIDED = 0.9  # how sure the tree must be to call a node recognised, or not
LEAST_ON_RESULT, LEAST_ON_CHILD = 8, 2  # no result rests on the model alone
GO_DOWN = 0.6
LONGEST_JUMP = 3
PREFER_DROP, PREFER_SCALE = 0.15, 0.05
SURE, PATIENCE, FAMILY_SHARE = 1.0, 1000.0, 0.3
NEW_NODE = 0.5
POWER = 1.0
RESTLESS = 0.001
FLIGHT = 0.1
GAINP = 0.5
OWN_BONUS = 1.0
INFORMATION = 0.17


class AdaptiveStrategy(Strategy):
    fixed_panels = False

    def progress(self, evidence: Evidence) -> Progress:
        search = _Search(self, evidence)
        targets = [search.pursue(self.root, self.settings.results)]
        targets += [search.pursue(start, 1) for start in sorted(evidence.extended, key=_key)]
        progress = search.progress
        progress.open = [target for target in targets if target]
        total = search.total
        if progress.open and total.in_flight < MOST_IN_FLIGHT:
            progress.places = {min(progress.open, key=lambda n: evidence.tally(n).in_flight): 1}
            progress.wanted = max(0, WAVE - total.in_flight)
        progress.waiting |= total.in_flight > 0 or (total.ungraded > 0 and not progress.found)
        return progress


class _Search:
    """One reading of the evidence."""

    def __init__(self, strategy: AdaptiveStrategy, evidence: Evidence) -> None:
        self.root, self.settings = strategy.root, strategy.settings
        self.children = strategy.children
        self.evidence = evidence
        self.tallies = {node: tally for node, tally in evidence.tallies.items() if any(tally)}
        self.total = Tally(*map(sum, zip(NO_ANSWERS, *self.tallies.values(), strict=True)))
        for result in evidence.confirming:
            self.pool_panels([result, *self.children(result)])
        self.tested = tuple(sorted({self.root, *self.tallies}, key=_key))
        # Ungraded answers are mostly wrong, so leaving them out would flatter every node.
        self.expected = self.outlook(evidence.queue_right)
        self.progress = Progress(self.verdict)
        self.claimed: list[Stimulus] = []

    def pool_panels(self, nodes: list[Stimulus]) -> None:
        """A finished confirmation is evidence too: if it fails, the search goes on from there."""
        if all(self.evidence.panel(node).answered >= self.settings.panel for node in nodes):
            for node in nodes:
                self.tallies[node] = self.evidence.tally(node).plus(self.evidence.panel(node))

    def tally(self, node: Stimulus) -> Tally:
        return self.tallies.get(node, NO_ANSWERS)

    def outlook(self, share_right: float, *, except_for: Stimulus | None = None) -> Outlook:
        """The belief if that share of the ungraded answers is right (and none of one node's)."""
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
        if node == self.root and self.hopeless(node, high):
            return False
        return True if low > DECIDED else False if high < 1 - DECIDED else None

    def pursue(self, start: Stimulus, wanted: int) -> Stimulus | None:
        """Collect results below `start`. Gives the node to ask about, if more are needed."""
        for _ in range(wanted):
            focus = self.focus(start)
            if focus is None:
                return None
            if not self.settled(focus, self.expected):
                return self.most_telling(focus)
            self.claim(focus)
        return None

    def claim(self, node: Stimulus) -> None:
        """Report a result only if it stands whichever way the ungraded answers go."""
        outlooks = [self.outlook(0.0), self.outlook(1.0, except_for=node)]
        if all(self.settled(node, outlook) for outlook in outlooks):
            self.progress.found[node] = min(outlook.minimal[node] for outlook in outlooks)
        else:
            self.progress.waiting = True
        self.claimed.append(node)

    def focus(self, start: Stimulus) -> Stimulus | None:
        """The node below `start` that is the best bet for a minimal video."""
        if start in self.evidence.pruned:
            return None
        if self.tally(start).asked < 3:
            return start
        bets = [
            n
            for n in self.expected.minimal
            if self.expected.chance(n) > 0.5 and self.allowed(n, start)
        ]
        if bets and self.settled(bets[0], self.expected):
            return bets[0]
        if self.total.answered > 80:
            bets[:6] = sorted(
                bets[:6],
                key=lambda n: (
                    RESTLESS * sum(self.tally(c).answered for c in (n, *self.children(n)))
                    - self.expected.minimal[n] ** 0.5
                ),
            )
        for node in bets:
            if True:
                if end := self.descend(node, start):
                    return end
        chance = self.expected.chance(start)
        return start if chance <= 0.5 and not self.hopeless(start, chance) else None

    def hopeless(self, node: Stimulus, chance: float) -> bool:
        answered = self.tally(node).answered
        return (answered >= 20 and chance < 0.02) or (answered >= 100 and chance <= 0.5)

    def allowed(self, node: Stimulus, start: Stimulus) -> bool:
        rules = self.settings.rules
        if any(route(pruned, node, rules) is not None for pruned in self.evidence.pruned):
            return False
        if any(_alike(node, result) for result in self.claimed):
            return False
        return start == self.root or route(start, node, rules) is not None

    def descend(self, node: Stimulus, start: Stimulus) -> Stimulus | None:
        """Walk down while a child is probably recognised. None if only closed ways lead on."""
        jumped = 0
        while jumped < LONGEST_JUMP:
            cuts = family(node, self.settings.rules)
            estimates = self.expected.estimates([child for _, child in cuts])
            likely = {
                child: chance + _preference(cut, child)
                for (cut, child), (chance, _) in zip(cuts, estimates, strict=True)
                if chance > GO_DOWN
            }
            if not likely:
                break
            ways = [child for child in likely if self.allowed(child, start)]
            if not ways:
                return None
            node = max(ways, key=likely.__getitem__)
            jumped += node not in self.tallies
        return node

    def settled(self, node: Stimulus, outlook: Outlook) -> bool:
        """Whether a node is sure enough to be minimal. The bar sinks as answers are spent."""
        own = self.tally(node).answered
        counts = [self.tally(child).answered for child in self.children(node)]
        if own < LEAST_ON_RESULT or min(counts, default=own) < LEAST_ON_CHILD:
            return False
        spent = FAMILY_SHARE * (own + sum(counts)) + (1 - FAMILY_SHARE) * self.total.answered / (
            len(self.claimed) + 1
        )
        return outlook.minimal[node] >= SURE - spent / PATIENCE

    def most_telling(self, focus: Stimulus) -> Stimulus:
        """Of a node and its children, the one whose next answer should remove the most doubt."""
        if self.tally(focus).asked < 3:
            return focus
        nodes = [focus, *self.children(focus)]
        if self.expected.chance(focus) <= 0.5:
            return focus
        if self.expected.minimal[focus] >= SURE - 0.1 - self.total.answered * 0.75 / PATIENCE:
            for node in nodes:
                if self.tally(node).asked < (LEAST_ON_RESULT if node == focus else LEAST_ON_CHILD):
                    return node

        def worth(node: Stimulus, chance: float, variance: float) -> float:
            tally = self.tally(node)
            doubt = (chance * (1 - chance)) ** POWER
            gain = (
                variance * INFORMATION / (1 + variance * INFORMATION * (tally.in_flight + 1)) ** 2
            )
            bonus = OWN_BONUS if node == focus else 1
            return (
                doubt
                * gain**GAINP
                / (1 + FLIGHT * tally.in_flight)
                * (1 if tally.asked else NEW_NODE)
                * bonus
            )

        estimates = self.expected.estimates(nodes)
        worths = [worth(node, *estimate) for node, estimate in zip(nodes, estimates, strict=True)]
        return nodes[worths.index(max(worths))]


def _key(stimulus: Stimulus) -> str:
    return stimulus.key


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
