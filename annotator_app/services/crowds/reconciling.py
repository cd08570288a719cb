"""Comparing the ledger with the provider's books, one listing at a time."""

from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign, Listing
from annotator_app.recruiters.base import ListingState, PaidRecruiter, Spending
from annotator_app.services.crowds import ledger, listings
from annotator_app.services.crowds.bonuses import match_books

OFTEN, SELDOM = timedelta(minutes=5), timedelta(days=1)


def due(campaign: Campaign) -> QuerySet[Listing]:
    """Listings in use or in dispute are compared often, and settled ones seldom."""
    now = timezone.now()
    unsettled = ~Q(state=Listing.State.CLOSED, difference=0)
    return campaign.listings.exclude(provider_id="").filter(
        Q(reconciled_at=None)
        | Q(reconciled_at__lt=now - SELDOM)
        | (unsettled & Q(reconciled_at__lt=now - OFTEN))
    )


def reconcile(listing: Listing, crowd: PaidRecruiter) -> None:
    """Book what the provider can itemise, and keep the rest as a difference to show.

    Fees are booked at their most. Once rewards and bonuses agree, the provider's figure for
    the fees is the true one.
    """
    seen = listings.read(listing, crowd)
    theirs = crowd.spending(listing.provider_id)
    _find_bonuses(listing, crowd, seen, theirs.bonuses)
    with transaction.atomic():
        listings.lock(listing)
        ours = booked(listing)
        listing.provider_total = theirs.total
        listing.difference = theirs.total - ours.total
        if listing.difference and (ours.rewards, ours.bonuses) == (theirs.rewards, theirs.bonuses):
            ledger.book(
                listing,
                key=f"fees:{uuid4().hex}",
                kind=ledger.Kind.CORRECTION,
                paid=listing.difference,
                fee=listing.difference,
                note=f"Fees on listing {listing.number}, as the provider charged them",
            )
            listing.difference = 0
        listing.reconciled_at = timezone.now()
        listing.save(update_fields=["provider_total", "difference", "reconciled_at"])


def booked(listing: Listing) -> Spending:
    kinds = listing.entries.order_by().values_list("kind").annotate(Sum("paid"), Sum("fee"))
    net = {kind: paid - fee for kind, paid, fee in kinds}
    fees = sum(fee for _, _, fee in kinds)
    return Spending(net.get(ledger.Kind.REWARD, 0), net.get(ledger.Kind.BONUS, 0), fees)


def _find_bonuses(listing: Listing, crowd: PaidRecruiter, seen: ListingState, total: int) -> None:
    """Ask person by person, likeliest first, until the provider's total is explained."""
    pending = Q(bonuses__state__in=Bonus.PENDING)
    people = listing.submissions.exclude(status=WorkStatus.WORKING)
    if not crowd.pays_lapsed:
        people = people.exclude(status__in=LAPSED)
    for group in (people.filter(pending).distinct(), people.exclude(pending)):
        for submission in listings.addressed(group, seen):
            if booked(listing).bonuses >= total:
                return
            match_books(submission, crowd)


def find_lost_listings(campaign: Campaign, crowd: PaidRecruiter) -> None:
    """After a restore, take over what the old copy posted since the backup. Keys count up."""
    posted = crowd.posted()
    while provider_id := posted.get(campaign.listing_key(campaign.listings.count() + 1)):
        listings.add_listing(campaign, provider_id=provider_id, state=Listing.State.ENDING)
