"""Praxino beside Label Studio: the same work, in one run, each on its defaults."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.peers import tasks
from benchmarks.peers.label_studio import LabelStudio, install
from benchmarks.peers.praxino import Praxino
from benchmarks.report import Report

PARTS = {"start": tasks.starting, "editor": tasks.editing, "api": tasks.scripting}
# Each figure's unit, and how many times better Praxino is to be.
TARGETS = {
    "first start": ("s", 5),
    "warm start": ("s", 2),
    "idle memory": ("MB", 2),
    "editor's JavaScript": ("MB", 20),
    "open with 50 tracks": ("ms", 3),
    "step, p95": ("ms", 2),
    "random seek, p95": ("ms", 2),
    "saves, 8 clients": ("a second", 5),
    "list 100 of 1,000": ("ms", 3),
    "import 1,000 tracks": ("s", 2),
    "export, interpolated": ("s", 5),
    "export, peak memory": ("MB", 5),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench peers", description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    only = parser.parse_args().only
    install()
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        products = [kind(Path(scratch, kind.__name__)) for kind in (LabelStudio, Praxino)]
        for part in [PARTS[only]] if only else PARTS.values():
            theirs, ours = (part(product) for product in products)
            for name, value in ours.items():
                _compare(report, name, theirs[name], value)
    return report.exit_code


def _compare(report: Report, name: str, theirs: float, ours: float) -> None:
    if name == tasks.WRONG_FRAMES:
        report.figure(f"{name} (Label Studio: {theirs:.0f})", ours, f"of {tasks.MOVES}", at_most=0)
        return
    unit, target = TARGETS[name]
    ratio = ours / theirs if unit == "a second" else theirs / ours
    report.figure(f"{name}: {theirs:.4g} and {ours:.4g} {unit}", ratio, "x", at_least=target)
