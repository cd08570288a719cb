"""The statistics of Ben-Yosef, Kreiman and Ullman's section 2, for a set of minimal videos."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

ROLES = {
    "super_minimal": "Super-minimal",
    "minimal": "Minimal",
    "spatial": "Spatial sub-minimal",
    "temporal": "Temporal sub-minimal",
}
GAPS = (
    ("minimal", "spatial"),
    ("minimal", "temporal"),
    ("super_minimal", "minimal"),
    ("spatial", "temporal"),
)


class Measure(NamedTuple):
    """One stimulus's rate. It is exploratory unless it comes from a fixed panel."""

    node: int
    rate: float
    exploratory: bool


@dataclass(frozen=True)
class Family:
    """A minimal video, and the measured stimuli around it by their role."""

    search: int
    side: int
    frames: int
    members: dict[str, list[Measure]]


@dataclass(frozen=True)
class Spread:
    """A mean and a sample standard deviation, which need one and two values."""

    name: str
    label: str
    count: int
    mean: float | None
    sd: float | None
    exploratory: bool = False


@dataclass(frozen=True)
class Gap:
    """A mean difference with its 95% interval, and a two-sided paired t test."""

    name: str
    label: str
    count: int
    mean: float | None
    exploratory: bool
    low: float | None = None
    high: float | None = None
    t: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class Summary:
    rates: list[Spread]
    gaps: list[Gap]
    side: Spread
    frames: Spread

    @property
    def exploratory(self) -> bool:
        return any(rate.exploratory for rate in self.rates)


def summarise(families: Sequence[Family]) -> Summary:
    rates = []
    for role, label in ROLES.items():
        measures = stimuli_in_role(families, role)
        rates.append(_spread(role, label, [m.rate for m in measures], _any_exploratory(measures)))
    return Summary(
        rates=rates,
        gaps=[_gap(families, *roles) for roles in GAPS],
        side=_spread("side", "Side in pixels", [family.side for family in families]),
        frames=_spread("frames", "Frames", [family.frames for family in families]),
    )


def stimuli_in_role(families: Iterable[Family], role: str) -> list[Measure]:
    """Each stimulus once, though two minimal videos may share it."""
    return list({m.node: m for family in families for m in family.members[role]}.values())


def rate_text(rate: float) -> str:
    """Two decimals, with halves rounded up as on the pages."""
    return f"{rate + 1e-9:.2f}"


def _any_exploratory(measures: Iterable[Measure]) -> bool:
    return any(measure.exploratory for measure in measures)


def _spread(name: str, label: str, values: Sequence[float], exploratory: bool = False) -> Spread:
    mean = fmean(values) if values else None
    return Spread(
        name, label, len(values), mean, stdev(values) if values[1:] else None, exploratory
    )


def _gap(families: Sequence[Family], upper: str, lower: str) -> Gap:
    """Each search gives one difference, since minimal videos of one clip are not independent."""
    paired = [family for family in families if family.members[upper] and family.members[lower]]
    by_search = defaultdict(list)
    for family in paired:
        high, low = (fmean(m.rate for m in family.members[role]) for role in (upper, lower))
        by_search[family.search].append(high - low)
    differences = [fmean(values) for values in by_search.values()]
    spread = _spread(f"{upper}-{lower}", f"{ROLES[upper]} − {ROLES[lower].lower()}", differences)
    exploratory = any(_any_exploratory(stimuli_in_role(paired, role)) for role in (upper, lower))
    return Gap(spread.name, spread.label, spread.count, spread.mean, exploratory, *_t_test(spread))


def _t_test(differences: Spread) -> tuple[float, ...]:
    """(low, high, t, p) with t = mean / (sd / √n); nothing if the differences do not vary."""
    if differences.mean is None or differences.sd is None or differences.sd < 1e-9:
        return ()
    from scipy.special import stdtr, stdtrit

    mean, freedom = differences.mean, differences.count - 1
    error = differences.sd / math.sqrt(differences.count)
    reach, t = float(stdtrit(freedom, 0.975)) * error, mean / error
    return mean - reach, mean + reach, t, 2 * float(stdtr(freedom, -abs(t)))
