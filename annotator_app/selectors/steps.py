"""Everything that a participant's browser is told.

A stimulus travels as bare pixels inside its step. It has no address, id, name or recipe, so
nothing but the picture itself says what it shows.
"""

from base64 import b64encode
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from annotator_app.core.check_clips import MOTIONS, SHAPES, CheckClip
from annotator_app.core.sheets import to_sheet
from annotator_app.models.searches import NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.selectors.prepared import prepared
from annotator_app.selectors.recruiting import leave_url
from annotator_app.selectors.visits import may_come_back

Step = dict[str, Any]
WAIT_SECONDS = 2


def step_of(visit: Visit) -> Step:
    return {"turn": visit.turn, **_content(visit, visit.study)}


def consent_step(study: Study) -> Step:
    return {"type": "consent", "text": study.consent}


def _content(visit: Visit, study: Study) -> Step:
    match visit.stage:
        case Visit.Stage.CONSENT:
            return consent_step(study)
        case Visit.Stage.INSTRUCTIONS:
            return {"type": "instructions", "text": study.instructions}
        case Visit.Stage.DECLINED:
            return {"type": "declined", "leave_url": leave_url(visit)}
        case Visit.Stage.DONE:
            return _ending(visit, study)
    if study.kind == Study.Kind.ANNOTATION:
        return {"type": "work", "url": reverse("crowd-work", kwargs={"token": visit.token})}
    if visit.trial is None:
        return {"type": "wait", "seconds": WAIT_SECONDS}
    return {"type": "trial", **_trial(visit.trial)}


def _ending(visit: Visit, study: Study) -> Step:
    way_out = leave_url(visit)
    return {
        "type": "done",
        "text": study.debrief,
        "nothing_shown": study.kind == Study.Kind.RECOGNITION and not visit.shown,
        "may_come_back": may_come_back(visit),
        "code": None if way_out else visit.completion_code,
        "leave_url": way_out,
    }


def _trial(trial: dict[str, Any]) -> Step:
    if trial["kind"] == "stimulus":
        [(sheet, count, hz, kind)] = _clip(trial["node"])
        form = "part" if kind == Search.Kind.PROBE else "describe"
        return {"form": form, "stimulus": _stimulus(bytes(sheet), count, hz)}
    clip = CheckClip(trial["shape"], trial["motion"])
    if trial["kind"] == "catch":
        choices = {"object": SHAPES, "action": tuple(MOTIONS)}
        return {"form": "choose", "stimulus": _check_stimulus(clip), "choices": choices}
    example = {"object": clip.shape, "action": clip.motion}
    return {"form": "describe", "stimulus": _check_stimulus(clip), "example": example}


@prepared
def _clip(node: int) -> QuerySet[Any, Any]:
    clips = NodeClip.objects.filter(pk=node)
    return clips.values_list("sheet", "count", "hz", "node__search__kind")


def _stimulus(sheet: bytes, count: int, hz: float) -> Step:
    return {"sheet": b64encode(sheet).decode(), "count": count, "hz": hz}


@cache
def _check_stimulus(clip: CheckClip) -> Step:
    frames = clip.frames()
    return _stimulus(to_sheet(frames), len(frames), 2)
