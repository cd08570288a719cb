"""The only code that changes a campaign's money.

A commitment is reserved before the provider hears of it, and only if the budget covers it.
What the provider has already done is a fact, and is booked whatever the budget says.
"""

from collections.abc import Sequence
from uuid import uuid4

from django.db import transaction
from django.db.models import F

from annotator_app.core.errors import ConflictError
from annotator_app.core.money import show
from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.recruiting import Campaign, Listing

Kind = LedgerEntry.Kind


class OverBudgetError(ConflictError):
    code = "over_budget"


def lock(campaign: Campaign) -> None:
    """Take the campaign's turn, until the transaction ends, and read what it may spend."""
    fields = ["state", "is_held", "budget", "reserved", "paid"]
    campaign.refresh_from_db(fields=fields, from_queryset=Campaign.objects.select_for_update())


@transaction.atomic(savepoint=False)
def book_all(campaign: Campaign, entries: Sequence[LedgerEntry]) -> None:
    reserved, paid = sum(e.reserved for e in entries), sum(e.paid for e in entries)
    totals = {"reserved": F("reserved") + reserved, "paid": F("paid") + paid}
    Campaign.objects.filter(pk=campaign.pk).update(**totals)
    for entry in entries:
        entry.campaign, entry.currency = campaign, campaign.currency
    LedgerEntry.objects.bulk_create(entries, batch_size=500)
    campaign.reserved += reserved
    campaign.paid += paid
    if closed := [
        e.listing_id for e in entries if e.paid and e.listing.state == Listing.State.CLOSED
    ]:
        Listing.objects.filter(pk__in=closed).update(reconciled_at=None)


def book(listing: Listing, *, key: str, kind: Kind, note: str, **amounts: int) -> None:
    """One entry. `amounts` are its `reserved`, `paid` and `fee`."""
    entry = LedgerEntry(listing=listing, key=key, kind=kind, note=note, **amounts)
    book_all(listing.campaign, [entry])


def require_free(campaign: Campaign, amount: int) -> None:
    """Call under the lock, so that two reservations cannot both have the last of the budget."""
    if amount > campaign.free:
        needed, free = (show(sum_, campaign.currency) for sum_ in (amount, max(campaign.free, 0)))
        raise OverBudgetError(f"This needs {needed}, and {free} of the budget is free.")


def set_reserve(listing: Listing, amount: int, *, note: str) -> None:
    """Bring what is held for a listing's places to `amount`. Call under the lock."""
    if change := amount - listing.reserved:
        kind = Kind.RESERVE if change > 0 else Kind.RELEASE
        book(listing, key=f"places:{uuid4().hex}", kind=kind, reserved=change, note=note)
        listing.reserved = amount
        listing.save(update_fields=["reserved"])
