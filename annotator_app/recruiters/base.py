"""The interface of a recruiter, and the plain values that cross it.

A recruiter makes each call once and never retries. It reports failure in one of three ways,
which tell the caller what may have happened at the provider.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, ClassVar

from annotator_app.core.money import Fees
from annotator_app.core.work_status import WorkStatus

TIMEOUT_SECONDS = 20.0


class ProviderError(Exception):
    """A call failed. The message is safe to show: it holds no credentials."""


class RefusedError(ProviderError):
    """Nothing happened, and the same call would be refused again."""


class BusyError(ProviderError):
    """Nothing happened, and the same call may work later."""


class OutcomeUnknownError(ProviderError):
    """The call may or may not have taken effect."""


@dataclass(frozen=True)
class Arrival:
    """Who is at the door, by their own account."""

    worker_id: str
    assignment_id: str = ""
    listing_id: str = ""


@dataclass(frozen=True)
class WayOut:
    """Where a person goes at the end: a link, or a form to post if `fields` is given."""

    url: str
    fields: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Offer:
    """What the crowd is offered. All of it is public, so none of it hints at an answer."""

    title: str
    description: str
    reward: int
    minutes: int
    allowed_minutes: int
    entrance_url: str
    completion_code: str
    block_list: str = ""
    requirements: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Wallet:
    currency: str
    available: int
    fees: Fees


@dataclass(frozen=True)
class Work:
    """One person's place, as the provider sees it."""

    assignment_id: str
    worker_id: str
    status: WorkStatus


@dataclass(frozen=True)
class ListingState:
    """A HIT or a Prolific study, as the provider sees it.

    `is_open`: new people can take a free place. `is_quiet`: nobody is at work.
    `is_paused`: somebody closed it on purpose, as opposed to its running out.
    """

    places: int
    is_open: bool
    is_quiet: bool
    work: Sequence[Work]
    is_paused: bool = False


@dataclass(frozen=True)
class Spending:
    """What the provider has charged for one listing."""

    rewards: int
    bonuses: int
    fees: int

    @property
    def total(self) -> int:
        return self.rewards + self.bonuses + self.fees


@dataclass(frozen=True)
class BonusOrder:
    key: str
    listing_id: str
    assignment_id: str
    worker_id: str
    amount: int
    most_cost: int
    reason: str


class Recruiter(ABC):
    """How people come in, and where they go afterwards."""

    @abstractmethod
    def read_arrival(self, query: Mapping[str, str]) -> Arrival | None:
        """Who the entrance's query names, or None for a preview. Calls nobody."""

    @abstractmethod
    def way_out(self, arrival: Arrival, code: str) -> WayOut | None:
        """Where to send someone whose work is stored."""


class PaidRecruiter(Recruiter):
    """A crowd that sells places on listings. Every method but `pay_bonus` is safe to repeat."""

    worker_site: str
    """Where people hand their work in."""
    most_places: ClassVar[int]
    """Places on one listing."""
    pays_lapsed: ClassVar[bool]
    """Whether someone who lost their place can still be paid."""
    bonus_has_key: ClassVar[bool]
    """Whether the provider refuses a second bonus with the same key."""
    lag: ClassVar[timedelta]
    """How long handed-in work can take to show in the provider's lists."""

    @abstractmethod
    def wallet(self) -> Wallet: ...

    @abstractmethod
    def holds_place(self, arrival: Arrival) -> bool:
        """Whether the provider backs up the ids that someone arrived with."""

    @abstractmethod
    def create_block_list(self, key: str) -> str: ...

    @abstractmethod
    def block(self, block_list: str, worker_ids: Sequence[str]) -> None: ...

    @abstractmethod
    def posted(self) -> dict[str, str]:
        """The id of each of the account's listings, by the key that it was posted under."""

    @abstractmethod
    def post(self, offer: Offer, *, key: str, places: int) -> str:
        """Create a listing and give its id. Follow with `open`."""

    @abstractmethod
    def read(self, listing_id: str, *, now: datetime) -> ListingState: ...

    @abstractmethod
    def raise_places(self, listing_id: str, *, key: str, current: int, total: int) -> None: ...

    @abstractmethod
    def open(self, listing_id: str, *, now: datetime) -> None: ...

    @abstractmethod
    def pause(self, listing_id: str) -> None:
        """Let nobody else in. Those at work can finish."""

    @abstractmethod
    def close(self, listing_id: str) -> None:
        """End a paused, quiet listing, and free the money that its empty places lock."""

    @abstractmethod
    def approve(self, assignment_id: str) -> None: ...

    @abstractmethod
    def reject(self, assignment_id: str, message: str) -> None: ...

    @abstractmethod
    def prepare_bonus(self, order: BonusOrder) -> str:
        """Do whatever comes before paying, and give the handle that `pay_bonus` needs."""

    @abstractmethod
    def pay_bonus(self, order: BonusOrder, handle: str) -> None: ...

    @abstractmethod
    def bonuses_paid(self, assignment_id: str) -> list[int]: ...

    @abstractmethod
    def spending(self, listing_id: str) -> Spending: ...

    def screeners(self) -> list[dict[str, Any]]:
        """The questions by which the provider can choose people, in its own shape."""
        return []

    def subscribe(self, url: str) -> str:
        """Ask for webhooks at `url`, and give their secret, or nothing if there are none."""
        return ""


def require_secret(secret: str) -> None:
    if not secret:
        raise BusyError("The account's credentials must be entered again.")


def without(secrets: Sequence[str], text: str) -> str:
    """A provider's message, cut short and with any credential that it echoes removed."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "[hidden]")
    return text[:400]
