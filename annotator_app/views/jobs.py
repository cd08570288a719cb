"""A project's background work."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.models.jobs import JobStatus
from annotator_app.models.projects import Project
from annotator_app.selectors.access import get_for
from annotator_app.views.base import page_of, project_page

LISTS = {
    "": "All",
    JobStatus.RUNNING: "Running",
    JobStatus.PENDING: "Waiting",
    JobStatus.FAILED: "Failed",
}


def jobs(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    status = asked if (asked := request.GET.get("status")) in LISTS else ""
    rows = project.jobs.defer("args", "result").order_by("-pk")
    page = page_of(request, rows.filter(status=status) if status else rows, 50)
    return project_page(
        request, project, "jobs", "jobs.html", page=page, lists=LISTS, status=status
    )


urlpatterns = [path("projects/<int:project_id>/jobs/", jobs, name="jobs")]
