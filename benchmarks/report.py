"""Print each figure beside its target, and find the real data."""

import os
import sys
from pathlib import Path

CACHE = Path(__file__).parent.parent / ".cache"  # Peers and slow intermediate results.


def real_data() -> Path:
    folder = os.environ.get("PRAXINO_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("This benchmark needs real data. Set PRAXINO_TEST_DATA to its folder.")
    return Path(folder).resolve()


class Report:
    """A benchmark's `main()` returns `report.exit_code`."""

    def __init__(self) -> None:
        self.exit_code = 0

    def figure(
        self,
        name: str,
        value: float,
        unit: str = "",
        *,
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        line = f"{name:<62}{_number(value):>9} {unit:<9}"
        for word, target in (("at most", at_most), ("at least", at_least)):
            if target is not None:
                met = value <= target if word == "at most" else value >= target
                line += f" {word} {_number(target)}: {'met' if met else 'MISSED'}"
                self.exit_code |= not met
        print(line.rstrip(), flush=True)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
