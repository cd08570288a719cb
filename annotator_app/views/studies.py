"""The researcher's pages: studies, the picker, the tree and the grading queue."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator_app.api.studies import plain_link
from annotator_app.models.grading import Rubric
from annotator_app.models.projects import Project, Role
from annotator_app.models.searches import Search
from annotator_app.models.studies import ActionType, Study
from annotator_app.selectors.access import get_for
from annotator_app.selectors.nodes import probe_report
from annotator_app.selectors.recruiting import demand_of, is_paid, why_nobody_comes
from annotator_app.selectors.studies import expected_visits, searches_in
from annotator_app.services.studies.previews import preview_turn
from annotator_app.views.base import page_of, project_page


def _study_page(request: HttpRequest, study: Study, name: str, **context: object) -> HttpResponse:
    template = f"studies/{name}.html"
    return project_page(request, study.project, "studies", template, study=study, **context)


def studies(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    rows = project.studies.annotate(search_count=Count("searches")).order_by("-pk")
    return project_page(request, project, "studies", "studies/list.html", studies=rows)


def study(request: HttpRequest, study_id: int) -> HttpResponse:
    row = get_for(request.user, Study, study_id)
    people = row.visits.aggregate(
        arrived=Count("pk"),
        finished=Count("pk", filter=Q(stage="done")),
        failed_check=Count("pk", filter=Q(failed_check=True)),
    )
    demand = demand_of(row)
    return _study_page(
        request,
        row,
        "study",
        searches=searches_in(row).select_related(None).prefetch_related("action_type"),
        demand=demand,
        expected=expected_visits(row),
        people=people,
        probes=probe_report(row),
        paid=is_paid(row),
        idle=why_nobody_comes(row),
        link=plain_link(row, request),
    )


@ensure_csrf_cookie
def preview(request: HttpRequest, study_id: int) -> HttpResponse:
    """The participants' own page, talking to the API's preview instead of a visit."""
    row = get_for(request.user, Study, study_id)
    context = {"previewed": row, "step": preview_turn(study=row)}
    return render(request, "studies/participant.html", context)


def participants(request: HttpRequest, study_id: int) -> HttpResponse:
    row = get_for(request.user, Study, study_id, Role.OWNER)
    visits = row.visits.select_related("participant").order_by("-pk")
    return _study_page(request, row, "participants", page=page_of(request, visits, 100))


def new_search(request: HttpRequest, study_id: int, template: str) -> HttpResponse:
    row = get_for(request.user, Study, study_id, Role.REVIEWER)
    rubrics = row.project.rubrics.filter(part="").order_by("pk")
    data = {
        "project": row.project_id,
        "study": row.pk,
        "words": dict(rubrics.values_list("action_type__name", "words")),
    }
    action_types = ActionType.objects.order_by("key")
    return _study_page(request, row, template, data=data, action_types=action_types)


def search(request: HttpRequest, search_id: int) -> HttpResponse:
    row = get_for(request.user, Search, search_id)
    return _study_page(request, row.study, "search", search=row, idle=why_nobody_comes(row.study))


def grading(request: HttpRequest, study_id: int) -> HttpResponse:
    row = get_for(request.user, Study, study_id)
    rubrics = Rubric.objects.filter(pk__in=row.searches.values("rubric"))
    return _study_page(request, row, "grading", rubrics=rubrics.select_related("action_type"))


urlpatterns = [
    path("projects/<int:project_id>/studies/", studies, name="studies"),
    path("studies/<int:study_id>/", study, name="study"),
    path("studies/<int:study_id>/preview/", preview, name="study-preview"),
    path("studies/<int:study_id>/participants/", participants, name="study-participants"),
    path("studies/<int:study_id>/grading/", grading, name="study-grading"),
    path("studies/<int:study_id>/new-search/", new_search, {"template": "picker"}, "new-search"),
    path("studies/<int:study_id>/new-list/", new_search, {"template": "new_list"}, "new-list"),
    path("searches/<int:search_id>/", search, name="search"),
]
