"""A visit from arrival to completion code: consent, instructions, practice, then the trials.

Each reply names the turn that it answers, so a repeated one changes nothing. The trial on screen
is stored before it is sent, so a reload shows it again.
"""

import random
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator_app.core.check_clips import pick_check_clip
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.studies import ActionType, Study
from annotator_app.models.visits import Exposure, Participant, Response, Visit, new_code
from annotator_app.selectors.visits import may_come_back, unseen_searches
from annotator_app.services.nodes import recounting
from annotator_app.services.trials import deal_stimulus, free_places, record_response

Stage = Visit.Stage

# How long somebody waits for a place to open: before their first stimulus, and after it.
FIRST_WAIT, LATER_WAIT = timedelta(seconds=90), timedelta(seconds=15)
CATCH_CHANCE = 1 / 3  # That a further catch trial comes before the next stimulus.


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


def take_turn(*, visit: Visit, reply: dict[str, Any]) -> Visit:
    """Apply a reply if it is for the present turn, and deal the next trial if one is due."""
    if reply.get("turn") != visit.turn and not _may_move_on(visit):
        return visit
    with transaction.atomic():
        study, visit = visit.study, Visit.objects.select_for_update(no_key=True).get(pk=visit.pk)
        visit.study, before = study, dict(vars(visit))
        if reply.get("turn") == visit.turn:
            _apply(visit, reply)
        if _needs_trial(visit):
            _deal(visit)
        visit.seen_at = timezone.now()
        visit.save(update_fields=_changed_fields(visit, before))
    return visit


def _changed_fields(visit: Visit, before: dict[str, Any]) -> list[str]:
    return [name for name, value in before.items() if getattr(visit, name) != value]


def _needs_trial(visit: Visit) -> bool:
    is_recognition = visit.study.kind == Study.Kind.RECOGNITION
    return is_recognition and visit.stage == Stage.WORK and visit.trial is None


def _may_move_on(visit: Visit) -> bool:
    """Checked without a write, since those who wait for a place keep asking."""
    if not _needs_trial(visit):
        return False
    searches = unseen_searches(visit)
    return not searches or _waited_enough(visit) or any(place for _, _, place in searches)


def _waited_enough(visit: Visit) -> bool:
    patience = LATER_WAIT if visit.shown else FIRST_WAIT
    return bool(visit.waiting_since and timezone.now() - visit.waiting_since > patience)


def _apply(visit: Visit, reply: dict[str, Any]) -> None:
    if visit.stage == Stage.CONSENT:
        if "agree" not in reply:
            raise InputError("Please say whether you agree to take part.")
        visit.stage = Stage.INSTRUCTIONS if reply["agree"] else Stage.DECLINED
    elif visit.stage == Stage.INSTRUCTIONS:
        visit.stage = Stage.WORK
    elif visit.stage != Stage.WORK or visit.trial is None:
        return
    elif reply.get("leave"):
        _leave(visit)
    else:
        _answer(visit, visit.trial, reply)
    visit.turn += 1


def _leave(visit: Visit) -> None:
    """Stopping early costs nothing once a stimulus has been answered; before that it is a no."""
    free_places(exposures=visit.exposures.all())
    if visit.completion_code or visit.exposures.filter(state=Exposure.State.ANSWERED).exists():
        _finish(visit)
    else:
        visit.stage, visit.trial = Stage.DECLINED, None


def _answer(visit: Visit, trial: dict[str, Any], reply: dict[str, Any]) -> None:
    if "playback" not in reply:
        raise InputError("The answer came without its playback record.")
    said = {"object_text": reply.get("object", ""), "action_text": reply.get("action", "")}
    visit.trial = None
    if trial["kind"] == "stimulus":
        record_response(
            visit=visit, exposure_id=trial["exposure"], playback=reply["playback"], **said
        )
        return
    visit.checks = [*visit.checks, trial | said]
    if trial["kind"] == "practice":
        visit.practice_trials += 1
        return
    visit.catch_trials += 1
    if (trial["shape"], trial["motion"]) != tuple(said.values()):
        visit.failed_check = True
        earlier = Response.objects.filter(exposure__visit=visit)
        with recounting(earlier):
            earlier.filter(excluded="").update(excluded=Response.Excluded.CATCH)


def _deal(visit: Visit) -> None:
    """The first catch trial comes before any stimulus.

    So no answer is unchecked, and none has to be dropped because its person left. Dropping
    those would bias the rates, if people leave when they recognise nothing.
    """
    searches = unseen_searches(visit)
    places = [(search, action_type) for search, action_type, place in searches if place]
    owes_practice = visit.practice_trials < visit.study.practice_trials
    if searches and owes_practice and _deal_check(visit, "practice"):
        return
    owes_catch = visit.catch_trials < visit.study.catch_trials
    is_catch_due = not visit.catch_trials or (visit.shown and random.random() < CATCH_CHANCE)
    if places and owes_catch and is_catch_due and _deal_check(visit, "catch"):
        return
    if exposure := deal_stimulus(visit=visit, searches=places):
        visit.trial = {"kind": "stimulus", "exposure": exposure.pk, "node": exposure.node_id}
        visit.shown, visit.waiting_since = visit.shown + 1, None
    elif searches and not _waited_enough(visit):
        visit.waiting_since = visit.waiting_since or timezone.now()
    elif not (visit.shown and owes_catch and _deal_check(visit, "catch")):
        _finish(visit)


def _deal_check(visit: Visit, kind: str) -> bool:
    studied = ActionType.objects.values_list("name", flat=True)
    if clip := pick_check_clip(new_code(), studied):
        visit.trial = {"kind": kind, "shape": clip.shape, "motion": clip.motion}
    return clip is not None


def _finish(visit: Visit) -> None:
    visit.stage, visit.trial = Stage.DONE, None
    visit.completion_code, visit.finished_at = visit.completion_code or new_code(), timezone.now()


@transaction.atomic
def finish_visit(*, visit: Visit) -> None:
    """For work that is done outside these trials. A second call changes nothing."""
    visit.refresh_from_db(from_queryset=Visit.objects.select_for_update(no_key=True))
    if visit.stage != Stage.DONE:
        free_places(exposures=visit.exposures.all())
        _finish(visit)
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
