"""The only code that changes a campaign's money.

A commitment is reserved before the provider hears of it, and only if the budget covers it.
What the provider has already done is a fact, and is booked whatever the budget says.
"""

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
def book(
    listing: Listing,
    *,
    key: str,
    kind: Kind,
    note: str,
    reserved: int = 0,
    paid: int = 0,
    fee: int = 0,
) -> None:
    campaign = listing.campaign
    Campaign.objects.filter(pk=campaign.pk).update(
        reserved=F("reserved") + reserved, paid=F("paid") + paid
    )
    changes = {"reserved": reserved, "paid": paid, "fee": fee, "currency": campaign.currency}
    LedgerEntry.objects.create(
        campaign=campaign, listing=listing, key=key, kind=kind, note=note, **changes
    )
    campaign.reserved += reserved
    campaign.paid += paid
    if paid and listing.state == Listing.State.CLOSED:
        Listing.objects.filter(pk=listing.pk).update(reconciled_at=None)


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
