"""The Python calls that need no server."""

import time
from functools import partial
from itertools import pairwise
from statistics import median

import numpy as np

from annotator_app.core.reduction import Settings, Stimulus, simulate
from annotator_app.core.reduction.crowds import make_crowd
from annotator_app.core.segmentation import alpha_expansion
from benchmarks.features.bench import Bench

ROOT, LABELS = Stimulus(0, 0, 50, 50, (0, 1, 2, 3)), 44


def measure(bench: Bench) -> None:
    _expansion(10)()  # Numba compiles, or reads its cache.
    grids = {side * side: _expansion(side) for side in (50, 160)}
    bench.growth.compare(f"`alpha_expansion`, {LABELS} labels", "nodes", grids)

    runs = [_answer_times("paper", Settings(results=results)) for results in (2, 40)]
    bench.growth.judge("`simulate`, paper", "answers", {len(t): t[-1] - t[0] for t in runs})
    times = _answer_times("adaptive", Settings(results=20))
    late = [1e3 * (b - a) for a, b in pairwise(times[-len(times) // 10 :])]
    bench.report.figure(f"`simulate`, adaptive: {len(times):,} answers", times[-1] - times[0], "s")
    bench.report.figure("  a choice in its last tenth, median", median(late), "ms", at_most=10)


def _answer_times(strategy: str, settings: Settings) -> list[float]:
    """When each answer of a simulated search was asked for."""
    crowd, times = make_crowd("steep", ROOT, 11), []

    def judge(stimulus: Stimulus) -> bool:
        times.append(time.perf_counter())
        return crowd(stimulus)

    simulate(ROOT, judge, strategy, settings=settings)
    return times


def _expansion(side: int) -> partial[np.ndarray]:
    """A square grid of noisy patches, each of one label, under a Potts model."""
    rng, ids = np.random.default_rng(0), np.arange(side * side).reshape(side, side)
    truth = rng.integers(LABELS, size=(side // 10, side // 10)).repeat(10, 0).repeat(10, 1)
    unary = rng.uniform(0, 3, (side * side, LABELS)) + (truth.reshape(-1, 1) != np.arange(LABELS))
    starts = np.concatenate([ids[:, :-1], ids[:-1]], axis=None)
    ends = np.concatenate([ids[:, 1:], ids[1:]], axis=None)
    edges = np.column_stack([starts, ends])
    return partial(alpha_expansion, unary, edges, np.full(len(edges), 0.5), 1 - np.eye(LABELS))
