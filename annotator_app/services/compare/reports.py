"""What comparisons and model runs share."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotator_app import storage
from annotator_app.core.charts import Chart
from annotator_app.core.errors import ConflictError
from annotator_app.models.comparisons import Report
from annotator_app.models.jobs import Lane
from annotator_app.models.users import User
from annotator_app.selectors.reports import report_file
from annotator_app.services.jobs import enqueue
from annotator_app.services.workspace.purging import release_soon


def start_report(*, report: Report, kind: str, title: str, user: User, **args: Any) -> None:
    args = {"report_id": report.pk, **args}
    report.job = enqueue(
        kind=kind, args=args, lane=Lane.HEAVY, title=title, project=report.project, user=user
    )
    report.save(update_fields=["job"])


def finish_report(*, report: Report, result: dict[str, Any], charts: Iterable[Chart]) -> None:
    for chart in charts:
        storage.save(report_file(report, f"{chart.name}.svg"), chart.file("svg"))
    report.result = result
    report.save(update_fields=["result"])


@transaction.atomic
def delete_report(*, report: Report) -> None:
    if report.active:
        raise ConflictError("Cancel it before deleting it.")
    release_soon([report_file(report)])
    report.delete()
