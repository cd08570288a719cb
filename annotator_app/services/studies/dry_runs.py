"""Rehearsing a study on simulated crowds.

A dry run reads the study's settings and writes nothing but its own job's result, so a simulated
answer has no way into the tables that hold real ones.
"""

from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Count, QuerySet

from annotator_app.core import money
from annotator_app.core.errors import ConflictError
from annotator_app.core.results.forecast import MOST_ANSWERS, WORLDS, Design, Planned, forecast
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.services.jobs import Progress, enqueue

KIND = "results.dry_run"


@dataclass(frozen=True)
class Assumptions:
    """What a visit pays (in minor units) and takes, and how people arrive."""

    currency: str = "USD"
    reward: int = 40
    minutes: int = 2
    fee_percent: float = 33.3
    margin_percent: int = 20
    people_at_once: int = 10
    confirm: bool = True


def usual_assumptions(study: Study) -> Assumptions:
    """The terms of the study's paid recruiting if they are set, or else fair pay."""
    campaign = Campaign.objects.filter(study=study, reward__gt=0).first()
    if campaign is None or not campaign.is_paid:
        return Assumptions()
    return Assumptions(
        currency=campaign.currency,
        reward=campaign.reward,
        minutes=campaign.minutes,
        fee_percent=campaign.fees.rate / 100,
        margin_percent=campaign.margin_percent,
        people_at_once=campaign.wave_size,
    )


def start_dry_run(*, study: Study, user: User, assumptions: Assumptions) -> Job:
    _rehearsed(study)
    return enqueue(
        kind=KIND,
        args={"study_id": study.pk, "assumptions": asdict(assumptions)},
        lane=Lane.HEAVY,
        title=f"Dry run of {study.name}",
        project=study.project,
        user=user,
    )


def dry_runs_of(study: Study) -> QuerySet[Job]:
    """Newest first."""
    return study.project.jobs.filter(kind=KIND, args__study_id=study.pk).order_by("-pk")


def _rehearsed(study: Study) -> list[Any]:
    """What people would see. Confirmations are forecast with their searches."""
    searches = study.searches.filter(crowd=Search.Crowd.PEOPLE).exclude(status=Search.Status.FAILED)
    searches = searches.exclude(kind=Search.Kind.CONFIRMATION).order_by("pk")
    if rehearsed := list(searches.annotate(size=Count("nodes"))):
        return rehearsed
    raise ConflictError("Add a search or a list of clips before a dry run.")


def dry_run(*, study: Study, assumptions: Assumptions, progress: Progress) -> dict[str, Any]:
    """Each figure has a `low`, `likely` and `high` value: the 10th, 50th and 90th percentile."""
    searches = _rehearsed(study)
    planned = [
        Planned(s.action_type_id, Design(s.root, s.strategy, s.settings, s.at_once))
        if s.kind == Search.Kind.REDUCTION
        else Planned(s.action_type_id, None, s.panel * s.size)
        for s in searches
    ]
    result = forecast(planned, assumptions.confirm, lambda share: progress(share, "Simulating"))
    people = result.people._asdict()
    return {
        "simulated": True,
        "worlds": WORLDS,
        "assumptions": asdict(assumptions),
        "answers": result.answers._asdict(),
        "people": people,
        "cost": {name: _cost(count, assumptions) for name, count in people.items()},
        "minutes": {name: _minutes(count, assumptions) for name, count in people.items()},
        "searches": [
            {
                "id": search.pk,
                "name": search.name,
                "answers": answers._asdict(),
                "stopped_at": MOST_ANSWERS if capped else None,
            }
            for search, answers, capped in zip(
                searches, result.searches, result.capped, strict=True
            )
        ],
    }


def _cost(people: int, given: Assumptions) -> int:
    return money.estimate(
        people=people,
        reward=given.reward,
        minutes=given.minutes,
        fees=money.Fees(rate=round(given.fee_percent * 100)),
        margin_percent=given.margin_percent,
    ).total


def _minutes(people: int, given: Assumptions) -> int:
    """With every place filled as soon as it opens, and no wait for a grader."""
    return money.divide_up(people, given.people_at_once) * given.minutes
