"""The order of a visit: consent, instructions, practice, a catch trial, stimuli and the debrief.

These steps change a visit in memory only. Whatever is stored or counted is the dealer's doing,
so a preview goes through the same steps with a dealer that keeps nothing.
"""

import random
from datetime import timedelta
from typing import Any, Protocol

from django.utils import timezone

from annotator_app.core.check_clips import pick_check_clip
from annotator_app.core.errors import InputError
from annotator_app.models.studies import ActionType, Study
from annotator_app.models.visits import Visit, new_code

Stage = Visit.Stage
Trial = dict[str, Any]

# How long somebody waits for a place to open: before their first stimulus, and after it.
FIRST_WAIT, LATER_WAIT = timedelta(seconds=90), timedelta(seconds=15)
CATCH_CHANCE = 1 / 3  # That a further catch trial comes before the next stimulus.


class Dealer(Protocol):
    """Where one visit's stimuli come from, and where its answers go."""

    def searches(self) -> list[tuple[int, int, bool]]:
        """(search, action type, has an open place) for what is left to see."""

    def deal(self, places: list[tuple[int, int]]) -> Trial | None:
        """A stimulus from one of these (search, action type) pairs, with its `node`."""

    def record(self, trial: Trial, said: dict[str, str], playback: dict[str, Any]) -> None:
        """Take the answer to a stimulus."""

    def discount_answers(self) -> None:
        """The person has failed a catch trial."""

    def give_up(self) -> bool:
        """Free the place on screen, and say whether any stimulus was answered."""


def move_on(visit: Visit, reply: dict[str, Any], dealer: Dealer) -> None:
    """Apply a reply if it is for the present turn, and deal the next trial if one is due."""
    if reply.get("turn") == visit.turn:
        _apply(visit, reply, dealer)
    if needs_trial(visit):
        _deal(visit, dealer)


def needs_trial(visit: Visit) -> bool:
    is_recognition = visit.study.kind == Study.Kind.RECOGNITION
    return is_recognition and visit.stage == Stage.WORK and visit.trial is None


def waited_enough(visit: Visit) -> bool:
    patience = LATER_WAIT if visit.shown else FIRST_WAIT
    return bool(visit.waiting_since and timezone.now() - visit.waiting_since > patience)


def _apply(visit: Visit, reply: dict[str, Any], dealer: Dealer) -> None:
    if visit.stage == Stage.CONSENT:
        if "agree" not in reply:
            raise InputError("Please say whether you agree to take part.")
        visit.stage = Stage.INSTRUCTIONS if reply["agree"] else Stage.DECLINED
    elif visit.stage == Stage.INSTRUCTIONS:
        visit.stage = Stage.WORK
    elif visit.stage != Stage.WORK or visit.trial is None:
        return
    elif reply.get("leave"):
        _leave(visit, dealer)
    else:
        _answer(visit, visit.trial, reply, dealer)
    visit.turn += 1


def _leave(visit: Visit, dealer: Dealer) -> None:
    """Stopping early costs nothing once a stimulus has been answered; before that it is a no."""
    if dealer.give_up() or visit.completion_code:
        finish(visit)
    else:
        visit.stage, visit.trial = Stage.DECLINED, None


def _answer(visit: Visit, trial: Trial, reply: dict[str, Any], dealer: Dealer) -> None:
    if "playback" not in reply:
        raise InputError("The answer came without its playback record.")
    said = {"object_text": reply.get("object", ""), "action_text": reply.get("action", "")}
    visit.trial = None
    if trial["kind"] == "stimulus":
        dealer.record(trial, said, reply["playback"])
        return
    visit.checks = [*visit.checks, trial | said]
    if trial["kind"] == "practice":
        visit.practice_trials += 1
        return
    visit.catch_trials += 1
    if (trial["shape"], trial["motion"]) != tuple(said.values()):
        visit.failed_check = True
        dealer.discount_answers()


def _deal(visit: Visit, dealer: Dealer) -> None:
    """The first catch trial comes before any stimulus.

    So no answer is unchecked, and none has to be dropped because its person left. Dropping
    those would bias the rates, if people leave when they recognise nothing.
    """
    searches = dealer.searches()
    places = [(search, action_type) for search, action_type, place in searches if place]
    owes_practice = visit.practice_trials < visit.study.practice_trials
    if searches and owes_practice and _deal_check(visit, "practice"):
        return
    owes_catch = visit.catch_trials < visit.study.catch_trials
    is_catch_due = not visit.catch_trials or (visit.shown and random.random() < CATCH_CHANCE)
    if places and owes_catch and is_catch_due and _deal_check(visit, "catch"):
        return
    if stimulus := dealer.deal(places):
        visit.trial = {"kind": "stimulus", **stimulus}
        visit.shown, visit.waiting_since = visit.shown + 1, None
    elif searches and not waited_enough(visit):
        visit.waiting_since = visit.waiting_since or timezone.now()
    elif not (visit.shown and owes_catch and _deal_check(visit, "catch")):
        finish(visit)


def _deal_check(visit: Visit, kind: str) -> bool:
    studied = ActionType.objects.values_list("name", flat=True)
    if clip := pick_check_clip(new_code(), studied):
        visit.trial = {"kind": kind, "shape": clip.shape, "motion": clip.motion}
    return clip is not None


def finish(visit: Visit) -> None:
    visit.stage, visit.trial = Stage.DONE, None
    visit.completion_code, visit.finished_at = visit.completion_code or new_code(), timezone.now()
