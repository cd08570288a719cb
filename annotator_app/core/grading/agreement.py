"""How far two graders agree."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    answers: int
    share: float
    kappa: float | None  # Undefined when both gave one and the same verdict throughout.


def agreement(pairs: Sequence[tuple[bool, bool]]) -> Agreement | None:
    """Cohen's kappa, (observed - chance) / (1 - chance), over answers that both graded."""
    if not pairs:
        return None
    observed = sum(a == b for a, b in pairs) / len(pairs)
    first, second = (sum(verdicts) / len(pairs) for verdicts in zip(*pairs, strict=True))
    chance = first * second + (1 - first) * (1 - second)
    kappa = None if chance == 1 else (observed - chance) / (1 - chance)
    return Agreement(len(pairs), observed, kappa)
