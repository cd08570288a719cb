"""Visits, and what each participant could still be shown."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Exposure, Participant, Visit
from annotator_app.selectors.prepared import prepared
from annotator_app.selectors.studies import HELD_BY_GRADING, open_nodes


def visit_by_token(token: str) -> Visit:
    try:
        kept = Visit.objects.filter(study__project__deleted_at=None)
        return kept.select_related("study").get(token=token)
    except Visit.DoesNotExist:
        raise Http404 from None


def unseen_searches(visit: Visit) -> list[tuple[int, int, bool]]:
    """(search, action type, has an open place) for unseen searches that are worth waiting for."""
    if visit.study.status != Study.Status.LIVE:
        return []
    return _unseen_searches(visit.study_id, visit.participant_id)


@prepared
def _unseen_searches(study: int, participant: int) -> QuerySet[Any, Any]:
    seen = Exposure.objects.filter(participant=participant).values("action_type")
    going = (Search.Status.PREPARING, Search.Status.RUNNING)
    searches = Search.objects.filter(study=study, crowd=Search.Crowd.PEOPLE, status__in=going)
    is_on_record = Exists(Participant.objects.filter(pk=participant, has_lost_exposures=False))
    searches = (
        searches.filter(is_on_record)
        .exclude(action_type__in=seen)
        .annotate(has_place=Exists(open_nodes().filter(search=OuterRef("pk"))))
    )
    unplanned = Q(outcome="")
    may_open = unplanned | (Q(kind=Search.Kind.REDUCTION) & ~Q(outcome=HELD_BY_GRADING))
    worthwhile = searches.filter(Q(has_place=True) | may_open)
    return worthwhile.values_list("pk", "action_type", "has_place")


def may_come_back(visit: Visit) -> bool:
    """Whether an unpaid visit ended with nothing shown, in a study that still has something."""
    is_over = visit.stage in (Visit.Stage.DONE, Visit.Stage.DECLINED)
    if not is_over or visit.shown or visit.participant.provider != "link":
        return False
    return bool(unseen_searches(visit))
