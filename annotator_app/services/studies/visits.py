"""A participant's visit as it is stored, from arrival to completion code.

Each reply names the turn that it answers, so a repeated one changes nothing. The trial on screen
is stored before it is sent, so a reload shows it again.
"""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.studies import Study
from annotator_app.models.visits import Exposure, Participant, Response, Visit
from annotator_app.selectors.visits import may_come_back, unseen_searches
from annotator_app.services.studies.nodes import recounting
from annotator_app.services.studies.procedure import (
    Trial,
    finish,
    move_on,
    needs_trial,
    waited_enough,
)
from annotator_app.services.studies.trials import deal_stimulus, free_places, record_response

Stage = Visit.Stage


def identity_of(provider: str, worker_id: str) -> str:
    return salted_hmac("participant", f"{provider}:{worker_id}", algorithm="sha256").hexdigest()


def visit_path(visit: Visit) -> str:
    return f"/p/visit/{visit.token}/"


@transaction.atomic
def open_visit(
    *,
    study: Study,
    provider: str,
    worker_id: str,
    assignment_id: str = "",
    arrival: dict[str, Any] | None = None,
) -> Visit:
    """The person's visit for this assignment, new or not. The caller decides who is let in."""
    participant, is_new = Participant.objects.get_or_create(
        identity=identity_of(provider, worker_id),
        defaults={"provider": provider, "worker_id": worker_id},
    )
    key = {"study": study, "participant": participant, "assignment_id": assignment_id}
    if is_new:
        return Visit.objects.create(**key, arrival=arrival or {})
    if participant.erased_at:
        participant.worker_id, participant.erased_at = worker_id, None
        participant.save()
    visits = Visit.objects.select_for_update(no_key=True)
    visit, _ = visits.get_or_create(**key, defaults={"arrival": arrival or {}})
    visit.study, visit.participant = study, participant
    if may_come_back(visit):
        _reopen(visit)
    return visit


def _reopen(visit: Visit) -> None:
    """A second try for a place. It keeps the code of the first, so nobody holds two."""
    visit.stage = Stage.INSTRUCTIONS if visit.stage == Stage.DONE else Stage.CONSENT
    visit.turn, visit.waiting_since = visit.turn + 1, None
    visit.save()


@dataclass
class _RealDealer:
    """Takes places on the searches' nodes, and counts the answers."""

    visit: Visit

    def searches(self) -> list[tuple[int, int, bool]]:
        return unseen_searches(self.visit)

    def deal(self, places: list[tuple[int, int]]) -> Trial | None:
        exposure = deal_stimulus(visit=self.visit, searches=places)
        return {"exposure": exposure.pk, "node": exposure.node_id} if exposure else None

    def record(self, trial: Trial, said: dict[str, str], playback: dict[str, Any]) -> None:
        record_response(visit=self.visit, exposure_id=trial["exposure"], playback=playback, **said)

    def discount_answers(self) -> None:
        earlier = Response.objects.filter(exposure__visit=self.visit)
        with recounting(earlier):
            earlier.filter(excluded="").update(excluded=Response.Excluded.CATCH)

    def give_up(self) -> bool:
        free_places(exposures=self.visit.exposures.all())
        return self.visit.exposures.filter(state=Exposure.State.ANSWERED).exists()


def take_turn(*, visit: Visit, reply: dict[str, Any]) -> Visit:
    """Move the visit on, and store where it now stands."""
    if reply.get("turn") != visit.turn and not _may_move_on(visit):
        return visit
    with transaction.atomic():
        study, visit = visit.study, Visit.objects.select_for_update(no_key=True).get(pk=visit.pk)
        visit.study, before = study, dict(vars(visit))
        move_on(visit, reply, _RealDealer(visit))
        visit.seen_at = timezone.now()
        visit.save(update_fields=_changed_fields(visit, before))
    return visit


def _changed_fields(visit: Visit, before: dict[str, Any]) -> list[str]:
    return [name for name, value in before.items() if getattr(visit, name) != value]


def _may_move_on(visit: Visit) -> bool:
    """Checked without a write, since those who wait for a place keep asking."""
    if not needs_trial(visit):
        return False
    searches = unseen_searches(visit)
    return not searches or waited_enough(visit) or any(place for _, _, place in searches)


@transaction.atomic
def finish_visit(*, visit: Visit) -> None:
    """For work that is done outside these trials. A second call changes nothing."""
    visit.refresh_from_db(from_queryset=Visit.objects.select_for_update(no_key=True))
    if visit.stage != Stage.DONE:
        free_places(exposures=visit.exposures.all())
        finish(visit)
        visit.save()


def redeem_code(*, study: Study, code: str) -> Visit:
    """Check a completion code that somebody hands in. Each is good once."""
    finished = study.visits.exclude(completion_code="").filter(completion_code=code.strip().upper())
    if not (visit := finished.select_related("participant").first()):
        raise InputError("Nobody in this study was given that code.")
    if not finished.filter(redeemed_at=None).update(redeemed_at=timezone.now()):
        raise ConflictError("That code has been redeemed already.")
    visit.refresh_from_db()
    return visit
