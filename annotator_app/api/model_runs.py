"""Runs of a model on a study's minimal videos."""

from typing import Any

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app import storage
from annotator_app.api.base import ApiView
from annotator_app.api.fields import Phrases, row_id, whole
from annotator_app.api.files import A_FILE, download
from annotator_app.api.reports import ReportSerializer, chart_download, result_of
from annotator_app.api.search_shapes import WordsSerializer
from annotator_app.core import pretrained
from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.formats.archives import zip_chunks
from annotator_app.core.nets.catalogue import catalogue
from annotator_app.core.nets.charts import charts
from annotator_app.core.nets.outside import clip_files
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.model_material import studies_with_families
from annotator_app.selectors.reports import hard_negative_rates, report_file
from annotator_app.services.compare import model_runs
from annotator_app.services.compare.reports import delete_report

MOST_TABLE_BYTES = 8 * 2**20


class ModelRunOptionsSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(max_length=200, help_text="A name from /api/v1/video-models/.")
    name = serializers.CharField(max_length=150, required=False, allow_blank=True)
    action = serializers.CharField(
        max_length=80, required=False, allow_blank=True, help_text="The action of test 2."
    )
    classes = Phrases(most=1_000)
    top_k = whole(1, 20, required=False)
    negatives = whole(0, model_runs.MOST_NEGATIVES, required=False)
    seed = whole(required=False)
    searches = serializers.BooleanField(default=True, help_text="Also be the crowd of each search.")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        fields["searches"].default_empty_html = serializers.empty
        return fields

    def validate_classes(self, classes: list[str]) -> list[str]:
        return [name for name in classes if name]


class NewModelRunSerializer(ModelRunOptionsSerializer):
    study = row_id()
    positives = serializers.FileField(required=False, help_text="A zip of GIFs of the action.")
    supplied = serializers.FileField(required=False, help_text="A zip of GIFs of other things.")


class ModelRunRowSerializer(ReportSerializer):
    study = serializers.IntegerField(source="study_id", allow_null=True)
    model = serializers.CharField()
    title = serializers.CharField()
    crowd_study = serializers.IntegerField(source="crowd_study_id", allow_null=True)
    hard_list = serializers.IntegerField(source="hard_list_id", allow_null=True)


class ModelRunSerializer(ModelRunRowSerializer):
    result = serializers.JSONField(allow_null=True)
    hard_negative_rates = serializers.SerializerMethodField()

    def get_hard_negative_rates(self, run: ModelRun) -> dict[str, Any]:
        return hard_negative_rates(run)


class ModelScoresSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A CSV file with the columns clip, class and score.")


class HardNegativesSerializer(serializers.Serializer[Any]):
    words = WordsSerializer(default=None, help_text="By default, the study's for this action.")
    panel = whole(1, 1_000, default=30, help_text="People on each clip.")


class VideoModels(ApiView):
    @extend_schema(responses=dict)
    def get(self, request: Request) -> Response:
        """The models that a run can name, and whether the models extra is installed."""
        models = {name: vars(entry) for name, entry in catalogue().items()}
        return Response({"models": models, "extra_installed": pretrained.extra_installed()})


class ModelRuns(ApiView):
    queryset = ModelRun.objects.none()

    @extend_schema(responses=ModelRunRowSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's model runs, newest first."""
        runs = self.find(Project, project_id).modelruns.select_related("job")
        return self.page(runs.order_by("-pk"), ModelRunRowSerializer)

    @extend_schema(request=NewModelRunSerializer, responses={202: ModelRunSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Run the three tests. Send multipart form data to add examples."""
        project = self.find(Project, project_id, Role.REVIEWER)
        data = self.parse(NewModelRunSerializer)
        if not (study := studies_with_families(project).filter(pk=data.pop("study")).first()):
            raise InputError("This project has no such study with searches or published families.")
        uploads = {name: data.pop(name) for name in ("positives", "supplied") if name in data}
        run = model_runs.start_model_run(study=study, user=self.user, uploads=uploads, **data)
        return Response(ModelRunSerializer(run).data, status=202)


class ModelRunDetail(ApiView):
    @extend_schema(responses=ModelRunSerializer)
    def get(self, request: Request, model_run_id: int) -> Response:
        """`result` holds every figure of the dashboard."""
        return Response(ModelRunSerializer(self.find(ModelRun, model_run_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, model_run_id: int) -> Response:
        """The studies that it made are kept."""
        delete_report(report=self.find(ModelRun, model_run_id, Role.REVIEWER))
        return Response(status=204)


class ModelRunChart(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, model_run_id: int, name: str, kind: str) -> HttpResponseBase:
        """`ranks`, `precision` or `drops`, as `svg`, `pdf` or `csv`."""
        run = self.find(ModelRun, model_run_id)
        return chart_download(run, charts(result_of(run), run.title), name, kind)


class ModelRunPicture(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, model_run_id: int, name: str) -> HttpResponse:
        """A `clip` that the result names, as people see it."""
        stored = report_file(self.find(ModelRun, model_run_id), f"{name[:60]}.gif")
        if not storage.exists(stored):
            raise Http404
        return HttpResponse(storage.read(stored), content_type="image/gif")


class ModelRunClips(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, model_run_id: int) -> HttpResponseBase:
        """Every clip as a NumPy array, with their roles and folds, and the list of classes."""
        material = model_runs.material_of(self.find(ModelRun, model_run_id))
        archive = zip_chunks(clip_files(material))
        return download(archive, f"model-run-{model_run_id}-clips.zip")


class ModelRunScores(ApiView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ModelScoresSerializer, responses={202: ModelRunSerializer})
    def post(self, request: Request, model_run_id: int) -> Response:
        """Finish a run of the model `scores`."""
        run = self.find(ModelRun, model_run_id, Role.REVIEWER)
        file = self.parse(ModelScoresSerializer)["file"]
        if file.size > MOST_TABLE_BYTES:
            raise LimitError("The table is over 8 MB. A negative needs only its own class's row.")
        model_runs.upload_scores(run=run, user=self.user, data=file.read(), filename=file.name)
        return Response(ModelRunSerializer(run).data, status=202)


class HardNegatives(ApiView):
    @extend_schema(request=HardNegativesSerializer, responses={201: dict})
    def post(self, request: Request, model_run_id: int) -> Response:
        """Put the hard negatives to people. Gives the ids of the `search` and its `study`."""
        run = self.find(ModelRun, model_run_id, Role.REVIEWER)
        search = model_runs.send_hard_negatives(run=run, **self.parse(HardNegativesSerializer))
        return Response({"search": search.pk, "study": search.study_id}, status=201)


_RUN = "model-runs/<int:model_run_id>"
urlpatterns = [
    path("video-models/", VideoModels.as_view()),
    path("projects/<int:project_id>/model-runs/", ModelRuns.as_view()),
    path(f"{_RUN}/", ModelRunDetail.as_view()),
    path(f"{_RUN}/charts/<slug:name>.<slug:kind>", ModelRunChart.as_view()),
    path(f"{_RUN}/clips/<slug:name>.gif", ModelRunPicture.as_view()),
    path(f"{_RUN}/clips.zip", ModelRunClips.as_view()),
    path(f"{_RUN}/scores/", ModelRunScores.as_view()),
    path(f"{_RUN}/hard-negatives/", HardNegatives.as_view()),
]
