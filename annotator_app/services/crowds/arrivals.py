"""Letting people in from a provider, and handing them back at the end."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError
from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.recruiting import Campaign, Listing, Submission
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import Arrival, PaidRecruiter, WayOut
from annotator_app.selectors import places
from annotator_app.selectors.recruiting import crowd_of, recruiter_of
from annotator_app.services.crowds import ledger, listings
from annotator_app.services.crowds.recruiting import steer_soon
from annotator_app.services.studies.visits import identity_of, open_visit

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
    ids = arrival.assignment_id, listings.erased_id(arrival.assignment_id)
    place = listing.submissions.filter(identity=identity, assignment_id__in=ids)
    known = place.first()
    if known and known.visit and (crowd.pays_lapsed or known.status != WorkStatus.TIMED_OUT):
        return known.visit
    is_listed = known and crowd.pays_lapsed and known.status == WorkStatus.WORKING
    if not (is_listed or crowd.holds_place(arrival)):
        raise ForbiddenError(f"{campaign.get_provider_display()} shows no place for this link.")
    with transaction.atomic():
        listings.lock(listing)
        visit = _open(campaign, arrival, hand_back=True)
        submission = place.first() or Submission(listing=listing, identity=identity)
        _require_no_other_place(campaign, submission, crowd)
        _take_place(submission, arrival, visit)
        if crowd.pays_lapsed:
            _reserve_for_everyone(listing)
    return visit


def _require_no_other_place(campaign: Campaign, new: Submission, crowd: PaidRecruiter) -> None:
    """A worker can take a place on each listing, though one visit shows them all there is.

    A lost place stands in the way only while its reward is owed, or once that has been paid.
    """
    if campaign.study.kind != Study.Kind.RECOGNITION:
        return
    paid_for = ~Q(status__in=LAPSED)
    if crowd.pays_lapsed:
        paid_for |= places.LATE | places.REWARDED
    theirs = places.submissions_of(campaign).filter(identity=new.identity, visit__isnull=False)
    if theirs.filter(paid_for).exclude(pk=new.pk).exists():
        raise ConflictError(f"You already have a place in this study. {PLEASE_RETURN}")


def _take_place(submission: Submission, arrival: Arrival, visit: Visit) -> None:
    submission.assignment_id, submission.worker_id = arrival.assignment_id, arrival.worker_id
    submission.visit, submission.status_at = visit, timezone.now()
    if submission.status in LAPSED:
        submission.status = WorkStatus.WORKING
    submission.save()


def _reserve_for_everyone(listing: Listing) -> None:
    """Prolific refills lost places, and all may finish. So each arrival's pay is seen to here."""
    needed = listing.submissions.filter(places.UNPAID | places.LATE).count() * listing.cost
    if needed > listing.can_spend:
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
