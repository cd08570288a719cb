"""The pages of a study's results and dry run, and the import of published families."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.core import money
from annotator_app.models.jobs import JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.selectors.access import get_for
from annotator_app.selectors.recruiting import why_nobody_comes
from annotator_app.selectors.results import Results
from annotator_app.services.studies.dry_runs import Assumptions, dry_runs_of, usual_assumptions
from annotator_app.views.base import page_of, project_page, user_of

MOST_PICTURED = 2  # Results whose figure is on the page. The table links to all of them.


def results_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_for(user_of(request), Study, study_id)
    crowd = request.GET.get("crowd", "")
    results = Results(study, crowd if crowd in Search.Crowd.values else "")
    summary = results.summary()
    page = page_of(request, summary["results"], 50)
    context = {"study": study, "results": results, "summary": summary, "page": page}
    context["pictured"] = [result for result in page if not result["left_out"]][:MOST_PICTURED]
    if any(result["confirmation"] == "pending" for result in page):
        context["idle"] = why_nobody_comes(study)
    return project_page(request, study.project, "studies", "results/results.html", **context)


def dry_run_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_for(user_of(request), Study, study_id)
    job = dry_runs_of(study).first()
    assumptions = Assumptions(**job.args["assumptions"]) if job else usual_assumptions(study)
    context = {
        "study": study,
        "job": job,
        "assumptions": assumptions,
        "reward": money.to_major(assumptions.reward),
        "hourly": money.show(
            money.hourly_rate(assumptions.reward, assumptions.minutes), assumptions.currency
        ),
        "figures": _figures(job.result, assumptions)
        if job and job.status == JobStatus.DONE
        else [],
    }
    return project_page(request, study.project, "studies", "results/dry_run.html", **context)


def _figures(forecast: Any, assumptions: Assumptions) -> list[tuple[str, dict[str, str]]]:
    writers = {
        "answers": ("Answers", "{:,}".format),
        "people": ("People", "{:,}".format),
        "cost": ("Cost", lambda amount: money.show(amount, assumptions.currency)),
        "minutes": ("Time", lambda m: f"{m} min" if m < 120 else f"{m / 60:,.1f} h"),
    }
    return [
        (label, {level: write(value) for level, value in forecast[name].items()})
        for name, (label, write) in writers.items()
    ]


def import_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(user_of(request), Project, project_id)
    return project_page(request, project, "studies", "results/import.html")


urlpatterns = [
    path("studies/<int:study_id>/results/", results_page, name="study-results"),
    path("studies/<int:study_id>/dry-run/", dry_run_page, name="study-dry-run"),
    path("projects/<int:project_id>/published/", import_page, name="published-import"),
]
