"""Rewards. Finished work is paid whatever its quality, and only a person ever rejects."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Attempt, CrowdTask
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Listing, Submission
from annotator_app.models.visits import Participant, Visit
from annotator_app.recruiters.base import PaidRecruiter, RefusedError
from annotator_app.recruiters.prolific import LEAST_REJECTION_LENGTH
from annotator_app.selectors import places
from annotator_app.services import ledger, listings
from annotator_app.services.bonuses import reserve_bonus
from annotator_app.services.recruiting import wake

Decision = Submission.Decision
LATE_REASON = "Your reward for the study, which you finished after your place had lapsed."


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


def end_abandoned_visits(listing: Listing) -> None:
    """Pay is held for someone who lost their place until they have been gone for the grace.

    Then their visit ends, so that nobody can finish work for which no pay is reserved.
    """
    long_ago = timezone.now() - places.GRACE
    lapsed = listing.submissions.filter(status__in=LAPSED, status_at__lt=long_ago)
    gone = Visit.objects.filter(pk__in=lapsed.values("visit"), seen_at__lt=long_ago)
    gone.filter(stage__in=places.UNDER_WAY).update(stage=Visit.Stage.DECLINED, trial=None)


def reserve_late_rewards(listing: Listing) -> None:
    """Turn the reward of each who finished without a place into a bonus of the same amount.

    This waits out the grace, in which the provider may yet take the work and owe the reward.
    """
    long_ago = timezone.now() - places.GRACE
    owed = places.lapsed_but_finished(listing.submissions.all()).filter(
        status_at__lt=long_ago, visit__finished_at__lt=long_ago
    )
    if not owed.exists():
        return
    with transaction.atomic():
        listings.lock(listing)
        for submission in owed:
            held = min(listing.cost, listing.reserved)
            if held + listing.campaign.free >= listing.cost:
                ledger.set_reserve(listing, listing.reserved - held, note="Paid as a bonus instead")
                key = str(submission.bonuses.count())  # An earlier one may have been withdrawn.
                reserve_bonus(submission, Bonus.Kind.LATE, listing.reward, LATE_REASON, key)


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
        owed = listing.submissions.filter(places.EARNED | Q(decision=Decision.APPROVE))
        needed = (owed.filter(is_booked=False).count() + 1) * listing.cost
        if needed > listing.reserved and listing.campaign.provider == "prolific":
            ledger.require_free(listing.campaign, needed - listing.reserved)
            ledger.set_reserve(listing, needed, note=f"Submission {submission.pk}")
    submission.decision, submission.message = decision, message.strip()
    submission.save(update_fields=["decision", "message"])
    wake(listing.campaign)


def forget_worker(participant: Participant) -> None:
    """Drop the provider's id for someone who is being erased, unless they are still owed."""
    theirs = Submission.objects.filter(identity=participant.identity)
    is_open = Q(status__in=[WorkStatus.WORKING, WorkStatus.SUBMITTED]) | Q(
        bonuses__state__in=Bonus.PENDING
    )
    late = places.lapsed_but_finished(theirs.filter(listing__campaign__provider="prolific"))
    if theirs.filter(is_open).exists() or late.exists():
        raise ConflictError("This person may still be owed money. Erase them once they are paid.")
    theirs.update(worker_id="", message="")
    _forget_attempts(participant)


def _forget_attempts(participant: Participant) -> None:
    """Their drawings go, except those in annotations, which keep a pseudonym that leads nowhere."""
    attempts = participant.attempts.all()
    Annotation.objects.filter(pk__in=attempts.values("draft")).delete()
    unused = attempts.filter(state=Attempt.State.COUNTED, is_delivered=False)
    CrowdTask.objects.filter(pk__in=unused.values("task")).update(counted=F("counted") - 1)
    attempts.delete()
