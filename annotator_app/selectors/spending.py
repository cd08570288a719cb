"""Where a campaign stands, for the researcher who pays for it."""

from datetime import timedelta
from statistics import median
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from annotator_app.core import money
from annotator_app.models.recruiting import Campaign, Listing, Provider
from annotator_app.selectors import places

STALLED_AFTER = timedelta(minutes=45)


def standing(campaign: Campaign) -> dict[str, Any]:
    """Head counts, the difference from the provider's books, and what needs a person."""
    if not campaign.pk or not campaign.is_paid:
        return {"people": {}, "difference": 0, "real_hourly": None, "notices": []}
    submissions = places.submissions_of(campaign)
    figures = {
        "people": dict(submissions.order_by().values_list("status").annotate(Count("pk"))),
        "difference": campaign.listings.aggregate(sum=Sum("difference", default=0))["sum"],
        "real_hourly": real_hourly(campaign),
    }
    return figures | {"notices": _notices(campaign, figures["real_hourly"])}


def real_hourly(campaign: Campaign) -> int | None:
    """The hourly rate at the median time of the latest finished visits that held any work."""
    worked = campaign.study.visits.filter(stage="done", shown__gt=0, submission__isnull=False)
    times = worked.order_by("-pk").values_list("created_at", "finished_at")[:200]
    seconds = [(end - start).total_seconds() for start, end in times if start and end]
    return round(campaign.reward * 3600 / max(median(seconds), 1)) if seconds else None


def _notices(campaign: Campaign, hourly: int | None) -> list[str]:
    submissions, name = places.submissions_of(campaign), campaign.get_provider_display()
    stuck = places.stuck_bonuses(campaign)
    stalled = campaign.listings.filter(
        state=Listing.State.LIVE, is_open=True, active_at__lt=timezone.now() - STALLED_AFTER
    )
    on_site = places.to_approve_on_site(submissions).count()
    late = places.lapsed_but_finished(submissions).count() - on_site
    least = money.LEAST_HOURLY.get(campaign.currency, 0)
    candidates = [
        (
            waiting := places.to_review(submissions).count(),
            f"Submissions with no finished work here: {waiting}. Approve or reject them before "
            f"{name} approves them by itself.",
        ),
        (count := stuck.count(), f"Bonuses that wait for your word: {count}."),
        (
            campaign.listings.exclude(difference=0).exists(),
            f"The ledger and {name}'s books differ. The listings below show where.",
        ),
        (
            late and campaign.provider == Provider.PROLIFIC,
            f"People who finished after losing their place: {late}. Praxino asks Prolific to pay "
            "them an hour later.",
        ),
        (
            on_site,
            f"People who finished after timing out, and whom Prolific lets you approve only on its "
            f"site: {on_site}. Their pay is reserved.",
        ),
        (
            late and campaign.provider == Provider.MTURK,
            f"People who finished but never submitted their HIT: {late}. MTurk has no way to pay "
            "them, unless they take another place, which they may.",
        ),
        (
            hourly is not None and hourly < least,
            f"At the median real time, people earn under {money.show(least, campaign.currency)} "
            "an hour. Give everyone a bonus to make it up.",
        ),
        (
            stalled.exists(),
            "Nobody has come for 45 minutes. To post afresh, stop and launch again.",
        ),
        (campaign.free < 0, f"{name} has paid out more than the budget. Nothing more is bought."),
    ]
    return [text for applies, text in candidates if applies]
