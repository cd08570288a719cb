"""The belief, read off for the part of the DAG that a search has reached."""

from functools import cache, lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from annotator_app.core.reduction.belief import Belief, Counts
from annotator_app.core.reduction.evidence import Settings
from annotator_app.core.reduction.stimulus import Rules, Stimulus, family


class Outlook:
    """P(recognised) for any stimulus, and P(minimal) for the tested ones that probably are."""

    def __init__(
        self, root: Stimulus, settings: Settings, tested: tuple[Stimulus, ...], counts: Counts
    ) -> None:
        with _libraries().limit(limits=1):  # A second thread only spins, and slows the server.
            self._belief = Belief(root, tested, counts, settings.threshold)
            chance, variance = self._belief.of_tested
            likely = np.flatnonzero(chance > 0.5)
            fringe, self._rows, children = _neighbourhood(tested, tuple(likely), settings.rules)
            if fringe:
                beyond = self._belief.predict(fringe)
                chance = np.concatenate([chance, beyond.chance])
                variance = np.concatenate([variance, beyond.variance])
        self._chance, self._variance = chance.tolist(), variance.tolist()
        self._further: dict[Stimulus, tuple[float, float]] = {}
        # P(minimal) = P(it is recognised) x Π P(a child is not); the last row pads small families.
        minimal = chance[likely] * np.append(1 - chance, 1.0)[children].prod(axis=1)
        order = np.argsort(-minimal, kind="stable")
        self.minimal = {tested[likely[row]]: float(minimal[row]) for row in order}

    def estimates(self, stimuli: list[Stimulus]) -> list[tuple[float, float]]:
        """P(recognised) and the variance of the margin, for each stimulus."""
        rows = [self._rows.get(stimulus) for stimulus in stimuli]
        far = [stimulus for stimulus, row in zip(stimuli, rows, strict=True) if row is None]
        if unknown := tuple(stimulus for stimulus in far if stimulus not in self._further):
            chance, variance = (values.tolist() for values in self._belief.predict(unknown))
            self._further.update(zip(unknown, zip(chance, variance, strict=True), strict=True))
        return [
            self._further[stimulus] if row is None else (self._chance[row], self._variance[row])
            for stimulus, row in zip(stimuli, rows, strict=True)
        ]

    def chance(self, stimulus: Stimulus) -> float:
        return self.estimates([stimulus])[0][0]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


#: Sending a person out changes no count, so most plans can reuse the last outlook.
outlook_for = lru_cache(maxsize=8)(Outlook)


@lru_cache(maxsize=8)
def _neighbourhood(
    tested: tuple[Stimulus, ...], parents: tuple[int, ...], rules: Rules
) -> tuple[tuple[Stimulus, ...], dict[Stimulus, int], np.ndarray]:
    """The untested children of some tested stimuli, a row for every stimulus, and each family's."""
    rows = {stimulus: row for row, stimulus in enumerate(tested)}
    families = [
        [rows.setdefault(child, len(rows)) for _, child in family(tested[parent], rules)]
        for parent in parents
    ]
    children = np.full((len(parents), max(map(len, families), default=0)), -1)
    for row, members in enumerate(families):
        children[row, : len(members)] = members
    return tuple(rows)[len(tested) :], rows, children
