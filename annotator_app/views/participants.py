"""The participants' pages. The address is the only credential: no cookie is set or read."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import orjson
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from rest_framework import serializers
from rest_framework.exceptions import APIException

from annotator_app.api.errors import handle_exception
from annotator_app.api.wire import JsonParser
from annotator_app.core.errors import ConflictError, LimitError, UserError
from annotator_app.models.studies import Study
from annotator_app.selectors.recruiting import is_paid
from annotator_app.selectors.steps import consent_step, step_of
from annotator_app.selectors.visits import visit_by_token
from annotator_app.services.trials import MOST_FRAME_TIMES
from annotator_app.services.visits import identity_of, open_visit, take_turn, visit_path
from annotator_app.views.base import public
from annotator_app.views.crowd_limits import limit_arrivals, limit_requests

MOST_BYTES = 16_000


def _number() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class ArrivalSerializer(serializers.Serializer[Any]):
    browser_id = serializers.RegexField(r"^[\w-]{16,64}\Z")
    agree = serializers.BooleanField(default=False)


class PlaybackSerializer(serializers.Serializer[Any]):
    frame_times = serializers.ListField(child=_number(), max_length=MOST_FRAME_TIMES)
    response_ms = _number()
    display_px = _number()
    pixel_ratio = serializers.FloatField(min_value=0, max_value=100, default=1)
    focus_losses = _number()
    load_failures = _number()


class ReplySerializer(serializers.Serializer[Any]):
    turn = serializers.IntegerField(required=False)
    agree = serializers.BooleanField(required=False)
    leave = serializers.BooleanField(required=False)
    object = serializers.CharField(max_length=200, allow_blank=True, required=False)
    action = serializers.CharField(max_length=200, allow_blank=True, required=False)
    playback = PlaybackSerializer(required=False)


# Built once, which is most of a serializer's cost. `run_validation` keeps no state.
_ARRIVAL, _REPLY = ArrivalSerializer(), ReplySerializer()


def _in_json(view: Callable[..., dict[str, Any]]) -> Callable[..., HttpResponse]:
    """The view also gets the body's JSON, and its answer or its error goes back as JSON."""

    @wraps(view)
    def answer(request: HttpRequest, **kwargs: str) -> HttpResponse:
        try:
            if int(request.META.get("CONTENT_LENGTH") or 0) > MOST_BYTES:
                raise LimitError("That answer is too long.")
            data = view(request, JsonParser().parse(request), **kwargs)  # type: ignore[arg-type]
        except (UserError, APIException, Http404) as error:
            return handle_exception(error, {})  # type: ignore[return-value]
        return HttpResponse(orjson.dumps(data), content_type="application/json")

    return answer


def _study(link_key: str) -> Study:
    return get_object_or_404(Study, link_key=link_key, project__deleted_at=None)


@_in_json
def _arrive(request: HttpRequest, body: dict[str, Any], link_key: str) -> dict[str, Any]:
    limit_arrivals(request)
    study = _study(link_key)
    arrival = _ARRIVAL.run_validation(body)
    browser = arrival["browser_id"]
    if study.status != Study.Status.LIVE or is_paid(study):
        earlier = study.visits.filter(participant__identity=identity_of("link", browser))
        if not earlier.filter(assignment_id="").exists():
            raise ConflictError("This study is not taking participants through this link now.")
    with transaction.atomic():
        visit = open_visit(study=study, provider="link", worker_id=browser)
        visit = take_turn(visit=visit, reply={"turn": 0, "agree": True} if arrival["agree"] else {})
    return {"url": visit_path(visit), "step": step_of(visit)}


@public
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, link_key: str) -> HttpResponse:
    """Nothing is stored until the person has agreed; the page's script then opens the visit."""
    if request.method == "POST":
        return _arrive(request, link_key=link_key)
    study = _study(link_key)
    first = consent_step(study) if study.status == Study.Status.LIVE else None
    return render(request, "studies/participant.html", {"join": "link", "step": first})


@public
@require_safe
def visit_page(request: HttpRequest, token: str) -> HttpResponse:
    return render(request, "studies/participant.html", {"step": step_of(visit_by_token(token))})


@public
@require_POST
@_in_json
def step(request: HttpRequest, body: dict[str, Any], token: str) -> dict[str, Any]:
    limit_requests(token)
    reply = _REPLY.run_validation(body)
    return step_of(take_turn(visit=visit_by_token(token), reply=reply))


urlpatterns = [
    path("p/join/<slug:link_key>/", join, name="join"),
    path("p/visit/<slug:token>/", visit_page, name="visit"),
    path("p/visit/<slug:token>/step/", step, name="visit-step"),
]
