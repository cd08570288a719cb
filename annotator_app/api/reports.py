"""What the routes of comparisons and model runs share."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from rest_framework import serializers

from annotator_app.api.files import download
from annotator_app.core.charts import CHART_FORMATS, Chart
from annotator_app.core.errors import ConflictError
from annotator_app.models.comparisons import Report
from annotator_app.selectors.reports import chart_file


class ReportSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    status = serializers.CharField()
    job = serializers.IntegerField(source="job_id", allow_null=True)
    options = serializers.JSONField()
    created_at = serializers.DateTimeField()


def result_of(report: Report) -> dict[str, Any]:
    if report.result is None:
        raise ConflictError(f"There are no figures yet: the status is {report.status}.")
    return report.result


def chart_download(
    report: Report, charts: Iterable[Chart], name: str, kind: str
) -> HttpResponseBase:
    chart = next((chart for chart in charts if chart.name == name), None)
    if chart is None or kind not in (["csv"] if chart.kind == "table" else CHART_FORMATS):
        raise Http404
    return download(chart_file(report, chart, kind), f"{name}.{kind}")
