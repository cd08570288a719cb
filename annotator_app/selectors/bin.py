"""What is in the bin, latest first."""

from typing import Any

from django.db.models import QuerySet

from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Video


def binned_projects(user: Any) -> QuerySet[Project]:
    owned = Project.with_binned.filter(memberships__user=user.pk, memberships__role=Role.OWNER)
    return owned.exclude(deleted_at=None).order_by("-deleted_at")


def binned_videos(project: Project) -> QuerySet[Video]:
    return (
        Video.with_binned.filter(project=project).exclude(deleted_at=None).order_by("-deleted_at")
    )


def binned_annotations(project: Project) -> QuerySet[Annotation]:
    """Those deleted by themselves. A binned video's annotations come back with it."""
    rows = Annotation.with_binned.filter(video__project=project, video__deleted_at=None)
    return rows.exclude(deleted_at=None).select_related("video").order_by("-deleted_at")
