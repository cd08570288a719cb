"""A study's results: its summary, figures and downloads."""

from functools import partial
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.downloads import FollowedSerializer, FollowedView
from annotator_app.api.files import A_FILE, download
from annotator_app.core.errors import ConflictError
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.selectors import result_files, search_figures
from annotator_app.selectors.results import Results

FIGURE_FORMATS = ("svg", "pdf", "png")


class ResultsQuerySerializer(serializers.Serializer[Any]):
    crowd = serializers.ChoiceField(
        Search.Crowd.choices,
        default="",
        help_text="Whose answers to use. By default the first of these that the study has.",
    )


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
        content = search_figures.tree_file(search, kind)
        return download(content, f"search-{search_id}-tree.{kind}")


class FamilyFigure(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, node_id: int, kind: str) -> HttpResponseBase:
        """A search's result beside its children, with their rates, as `svg`, `pdf` or `png`."""
        node = self.find(Node, node_id)
        _require_figure_format(kind)
        if not node.result:
            raise ConflictError("This node is not a result of its search.")
        return download(search_figures.family_file(node, kind), f"node-{node_id}-family.{kind}")


def _require_figure_format(kind: str) -> None:
    if kind not in FIGURE_FORMATS:
        raise Http404


class TrialsTable(FollowedView):
    @extend_schema(parameters=[FollowedSerializer], responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """One row for each answer, with participants under pseudonyms. Streamed."""
        table = partial(result_files.trials_csv, self.find(Study, study_id))
        return self.stream(table, f"study-{study_id}-trials.csv")


class NodesTable(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """One row for each stimulus, with its recipe, counts, rate and interval."""
        rows = result_files.nodes_csv(self.find(Study, study_id))
        return download(rows, f"study-{study_id}-nodes.csv")


class Stimuli(FollowedView):
    @extend_schema(parameters=[FollowedSerializer], responses=A_FILE)
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """Every stimulus as a GIF and as lossless frames. Streamed."""
        archive = partial(result_files.stimuli_zip, self.find(Study, study_id))
        return self.stream(archive, f"study-{study_id}-stimuli.zip")


_STUDY = "studies/<int:study_id>"
urlpatterns = [
    path(f"{_STUDY}/summary/", StudySummary.as_view(), name="study-summary"),
    path(f"{_STUDY}/methods.txt", StudyMethods.as_view(), name="study-methods"),
    path(f"{_STUDY}/rates.<slug:kind>", RatesFigure.as_view(), name="study-rates"),
    path(f"{_STUDY}/trials.csv", TrialsTable.as_view(), name="study-trials"),
    path(f"{_STUDY}/nodes.csv", NodesTable.as_view(), name="study-nodes"),
    path(f"{_STUDY}/stimuli.zip", Stimuli.as_view(), name="study-stimuli"),
    path("searches/<int:search_id>/tree.<slug:kind>", TreeFigure.as_view(), name="tree-figure"),
    path("nodes/<int:node_id>/family.<slug:kind>", FamilyFigure.as_view(), name="family-figure"),
]
