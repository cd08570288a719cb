"""The files of a comparison or a model run."""

from typing import Any

from annotator_app import storage
from annotator_app.core.charts import Chart
from annotator_app.models.comparisons import ModelRun, Report


def report_file(report: Report, name: str = "") -> str:
    """Without a name, its folder."""
    folder = f"{report._meta.model_name}s/{report.pk}-{report.created_at:%H%M%S%f}"
    return f"{storage.project_folder(report.project_id)}/{folder}/{name}".rstrip("/")


def chart_file(report: Report, chart: Chart, file_format: str) -> bytes:
    """The job draws the pictures that the page opens with. Any other is drawn now."""
    stored = report_file(report, f"{chart.name}.{file_format}")
    return storage.read(stored) if storage.exists(stored) else chart.file(file_format)


def hard_negative_rates(run: ModelRun) -> dict[str, Any]:
    """By clip, how many people have answered, and the share who took it for the action."""
    nodes = run.hard_list.nodes.all() if run.hard_list else []
    return {node.label: {"answers": node.answers, "rate": node.rate} for node in nodes}
