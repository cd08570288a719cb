"""Reads about a study's recruiting that pages, services and the participant pages share."""

from dataclasses import asdict

from django.conf import settings
from django.urls import reverse

from annotator_app.core import money
from annotator_app.models.recruiting import Campaign, Provider, ProviderAccount
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.recruiters import mturk, prolific
from annotator_app.recruiters.base import Offer, PaidRecruiter, Recruiter
from annotator_app.recruiters.link import LinkRecruiter
from annotator_app.selectors import batches, studies


def campaign_of(study: Study) -> Campaign:
    """The study's campaign or, if it has none, the unsaved defaults."""
    found = Campaign.objects.select_related("account").filter(study=study).first()
    campaign = found or Campaign()
    campaign.study = study
    return campaign


def is_paid(study: Study) -> bool:
    return Campaign.objects.filter(study=study).exclude(provider=Provider.LINK).exists()


def why_nobody_comes(study: Study) -> str:
    """`stopped` or `paused` for paid recruiting, `shut` for the study itself, or else nothing."""
    paid = Campaign.objects.filter(study=study).exclude(provider=Provider.LINK)
    state = paid.values_list("state", flat=True).first()
    if state in (Campaign.State.STOPPED, Campaign.State.PAUSED):
        return state
    return "" if study.status == Study.Status.LIVE else "shut"


def leave_url(visit: Visit) -> str | None:
    """Where a visit ends, if its person must be handed back to whoever sent them."""
    return reverse("crowd-leave", args=[visit.token]) if visit.arrival.get("hand_back") else None


def entrance_url(campaign: Campaign, base: str = "") -> str:
    return (settings.PUBLIC_URL or base) + reverse("crowd-entrance", args=[campaign.key])


def crowd_of(account: ProviderAccount | None) -> PaidRecruiter:
    assert account, "A paid campaign has an account."
    if account.provider == Provider.PROLIFIC:
        return prolific.ProlificRecruiter(
            account.secret,
            account.workspace_id,
            account.provider_project_id,
            account.endpoint or prolific.ENDPOINT,
            account.worker_site or prolific.SITE,
        )
    return mturk.MTurkRecruiter(
        account.key_id,
        account.secret,
        account.endpoint or (mturk.SANDBOX_ENDPOINT if account.sandbox else mturk.LIVE_ENDPOINT),
        account.worker_site or (mturk.SANDBOX_SITE if account.sandbox else mturk.LIVE_SITE),
    )


def recruiter_of(campaign: Campaign) -> Recruiter:
    if campaign.is_paid:
        return crowd_of(campaign.account)
    return LinkRecruiter(campaign.id_parameter, campaign.return_url)


def offer_of(campaign: Campaign) -> Offer:
    return Offer(
        title=campaign.title,
        description=campaign.description,
        reward=campaign.reward,
        minutes=campaign.minutes,
        allowed_minutes=campaign.allowed_minutes,
        entrance_url=entrance_url(campaign),
        completion_code=campaign.completion_code,
        block_list=campaign.block_list,
        requirements=campaign.requirements,
    )


def demand_of(study: Study) -> studies.Demand:
    is_batch = study.kind == Study.Kind.ANNOTATION
    return batches.demand(study) if is_batch else studies.demand(study)


def estimate_of(campaign: Campaign) -> dict[str, int | str]:
    """What the work that is left is expected to cost on the campaign's present terms."""
    study = campaign.study
    work = batches if study.kind == Study.Kind.ANNOTATION else studies
    estimate = money.estimate(
        people=work.expected_visits(study),
        reward=campaign.reward,
        minutes=campaign.minutes,
        fees=campaign.fees,
        margin_percent=campaign.margin_percent,
    )
    return asdict(estimate) | {"currency": campaign.currency}
