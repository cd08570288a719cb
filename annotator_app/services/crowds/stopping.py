"""The stop button. It calls the providers itself, so it works with no worker running."""

from django.db.models import Q, QuerySet

from annotator_app.models.recruiting import Campaign, Listing
from annotator_app.models.studies import Study
from annotator_app.recruiters.base import ProviderError
from annotator_app.selectors.recruiting import crowd_of
from annotator_app.services.crowds import listings, recruiting


def stop_now(studies: QuerySet[Study]) -> tuple[list[Study], list[str]]:
    """Stop those that anyone can still join. Gives them, and what could not be closed yet.

    The stop is stored first, so each campaign's turns go on trying whatever fails here.
    """
    posted = Listing.objects.exclude(state=Listing.State.CLOSED).values("campaign")
    recruits = Q(campaign__state__in=Campaign.LIVE)
    stopped = list(studies.filter(Q(status=Study.Status.LIVE) | recruits | Q(campaign__in=posted)))
    for study in stopped:
        recruiting.stop(study=study)
    paid = Campaign.objects.filter(study__in=stopped, account__isnull=False)
    return stopped, [
        f"{campaign.study.name}: {problem}"
        for campaign in paid.select_related("account", "study")
        for problem in shut_doors(campaign)
    ]


def shut_doors(campaign: Campaign) -> list[str]:
    """Pause every listing at once, even while a turn is under way. Gives what failed."""
    crowd, problems = crowd_of(campaign.account), []
    for listing in campaign.unclosed_listings():
        try:
            if not listing.provider_id:
                listings.post(listing, crowd, wanted=False)
            if listing.provider_id:
                listings.pause(listing, crowd)
        except ProviderError as error:
            problems.append(f"Listing {listing.number}: {error}")
    return problems
