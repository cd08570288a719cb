"""What each person should label or review next."""

from django.db.models import Exists, OuterRef, Q

from annotator_app.models.annotations import OPEN, Annotation, AuthorKind, Status
from annotator_app.models.projects import Project, Role
from annotator_app.models.review import Assignment
from annotator_app.models.users import User
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.annotations import annotations_in, has_annotation


def next_task(*, project: Project, user: User, after: int = 0) -> Video | None:
    """Work sent back; else what the user was assigned; else a video that nobody else has taken.

    Within each, the first video after `after`, going round to the start, and never `after` itself.
    """
    handed_in = has_annotation(
        author=user, author_kind=AuthorKind.MEMBER, submitted_at__isnull=False
    )
    colleagues = project.memberships.exclude(role=Role.VIEWER).exclude(user=user).values("user")
    finished = Q(status__in=[Status.SUBMITTED, Status.ACCEPTED]) & (
        ~Q(author=user, author_kind=AuthorKind.MEMBER) | Q(submitted_at__isnull=False)
    )
    # Open work holds a video only while somebody is there to finish it.
    in_hand = Q(status__in=OPEN, author_kind=AuthorKind.MEMBER, author__in=colleagues)
    with_the_crowd = Q(status=Status.DRAFT, author_kind=AuthorKind.CROWD)
    others_work = Annotation.objects.filter(
        finished | in_hand | with_the_crowd, video=OuterRef("pk"), version__gt=0
    )
    assignments = Assignment.objects.filter(video=OuterRef("pk"))
    mine = user.annotations.filter(status=Status.SENT_BACK, author_kind=AuthorKind.MEMBER)
    videos = project.videos.filter(status=VideoStatus.READY).order_by("pk")
    queues = [
        videos.filter(pk__in=mine.values("video")),
        videos.filter(~handed_in, pk__in=user.assignments.values("video")),
        videos.filter(~Exists(others_work), ~Exists(assignments)),
    ]
    for queue in queues:
        if video := queue.filter(pk__gt=after).first() or queue.filter(pk__lt=after).first():
            return video
    return None


def next_to_review(*, project: Project, after: int) -> int | None:
    """The id of another video with submitted work, going on from `after`."""
    waiting = (
        annotations_in(project).filter(status=Status.SUBMITTED).values_list("video", flat=True)
    )
    return waiting.filter(video__gt=after).first() or waiting.filter(video__lt=after).first()
