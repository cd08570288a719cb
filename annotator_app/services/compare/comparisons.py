"""Scoring a project's models and people side by side."""

from collections.abc import Sequence

from django.db import transaction

from annotator_app.core.comparison import layout
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.comparisons import Comparison
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.selectors.annotations import accepted_in
from annotator_app.selectors.comparisons import Scorer
from annotator_app.services.compare.reports import finish_report, start_report
from annotator_app.services.jobs import Progress


@transaction.atomic
def start_comparison(
    *,
    project: Project,
    user: User,
    runs: Sequence[int] | None = None,
    simulated: int = 0,
    every_video: bool = False,
) -> Comparison:
    """Without `runs`, the newest finished baseline run is used."""
    finished = project.baseline_runs.exclude(finished_at=None).order_by("-pk")
    ids = list(finished.values_list("pk", flat=True))
    if unknown := sorted({*(runs or ())} - {*ids}):
        raise InputError(f"This project has no finished baseline run {unknown[0]}.")
    if not accepted_in(project).exists():
        raise ConflictError("There is nothing to score against: accept some annotations first.")
    chosen = ids[:1] if runs is None else sorted({*runs})
    options = {"runs": chosen, "simulated": simulated, "every_video": every_video}
    comparison = Comparison.objects.create(project=project, options=options)
    title = "Compare models and people"
    start_report(report=comparison, kind="comparisons.compare", title=title, user=user)
    return comparison


def execute_comparison(*, comparison: Comparison, progress: Progress) -> None:
    result = Scorer(comparison).score(progress)
    matrices = [layout.confusion(row, "pair") for row in layout.usual_rows(result)]
    finish_report(report=comparison, result=result, charts=[*layout.overview(result), *matrices])
