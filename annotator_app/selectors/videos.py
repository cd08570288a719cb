"""Videos as lists show them."""

from django.db.models import Case, CharField, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast, Concat

from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.annotations import STATES, with_state

INDEX_KEY = "videos.index:"  # With a video's id, the key of the job that makes it ready.


def described(videos: QuerySet[Video]) -> QuerySet[Video]:
    """Add `state`, `labels` and, to a video that is being indexed, `progress`."""
    key = Concat(Value(INDEX_KEY), Cast(OuterRef("pk"), CharField()))
    indexing = Job.objects.filter(key=key, status=JobStatus.RUNNING).values("progress")[:1]
    progress = Case(When(status=VideoStatus.PROCESSING, then=Subquery(indexing)))
    return with_state(videos).annotate(progress=progress).prefetch_related("labels")


def in_state(videos: QuerySet[Video], state: str) -> QuerySet[Video]:
    """Those to which `with_state` gives this state, found by sets and not video by video."""
    started = Annotation.objects.filter(version__gt=0).values("video")
    videos = videos.exclude(pk__in=started.filter(status__in=STATES[: STATES.index(state)]))
    return videos if state == STATES[-1] else videos.filter(pk__in=started.filter(status=state))
