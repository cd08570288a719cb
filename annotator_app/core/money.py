"""Money as whole minor units (cents, pence), and what a study will cost.

Nothing here uses floating point, and `to_minor` and `to_decimal` are the only places where
minor units meet the decimal form that people and providers write.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from annotator_app.core.errors import InputError

BASIS = 10_000
"""Rates are in basis points: 2,000 is 20%."""

MAX_AMOUNT = 100_000_000
SYMBOLS = {"USD": "$", "GBP": "£"}

FAIR_HOURLY = {"USD": 1200, "GBP": 900}
LEAST_HOURLY = {"USD": 800, "GBP": 600}
"""Prolific's advised and lowest hourly pay. Every paid study is held to the lowest."""


def to_minor(text: str) -> int:
    """Read `12`, `12.5` or `12.50` as 1,200 or 1,250 minor units."""
    match = re.fullmatch(r"([0-9]{1,9})(?:\.([0-9]{0,2}))?", text.strip())
    if not match:
        raise InputError(f"“{text}” is not an amount. Write it like 12.50.")
    return int(match[1]) * 100 + int((match[2] or "").ljust(2, "0"))


def to_decimal(amount: int) -> Decimal:
    return Decimal(amount).scaleb(-2)


def to_major(amount: int) -> str:
    """Write 1,250 minor units as `12.50`."""
    return str(to_decimal(amount))


def show(amount: int, currency: str) -> str:
    """An amount for people to read: `$12.50`, `-£0.03` or `EUR 4.00`."""
    symbol = SYMBOLS.get(currency, f"{currency} ")
    return f"{'-' if amount < 0 else ''}{symbol}{to_decimal(abs(amount)):,}"


def divide_up(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


@dataclass(frozen=True)
class Fees:
    """What a provider adds to each payment, tax included.

    No provider documents its rounding, so a fee is rounded up and `slack` minor units are
    added where fee and tax are rounded apart. The real charge is then never higher.
    """

    rate: int
    slack: int = 0

    def on(self, amount: int) -> int:
        return divide_up(amount * self.rate, BASIS) + self.slack

    def gross(self, amount: int) -> int:
        return amount + self.on(amount)


@dataclass(frozen=True)
class Estimate:
    """total = (people + spare_people) x (reward + fee)."""

    people: int
    spare_people: int
    rewards: int
    fees: int
    margin: int
    total: int
    hourly: int


def hourly_rate(reward: int, minutes: int) -> int:
    return reward * 60 // minutes


def least_reward(minutes: int, currency: str) -> int:
    """The smallest reward that pays the lowest allowed hourly rate."""
    return max(1, divide_up(LEAST_HOURLY.get(currency, 0) * minutes, 60))


def fair_reward(minutes: int, currency: str) -> int:
    return divide_up(FAIR_HOURLY.get(currency, 0) * minutes, 60)


def estimate(
    *, people: int, reward: int, minutes: int, fees: Fees, margin_percent: int
) -> Estimate:
    """The cost of `people` useful visits.

    The margin buys spare people: replacements for unusable work, and those who are paid
    although they finish late or arrive with nothing left to see.
    """
    spare = divide_up(people * margin_percent, 100)
    return Estimate(
        people=people,
        spare_people=spare,
        rewards=people * reward,
        fees=people * fees.on(reward),
        margin=spare * fees.gross(reward),
        total=(people + spare) * fees.gross(reward),
        hourly=hourly_rate(reward, minutes),
    )


def wave_size(*, wanted: int, in_play: int, largest: int, free: int, cost: int) -> int:
    """How many places to buy now.

    `wanted` people could be useful, `in_play` places are open or being worked on, and `free`
    is the budget not yet committed. Places are topped up to one wave at most. One place's
    cost in five stays free, for people who finish after their place went to someone else.
    """
    needed = min(wanted, largest) - in_play
    affordable = free // cost - (in_play + max(needed, 0)) // 5
    if in_play == 0 and free >= cost:
        affordable = max(affordable, 1)
    return max(0, min(needed, affordable))
