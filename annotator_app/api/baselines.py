"""Runs of the CRF baselines."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.core.segmentation.dataset import MAX_SHORT_FRAMES, Settings
from annotator_app.models.baselines import BaselineRun
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.baselines import runs_of
from annotator_app.services.compare import baselines


class BaselineSettingsSerializer(serializers.Serializer[Any]):
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=Settings.seed)
    long_frames = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SHORT_FRAMES,
        default=Settings.long_frames,
        help_text="A video with more frames is long: never trained on, and scored by its tracks.",
    )
    dense = serializers.BooleanField(default=False, help_text="Sample features twice as densely.")
    unlabelled = serializers.BooleanField(
        default=False, help_text="Also segment every video that has no accepted annotation."
    )


class BaselineRunSerializer(serializers.ModelSerializer[BaselineRun]):
    name = serializers.CharField()
    status = serializers.CharField(help_text="pending, running, done, failed or cancelled")
    progress = serializers.FloatField(source="job.progress", default=0)
    message = serializers.CharField(source="job.message", default="")
    error = serializers.CharField(source="job.error", default="")
    settings = BaselineSettingsSerializer()

    class Meta:
        model = BaselineRun
        fields = [
            *("id", "name", "project", "status", "progress", "message", "error", "job"),
            *("settings", "data", "repeat_of", "created_at", "finished_at"),
        ]


class BaselineRunDetailSerializer(BaselineRunSerializer):
    class Meta(BaselineRunSerializer.Meta):
        fields = [*BaselineRunSerializer.Meta.fields, "tables"]


class RunList(ApiView):
    queryset = BaselineRun.objects.none()

    @extend_schema(responses=BaselineRunSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's runs, newest first."""
        runs = runs_of(self.find(Project, project_id)).defer("tables", "taxonomy_json")
        return self.page(runs, BaselineRunSerializer)

    @extend_schema(request=BaselineSettingsSerializer, responses={202: BaselineRunSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Train every model on the accepted annotations of train, and score it on test."""
        project = self.find(Project, project_id, Role.REVIEWER)
        settings = Settings(**self.parse(BaselineSettingsSerializer))
        run = baselines.start_run(project=project, user=self.user, settings=settings)
        return Response(BaselineRunSerializer(run).data, status=202)


class RunView(ApiView):
    serializer_class = BaselineRunDetailSerializer


class RunDetail(RunView):
    def get(self, request: Request, baseline_run_id: int) -> Response:
        """A run with, once it is done, its tables. Scores are percentages."""
        return Response(BaselineRunDetailSerializer(self.find(BaselineRun, baseline_run_id)).data)

    def delete(self, request: Request, baseline_run_id: int) -> Response:
        """Delete the run, with its models and label maps."""
        baselines.delete_run(run=self.find_own(BaselineRun, baseline_run_id, Role.REVIEWER))
        return Response(status=204)


class RunCancel(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, baseline_run_id: int) -> Response:
        """Stop the run. It can be resumed."""
        run = self.find_own(BaselineRun, baseline_run_id, Role.REVIEWER)
        baselines.cancel_run(run=run)
        return Response(BaselineRunDetailSerializer(run).data)


class RunResume(RunView):
    @extend_schema(request=None, responses={202: BaselineRunSerializer})
    def post(self, request: Request, baseline_run_id: int) -> Response:
        """Go on with a cancelled or failed run, from the last piece of work that it saved."""
        run = self.find_own(BaselineRun, baseline_run_id, Role.REVIEWER)
        baselines.resume_run(run=run)
        return Response(BaselineRunSerializer(run).data, status=202)


class RunRepeat(RunView):
    @extend_schema(request=None, responses={202: BaselineRunSerializer})
    def post(self, request: Request, baseline_run_id: int) -> Response:
        """Start a new run on this one's recorded data, with its settings and seed."""
        run = self.find(BaselineRun, baseline_run_id, Role.REVIEWER)
        repeat = baselines.repeat_run(run=run, user=self.user)
        return Response(BaselineRunSerializer(repeat).data, status=202)


RUN = "baselines/<int:baseline_run_id>/"

urlpatterns = [
    path("projects/<int:project_id>/baselines/", RunList.as_view(), name="baselines"),
    path(RUN, RunDetail.as_view(), name="baseline"),
    path(f"{RUN}cancel/", RunCancel.as_view(), name="baseline-cancel"),
    path(f"{RUN}resume/", RunResume.as_view(), name="baseline-resume"),
    path(f"{RUN}repeat/", RunRepeat.as_view(), name="baseline-repeat"),
]
