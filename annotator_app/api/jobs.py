"""Following, cancelling and retrying background work."""

from collections.abc import Callable

import django_filters
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.models.jobs import Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.services.jobs import cancel_job, retry_job


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "status", "progress", "message", "result", "error"),
            *("attempts", "created_at", "ended_at"),
        ]


class JobFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(choices=JobStatus.choices)
    kind = django_filters.CharFilter()


class JobList(ApiView):
    queryset = Job.objects.none()
    filterset_class = JobFilter

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's jobs, newest first."""
        return self.page(self.find(Project, project_id).jobs.order_by("-pk"), JobSerializer)


class JobView(ApiView):
    serializer_class = JobSerializer

    def job(self, job_id: int, find: Callable[[type[Job], int], Job]) -> Job:
        """A job that has no project is known only to the user who started it."""
        try:
            return find(Job, job_id)
        except Http404:
            return get_object_or_404(Job, pk=job_id, project=None, created_by=self.user)


class JobDetail(JobView):
    def get(self, request: Request, job_id: int) -> Response:
        """A job's progress. Ask until its `status` is `done`, `failed` or `cancelled`."""
        return Response(JobSerializer(self.job(job_id, self.find)).data)


class JobCancel(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, job_id: int) -> Response:
        """Stop a job that is waiting or running."""
        job = self.job(job_id, self.find_own)
        cancel_job(job=job)
        return Response(JobSerializer(job).data)


class JobRetry(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, job_id: int) -> Response:
        """Run a failed or cancelled job again."""
        job = self.job(job_id, self.find_own)
        retry_job(job=job)
        return Response(JobSerializer(job).data)


urlpatterns = [
    path("projects/<int:project_id>/jobs/", JobList.as_view(), name="jobs"),
    path("jobs/<int:job_id>/", JobDetail.as_view(), name="job"),
    path("jobs/<int:job_id>/cancel/", JobCancel.as_view(), name="job-cancel"),
    path("jobs/<int:job_id>/retry/", JobRetry.as_view(), name="job-retry"),
]
