"""Letting people in from a provider, and handing them back at the end."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError
from annotator_app.models.recruiting import Campaign, Listing, Submission
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import Arrival, PaidRecruiter, WayOut
from annotator_app.selectors import places
from annotator_app.selectors.recruiting import campaign_of, recruiter_of
from annotator_app.services import ledger, listings
from annotator_app.services.recruiting import steer_soon
from annotator_app.services.visits import identity_of, open_visit

Status = Submission.Status
PLEASE_RETURN = "Please return it: that does not count against you."


def admit(*, campaign: Campaign, query: Mapping[str, str]) -> Visit | None:
    """The visit of whoever the query names, or None for a preview, which writes nothing."""
    recruiter = recruiter_of(campaign)
    if (arrival := recruiter.read_arrival(query)) is None:
        return None
    if isinstance(recruiter, PaidRecruiter):
        return _admit_paid(campaign, recruiter, arrival)
    study = campaign.study
    if study.status != Study.Status.LIVE or study.project.deleted_at:
        identity = identity_of(campaign.provider, arrival.worker_id)
        if not study.visits.filter(participant__identity=identity).exists():
            raise ConflictError("This study is not taking anyone just now.")
    return _open(campaign, arrival, hand_back=bool(campaign.return_url))


def _admit_paid(campaign: Campaign, crowd: PaidRecruiter, arrival: Arrival) -> Visit:
    """Ids in an address can be made up, so the provider is asked before anything is shown."""
    listing = campaign.listings.filter(provider_id=arrival.listing_id).first()
    if not listing:
        raise ForbiddenError("This link does not belong to a place in this study.")
    identity = identity_of(campaign.provider, arrival.worker_id)
    place = {"assignment_id": arrival.assignment_id, "identity": identity}
    known = listing.submissions.select_related("visit").filter(**place).first()
    if known and known.visit and (crowd.pays_lapsed or known.status != Status.TIMED_OUT):
        return known.visit
    is_listed = known and crowd.pays_lapsed and known.status == Status.WORKING
    if not (is_listed or crowd.holds_place(arrival)):
        raise ForbiddenError(f"{campaign.get_provider_display()} shows no place for this link.")
    with transaction.atomic():
        listings.lock(listing)
        _refuse_a_second_place(campaign, identity, known)
        submission, _ = listing.submissions.get_or_create(**place)
        _reserve_for_everyone(listing, crowd)
        submission.visit = _open(campaign, arrival, hand_back=True)
        if submission.status in Submission.LAPSED:
            submission.status, submission.status_at = Status.WORKING, timezone.now()
        submission.worker_id = arrival.worker_id
        submission.save(update_fields=["visit", "status", "status_at", "worker_id"])
    return submission.visit


def _refuse_a_second_place(campaign: Campaign, identity: str, known: Submission | None) -> None:
    """MTurk lets one worker take a place on each HIT, though a visit has shown them all."""
    theirs = places.submissions_of(campaign).filter(places.HOLDING, identity=identity)
    others = theirs.filter(visit__isnull=False).exclude(pk=known.pk if known else None)
    if campaign.study.kind == Study.Kind.RECOGNITION and others.exists():
        raise ConflictError(f"You already have a place in this study. {PLEASE_RETURN}")


def _reserve_for_everyone(listing: Listing, crowd: PaidRecruiter) -> None:
    """Nobody starts work unless their pay is reserved, beside that of all who came before."""
    people = places.tally(listing, refills=crowd.pays_lapsed)
    needed = listings.liability(listing, people, crowd, empty=False)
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


def way_out(*, visit: Visit) -> WayOut | None:
    """Where to hand finished work in. None if the person has nowhere to go, or is paid already."""
    if visit.stage != Visit.Stage.DONE:
        raise ConflictError("You have not finished yet.")
    campaign = campaign_of(visit.study)
    arrival = Arrival(visit.participant.worker_id, visit.assignment_id)
    if not campaign.is_paid:
        return recruiter_of(campaign).way_out(arrival, visit.completion_code)
    if Submission.objects.filter(places.paid_by_bonus(), visit=visit).exists():
        return None
    steer_soon(campaign.pk, delay=10)
    return recruiter_of(campaign).way_out(arrival, campaign.completion_code)
