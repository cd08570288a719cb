"""Paying people who finished here after losing their place on Prolific.

A submission is approved at most once, so approval is always asked for first. If Prolific
refuses it, what comes next depends on whether the person can still hand the work in:

    returned    they cannot, so the reward goes as a bonus
    timed out   they can, and Prolific would then approve it by itself. So no bonus is sent: the
                reward stays reserved until they hand in or return, or an owner approves the
                submission on Prolific's site
"""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Listing, Submission
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import PaidRecruiter, RefusedError
from annotator_app.selectors import places
from annotator_app.services.crowds import ledger, listings
from annotator_app.services.crowds.bonuses import match_books, reserve_bonus

REASON = "Your reward for the study, which you finished although your place was returned."


def end_abandoned_visits(listing: Listing) -> None:
    """Pay is held for someone who lost their place until they have been gone for the grace.

    Then their visit ends, so that nobody can finish work for which no pay is reserved.
    """
    long_ago = timezone.now() - places.GRACE
    lapsed = listing.submissions.filter(status__in=LAPSED, status_at__lt=long_ago)
    gone = Visit.objects.filter(pk__in=lapsed.values("visit"), seen_at__lt=long_ago)
    gone.filter(stage__in=Visit.UNDER_WAY).update(stage=Visit.Stage.DECLINED, trial=None)


def to_approve(listing: Listing) -> list[Submission]:
    owed = _owed(listing).filter(approval_refused=False)
    return list(owed[: listing.can_spend // listing.cost])


def approve(submission: Submission, crowd: PaidRecruiter) -> None:
    """The books are read first, in case somebody has paid this reward as a bonus by hand."""
    match_books(submission, crowd)
    still_owed = _owed(submission.listing).filter(pk=submission.pk)
    try:
        if still_owed.exists():
            crowd.approve(submission.assignment_id)
    except RefusedError:
        still_owed.update(approval_refused=True)


def reserve_bonuses(listing: Listing) -> None:
    """Turn the reward of each who can no longer get it into a bonus of the same amount."""
    owed = _owed(listing).filter(status=WorkStatus.RETURNED, approval_refused=True)
    if not owed.exists():
        return
    with transaction.atomic():
        listings.lock(listing)
        for submission in owed:
            if listing.can_spend >= listing.cost:
                rest = max(listing.reserved - listing.cost, 0)
                ledger.set_reserve(listing, rest, note="Paid as a bonus instead")
                key = str(submission.bonuses.count())  # An earlier one may have been withdrawn.
                reserve_bonus(submission, Bonus.Kind.LATE, listing.reward, REASON, key)


def _owed(listing: Listing) -> QuerySet[Submission]:
    """After the grace, in which most people hand their work in by themselves."""
    long_ago = timezone.now() - places.GRACE
    return places.lapsed_but_finished(listing.submissions.all()).filter(
        status_at__lt=long_ago, visit__finished_at__lt=long_ago
    )
