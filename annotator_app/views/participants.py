"""The participants' pages. The address is the only credential: no cookie is set or needed."""

from functools import lru_cache
from typing import Any

import orjson
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from rest_framework import serializers

from annotator_app.api.replies import ReplySerializer
from annotator_app.core.errors import ConflictError
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.selectors.access import visible
from annotator_app.selectors.prepared import prepared
from annotator_app.selectors.recruiting import is_paid
from annotator_app.selectors.steps import Step, consent_step, step_of
from annotator_app.selectors.visits import visit_by_token
from annotator_app.services.studies.lost_exposures import note_last_entry
from annotator_app.services.studies.visits import identity_of, open_visit, take_turn, visit_path
from annotator_app.views.base import public
from annotator_app.views.crowd_limits import in_json, json_body, limit_arrivals, limit_requests


class ArrivalSerializer(serializers.Serializer[Any]):
    browser_id = serializers.RegexField(r"^[\w-]{16,64}\Z")
    agree = serializers.BooleanField(default=False)


# Built once, which is most of a serializer's cost. `run_validation` keeps no state.
_ARRIVAL, _REPLY = ArrivalSerializer(), ReplySerializer()
_ENTERED_AT = serializers.DateTimeField(allow_null=True)


def entrance_page(joining_by: str, first: Step | None) -> HttpResponse:
    """Without a first step, the page lets in only those who have been here before."""
    return HttpResponse(_entrance_html(joining_by, orjson.dumps(first)))


@lru_cache(maxsize=32)
def _entrance_html(joining_by: str, first: bytes) -> str:
    """A whole crowd asks for the same page in the same instant."""
    context = {"join": joining_by, "step": orjson.loads(first)}
    return render_to_string("studies/participant.html", context)


def divert_member(request: HttpRequest, **study_is: Any) -> HttpResponse | None:
    """A member of the project knows the clips, so a study's link takes them to its preview."""
    if settings.SESSION_COOKIE_NAME not in request.COOKIES or not request.user.is_authenticated:
        return None
    study = visible(request.user, Study).filter(kind=Study.Kind.RECOGNITION, **study_is).first()
    return redirect(reverse("study-preview", args=[study.pk]) + "?by=link") if study else None


def let_in(visit: Visit, body: dict[str, Any], reply: dict[str, Any]) -> Visit:
    if entered_at := _ENTERED_AT.run_validation(body.get("entered_at")):
        note_last_entry(visit=visit, entered_at=entered_at)
    return take_turn(visit=visit, reply=reply)


def welcome(visit: Visit) -> dict[str, Any]:
    """The browser keeps `entered_at`, and hands it back the next time that it comes."""
    return {"url": visit_path(visit), "step": step_of(visit), "entered_at": timezone.now()}


def _studies(link_key: str) -> QuerySet[Study]:
    return Study.objects.filter(link_key=link_key, project__deleted_at=None)


@prepared
def _front_of_study(link_key: str) -> QuerySet[Any, Any]:
    return _studies(link_key).values_list("status", "consent")


@in_json
def _arrive(request: HttpRequest, link_key: str) -> dict[str, Any]:
    limit_arrivals(request)
    study = get_object_or_404(_studies(link_key))
    arrival = _ARRIVAL.run_validation(body := json_body(request))
    browser = arrival["browser_id"]
    if study.status != Study.Status.LIVE or is_paid(study):
        earlier = study.visits.filter(participant__identity=identity_of("link", browser))
        if not earlier.filter(assignment_id="").exists():
            raise ConflictError("This study is not taking participants through this link now.")
    with transaction.atomic():
        visit = open_visit(study=study, provider="link", worker_id=browser)
        visit = let_in(visit, body, {"turn": 0, "agree": True} if arrival["agree"] else {})
    return welcome(visit)


@public
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, link_key: str) -> HttpResponse:
    """Nothing is stored until the person has agreed; the page's script then opens the visit."""
    if request.method == "POST":
        return _arrive(request, link_key=link_key)
    if preview := divert_member(request, link_key=link_key):
        return preview
    for status, consent in _front_of_study(link_key):
        first = consent_step(Study(consent=consent)) if status == Study.Status.LIVE else None
        return entrance_page("link", first)
    raise Http404


@public
@require_safe
def visit_page(request: HttpRequest, token: str) -> HttpResponse:
    return render(request, "studies/participant.html", {"step": step_of(visit_by_token(token))})


@public
@require_POST
@in_json
def step(request: HttpRequest, token: str) -> dict[str, Any]:
    limit_requests(token)
    reply = _REPLY.run_validation(json_body(request))
    return step_of(take_turn(visit=visit_by_token(token), reply=reply))


urlpatterns = [
    path("p/join/<slug:link_key>/", join, name="join"),
    path("p/visit/<slug:token>/", visit_page, name="visit"),
    path("p/visit/<slug:token>/step/", step, name="visit-step"),
]
