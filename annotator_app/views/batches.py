"""The pages of annotation batches."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.models.annotations import Status
from annotator_app.models.batches import Batch
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import VideoStatus
from annotator_app.selectors import batches
from annotator_app.selectors.access import get_for
from annotator_app.selectors.annotations import has_annotation
from annotator_app.views.base import project_page, user_of

MOST_CHOICES = 200


def new_batch(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(user_of(request), Project, project_id, Role.OWNER)
    ready = project.videos.filter(status=VideoStatus.READY).order_by("pk")
    is_labelled = has_annotation(status=Status.ACCEPTED)
    context = {
        "unlabelled_count": ready.exclude(is_labelled).count(),
        "unlabelled": ready.exclude(is_labelled)[:MOST_CHOICES],
        "labelled": ready.filter(is_labelled)[:MOST_CHOICES],
        "defaults": Batch(),
    }
    return project_page(request, project, "studies", "crowds/new_batch.html", **context)


def batch(request: HttpRequest, batch_id: int) -> HttpResponse:
    found = get_for(user_of(request), Batch.objects.select_related("study__project"), batch_id)
    context = {
        "batch": found,
        "study": found.study,
        "progress": batches.progress(found),
        "answered": batches.answered_videos(found),
        "workers": batches.workers_of(found)[:50],
    }
    return project_page(request, found.study.project, "studies", "crowds/batch.html", **context)


urlpatterns = [
    path("projects/<int:project_id>/batches/new/", new_batch, name="new-batch"),
    path("batches/<int:batch_id>/", batch, name="batch"),
]
