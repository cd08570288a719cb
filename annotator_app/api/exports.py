"""Exports, as streamed zips."""

from typing import Any

from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import row_id
from annotator_app.api.files import download
from annotator_app.api.jobs import JobSerializer
from annotator_app.core.formats.registry import FORMATS
from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.services.downloads import expect_download, follow_download, refuse_download
from annotator_app.services.exports import ExportOptions, ProjectExport, export_project

FORMAT = OpenApiParameter("format_name", str, OpenApiParameter.PATH, enum=list(FORMATS))
ZIP = {(200, "application/zip"): OpenApiTypes.BINARY}


class MappingField(serializers.JSONField):
    """Labels to labels: a JSON object, or in a form or a query its text."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        mapping: Any = super().to_internal_value(data)
        texts = [*mapping, *mapping.values()] if isinstance(mapping, dict) else [None]
        if not all(isinstance(text, str) and text.isprintable() for text in texts):
            raise serializers.ValidationError('Give an object like {"person": "adult"}.')
        return mapping


class ExportOptionsSerializer(serializers.Serializer[Any]):
    images = serializers.BooleanField(default=False, help_text="Add the frames as JPEG files.")
    interpolate = serializers.BooleanField(
        default=False, help_text="Also write the frames between key frames."
    )
    mapping = MappingField(default=dict, help_text='For A2D: {"fox-trotting": "dog-running"}')


class FollowedSerializer(serializers.Serializer[Any]):
    job = row_id(required=False, help_text="From `POST /projects/{id}/downloads/`.")


class NewDownloadSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=100, default="Export")


class FormatSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    cannot_hold = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())


class ExportView(ApiView):
    job: Job | None = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if job_id := self.parse_query(FollowedSerializer).get("job"):
            self.job = self.find_own(Job, job_id)

    def handle_exception(self, exc: Exception) -> Response:
        if self.job:
            refuse_download(job=self.job, error=exc)
        return super().handle_exception(exc)

    def export(self, project: Project, format_name: str, **more: Any) -> ProjectExport:
        options = ExportOptions(**self.parse_query(ExportOptionsSerializer))
        return export_project(project=project, format=format_name, options=options, **more)

    def as_zip(self, export: ProjectExport, name: str) -> HttpResponseBase:
        job = self.job
        chunks = follow_download(job=job, chunks=export.chunks) if job else export.chunks()
        return download(chunks, f"{name}-{export.format.name}.zip")


class Downloads(ApiView):
    @extend_schema(request=NewDownloadSerializer, responses={201: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """A job by which to follow and cancel an export. Give it to the export within 30 s."""
        project, title = self.find(Project, project_id), self.parse(NewDownloadSerializer)["title"]
        job = expect_download(project=project, user=self.user, title=title)
        return Response(JobSerializer(job).data, status=201)


class ProjectExportView(ExportView):
    @extend_schema(parameters=[FORMAT, ExportOptionsSerializer, FollowedSerializer], responses=ZIP)
    def get(self, request: Request, project_id: int, format_name: str) -> HttpResponseBase:
        """The accepted annotations. export-report.json, in the zip, says what was left out."""
        project = self.find(Project, project_id)
        return self.as_zip(self.export(project, format_name), project.name)


class ProjectExportPreview(ExportView):
    @extend_schema(parameters=[FORMAT, ExportOptionsSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, project_id: int, format_name: str) -> Response:
        """The report that this export would hold. `complete` is false if only part was checked."""
        return Response(self.export(self.find(Project, project_id), format_name).preview())


class AnnotationExportView(ExportView):
    @extend_schema(parameters=[FORMAT, ExportOptionsSerializer, FollowedSerializer], responses=ZIP)
    def get(self, request: Request, annotation_id: int, format_name: str) -> HttpResponseBase:
        """One annotation, whatever its status, but a crowd's only once it is accepted."""
        video = self.find(Annotation.objects.select_related("video__project"), annotation_id).video
        annotations = Annotation.objects.filter(pk=annotation_id)
        export = self.export(video.project, format_name, annotations=annotations)
        return self.as_zip(export, video.name)


class FormatList(ApiView):
    pagination_class = None

    @extend_schema(responses=FormatSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each format, with the options that it takes."""
        return Response(FormatSerializer(list(FORMATS.values()), many=True).data)


PROJECT = "projects/<int:project_id>/export/<slug:format_name>/"
urlpatterns = [
    path("formats/", FormatList.as_view(), name="formats"),
    path("projects/<int:project_id>/downloads/", Downloads.as_view(), name="downloads"),
    path(PROJECT, ProjectExportView.as_view(), name="export"),
    path(f"{PROJECT}report/", ProjectExportPreview.as_view(), name="export-report"),
    path(
        "annotations/<int:annotation_id>/export/<slug:format_name>/",
        AnnotationExportView.as_view(),
        name="annotation-export",
    ),
]
