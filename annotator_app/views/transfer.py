"""The project's page for import and export."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.core.formats.a2d.writer import a2d_pairs
from annotator_app.core.formats.registry import FORMATS
from annotator_app.core.taxonomy import A2D
from annotator_app.models.annotations import VideoLabel
from annotator_app.models.imports import ImportStatus
from annotator_app.models.projects import Project
from annotator_app.selectors.access import get_for
from annotator_app.views.base import project_page, user_of


def transfer(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    taxonomy, in_a2d = project.taxonomy, a2d_pairs(project.taxonomy, {})
    foreign = [pair for pair in taxonomy.pairs if pair not in in_a2d]
    labels = VideoLabel.objects.filter(video__project=project, video__deleted_at=None)
    used = set(labels.values_list("actor", "action").distinct()) if foreign else set()
    latest = project.imports.filter(created_by=user_of(request)).order_by("pk").last()
    data = {
        "project": project.pk,
        "taxonomy": taxonomy.to_json(),
        "options": {entry.name: entry.options for entry in FORMATS.values()},
        "unfinished": latest.pk if latest and latest.status != ImportStatus.DONE else None,
    }
    return project_page(
        request,
        project,
        "transfer",
        "transfer/page.html",
        data=data,
        formats=FORMATS.values(),
        unmapped=[pair for pair in foreign if (pair.actor, pair.action) in used],
        a2d_pairs=A2D.pairs,
    )


urlpatterns = [path("projects/<int:project_id>/transfer/", transfer, name="transfer")]
