"""Dealing a stimulus to a participant, and taking the answer."""

import random
import statistics
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator_app.models.searches import Node, Search
from annotator_app.models.visits import Exposure, Response, Visit
from annotator_app.selectors.prepared import prepared
from annotator_app.selectors.studies import open_nodes
from annotator_app.services.studies.grading import phrase_for
from annotator_app.services.studies.nodes import columns_for, replan

MOST_FRAME_TIMES = 240


def deal_stimulus(*, visit: Visit, searches: list[tuple[int, int]]) -> Exposure | None:
    """Take a place in one of these (search, action type) pairs, the types in random order."""
    order = {action_type: random.random() for _, action_type in searches}
    for search, action_type in sorted(searches, key=lambda s: (order[s[1]], random.random())):
        for (node,) in _emptiest_node(search):
            if exposure := _expose(visit, node, action_type):
                Node.objects.filter(pk=node).update(taken=F("taken") + 1)
                return exposure
    return None


@prepared
def _emptiest_node(search: int) -> QuerySet[Any, Any]:
    """Locked. One that is locked already is passed over, since waiting for it could deadlock."""
    emptiest = open_nodes().filter(search=search).order_by(F("taken") - F("quota"), "?")
    return emptiest.select_for_update(skip_locked=True, no_key=True).values_list("pk")[:1]


def _expose(visit: Visit, node: int, action_type: int) -> Exposure | None:
    """None if the same person has just been shown this action type in another visit."""
    try:
        with transaction.atomic():
            return Exposure.objects.create(
                participant_id=visit.participant_id,
                action_type_id=action_type,
                visit=visit,
                node_id=node,
                turn=visit.shown + 1,
                expires_at=timezone.now() + timedelta(minutes=visit.study.trial_minutes),
            )
    except IntegrityError:
        return None


def record_response(
    *, visit: Visit, exposure_id: int, object_text: str, action_text: str, playback: dict[str, Any]
) -> None:
    """Store an answer, however late, and count it unless there is a reason not to."""
    if not (shown := _shown(exposure_id)):
        return
    [(node, frame_count, hz, rubric, search_id, kind, strategy, panel)] = shown
    search = Search(pk=search_id, kind=kind, strategy=strategy, panel=panel)
    exposure = Exposure.objects.filter(pk=exposure_id)
    held = exposure.filter(state=Exposure.State.SHOWN).update(state=Exposure.State.ANSWERED)
    phrase = phrase_for(rubric_id=rubric, object_text=object_text, action_text=action_text)
    excluded = ""
    if visit.failed_check:
        excluded = Response.Excluded.CATCH
    elif not played_right(playback["frame_times"], frame_count, hz):
        excluded = Response.Excluded.PLAYBACK
    row = Node.objects.filter(pk=node)
    if not held:
        exposure.update(state=Exposure.State.ANSWERED)
        if not excluded and not _retake_place(row, search):
            excluded = Response.Excluded.SURPLUS
    if not excluded:
        row.update(**{name: F(name) + 1 for name in columns_for(phrase.verdict, phrase.by_grader)})
    elif held:
        row.update(taken=F("taken") - 1)
    Response.objects.create(
        exposure_id=exposure_id,
        node_id=node,
        phrase=phrase,
        object_text=object_text,
        action_text=action_text,
        excluded=excluded,
        response_ms=playback["response_ms"],
        playback={name: value for name, value in playback.items() if name != "response_ms"},
    )
    if not search.is_fixed_panel or _full_panel(node):  # It decides nothing until it is full.
        replan(search_id=search_id)


@prepared
def _shown(exposure: int) -> QuerySet[Any, Any]:
    of_search = ("search__rubric", "search", "search__kind", "search__strategy", "search__panel")
    nodes = Node.objects.filter(exposures=exposure)
    return nodes.values_list("pk", "clip__count", "clip__hz", *of_search)


@prepared
def _full_panel(node: int) -> QuerySet[Any, Any]:
    answers = F("right") + F("wrong") + F("ungraded")
    return Node.objects.filter(pk=node, quota__lte=answers).values_list("pk")


def _retake_place(row: QuerySet[Node], search: Search) -> bool:
    """A fixed panel never grows past its size."""
    with_room = row.filter(taken__lt=search.panel) if search.is_fixed_panel else row
    return bool(with_room.update(taken=F("taken") + 1))


def played_right(frame_times: list[int], count: int, hz: float) -> bool:
    """Every frame was on screen, and the typical one for its time, give or take a quarter."""
    if len(frame_times) < min(count, MOST_FRAME_TIMES):
        return False
    steps = [later - earlier for earlier, later in pairwise(frame_times)]
    period = 1000 / hz
    return not steps or abs(statistics.median(steps) - period) <= max(period / 4, 20)


@transaction.atomic
def free_places(*, exposures: QuerySet[Exposure]) -> None:
    """Give these people's places to others. They stay exposed, and may still answer."""
    held = exposures.filter(state=Exposure.State.SHOWN)
    leaving = list(held.select_for_update(no_key=True).order_by("node").values_list("pk", "node"))
    Exposure.objects.filter(pk__in=[pk for pk, _ in leaving]).update(state=Exposure.State.LAPSED)
    for _, node in leaving:
        Node.objects.filter(pk=node).update(taken=F("taken") - 1)
    nodes = Node.objects.filter(pk__in={node for _, node in leaving})
    for search_id in sorted(set(nodes.values_list("search", flat=True))):
        replan(search_id=search_id)


def free_lapsed_places() -> None:
    lapsed = Exposure.objects.filter(state=Exposure.State.SHOWN, expires_at__lt=timezone.now())
    if lapsed.exists():
        free_places(exposures=lapsed)
