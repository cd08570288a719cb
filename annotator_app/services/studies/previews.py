"""A member's walk through a study, of which nothing is stored or counted.

The visit is never saved. Where it stands travels with each step as a signed `state`.
"""

from dataclasses import dataclass
from typing import Any

from django.core import signing
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.urls import reverse

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Participant, Visit
from annotator_app.selectors.recruiting import is_paid
from annotator_app.selectors.steps import Step, step_of
from annotator_app.services.studies.procedure import Trial, move_on

CODE = "PREVIEW"  # No real code has an I in it, so this one cannot be redeemed.
_CARRIED = ("stage", "turn", "trial", "shown", "practice_trials", "catch_trials")


@dataclass
class _PreviewDealer:
    """One stimulus of each search in turn, whatever its action type and its status."""

    visit: Visit

    def searches(self) -> list[tuple[int, int, bool]]:
        has_clips = Exists(_stimuli(self.visit.study).filter(search=OuterRef("pk")))
        searches = self.visit.study.searches.filter(has_clips).order_by("pk")
        rows = searches.values_list("pk", "action_type")[self.visit.shown : self.visit.shown + 1]
        return [(search, action_type, True) for search, action_type in rows]

    def deal(self, places: list[tuple[int, int]]) -> Trial | None:
        """One that a participant could be dealt now, or else the search's first."""
        nodes = _stimuli(self.visit.study).filter(search__in=[search for search, _ in places])
        in_order = nodes.alias(is_open=Q(taken__lt=F("quota"))).order_by("-is_open", "pk")
        node = in_order.values_list("pk", flat=True).first()
        return {"node": node} if node else None

    def record(self, trial: Trial, said: dict[str, str], playback: dict[str, Any]) -> None:
        pass

    def discount_answers(self) -> None:
        pass

    def give_up(self) -> bool:
        on_screen = "node" in (self.visit.trial or {})
        return self.visit.shown > on_screen


def _stimuli(study: Study) -> QuerySet[Node]:
    for_people = Node.objects.filter(search__study=study, search__crowd=Search.Crowd.PEOPLE)
    return for_people.exclude(search__status=Search.Status.FAILED).filter(clip__isnull=False)


def preview_turn(*, study: Study, state: str = "", **reply: Any) -> Step:
    """The step that follows a reply to the step that carried `state`; without one, the first."""
    if study.kind != Study.Kind.RECOGNITION:
        raise ConflictError("An annotation batch has no preview.")
    signer = signing.Signer(salt=f"preview of study {study.pk}")
    try:
        fields = signer.unsign_object(state) if state else {}
    except signing.BadSignature:
        raise InputError("That state is not from a preview of this study.") from None
    visit = Visit(study=study, participant=Participant(provider="preview"), **fields)
    node = (visit.trial or {}).get("node")
    if node and not _stimuli(study).filter(pk=node).exists():  # Its search has been deleted.
        visit.trial, visit.shown = None, visit.shown - 1
    move_on(visit, reply, _PreviewDealer(visit))
    step = step_of(visit)
    if visit.stage == Visit.Stage.DONE:
        back = {"code": None, "leave_url": reverse("study", args=[study.pk])}
        step |= back if is_paid(study) else {"code": CODE}
    return step | {"state": signer.sign_object({name: getattr(visit, name) for name in _CARRIED})}
