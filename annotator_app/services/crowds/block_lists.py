"""Keeping people who have nothing left to see from taking a paid place.

This only saves money. The exposure table is what keeps anyone from seeing an action twice.
"""

from contextlib import suppress

from django.db.models import Count, Q, QuerySet

from annotator_app.core.work_status import WorkStatus
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.models.visits import Exposure, Participant
from annotator_app.recruiters.base import PaidRecruiter, RefusedError
from annotator_app.selectors.places import submissions_of

AT_ONCE = 50


def update_block_list(campaign: Campaign, crowd: PaidRecruiter) -> None:
    if not campaign.block_list or campaign.study.kind != Study.Kind.RECOGNITION:
        return
    if people := list(_spent(campaign, crowd)[:AT_ONCE]):
        with suppress(RefusedError):  # An id that the provider has dropped must not jam the list.
            crowd.block(campaign.block_list, [person.worker_id for person in people])
        campaign.blocked.add(*people)


def _spent(campaign: Campaign, crowd: PaidRecruiter) -> QuerySet[Participant]:
    """Those who have had their visit, or may have met all the study's action types elsewhere.

    On MTurk, whoever has not submitted stays free to take another place and be paid for it.
    """
    came = submissions_of(campaign).filter(visit__isnull=False)
    if crowd.pays_lapsed:
        came = came.filter(visit__shown__gt=0)
    else:
        came = came.filter(status__in=[WorkStatus.SUBMITTED, WorkStatus.APPROVED])
    types = set(campaign.study.searches.values_list("action_type", flat=True))
    elsewhere = Exposure.objects.filter(action_type__in=types).exclude(visit__study=campaign.study)
    seen_all = elsewhere.values("participant").annotate(seen=Count("pk")).filter(seen=len(types))
    spent = Q(pk__in=came.values("visit__participant")) | Q(pk__in=seen_all.values("participant"))
    spent |= Q(has_lost_exposures=True)
    people = Participant.objects.filter(spent, provider=campaign.provider).exclude(worker_id="")
    return people.exclude(blocked_from=campaign).order_by("-pk")
