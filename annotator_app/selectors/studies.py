"""How far a study has come, and how many more people it needs."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study

HELD_BY_GRADING = "grading"  # A search's outcome while nothing but a grader can move it on.
UNFINISHED = (Search.Status.PREPARING, Search.Status.RUNNING, Search.Status.PAUSED)
_COUNTED = F("nodes__right") + F("nodes__wrong") + F("nodes__ungraded")

# The mean answers for one minimal video that `script/bench search` measures on simulated crowds.
_TYPICAL_ANSWERS = {"adaptive": 240, "paper": 1_904}
_FOLLOWING_EVERY = 120_000  # Most simulated searches that follow every child take more than this.


@dataclass(frozen=True)
class Demand:
    people: int  # Who could be given a stimulus now, beyond those at work.
    waiting_answers: int
    held_by_grading: bool
    finished: bool


def searches_in(study: Study) -> QuerySet[Any]:
    return with_totals(study.searches.order_by("pk"))


def with_totals(searches: QuerySet[Search]) -> QuerySet[Any]:
    """With `answers`, `waiting` (for a grader), `results` and `places` (open now)."""
    is_open = Q(nodes__taken__lt=F("nodes__quota"))
    unrefuted = Q(nodes__confirmation__in=["", "pending", "confirmed"])
    return searches.select_related("action_type", "rubric").annotate(
        answers=Coalesce(Sum(_COUNTED), 0),
        waiting=Coalesce(Sum("nodes__ungraded"), 0),
        results=Count("nodes", filter=Q(nodes__result="minimal") & unrefuted),
        places=Coalesce(Sum(F("nodes__quota") - F("nodes__taken"), filter=is_open), 0),
    )


def demand(study: Study) -> Demand:
    """One person answers once for each action type, so the fullest type sets the number."""
    fields = ("action_type", "status", "outcome", "places", "waiting")
    searches = list(searches_in(study).filter(crowd=Search.Crowd.PEOPLE).values(*fields))
    running = [search for search in searches if search["status"] == Search.Status.RUNNING]
    places: Counter[int] = Counter()
    for search in running:
        places[search["action_type"]] += search["places"]
    return Demand(
        people=max(places.values(), default=0),
        waiting_answers=sum(search["waiting"] for search in searches),
        held_by_grading=bool(running) and all(s["outcome"] == HELD_BY_GRADING for s in running),
        finished=bool(searches) and not any(s["status"] in UNFINISHED for s in searches),
    )


def expected_visits(study: Study) -> int:
    """A rough count of the people still needed. A dry run gives a better one.

    Panels count by their missing answers. A search for minimal videos counts in full until it ends.
    """
    searches = study.searches.filter(crowd=Search.Crowd.PEOPLE, status__in=UNFINISHED)
    short = Q(nodes__pruned=False, panel__gt=_COUNTED)
    answers: Counter[int] = Counter()
    for search in searches.annotate(missing=Sum(F("panel") - _COUNTED, filter=short, default=0)):
        is_panels = search.kind != Search.Kind.REDUCTION
        answers[search.action_type_id] += search.missing if is_panels else _expected_answers(search)
    return max(answers.values(), default=0)


def _expected_answers(search: Search) -> int:
    typical = _TYPICAL_ANSWERS[search.strategy] * search.results_wanted
    if not search.is_fixed_panel:
        return typical
    return round((_FOLLOWING_EVERY if search.follow == "every" else typical) * search.panel / 30)


def open_nodes() -> QuerySet[Node]:
    return Node.objects.filter(taken__lt=F("quota"))
