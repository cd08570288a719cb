"""Letting people in from a provider, and handing them back at the end."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError
from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.recruiting import Campaign, Listing, Submission
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import Arrival, PaidRecruiter, WayOut
from annotator_app.selectors import places
from annotator_app.selectors.recruiting import crowd_of, recruiter_of
from annotator_app.services import ledger, listings
from annotator_app.services.recruiting import steer_soon
from annotator_app.services.visits import identity_of, open_visit

PLEASE_RETURN = "Please return it: that does not count against you."


def has_visited(campaign: Campaign, arrival: Arrival) -> bool:
    identity = identity_of(campaign.provider, arrival.worker_id)
    theirs = Visit.objects.filter(study=campaign.study_id, participant__identity=identity)
    return theirs.filter(assignment_id=arrival.assignment_id).exists()


def admit(*, campaign: Campaign, arrival: Arrival) -> Visit:
    """The person's visit, new or not, if they may have one."""
    if campaign.is_paid:
        return _admit_paid(campaign, crowd_of(campaign.account), arrival)
    study = campaign.study
    is_open = study.status == Study.Status.LIVE and not study.project.deleted_at
    if not (is_open or has_visited(campaign, arrival)):
        raise ConflictError("This study is not taking anyone just now.")
    return _open(campaign, arrival, hand_back=bool(campaign.return_url))


def _admit_paid(campaign: Campaign, crowd: PaidRecruiter, arrival: Arrival) -> Visit:
    """Ids in an address can be made up, so the provider is asked before any clip is shown."""
    listing = campaign.listings.filter(provider_id=arrival.listing_id).first()
    if not listing:
        raise ForbiddenError("This link does not belong to a place in this study.")
    identity = identity_of(campaign.provider, arrival.worker_id)
    place: dict[str, Any] = {"assignment_id": arrival.assignment_id, "identity": identity}
    known = listing.submissions.filter(**place).first()
    if known and known.visit and (crowd.pays_lapsed or known.status != WorkStatus.TIMED_OUT):
        return known.visit
    is_listed = known and crowd.pays_lapsed and known.status == WorkStatus.WORKING
    if not (is_listed or crowd.holds_place(arrival)):
        raise ForbiddenError(f"{campaign.get_provider_display()} shows no place for this link.")
    with transaction.atomic():
        listings.lock(listing)
        visit = _open(campaign, arrival, hand_back=True)
        _take_place(listing, Submission(visit=visit, worker_id=arrival.worker_id, **place))
        if crowd.pays_lapsed:
            _reserve_for_everyone(listing)
    return visit


def _take_place(listing: Listing, new: Submission) -> None:
    """MTurk lets a worker take a place on each HIT, though one visit shows them all there is."""
    campaign, new.listing = listing.campaign, listing
    is_once = campaign.study.kind == Study.Kind.RECOGNITION
    for old in places.submissions_of(campaign).filter(identity=new.identity):
        if (old.listing_id, old.assignment_id) == (listing.pk, new.assignment_id):
            new.pk = old.pk
            new.status = WorkStatus.WORKING if old.status in LAPSED else old.status
        elif is_once and old.visit_id and old.status not in LAPSED:
            raise ConflictError(f"You already have a place in this study. {PLEASE_RETURN}")
    new.status_at = timezone.now()
    new.save(update_fields=["visit", "worker_id", "status", "status_at"] if new.pk else None)


def _reserve_for_everyone(listing: Listing) -> None:
    """Prolific refills lost places, and all may finish. So each arrival's pay is seen to here."""
    needed = listing.submissions.filter(places.UNPAID | places.LATE).count() * listing.cost
    if needed > listing.reserved + max(listing.campaign.free, 0):
        raise ConflictError(f"This study has just filled up. {PLEASE_RETURN}")
    if needed > listing.reserved:
        ledger.set_reserve(listing, needed, note="For people who may finish late")


def _open(campaign: Campaign, arrival: Arrival, *, hand_back: bool) -> Visit:
    return open_visit(
        study=campaign.study,
        provider=campaign.provider,
        worker_id=arrival.worker_id,
        assignment_id=arrival.assignment_id,
        arrival={"hand_back": hand_back},
    )


def way_out(*, campaign: Campaign, visit: Visit) -> WayOut | None:
    """Where to hand finished work in. None if the person has nowhere to go, or is paid already."""
    if visit.stage != Visit.Stage.DONE:
        raise ConflictError("You have not finished yet.")
    if not campaign.is_paid:
        arrival = Arrival(visit.participant.worker_id)
        return recruiter_of(campaign).way_out(arrival, visit.completion_code)
    if Submission.objects.filter(visit=visit, is_paid_by_bonus=True).exists():
        return None
    if not campaign.due_at or campaign.due_at > timezone.now() + timedelta(minutes=1):
        steer_soon(campaign.pk, delay=30)
    arrival = Arrival("", visit.assignment_id)
    return recruiter_of(campaign).way_out(arrival, campaign.completion_code)
