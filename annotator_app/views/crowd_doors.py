"""Where a crowd comes in and goes out, and where its provider's webhooks land."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator_app.core.errors import ForbiddenError, InputError
from annotator_app.models.recruiting import Campaign, Provider, ProviderAccount
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import ProviderError
from annotator_app.recruiters.prolific_http import is_signed
from annotator_app.selectors.recruiting import campaign_of, crowd_of, recruiter_of
from annotator_app.selectors.steps import consent_step
from annotator_app.selectors.visits import visit_by_token
from annotator_app.services.crowds.arrivals import admit, has_visited, way_out
from annotator_app.services.crowds.launch_checks import proof_of
from annotator_app.services.crowds.recruiting import steer_soon
from annotator_app.services.limits import TooOftenError
from annotator_app.views.base import content_policy, public
from annotator_app.views.crowd_limits import (
    in_json,
    json_body,
    limit_arrivals,
    limit_requests,
    telling_participants,
)
from annotator_app.views.participants import divert_member, entrance_page, let_in, welcome

MOST_HOOK_BYTES = 64_000


def _campaign(key: str) -> Campaign:
    return get_object_or_404(Campaign.objects.select_related("account", "study"), key=key)


@public
@require_http_methods(["GET", "POST"])
@telling_participants
def entrance(request: HttpRequest, key: str) -> HttpResponse:
    """Looking stores nothing and asks no provider. The answer to the consent form does both."""
    if request.method == "POST":
        return _enter(request, key=key)
    if preview := divert_member(request, campaign__key=key):
        return preview
    campaign = _campaign(key)
    if not (arrival := recruiter_of(campaign).read_arrival(request.GET.dict())):
        return render(request, "crowds/preview.html", {"campaign": campaign})
    # Inside MTurk's frame, a browser may be unable to remember that it has been here.
    is_back = campaign.provider == Provider.MTURK and has_visited(campaign, arrival)
    step = None if is_back else consent_step(campaign.study)
    return entrance_page("provider", step)


@in_json
def _enter(request: HttpRequest, key: str) -> dict[str, Any]:
    limit_arrivals(request)
    campaign, body = _campaign(key), json_body(request)
    if not (arrival := recruiter_of(campaign).read_arrival(request.GET.dict())):
        raise InputError("This is a preview.")
    try:
        visit = admit(campaign=campaign, arrival=arrival)
    except ProviderError:
        raise TooOftenError("Your place is being confirmed.", {"retry_after": 4}) from None
    answer = body.get("agree")
    reply = {} if answer is None else {"turn": 0, "agree": answer in (True, "true")}
    return welcome(let_in(visit, body, reply))


@public
@require_GET
@telling_participants
def leave(request: HttpRequest, token: str) -> HttpResponse:
    visit = visit_by_token(token)
    limit_requests(token)
    campaign, context = campaign_of(visit.study), {}
    if visit.stage != Visit.Stage.DECLINED:
        context["way_out"] = way = way_out(campaign=campaign, visit=visit)
        if way and not way.fields and not campaign.is_paid:
            return redirect(way.url)
    response = render(
        request, "crowds/leave.html", context | {"campaign": campaign, "visit": visit}
    )
    if campaign.account:
        site = crowd_of(campaign.account).worker_site
        response["Content-Security-Policy"] = content_policy(frame_ancestors="*", form_action=site)
    return response


@public
@require_GET
def proof(request: HttpRequest, key: str) -> HttpResponse:
    """Shows the launch check that the public address leads here."""
    campaign = _campaign(key)
    limit_requests(key)
    return HttpResponse(proof_of(campaign), content_type="text/plain")


@public
@require_POST
def hook(request: HttpRequest, key: str) -> HttpResponse:
    """An event only makes us read the provider sooner, so a repeated one does no harm."""
    account = ProviderAccount.objects.filter(hook_key=key).first()
    if not (account and account.hook_secret):
        raise Http404
    limit_requests(key)
    if not is_signed(account.hook_secret, request.headers, request.read(MOST_HOOK_BYTES)):
        raise ForbiddenError("The signature does not match.")
    for pk in account.campaigns.exclude(due_at=None).values_list("pk", flat=True):
        steer_soon(pk, delay=3)
    return HttpResponse(status=204)


urlpatterns = [
    path("crowd/leave/<slug:token>/", leave, name="crowd-leave"),
    path("crowd/hooks/<slug:key>/", hook, name="crowd-hook"),
    path("crowd/proof/<slug:key>/", proof, name="crowd-proof"),
    path("crowd/<slug:key>/", entrance, name="crowd-entrance"),
]
