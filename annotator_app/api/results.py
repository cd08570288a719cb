"""A study's results: its summary and downloads, dry runs, and imports of published families."""

from dataclasses import replace
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.files import A_FILE, download
from annotator_app.api.jobs import JobSerializer
from annotator_app.core import money
from annotator_app.core.errors import ConflictError
from annotator_app.core.formats.archives import zip_chunks
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project, Role
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.selectors import result_files
from annotator_app.selectors.results import Results
from annotator_app.services.dry_runs import dry_runs_of, start_dry_run, usual_assumptions
from annotator_app.services.published import start_import

FIGURE_FORMATS = ("svg", "pdf", "png")


class ResultsQuerySerializer(serializers.Serializer[Any]):
    crowd = serializers.ChoiceField(
        Search.Crowd.choices,
        default="",
        help_text="Whose answers to use. By default the first of these that the study has.",
    )


class DryRunSerializer(serializers.Serializer[Any]):
    currency = serializers.RegexField(r"^[A-Z]{3}$", required=False)
    reward = serializers.CharField(required=False, help_text="Pay for one visit, such as 0.40.")
    minutes = serializers.IntegerField(min_value=1, max_value=600, required=False)
    fee_percent = serializers.DecimalField(5, 2, min_value=0, max_value=100, required=False)
    margin_percent = serializers.IntegerField(min_value=0, max_value=100, required=False)
    people_at_once = serializers.IntegerField(min_value=1, max_value=1000, required=False)
    confirm = serializers.BooleanField(default=True, help_text="Count fresh panels on results.")

    def validate_reward(self, text: str) -> int:
        return money.to_minor(text)

    def validate_fee_percent(self, percent: Any) -> float:
        return float(percent)


class PublishedImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A zip of families.csv and the pictures that it names.")
    name = serializers.CharField(max_length=200, default="", allow_blank=True)


class ResultsView(ApiView):
    def results(self, study_id: int) -> Results:
        return Results(self.find(Study, study_id), **self.parse_query(ResultsQuerySerializer))


class StudySummary(ResultsView):
    @extend_schema(parameters=[ResultsQuerySerializer], responses=dict)
    def get(self, request: Request, study_id: int) -> Response:
        """Mean `rates` by role, `side`, `frames`, the `gaps` with their tests, and `results`.

        Each result has its `search`, `node`, `side`, `frames`, `rate` and `interval`, its
        `confirmation` (empty, `pending`, `confirmed` or `refuted`), and why it is `left_out` of
        the statistics, if it is.
        """
        return Response(self.results(study_id).summary())


class StudyMethods(ResultsView):
    @extend_schema(parameters=[ResultsQuerySerializer], responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """A methods paragraph with the study's real settings and counts."""
        text = self.results(study_id).methods() + "\n"
        return download(text.encode(), f"study-{study_id}-methods.txt")


class RatesFigure(ResultsView):
    @extend_schema(parameters=[ResultsQuerySerializer], responses=A_FILE)
    def get(self, request: Request, study_id: int, kind: str) -> HttpResponseBase:
        """The rates of minimal videos and their neighbours, as `svg`, `pdf` or `png`."""
        from annotator_app.core.figures import figure_bytes
        from annotator_app.core.results.charts import rates_figure

        families = self.results(study_id).families
        _require_figure_format(kind)
        content = figure_bytes(rates_figure(families), kind)
        return download(content, f"study-{study_id}-rates.{kind}")


class TreeFigure(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, search_id: int, kind: str) -> HttpResponseBase:
        """The search's tree, as `svg`, `pdf` or `png`."""
        search = self.find(Search, search_id)
        _require_figure_format(kind)
        if not search.nodes.exclude(state="").exists():
            raise ConflictError("This search has no stimuli yet.")
        content = result_files.tree_file(search, kind)
        return download(content, f"search-{search_id}-tree.{kind}")


class FamilyFigure(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, node_id: int, kind: str) -> HttpResponseBase:
        """A search's result beside its children, with their rates, as `svg`, `pdf` or `png`."""
        node = self.find(Node, node_id)
        _require_figure_format(kind)
        if not node.result:
            raise ConflictError("This node is not a result of its search.")
        return download(result_files.family_file(node, kind), f"node-{node_id}-family.{kind}")


def _require_figure_format(kind: str) -> None:
    if kind not in FIGURE_FORMATS:
        raise Http404


class TrialsTable(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """One row for each answer, with participants under pseudonyms. Streamed."""
        rows = result_files.trials_csv(self.find(Study, study_id))
        return download(rows, f"study-{study_id}-trials.csv")


class NodesTable(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """One row for each stimulus, with its recipe, counts, rate and interval."""
        rows = result_files.nodes_csv(self.find(Study, study_id))
        return download(rows, f"study-{study_id}-nodes.csv")


class Stimuli(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """Every stimulus as a GIF and as lossless frames. Streamed."""
        archive = zip_chunks(result_files.stimulus_files(self.find(Study, study_id)))
        return download(archive, f"study-{study_id}-stimuli.zip")


class DryRuns(ApiView):
    queryset = Job.objects.none()

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The study's dry runs, newest first. A finished job's `result` is the forecast."""
        return self.page(dry_runs_of(self.find(Study, study_id)), JobSerializer)

    @extend_schema(request=DryRunSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Run the study on simulated crowds, for its likely answers, cost and time."""
        study = self.find(Study, study_id, Role.ANNOTATOR)
        assumptions = replace(usual_assumptions(study), **self.parse(DryRunSerializer))
        job = start_dry_run(study=study, user=self.user, assumptions=assumptions)
        return Response(JobSerializer(job).data, status=202)


class PublishedImport(ApiView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=PublishedImportSerializer, responses={202: dict})
    def post(self, request: Request, project_id: int) -> Response:
        """Import published families as a new study. Gives the ids of the `study` and the `job`."""
        project = self.find(Project, project_id, Role.OWNER)
        data = self.parse(PublishedImportSerializer)
        file = data["file"]
        study, job = start_import(
            project=project, user=self.user, upload=file, filename=file.name, name=data["name"]
        )
        return Response({"study": study.pk, "job": job.pk}, status=202)


_STUDY = "studies/<int:study_id>"
urlpatterns = [
    path(f"{_STUDY}/summary/", StudySummary.as_view(), name="study-summary"),
    path(f"{_STUDY}/methods.txt", StudyMethods.as_view(), name="study-methods"),
    path(f"{_STUDY}/rates.<slug:kind>", RatesFigure.as_view(), name="study-rates"),
    path(f"{_STUDY}/trials.csv", TrialsTable.as_view(), name="study-trials"),
    path(f"{_STUDY}/nodes.csv", NodesTable.as_view(), name="study-nodes"),
    path(f"{_STUDY}/stimuli.zip", Stimuli.as_view(), name="study-stimuli"),
    path(f"{_STUDY}/dry-runs/", DryRuns.as_view(), name="study-dry-runs"),
    path("searches/<int:search_id>/tree.<slug:kind>", TreeFigure.as_view(), name="tree-figure"),
    path("nodes/<int:node_id>/family.<slug:kind>", FamilyFigure.as_view(), name="family-figure"),
    path("projects/<int:project_id>/published/", PublishedImport.as_view(), name="published"),
]
