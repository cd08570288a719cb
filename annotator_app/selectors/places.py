"""Who holds a listing's places, and who is owed money."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, QuerySet

from annotator_app.core.work_status import LAPSED, WorkStatus
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign, Listing, Provider, Submission
from annotator_app.models.visits import Visit

GRACE = timedelta(hours=1)
"""How long after losing a place someone may yet turn up at the provider with finished work."""

FINISHED = Q(visit__stage=Visit.Stage.DONE)
HOLDING = Q(
    status__in=[WorkStatus.WORKING, WorkStatus.SUBMITTED, WorkStatus.APPROVED, WorkStatus.OTHER]
)
EARNED = FINISHED & Q(is_paid_by_bonus=False)
"""Paid without anyone's say: the work is stored here, and its reward has not gone as a bonus."""
REWARDED = Q(status=WorkStatus.APPROVED) | Q(status__in=LAPSED, is_paid_by_bonus=True)
UNPAID = HOLDING & Q(is_booked=False)
LATE = Q(
    status__in=LAPSED, visit__stage__in=[*Visit.UNDER_WAY, Visit.Stage.DONE], is_paid_by_bonus=False
)


@dataclass(frozen=True)
class Tally:
    """Counts of one listing's people."""

    taken: int
    """Hold a place, or have used one up."""
    done: int
    """Of those, the ones with nothing more to do."""
    working: int
    unpaid: int
    """Hold a place whose reward is not booked yet."""
    late: int
    """Lost their place, but have finished or still may."""
    booked: int


def tally(listing: Listing, *, refills: bool) -> Tally:
    """`refills`: the provider gives a lost or rejected place to someone else, and pays late."""
    taken = HOLDING if refills else HOLDING | Q(status=WorkStatus.REJECTED)
    counts = listing.submissions.aggregate(
        taken=Count("pk", filter=taken),
        done=Count("pk", filter=taken & (FINISHED | ~Q(status=WorkStatus.WORKING))),
        working=Count("pk", filter=Q(status=WorkStatus.WORKING)),
        unpaid=Count("pk", filter=UNPAID),
        booked=Count("pk", filter=Q(is_booked=True)),
        **({"late": Count("pk", filter=LATE)} if refills else {}),
    )
    return Tally(**{"late": 0} | counts)


def submissions_of(campaign: Campaign) -> QuerySet[Submission]:
    return Submission.objects.filter(listing__campaign=campaign.pk or 0)


def bonuses_of(campaign: Campaign) -> QuerySet[Bonus]:
    return Bonus.objects.filter(submission__listing__campaign=campaign.pk or 0)


def to_review(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Submitted at the provider, but not known here to be owed. A person decides."""
    return submissions.filter(status=WorkStatus.SUBMITTED, decision="").exclude(EARNED)


def lapsed_but_finished(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.filter(EARNED, status__in=LAPSED)


def to_approve_on_site(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Finished here and timed out there, where only the provider's site can approve them."""
    return submissions.filter(EARNED, status=WorkStatus.TIMED_OUT, approval_refused=True)


def may_get_bonus(campaign: Campaign) -> QuerySet[Submission]:
    """Those whose reward is settled, one way or the other, and who are not erased."""
    settled = Q(status__in=[WorkStatus.APPROVED, WorkStatus.REJECTED])
    if campaign.provider == Provider.PROLIFIC:
        settled |= Q(status__in=LAPSED) & ~LATE
    return submissions_of(campaign).filter(settled).exclude(worker_id="")


def stuck_bonuses(campaign: Campaign) -> QuerySet[Bonus]:
    return bonuses_of(campaign).filter(state__in=[Bonus.State.UNKNOWN, Bonus.State.REFUSED])
