"""Who is in a project, and who labels what."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError, InputError
from annotator_app.models.annotations import Status
from annotator_app.models.bulk import insert_rows
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Invitation, Membership, Project, Role, at_least
from annotator_app.models.review import Assignment
from annotator_app.models.users import User, digest_of
from annotator_app.models.videos import VideoStatus
from annotator_app.selectors.annotations import has_annotation
from annotator_app.selectors.bin import PURGE

INVITATION_LIFE = timedelta(days=14)


def invite(*, project: Project, role: str, user: User) -> tuple[Invitation, str]:
    """An invitation for one person, and the path of its link, which is shown this once."""
    secret = secrets.token_urlsafe(24)
    invitation = project.invitations.create(
        role=role,
        digest=digest_of(secret),
        created_by=user,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return invitation, f"/join/{secret}/"


def open_invitation(*, secret: str) -> Invitation:
    live = Invitation.objects.filter(expires_at__gt=timezone.now(), project__deleted_at=None)
    if invitation := live.filter(digest=digest_of(secret)).select_related("project").first():
        return invitation
    raise ForbiddenError("This invitation is used, withdrawn or too old. Ask for a new one.")


@transaction.atomic
def join(*, invitation: Invitation, user: User) -> None:
    """Use the invitation up. Somebody who already has its role, or more, leaves it unused."""
    members = invitation.project.memberships
    if any(at_least(member.role, invitation.role) for member in members.filter(user=user)):
        return
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ForbiddenError("Somebody has just used this invitation. Ask for a new one.")
    members.update_or_create(user=user, defaults={"role": invitation.role})


@transaction.atomic
def change_role(*, membership: Membership, role: str | None) -> None:
    """With no role, the member leaves. Their work stays."""
    project = Project.objects.select_for_update().get(pk=membership.project_id)
    if role != Role.OWNER:
        if not project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk).exists():
            raise ConflictError("A project needs an owner. Make somebody else one first.")
        project.invitations.filter(created_by=membership.user).delete()
    if not at_least(role, Role.ANNOTATOR):
        membership.user.assignments.filter(video__project=project).delete()
    if not at_least(role, membership.role):
        _disown_jobs(membership)
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()


def _disown_jobs(membership: Membership) -> None:
    """Whoever started a job may run it again, which must not outlast the role that it took."""
    here = Q(project=membership.project_id) | Q(kind=PURGE, args__project_id=membership.project_id)
    Job.objects.filter(here, created_by=membership.user_id).update(created_by=None)


@transaction.atomic
def assign_videos(
    *, project: Project, usernames: Sequence[str], video_ids: Sequence[int] | None, copies: int
) -> int:
    """Deal videos out in turn, each to `copies` people. Gives how many assignments were made.

    Without `video_ids`, the videos are those that nobody has been given or has finished.
    """
    workers = project.memberships.exclude(role=Role.VIEWER)
    known = dict(workers.values_list("user__username", "user"))
    if strangers := [name for name in usernames if name not in known]:
        raise InputError(f"“{strangers[0]}” is not an annotator in this project.")
    people = list(dict.fromkeys(known[name] for name in usernames))
    if copies > len(people):
        raise InputError(f"For {copies} labelling(s) of each video, choose that many people.")
    videos = project.videos.filter(status=VideoStatus.READY).order_by("pk")
    if video_ids is None:
        finished = has_annotation(status__in=[Status.SUBMITTED, Status.ACCEPTED])
        ids = list(videos.filter(~finished, assignments=None).values_list("pk", flat=True))
    elif missing := {*(ids := list(video_ids))} - {*videos.values_list("pk", flat=True)}:
        raise InputError(f"The project has no ready video with the id {min(missing)}.")
    turns = cycle(people)
    rows = ((pk, next(turns)) for pk in ids for _ in range(copies))
    return insert_rows(Assignment(), "video user", rows, skip_existing=True)
