"""The page of a study's recruiting and money."""

from secrets import token_hex
from typing import Any

from django.db.models import Exists, OuterRef
from django.db.models.functions import Abs
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.core.money import FAIR_HOURLY
from annotator_app.models.projects import Role
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.selectors import places
from annotator_app.selectors.access import get_for
from annotator_app.selectors.recruiting import campaign_of, entrance_url, estimate_of
from annotator_app.selectors.spending import standing
from annotator_app.views.base import page_of, project_page, user_of

ROWS = 15


def recruiting(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_for(user_of(request), Study.objects.select_related("project"), study_id, Role.OWNER)
    campaign = campaign_of(study)
    context: dict[str, Any] = {
        "study": study,
        "campaign": campaign,
        "accounts": study.project.provider_accounts.all(),
        "entrance": entrance_url(campaign, request.build_absolute_uri("/").rstrip("/")),
    }
    if campaign.account:
        context["estimate"] = estimate = estimate_of(campaign)
        context["budget_needed"] = campaign.paid + campaign.reserved + int(estimate["total"])
        context["needs_launch"] = campaign.state == Campaign.State.STOPPED and bool(
            estimate["people"]
        )
        context["fair_hourly"] = FAIR_HOURLY.get(campaign.currency, 0)
    if campaign.is_paid and campaign.state != Campaign.State.DRAFT:
        context |= _books(request, campaign)
    return project_page(request, study.project, "studies", "crowds/recruiting.html", **context)


def _books(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    people = places.submissions_of(campaign).select_related("visit__participant")
    settled = Exists(places.may_get_bonus(campaign).filter(pk=OuterRef("pk")))
    newest = people.annotate(may_get_bonus=settled).order_by("-pk").prefetch_related("bonuses")
    return {
        "standing": standing(campaign),
        "to_review": places.to_review(people)[:ROWS],
        "on_site": places.to_approve_on_site(people).select_related("listing")[:ROWS],
        "stuck": places.stuck_bonuses(campaign).select_related("submission")[:ROWS],
        "people": page_of(request, newest, ROWS),
        "listings": campaign.listings.order_by(Abs("difference").desc(), "-number")[:ROWS],
        "is_posted": campaign.unclosed_listings().exists(),
        "entries": campaign.entries.all()[:ROWS],
        "bonus_key": token_hex(8),
    }


urlpatterns = [
    path("studies/<int:study_id>/recruiting/", recruiting, name="study-recruiting"),
]
