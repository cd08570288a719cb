"""Keeping a listing's row, its money and the provider's copy of it in step.

Each step compares what we want with what the provider shows, so it can be cut off anywhere
and simply run again.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator_app.core.work_status import WorkStatus
from annotator_app.models.recruiting import Campaign, Listing, Submission
from annotator_app.recruiters.base import ListingState, PaidRecruiter
from annotator_app.selectors.places import Tally, tally
from annotator_app.selectors.recruiting import offer_of
from annotator_app.services.crowds import ledger
from annotator_app.services.studies.visits import identity_of

State = Listing.State
CALL_SETTLES = timedelta(minutes=5)
"""After this long, a call that has left no trace is taken never to have arrived."""


def liability(listing: Listing, people: Tally, crowd: PaidRecruiter) -> int:
    """The most that the listing can still cost."""
    count = people.unpaid + people.late
    if listing.state != State.CLOSED:
        count += max(0, listing.places - people.taken)
    if not crowd.pays_lapsed:
        count = min(count, listing.places - people.booked)
    return count * listing.cost


def lock(listing: Listing) -> None:
    ledger.lock(listing.campaign)
    listing.refresh_from_db(fields=["state", "places", "reserved"])


def cover(listing: Listing, crowd: PaidRecruiter) -> Tally:
    """Hold just the listing's liability. If the budget cannot, take what it has and end it."""
    people = tally(listing, refills=crowd.pays_lapsed)
    needed = liability(listing, people, crowd)
    if needed > listing.can_spend and listing.state == State.LIVE:
        listing.state = State.ENDING
        listing.save(update_fields=["state"])
    note = "For people who may finish late" if needed > listing.reserved else "Places not used"
    ledger.set_reserve(listing, min(needed, listing.can_spend), note=note)
    return people


def read(listing: Listing, crowd: PaidRecruiter) -> ListingState:
    """Take the provider's word for who is where, and book what it has paid."""
    seen = crowd.read(listing.provider_id, now=timezone.now())
    with transaction.atomic():
        lock(listing)
        _record_work(listing, seen)
        if not crowd.pays_lapsed:
            _lapse_unseen(listing, crowd)
        if listing.state == State.CLOSED and (seen.is_open or not seen.is_quiet):
            listing.state = State.ENDING
        listing.places = max(listing.places, seen.places)
        listing.confirmed_places, listing.is_open = seen.places, seen.is_open
        is_still = seen.is_quiet and not seen.is_open
        listing.quiet_since = (listing.quiet_since or timezone.now()) if is_still else None
        fields = ["state", "places", "confirmed_places", "is_open", "quiet_since", "active_at"]
        listing.save(update_fields=fields)
        cover(listing, crowd)
    return seen


def erased_id(assignment_id: str) -> str:
    """What an erasure leaves of the provider's id: enough to know it again, not to look it up."""
    return f"erased-{identity_of('submission', assignment_id)[:32]}"


def addressed(submissions: Iterable[Submission], seen: ListingState) -> Iterator[Submission]:
    """Each with the id that the provider knows. An erased one has it back in memory only."""
    real_ids: dict[str, str] = {}
    for submission in submissions:
        if not submission.worker_id:
            real_ids = real_ids or {erased_id(w.assignment_id): w.assignment_id for w in seen.work}
            if submission.assignment_id not in real_ids:
                continue
            submission.assignment_id = real_ids[submission.assignment_id]
        yield submission


def _record_work(listing: Listing, seen: ListingState) -> None:
    known = {(row.assignment_id, row.identity): row for row in listing.submissions.all()}
    for work in seen.work:
        identity = identity_of(listing.campaign.provider, work.worker_id)
        key = work.assignment_id, identity
        if not (row := known.get(key) or known.get((erased_id(work.assignment_id), identity))):
            row = known[key] = listing.submissions.create(
                assignment_id=work.assignment_id, identity=identity, worker_id=work.worker_id
            )
            listing.active_at = timezone.now()
        if row.status != work.status and not row.is_booked:
            row.status, row.status_at = work.status, timezone.now()
            listing.active_at = row.status_at
            if row.status == WorkStatus.APPROVED:
                _book_reward(listing, row)
            row.save(update_fields=["status", "status_at", "is_booked"])


def _book_reward(listing: Listing, submission: Submission) -> None:
    held = min(listing.cost, listing.reserved)
    ledger.book(
        listing,
        key=f"reward:{submission.pk}",
        kind=ledger.Kind.REWARD,
        reserved=-held,
        paid=listing.cost,
        fee=listing.fee,
        note=f"Reward for submission {submission.pk}",
    )
    listing.reserved -= held
    listing.save(update_fields=["reserved"])
    submission.is_booked = True


def _lapse_unseen(listing: Listing, crowd: PaidRecruiter) -> None:
    """MTurk never mentions abandoned work, so it lapses by our own clock."""
    limit = timedelta(minutes=listing.campaign.allowed_minutes) + crowd.lag
    stale = listing.submissions.filter(
        status=WorkStatus.WORKING, status_at__lt=timezone.now() - limit
    )
    stale.update(status=WorkStatus.TIMED_OUT, status_at=timezone.now())


def post(listing: Listing, crowd: PaidRecruiter, *, wanted: bool) -> None:
    """Give a reserved listing to the provider, looking first for any earlier attempt."""
    campaign, now = listing.campaign, timezone.now()
    if listing.tried_at or campaign.restored_at:
        listing.provider_id = crowd.posted().get(listing.key, "")
    if not listing.provider_id and wanted:
        if not campaign.block_list:
            campaign.block_list = crowd.create_block_list(campaign.listing_key(0))
            campaign.save(update_fields=["block_list"])
        listing.tried_at, listing.address = now, settings.PUBLIC_URL
        listing.save(update_fields=["tried_at", "address"])
        listing.provider_id = crowd.post(offer_of(campaign), key=listing.key, places=listing.places)
    if listing.provider_id:
        listing.save(update_fields=["provider_id"])
    elif listing.state == State.ENDING and _has_settled(listing):
        _close(listing, crowd)


def open_up(listing: Listing, crowd: PaidRecruiter) -> None:
    if listing.places > listing.confirmed_places:
        listing.tried_at = timezone.now()
        listing.save(update_fields=["tried_at"])
        change = {"current": listing.confirmed_places, "total": listing.places}
        crowd.raise_places(listing.provider_id, key=listing.key, **change)
    if not listing.is_open:
        crowd.open(listing.provider_id, now=timezone.now())
    elif listing.paused_by_us:
        listing.paused_by_us = False
        listing.save(update_fields=["paused_by_us"])


def pause(listing: Listing, crowd: PaidRecruiter) -> None:
    listing.paused_by_us = True
    listing.save(update_fields=["paused_by_us"])
    crowd.pause(listing.provider_id)


def end_if_quiet(listing: Listing, crowd: PaidRecruiter) -> None:
    """Close an ending listing once nobody can still hand work in."""
    is_quiet = listing.quiet_since and listing.quiet_since <= timezone.now() - crowd.lag
    is_unconfirmed = listing.places > listing.confirmed_places and not _has_settled(listing)
    at_work = listing.submissions.filter(status=WorkStatus.WORKING)
    if is_quiet and not is_unconfirmed and not at_work.exists():
        crowd.close(listing.provider_id)
        _close(listing, crowd)


def _has_settled(listing: Listing) -> bool:
    return not listing.tried_at or listing.tried_at < timezone.now() - CALL_SETTLES


@transaction.atomic
def _close(listing: Listing, crowd: PaidRecruiter) -> None:
    lock(listing)
    listing.state, listing.places = State.CLOSED, listing.confirmed_places
    listing.reconciled_at = None
    listing.save(update_fields=["state", "places", "reconciled_at"])
    cover(listing, crowd)


def add_listing(campaign: Campaign, **fields: str) -> Listing:
    """The campaign's next listing, on today's terms, with no places yet."""
    return campaign.listings.create(
        number=campaign.listings.count() + 1,
        reward=campaign.reward,
        fee=campaign.fees.on(campaign.reward),
        **fields,
    )
