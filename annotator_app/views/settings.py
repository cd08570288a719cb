"""A project's name, members, taxonomy and bin."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone

from annotator_app.models.projects import Project, Role
from annotator_app.selectors.access import get_for
from annotator_app.selectors.bin import binned_annotations, binned_videos
from annotator_app.views.base import page_of, project_page


def team(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    return project_page(
        request,
        project,
        "settings",
        "settings/team.html",
        members=project.memberships.select_related("user").order_by("pk"),
        invitations=project.invitations.filter(expires_at__gt=timezone.now()).order_by("pk"),
        roles=Role.values,
    )


def taxonomy(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    data = project.taxonomy.to_json()
    return project_page(request, project, "settings", "settings/taxonomy.html", taxonomy=data)


def bin_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    videos = page_of(request, binned_videos(project), 100)
    annotations = page_of(request, binned_annotations(project), 100)
    longer = videos if videos.paginator.count > annotations.paginator.count else annotations
    context = {"videos": videos, "annotations": annotations, "page": longer}
    return project_page(request, project, "settings", "settings/bin.html", **context)


urlpatterns = [
    path("projects/<int:project_id>/settings/", team, name="settings"),
    path("projects/<int:project_id>/settings/taxonomy/", taxonomy, name="taxonomy"),
    path("projects/<int:project_id>/settings/bin/", bin_page, name="bin"),
]
