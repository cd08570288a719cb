"""A crowd worker's editor. Their token reaches the task in hand, and nothing else.

Addresses name a task by its position in the visit, so none tells gold from real work.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator_app.api.edits import KnownVersionSerializer
from annotator_app.api.frames import batch_response, frame_response
from annotator_app.core.labels.reshaping import blend_pairs, trace_mask
from annotator_app.models.batches import Attempt, CrowdTask
from annotator_app.models.visits import Visit
from annotator_app.selectors.visits import visit_by_token
from annotator_app.services.crowds import attempts
from annotator_app.services.labelling.edits import editing_state
from annotator_app.services.studies.visits import visit_path
from annotator_app.views.base import View, number_in, public
from annotator_app.views.crowd_limits import (
    in_json,
    json_body,
    limit_requests,
    telling_participants,
)
from annotator_app.views.editor import editor_config

MOST_BODY_BYTES = 4_000_000
PRACTICE = CrowdTask.Role.PRACTICE


def _visit(token: str) -> Visit:
    visit = visit_by_token(token)
    limit_requests(token)
    if not hasattr(visit.study, "batch"):
        raise Http404
    return visit


@public
@require_GET
@telling_participants
def work(request: HttpRequest, token: str) -> HttpResponse:
    visit = _visit(token)
    attempt = attempts.next_attempt(visit=visit) if visit.stage == Visit.Stage.WORK else None
    if not attempt:
        return redirect(visit_path(visit))
    task, base = attempt.task, f"{request.path}{attempt.position}/"
    urls = {name: f"{base}{name}/" for name in ("edits", "frames", "blends", "outlines", "submit")}
    real = list(visit.attempts.exclude(task__role=PRACTICE).values_list("position", flat=True))
    number = sum(position <= attempt.position for position in real)
    config = editor_config(
        task.video,
        storage_key=f"{token}-{attempt.position}",
        urls=urls | {"frame": f"{base}frames/{{n}}/", "frame_failed": f"{base}failed/"},
        frames=(task.first, task.last),
        to_label=task.frames,
        tools=["polygon" if task.frames else "box"],
        chrome="task",
        title=f"Task {number} of {len(real)}" if number else "Practice",
        instructions=visit.study.instructions,
        submit_label="Hand in",
    )
    return render(request, "editor/editor.html", {"config": config})


@public
@require_GET
@telling_participants
def feedback(request: HttpRequest, token: str) -> HttpResponse:
    """How the practice task went. Gold tasks get no such page."""
    visit = _visit(token)
    practice = get_object_or_404(visit.attempts.exclude(gold_score=None), task__role=PRACTICE)
    context = {
        "visit": visit,
        "percent": round(100 * (practice.gold_score or 0)),
        "is_good": (practice.gold_score or 0) >= visit.study.batch.least_gold_score,
        "actors": (practice.task.answer or {})["tracks"],
    }
    return render(request, "crowds/feedback.html", context)


def on_task(view: Callable[..., Any]) -> View:
    """Give the view the visit's present attempt, and answer in JSON."""

    @wraps(view)
    def answer(request: HttpRequest, token: str, position: int, **kwargs: Any) -> Any:
        visit = visit_by_token(token)
        limit_requests(token)
        attempt = attempts.current_attempt(visit) if visit.stage == Visit.Stage.WORK else None
        if attempt and attempt.position == position:
            attempt.visit = visit
            return view(request, attempt, **kwargs)
        if view is _submit:
            return {"next": reverse("crowd-work", args=[token])}
        raise Http404

    return public(in_json(answer))


@on_task
@require_http_methods(["GET", "POST"])
def edits(request: HttpRequest, attempt: Attempt) -> Any:
    if request.method == "GET":
        known = KnownVersionSerializer().run_validation(request.GET).get("known")
        return editing_state(attempts.draft_of(attempt), known)
    return {
        "version": attempts.edit_attempt(attempt=attempt, edit=json_body(request, MOST_BODY_BYTES))
    }


@on_task
@require_GET
def frame(request: HttpRequest, attempt: Attempt, number: int) -> HttpResponse:
    if not attempt.task.first <= number <= attempt.task.last:
        raise Http404
    return frame_response(attempt.task.video, number, {})


@on_task
@require_GET
def frames(request: HttpRequest, attempt: Attempt) -> HttpResponse:
    start, task = number_in(request, "start"), attempt.task
    if start is None or not task.first <= start <= task.last:
        raise Http404
    return batch_response(task.video, request.GET.dict(), last=task.last)


@on_task
@require_POST
def frame_failed(request: HttpRequest, attempt: Attempt) -> Any:
    """So that poor work from a broken connection is not taken for carelessness."""
    attempts.note_failed_load(attempt=attempt)
    return {}


@on_task
@require_POST
def blends(request: HttpRequest, attempt: Attempt) -> Any:
    return blend_pairs(json_body(request, MOST_BODY_BYTES))


@on_task
@require_POST
def outlines(request: HttpRequest, attempt: Attempt) -> Any:
    return trace_mask(json_body(request, MOST_BODY_BYTES))


@require_POST
def _submit(request: HttpRequest, attempt: Attempt) -> Any:
    """A repeat finds the task handed in already, and is simply sent on."""
    attempts.hand_in(attempt=attempt)
    page = "crowd-feedback" if attempt.task.role == PRACTICE else "crowd-work"
    return {"next": reverse(page, args=[attempt.visit.token])}


WORK = "crowd/work/<slug:token>"
urlpatterns = [
    path(f"{WORK}/", work, name="crowd-work"),
    path(f"{WORK}/feedback/", feedback, name="crowd-feedback"),
    path(f"{WORK}/<int:position>/edits/", edits, name="crowd-edits"),
    path(f"{WORK}/<int:position>/frames/", frames, name="crowd-frames"),
    path(f"{WORK}/<int:position>/frames/<int:number>/", frame, name="crowd-frame"),
    path(f"{WORK}/<int:position>/failed/", frame_failed, name="crowd-frame-failed"),
    path(f"{WORK}/<int:position>/blends/", blends, name="crowd-blends"),
    path(f"{WORK}/<int:position>/outlines/", outlines, name="crowd-outlines"),
    path(f"{WORK}/<int:position>/submit/", on_task(_submit), name="crowd-submit"),
]
