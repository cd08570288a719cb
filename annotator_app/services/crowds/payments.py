"""Rewards. Finished work is paid whatever its quality, and only a person ever rejects."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.work_status import WorkStatus
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign, Listing, Provider, Submission
from annotator_app.models.visits import Participant
from annotator_app.recruiters.base import PaidRecruiter, RefusedError
from annotator_app.recruiters.prolific import LEAST_REJECTION_LENGTH
from annotator_app.selectors import places
from annotator_app.services.crowds import ledger, listings
from annotator_app.services.crowds.recruiting import wake

Decision = Submission.Decision


def to_settle(listing: Listing) -> QuerySet[Submission]:
    """Those to approve or reject now."""
    submitted = listing.submissions.filter(status=WorkStatus.SUBMITTED)
    return submitted.filter(places.EARNED | ~Q(decision=""))


def settle(submission: Submission, crowd: PaidRecruiter) -> None:
    """Neither provider pays a submission twice. It is booked when the provider shows it paid."""
    if submission.decision != Decision.REJECT:
        crowd.approve(submission.assignment_id)
        return
    try:
        crowd.reject(submission.assignment_id, submission.message)
    except RefusedError:
        Submission.objects.filter(pk=submission.pk).update(decision="")  # A person is asked again.
        raise


@transaction.atomic
def decide_submission(*, submission: Submission, decision: str, message: str = "") -> None:
    """A person's verdict on a submission that has no finished work here."""
    listing = submission.listing
    listings.lock(listing)
    if not places.to_review(Submission.objects.filter(pk=submission.pk)).exists():
        raise ConflictError("This submission is not waiting for a decision.")
    if decision == Decision.REJECT and len(message.strip()) < LEAST_REJECTION_LENGTH:
        raise InputError(f"Tell the person why, in at least {LEAST_REJECTION_LENGTH} characters.")
    if decision == Decision.APPROVE:
        _reserve_reward(submission)
    submission.decision, submission.message = decision, message.strip()
    submission.save(update_fields=["decision", "message"])
    wake(listing.campaign)


def _reserve_reward(submission: Submission) -> None:
    """Prolific takes late work beyond the places, for which nothing may be reserved yet."""
    listing = submission.listing
    submission.refresh_from_db(fields=["is_paid_by_bonus"])
    if submission.is_paid_by_bonus:
        raise ConflictError("Their reward has gone as a bonus, so approving would pay it twice.")
    promised = places.UNPAID & (places.EARNED | Q(decision=Decision.APPROVE))
    needed = (listing.submissions.filter(promised | places.LATE).count() + 1) * listing.cost
    if needed > listing.reserved and listing.campaign.provider == Provider.PROLIFIC:
        ledger.require_free(listing.campaign, needed - listing.reserved)
        ledger.set_reserve(listing, needed, note=f"Submission {submission.pk}")


def forget_worker(participant: Participant) -> None:
    """Drop the provider's ids for someone who is being erased, unless they are still owed."""
    theirs = Submission.objects.filter(identity=participant.identity).exclude(worker_id="")
    for campaign in Campaign.objects.filter(pk__in=theirs.values("listing__campaign")).order_by(
        "pk"
    ):
        ledger.lock(campaign)
    is_open = Q(status__in=[WorkStatus.WORKING, WorkStatus.SUBMITTED])
    late = places.lapsed_but_finished(theirs.filter(listing__campaign__provider=Provider.PROLIFIC))
    if theirs.filter(is_open | Q(bonuses__state__in=Bonus.PENDING)).exists() or late.exists():
        raise ConflictError("This person may still be owed money. Erase them once they are paid.")
    Bonus.objects.filter(submission__in=theirs).update(reason="", problem="")
    for pk, assignment_id in list(theirs.values_list("pk", "assignment_id")):
        erased = {
            "assignment_id": listings.erased_id(assignment_id),
            "worker_id": "",
            "message": "",
        }
        Submission.objects.filter(pk=pk).update(**erased)
