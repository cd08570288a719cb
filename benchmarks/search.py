"""Answers that the adaptive search needs, against the paper's protocol, on simulated crowds."""

import argparse
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from rich.console import Console
from rich.table import Table

from annotator_app.core.reduction import (
    Settings,
    Simulation,
    Stimulus,
    is_temporal,
    make_strategy,
    simulate,
)
from annotator_app.core.reduction.crowds import FAMILIES, HELD_OUT, Crowd, make_crowd
from annotator_app.core.reduction.evidence import Evidence, Tally
from benchmarks.report import Report

FIRST_SEED = 1_000_000  # The strategy's constants were fitted on seeds below this.
SETTINGS = Settings()


@dataclass(frozen=True)
class Ending:
    """One search, judged against its crowd's true rates. A search that gave up is not right."""

    asked: int
    right: bool = False
    side: float = np.nan
    frames: float = np.nan
    probability: float = np.nan


@dataclass(frozen=True)
class World:
    family: str
    paper: Ending
    adaptive: Ending
    confirmed: Ending
    passed: bool  # whether the fresh panels confirmed the adaptive result
    paper_rates: tuple[float, float, float]  # minimal, spatial and temporal, as measured


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench search", description=__doc__)
    parser.add_argument("--worlds", type=int, default=100, help="for each crowd (default 100)")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + options.worlds)
    cases = [(family, seed) for family in FAMILIES for seed in seeds]
    with ProcessPoolExecutor(options.processes) as pool:
        worlds = list(pool.map(_run_world, *zip(*cases, strict=True), chunksize=10))

    _print_table(worlds)
    report = Report()
    _compare(report, "All crowds", worlds)
    _compare(report, "Held-out crowds", [world for world in worlds if world.family in HELD_OUT])
    _confirmation(report, worlds)
    measured = np.nanmean([world.paper_rates for world in worlds], axis=0)
    published = ("minimal (published: 0.71)", "spatial (0.28)", "temporal (0.16)")
    for name, rate in zip(published, measured, strict=True):
        report.figure(f"Calibration: rate, {name}", rate)
    report.figure("Calibration: side (20.3)", _mean(worlds, "paper", "side"), "px")
    times = _choosing_times()
    report.figure("Choosing the next node: median", np.median(times), "ms")
    report.figure(
        "Choosing the next node: 99th percentile", np.quantile(times, 0.99), "ms", at_most=10
    )
    return report.exit_code


def _root(seed: int) -> Stimulus:
    return Stimulus(0, 0, 50, 50, tuple(range((3, 2, 3, 4, 3, 5)[seed % 6])))


def _run_world(family: str, seed: int) -> World:
    root = _root(seed)
    crowd = make_crowd(family, root, seed)
    paper = simulate(root, crowd, "paper", seed=seed)
    confirmed = simulate(root, crowd, "adaptive", seed=seed, confirm=True)
    assert confirmed.unconfirmed
    endings = [_judge(search, crowd) for search in (paper, confirmed.unconfirmed, confirmed)]
    passed = "confirmed" in confirmed.plan.confirmations.values()
    return World(family, endings[0], endings[1], endings[2], passed, _measured_rates(paper))


def _judge(search: Simulation, crowd: Crowd) -> Ending:
    if not search.minimal:
        return Ending(search.asked)
    [result] = search.plan.results
    found = result.stimulus
    right = crowd.is_minimal(found, SETTINGS)
    return Ending(search.asked, right, found.side, len(found.frames), result.probability)


def _measured_rates(search: Simulation) -> tuple[float, float, float]:
    if not search.minimal or search.plan.results[0].kind != "minimal":
        return np.nan, np.nan, np.nan
    [found] = search.minimal

    def children(temporal: bool) -> float:
        chosen = (c for cut, c in found.children().items() if is_temporal(cut) == temporal)
        return fmean(search.evidence.tally(child).bounds[0] for child in chosen)

    return search.evidence.tally(found).bounds[0], children(False), children(True)


def _mean(worlds: Sequence[World], search: str, measure: str) -> float:
    return float(np.nanmean([getattr(getattr(world, search), measure) for world in worlds]))


def _print_table(worlds: Sequence[World]) -> None:
    columns = ("Crowd", "Answers", "Ratio", "Truly minimal", "Side", "Frames")
    table = Table(*columns, title="Simulated crowds: paper / adaptive (* never tuned on)", box=None)
    for family in (*FAMILIES, "all"):
        group = [world for world in worlds if family in (world.family, "all")]
        answers, right, side, frames = (
            (_mean(group, "paper", measure), _mean(group, "adaptive", measure))
            for measure in ("asked", "right", "side", "frames")
        )
        table.add_row(
            family + "*" * (family in HELD_OUT),
            "{:,.0f} / {:.0f}".format(*answers),
            f"{answers[0] / answers[1]:.1f}",
            "{:.0%} / {:.0%}".format(*right),
            "{:.1f} / {:.1f}".format(*side),
            "{:.2f} / {:.2f}".format(*frames),
        )
    Console().print(table, "")


def _compare(report: Report, name: str, worlds: Sequence[World]) -> None:
    def ratio(measure: str) -> float:
        return _mean(worlds, "adaptive", measure) / _mean(worlds, "paper", measure)

    gain = 100 * (_mean(worlds, "adaptive", "right") - _mean(worlds, "paper", "right"))
    report.figure(
        f"{name}: fewer answers ({len(worlds)} worlds)", 1 / ratio("asked"), "x", at_least=5
    )
    report.figure(f"{name}: truly minimal, above the paper's", gain, "points", at_least=0)
    report.figure(f"{name}: side, of the paper's", ratio("side"), "x", at_most=1.1)
    report.figure(f"{name}: frames, of the paper's", ratio("frames"), "x", at_most=1.1)
    report.figure(
        f"{name}: stated probability", 100 * _mean(worlds, "adaptive", "probability"), "%"
    )
    report.figure(f"{name}: truly minimal", 100 * _mean(worlds, "adaptive", "right"), "%")


def _confirmation(report: Report, worlds: Sequence[World]) -> None:
    asked = _mean(worlds, "confirmed", "asked")
    passed = [world for world in worlds if world.passed]
    for name, value, unit in (
        ("answers", asked, ""),
        ("fewer answers", _mean(worlds, "paper", "asked") / asked, "x"),
        ("truly minimal", 100 * _mean(worlds, "confirmed", "right"), "%"),
        ("results that the panels confirm", 100 * len(passed) / len(worlds), "%"),
        ("truly minimal among those", 100 * _mean(passed, "adaptive", "right"), "%"),
    ):
        report.figure(f"With confirmation: {name}", value, unit)


def _choosing_times() -> list[float]:
    """CPU milliseconds for each choice of one search a crowd, with a new answer before each."""
    times = []
    for seed, family in enumerate(FAMILIES, start=FIRST_SEED):
        crowd = make_crowd(family, _root(seed), seed)
        strategy, evidence = make_strategy("adaptive", _root(seed)), Evidence()
        while True:
            start = time.thread_time()
            place = strategy.plan(evidence).next
            times.append(1000 * (time.thread_time() - start))
            if place is None:
                break
            right = crowd(place.stimulus)
            evidence = evidence.adding(place.stimulus, Tally(int(right), int(not right)))
    return times
