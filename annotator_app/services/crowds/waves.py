"""Buying places, a few at a time, and only as many as the study can use."""

from django.conf import settings
from django.db import transaction

from annotator_app.core.money import wave_size
from annotator_app.models.recruiting import Campaign, Listing
from annotator_app.recruiters.base import PaidRecruiter
from annotator_app.selectors.places import tally
from annotator_app.services.crowds import ledger
from annotator_app.services.crowds.listings import add_listing


@transaction.atomic
def reserve_wave(campaign: Campaign, crowd: PaidRecruiter, *, wanted: int) -> int:
    """Reserve the next wave in the ledger, and give the number of places now in play.

    No provider is called here: the listings carry the new totals to it afterwards.
    """
    ledger.lock(campaign)
    # A posted address cannot change, so after a move the places are posted afresh.
    moved = campaign.listings.exclude(address__in=["", settings.PUBLIC_URL])
    moved.filter(state=Listing.State.LIVE).update(state=Listing.State.ENDING)
    live = list(campaign.listings.filter(state=Listing.State.LIVE))
    in_play = sum(_in_play(listing, crowd) for listing in live)
    if campaign.state != Campaign.State.RECRUITING or campaign.is_held:
        return in_play
    if any(listing.places > listing.confirmed_places for listing in live):
        return in_play
    listing = live[-1] if live and live[-1].places < crowd.most_places else None
    size = wave_size(
        wanted=wanted,
        in_play=in_play,
        largest=campaign.wave_size,
        free=campaign.free,
        cost=listing.cost if listing else campaign.fees.gross(campaign.reward),
    )
    if not size:
        return in_play
    listing = listing or add_listing(campaign)
    size = min(size, crowd.most_places - listing.places)
    listing.places += size
    listing.save(update_fields=["places"])
    note = f"{size} place{'s' * (size > 1)} on listing {listing.number}"
    ledger.set_reserve(listing, listing.reserved + size * listing.cost, note=note)
    return in_play + size


def _in_play(listing: Listing, crowd: PaidRecruiter) -> int:
    """Places that are open or being worked on. A listing that is full and done is ended."""
    people = tally(listing, refills=crowd.pays_lapsed)
    if people.done >= crowd.most_places and not people.working:
        listing.state = Listing.State.ENDING
        listing.save(update_fields=["state"])
    # Work that Prolific takes late can make `done` exceed the places that it has been told of.
    return listing.places - min(people.done, listing.confirmed_places)
