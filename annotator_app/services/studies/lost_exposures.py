"""A restore forgets who was shown what since the backup.

Whoever may have taken part in that gap could have seen any action type, so they are shown no more
stimuli, and what they have answered since is not counted. They are found in three ways: their
visit was under way at the backup, their provider lists them, or their browser says so.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotator_app.models.recruiting import KEY_PREFIX, Listing, ProviderAccount, Submission
from annotator_app.models.studies import Study
from annotator_app.models.visits import Exposure, Gap, Participant, Response, Visit
from annotator_app.recruiters.base import PaidRecruiter, ProviderError
from annotator_app.selectors.recruiting import crowd_of
from annotator_app.services.studies.nodes import recounting
from annotator_app.services.studies.trials import free_places
from annotator_app.services.studies.visits import identity_of

TRY_AGAIN_AFTER = timedelta(minutes=2)


@transaction.atomic
def note_gap(*, backup_taken_at: datetime) -> None:
    Gap.objects.create(start=backup_taken_at, end=timezone.now())
    at_work = Visit.objects.filter(study__kind=Study.Kind.RECOGNITION, stage__in=Visit.UNDER_WAY)
    _keep_out(Participant.objects.filter(pk__in=at_work.values("participant")))
    ProviderAccount.objects.update(recall_at=timezone.now())


def note_last_entry(*, visit: Visit, entered_at: datetime) -> None:
    """`entered_at` is when this server last let the person in, as their browser remembers."""
    if Gap.objects.filter(start__lte=entered_at, end__gte=entered_at).exists():
        _keep_out(Participant.objects.filter(pk=visit.participant_id))
        visit.refresh_from_db()


def recall_workers(*, account: ProviderAccount) -> None:
    """Ask the provider who has taken a place. Its campaigns buy no more until it has answered."""
    crowd, next_try = crowd_of(account), None
    try:
        for listing_id in _listings_to_read(crowd):
            _keep_out_strangers(account.provider, listing_id, crowd)
    except ProviderError:
        next_try = timezone.now() + TRY_AGAIN_AFTER
    as_read = ProviderAccount.objects.filter(pk=account.pk, recall_at=account.recall_at)
    as_read.update(recall_at=next_try)


def _listings_to_read(crowd: PaidRecruiter) -> set[str]:
    """Those of studies made since the backup too, of which nothing else is left."""
    ours = {pk for key, pk in crowd.posted().items() if key.startswith(KEY_PREFIX)}
    showed_nothing = Q(state=Listing.State.CLOSED) | Q(campaign__study__kind=Study.Kind.ANNOTATION)
    return ours - set(Listing.objects.filter(showed_nothing).values_list("provider_id", flat=True))


def _keep_out_strangers(provider: str, listing_id: str, crowd: PaidRecruiter) -> None:
    work = crowd.read(listing_id, now=timezone.now()).work
    visited = Submission.objects.filter(listing__provider_id=listing_id, visit__isnull=False)
    known = set(visited.values_list("identity", flat=True))
    for worker_id in {place.worker_id for place in work}:
        if (identity := identity_of(provider, worker_id)) not in known:
            who = {"provider": provider, "worker_id": worker_id}
            Participant.objects.get_or_create(identity=identity, defaults=who)
            _keep_out(Participant.objects.filter(identity=identity))


@transaction.atomic
def _keep_out(people: QuerySet[Participant]) -> None:
    people.update(has_lost_exposures=True)
    on_screen = Visit.objects.filter(participant__in=people, trial__isnull=False)
    on_screen.update(trial=None, turn=F("turn") + 1)
    free_places(exposures=Exposure.objects.filter(participant__in=people))
    restored_at = Gap.objects.latest("end").end
    since = Response.objects.filter(exposure__participant__in=people, created_at__gt=restored_at)
    with recounting(since):
        since.filter(excluded="").update(excluded=Response.Excluded.RESTORE)
