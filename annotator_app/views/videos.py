"""A project's main page: its videos, and a place to drop more."""

from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse

from annotator_app.models.jobs import ACTIVE
from annotator_app.models.projects import Project
from annotator_app.selectors.access import get_for
from annotator_app.views.base import project_page

MAKE_VIDEOS = ("videos.demo", "videos.trim")


def videos(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    making = project.jobs.filter(kind__in=MAKE_VIDEOS, status__in=ACTIVE)
    data = {
        "project": project.pk,
        "editor": reverse("editor", args=[0]),
        "review": reverse("review", args=[0]),
        "jobs": list(making.values_list("pk", flat=True)),
    }
    return project_page(request, project, "project", "videos/list.html", data=data)


urlpatterns = [path("projects/<int:project_id>/", videos, name="project")]
