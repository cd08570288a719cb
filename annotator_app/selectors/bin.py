"""What is in the bin, latest first."""

from typing import Any

from django.db.models import QuerySet

from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Video

PURGE = "bin.purge"


def binned_projects(user: Any) -> QuerySet[Project]:
    owned = Project.with_binned.filter(memberships__user=user.pk, memberships__role=Role.OWNER)
    return owned.exclude(deleted_at=None).order_by("-deleted_at")


def purges() -> QuerySet[Job]:
    """The unfinished jobs that delete a project for good. Each has its `project_id` in `args`."""
    return Job.objects.filter(kind=PURGE, status__in=[JobStatus.PENDING, JobStatus.RUNNING])


def binned_videos(project: Project) -> QuerySet[Video]:
    return (
        Video.with_binned.filter(project=project).exclude(deleted_at=None).order_by("-deleted_at")
    )


def binned_annotations(project: Project) -> QuerySet[Annotation]:
    """Those deleted by themselves. A binned video's annotations come back with it."""
    rows = Annotation.with_binned.filter(video__project=project, video__deleted_at=None)
    return rows.exclude(deleted_at=None).select_related("video").order_by("-deleted_at")
