"""Dry runs: a study rehearsed on simulated crowds."""

from dataclasses import replace
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.jobs import JobSerializer
from annotator_app.core import money
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Role
from annotator_app.models.studies import Study
from annotator_app.services.studies.dry_runs import dry_runs_of, start_dry_run, usual_assumptions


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


urlpatterns = [
    path("studies/<int:study_id>/dry-runs/", DryRuns.as_view(), name="study-dry-runs"),
]
