"""Streamed downloads that a page can follow and cancel."""

from collections.abc import Callable, Iterator
from typing import Any

from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import row_id
from annotator_app.api.files import download
from annotator_app.api.jobs import JobSerializer
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.services.downloads import expect_download, follow_download, refuse_download
from annotator_app.services.jobs import Progress, no_progress


class FollowedSerializer(serializers.Serializer[Any]):
    job = row_id(required=False, help_text="From `POST /projects/{id}/downloads/`.")


class NewDownloadSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=100, default="Export")


class FollowedView(ApiView):
    job: Job | None = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if job_id := self.parse_query(FollowedSerializer).get("job"):
            self.job = self.find_own(Job, job_id)

    def handle_exception(self, exc: Exception) -> Response:
        if self.job:
            refuse_download(job=self.job, error=exc)
        return super().handle_exception(exc)

    def stream(self, chunks: Callable[[Progress], Iterator[bytes]], name: str) -> HttpResponseBase:
        sent = follow_download(job=self.job, chunks=chunks) if self.job else chunks(no_progress)
        return download(sent, name)


class Downloads(ApiView):
    @extend_schema(request=NewDownloadSerializer, responses={201: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """A job by which to follow and cancel a download. Give it to the download within 30 s."""
        project, title = self.find(Project, project_id), self.parse(NewDownloadSerializer)["title"]
        job = expect_download(project=project, user=self.user, title=title)
        return Response(JobSerializer(job).data, status=201)


urlpatterns = [path("projects/<int:project_id>/downloads/", Downloads.as_view(), name="downloads")]
