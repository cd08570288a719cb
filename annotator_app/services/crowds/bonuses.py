"""Bonuses, each paid exactly once.

    reserved -> sending -> paid

`sending` is committed before the one paying call, and only the provider's books make it
`paid`. If they never show it, MTurk is asked again under the same key, which it cannot pay
twice. Prolific has no such key, so the bonus turns `unknown` and a person is asked.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError
from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.ledger import Bonus, LedgerEntry
from annotator_app.models.recruiting import Campaign, Submission
from annotator_app.recruiters.base import BonusOrder, BusyError, PaidRecruiter, RefusedError
from annotator_app.selectors import places
from annotator_app.services.crowds import ledger, listings
from annotator_app.services.crowds.recruiting import wake

State = Bonus.State
NOTES = {"extra": "Bonus", "late": "Late reward", "outside": "Bonus paid outside Praxino"}
IN_ONE_TURN = 30
SHOWS_WITHIN = timedelta(minutes=30)
"""How long a sent bonus is given to show in the provider's books."""


@transaction.atomic
def give_bonuses(
    *, campaign: Campaign, submissions: Iterable[Submission], amount: int, reason: str, key: str
) -> list[Bonus]:
    """Reserve a bonus for each, or for none. The same key again changes nothing."""
    ledger.lock(campaign)
    key, fee = f"{Bonus.Kind.EXTRA}:{key}", campaign.fees.on(amount)
    earlier = {bonus.submission_id: bonus for bonus in places.bonuses_of(campaign).filter(key=key)}
    if any(bonus.amount != amount for bonus in earlier.values()):
        raise ConflictError("That key was already used for a bonus of another amount.")
    terms = {"key": key, "kind": Bonus.Kind.EXTRA, "amount": amount, "fee": fee, "reason": reason}
    new = [Bonus(submission=row, **terms) for row in submissions if row.pk not in earlier]
    if new:
        _require_settled(campaign, [bonus.submission_id for bonus in new])
        ledger.require_free(campaign, len(new) * (amount + fee))
        Bonus.objects.bulk_create(new, batch_size=500)
        ledger.book_all(campaign, [_entry(b, ledger.Kind.RESERVE, reserved=b.cost) for b in new])
        wake(campaign)
    return [*earlier.values(), *new]


def _require_settled(campaign: Campaign, ids: list[int]) -> None:
    """A bonus to someone who is still owed their reward could be meant as that reward."""
    settled = places.may_get_bonus(campaign).values_list("pk", flat=True)
    if others := set(ids) - set(settled):
        raise ConflictError(
            f"Submission {min(others)} cannot get a bonus: it is not settled yet, or was erased."
        )


def reserve_bonus(
    submission: Submission, kind: Bonus.Kind, amount: int, reason: str = "", key: str = ""
) -> Bonus:
    """A late reward, or a bonus found in the provider's books. Call under the campaign's lock."""
    listing = submission.listing
    fee = listing.fee if kind == Bonus.Kind.LATE else listing.campaign.fees.on(amount)
    bonus = submission.bonuses.create(
        key=f"{kind}:{key}", kind=kind, amount=amount, fee=fee, reason=reason
    )
    if amount == listing.reward:  # One that is found may be a late reward, paid by hand.
        listing.submissions.filter(pk=submission.pk, status__in=LAPSED).update(
            is_paid_by_bonus=True
        )
    _book(bonus, ledger.Kind.RESERVE, reserved=bonus.cost)
    return bonus


def due_now(campaign: Campaign) -> list[Bonus]:
    """A few sent ones to look for, and a few to send, so that no turn takes long.

    One person's bonuses go one at a time, so that each can be told apart in the books.
    """
    ours = places.bonuses_of(campaign).select_related("submission__listing")
    in_flight = ours.filter(state__in=[State.SENDING, State.UNKNOWN]).values("submission")
    unsent = ours.filter(state=State.RESERVED).exclude(submission__in=in_flight)
    one_each = {bonus.submission_id: bonus for bonus in unsent[:IN_ONE_TURN]}
    due = [*ours.filter(state=State.SENDING)[:IN_ONE_TURN], *one_each.values()]
    for bonus in due:
        bonus.submission.listing.campaign = campaign
    return due


def advance(bonus: Bonus, crowd: PaidRecruiter) -> None:
    """Take one bonus a step further, always looking in the provider's books first."""
    match_books(bonus.submission, crowd)
    bonus.refresh_from_db(fields=["state", "sent_at"])
    if bonus.state == State.RESERVED:
        if bonus.kind == Bonus.Kind.LATE and _was_taken(bonus.submission, crowd):
            _withdraw(bonus)
        else:
            _send(bonus, crowd)
    elif bonus.state == State.SENDING and bonus.sent_at:
        if bonus.sent_at < timezone.now() - SHOWS_WITHIN:
            _move(bonus, State.UNKNOWN)
        elif crowd.bonus_has_key:
            order = _order(bonus)
            crowd.pay_bonus(order, crowd.prepare_bonus(order))


def _was_taken(submission: Submission, crowd: PaidRecruiter) -> bool:
    """Whether a returned submission has been revived on the provider's site since."""
    listings.read(submission.listing, crowd)
    submission.refresh_from_db(fields=["status"])
    return submission.status != WorkStatus.RETURNED


@transaction.atomic
def _withdraw(bonus: Bonus) -> None:
    ledger.lock(bonus.submission.listing.campaign)
    if _move(bonus, State.CANCELLED):
        _book(bonus, ledger.Kind.RELEASE, reserved=-bonus.cost)
        Submission.objects.filter(pk=bonus.submission_id).update(is_paid_by_bonus=False)


def _send(bonus: Bonus, crowd: PaidRecruiter) -> None:
    order = _order(bonus)
    try:
        handle = crowd.prepare_bonus(order)
        if _move(bonus, State.SENDING, sent_at=timezone.now()):
            crowd.pay_bonus(order, handle)
    except BusyError:
        _move(bonus, State.RESERVED)
        raise
    except RefusedError as error:
        _move(bonus, State.REFUSED, problem=str(error))


def _move(bonus: Bonus, state: Bonus.State, **fields: object) -> bool:
    """Change state only from the one last read, so that of two workers just one goes on."""
    as_read = Bonus.objects.filter(pk=bonus.pk, state=bonus.state)
    if moved := bool(as_read.update(state=state, **fields)):
        bonus.state = state
    return moved


def _order(bonus: Bonus) -> BonusOrder:
    submission, listing = bonus.submission, bonus.submission.listing
    return BonusOrder(
        key=f"{listing.campaign.key}-{bonus.pk}-{bonus.created_at.timestamp():.0f}",
        listing_id=listing.provider_id,
        assignment_id=submission.assignment_id,
        worker_id=submission.worker_id,
        amount=bonus.amount,
        most_cost=bonus.cost,
        reason=bonus.reason,
    )


def match_books(submission: Submission, crowd: PaidRecruiter) -> None:
    """Book the provider's bonuses to this person that the ledger lacks.

    Prolific's books hold amounts alone. So a payment settles a pending bonus of its amount,
    the one in flight first, and any other was made outside Praxino.
    """
    shown = Counter(crowd.bonuses_paid(submission.assignment_id))
    if not shown:
        return
    with transaction.atomic():
        ledger.lock(submission.listing.campaign)
        ours = list(submission.bonuses.all())
        pending = [bonus for bonus in ours if bonus.state in Bonus.PENDING]
        pending.sort(key=lambda bonus: bonus.state not in (State.SENDING, State.UNKNOWN))
        booked = Counter(bonus.amount for bonus in ours if bonus.state == State.PAID)
        for amount in (shown - booked).elements():
            same = (b for b in pending if b.amount == amount and b.state != State.PAID)
            outside = submission, Bonus.Kind.OUTSIDE, amount, "", uuid4().hex
            _book_paid(next(same, None) or reserve_bonus(*outside))


def _book_paid(bonus: Bonus) -> None:
    _move(bonus, State.PAID, problem="")
    _book(bonus, ledger.Kind.BONUS, reserved=-bonus.cost, paid=bonus.cost, fee=bonus.fee)


def _book(bonus: Bonus, kind: ledger.Kind, **amounts: int) -> None:
    ledger.book_all(bonus.submission.listing.campaign, [_entry(bonus, kind, **amounts)])


def _entry(bonus: Bonus, kind: ledger.Kind, **amounts: int) -> LedgerEntry:
    note = f"{NOTES[bonus.kind]} for submission {bonus.submission_id}"
    key, listing = f"bonus:{bonus.pk}:{kind}", bonus.submission.listing
    return LedgerEntry(listing=listing, key=key, kind=kind, note=note, **amounts)


@transaction.atomic
def resolve_bonus(*, bonus: Bonus, outcome: str) -> None:
    """A person's word on a bonus that is stuck: it was `paid`, or `send` it, or `cancel` it."""
    campaign = bonus.submission.listing.campaign
    ledger.lock(campaign)
    bonus.refresh_from_db(fields=["state"])
    allowed = {
        "paid": [State.UNKNOWN],
        "send": [State.UNKNOWN, State.REFUSED],
        "cancel": [State.UNKNOWN, State.REFUSED, State.RESERVED],
    }
    if bonus.state not in allowed[outcome]:
        raise ConflictError(f"This bonus is {bonus.state}, so that does not apply to it.")
    if outcome == "paid":
        _book_paid(bonus)
    elif outcome == "send":
        _move(bonus, State.RESERVED, problem="")
    elif _move(bonus, State.CANCELLED):
        _book(bonus, ledger.Kind.RELEASE, reserved=-bonus.cost)
    else:
        raise ConflictError("This bonus has just been sent.")
    wake(campaign)
