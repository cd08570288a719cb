"""Erasing a participant on request."""

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotator_app.core.errors import ForbiddenError, InputError
from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Attempt, CrowdTask
from annotator_app.models.grading import Phrase
from annotator_app.models.projects import Role
from annotator_app.models.studies import Study, new_secret
from annotator_app.models.users import User
from annotator_app.models.visits import Exposure, Participant, Response, Visit, new_pseudonym
from annotator_app.selectors.access import role_of
from annotator_app.selectors.places import submissions_of
from annotator_app.selectors.recruiting import campaign_of
from annotator_app.services.crowds.payments import forget_worker
from annotator_app.services.studies.nodes import recounting
from annotator_app.services.studies.trials import free_places


@transaction.atomic
def erase_by_name(*, study: Study, user: User, name: str) -> None:
    people = _people_named(study, name.strip())
    if len(people) != 1:
        count = "More than one participant" if people else "No participant"
        raise InputError(f"{count} of this study goes by that. Try their pseudonym.")
    _require_may_erase(user, people[0])
    erase_participant(participant=people[0])


def _people_named(study: Study, name: str) -> list[Participant]:
    """By pseudonym, provider's id or completion code. Some took a place, and never came."""
    visits = study.visits.filter(
        Q(participant__pseudonym=name.upper())
        | Q(participant__worker_id=name)
        | Q(completion_code=name.upper())
    )
    if people := list(Participant.objects.filter(pk__in=visits.values("participant"))):
        return people
    campaign = campaign_of(study)
    if place := submissions_of(campaign).filter(worker_id=name).first():
        defaults = {"provider": campaign.provider}
        return [Participant.objects.get_or_create(identity=place.identity, defaults=defaults)[0]]
    return list(Participant.objects.filter(worker_id=name, has_lost_exposures=True, visits=None))


def _require_may_erase(user: User, participant: Participant) -> None:
    """Erasure reaches every study that the person took part in."""
    projects = set(participant.visits.values_list("study__project", flat=True))
    if not user.is_superuser and any(role_of(user, pk) != Role.OWNER for pk in projects):
        raise ForbiddenError(
            "This person also took part in a project that you do not own. Ask the owner of "
            "this installation to erase them."
        )


@transaction.atomic
def erase_participant(*, participant: Participant) -> None:
    """Keep only the keyed hash, the action types that it has seen, and empty rows for the books."""
    forget_worker(participant=participant)
    _forget_attempts(participant)
    visits = list(participant.visits.select_for_update().order_by("pk"))
    exposures = Exposure.objects.filter(participant=participant)
    responses = Response.objects.filter(exposure__participant=participant)
    phrases = list(responses.values_list("phrase", flat=True))
    with recounting(responses):
        responses.delete()
    free_places(exposures=exposures)
    Phrase.objects.filter(pk__in=phrases, responses=None).delete()
    exposures.update(visit=None, node=None, turn=0, expires_at=None, state=Exposure.State.LAPSED)
    for visit in visits:
        visit.assignment_id, visit.token = f"erased-{visit.pk}", new_secret()
        visit.arrival, visit.checks, visit.trial, visit.completion_code = {}, [], None, ""
        visit.shown = visit.practice_trials = visit.catch_trials = 0
        visit.failed_check = False
        visit.stage = Visit.Stage.DONE if visit.finished_at else Visit.Stage.DECLINED
        visit.save()
    participant.worker_id, participant.pseudonym = "", new_pseudonym()
    participant.erased_at = timezone.now()
    participant.save()


def _forget_attempts(participant: Participant) -> None:
    """Their drawings go, except those in annotations, which keep a pseudonym that leads nowhere."""
    attempts = participant.attempts.all()
    Annotation.objects.filter(pk__in=attempts.values("draft")).delete()
    unused = attempts.filter(state=Attempt.State.COUNTED, is_delivered=False)
    CrowdTask.objects.filter(pk__in=unused.values("task")).update(counted=F("counted") - 1)
    attempts.delete()
