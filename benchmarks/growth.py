"""Time one task on a small and a large input, and judge how its time grows.

    growth = Growth(report)
    growth.compare("export coco", "videos", {50: export_few, 500: export_many})
    growth.print_table()

A task's time is a fixed cost plus work in proportion to its input, so the large input may take
at most as many times longer as it is larger. Quadratic work misses that by the same factor again.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from benchmarks.report import Report

SLACK = 1.5  # For caches that hold only the small input, and for a timer's noise.
FLOOR = 0.02  # Seconds. A shorter time is mostly noise, and counts as this.


def seconds(task: Callable[[], object]) -> float:
    started = time.perf_counter()
    task()
    return time.perf_counter() - started


@dataclass(frozen=True)
class Row:
    name: str
    unit: str
    sizes: tuple[int, int]
    times: tuple[float, float]

    @property
    def growth(self) -> float:
        """The time's growth over the input's: 1 is in proportion, and less is better."""
        (few, many), (short, long) = self.sizes, self.times
        return long / max(short, FLOOR) / (many / few)


class Growth:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.rows: list[Row] = []

    def compare(
        self,
        name: str,
        unit: str,
        tasks: Mapping[int, Callable[[], object]],
        *,
        at_most: float | None = None,
    ) -> None:
        """Run the task of each of two sizes once, the smaller first."""
        times = {size: seconds(tasks[size]) for size in sorted(tasks)}
        self.judge(name, unit, times, at_most=at_most)

    def judge(
        self, name: str, unit: str, times: Mapping[int, float], *, at_most: float | None = None
    ) -> None:
        """`times` has the seconds for each of two sizes. `at_most` limits the larger one."""
        (few, short), (many, long) = sorted(times.items())
        row = Row(name, unit, (few, many), (short, long))
        self.rows.append(row)
        self.report.figure(f"{name}: {few:,} {unit}", short, "s")
        self.report.figure(f"{name}: {many:,} {unit}", long, "s", at_most=at_most)
        self.report.figure("  the time's growth over the input's", row.growth, "x", at_most=SLACK)

    def print_table(self) -> None:
        """Every row so far, as the Markdown table that the manual shows."""
        print("\n| Task | Small; large input | Small | Large | Growth |\n|---|---|--:|--:|--:|")
        for row in self.rows:
            (few, many), (short, long) = row.sizes, row.times
            growth = f"{row.growth:.2f}" if row.growth <= SLACK else f"**{row.growth:.2f}**"
            inputs = f"{few:,}; {many:,} {row.unit}"
            print(f"| {row.name} | {inputs} | {_shown(short)} | {_shown(long)} | {growth} |")


def _shown(time: float) -> str:
    return f"{time * 1000:.0f} ms" if time < 0.1 else f"{time:.2f} s"
