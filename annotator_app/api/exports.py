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
from annotator_app.api.downloads import FollowedSerializer, FollowedView
from annotator_app.core.formats.registry import FORMATS
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project
from annotator_app.services.transfer.exports import ExportOptions, ProjectExport, export_project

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


class FormatSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    cannot_hold = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())


class ExportView(FollowedView):
    def export(self, project: Project, format_name: str, **more: Any) -> ProjectExport:
        options = ExportOptions(**self.parse_query(ExportOptionsSerializer))
        return export_project(project=project, format=format_name, options=options, **more)

    def as_zip(self, export: ProjectExport, name: str) -> HttpResponseBase:
        return self.stream(export.chunks, f"{name}-{export.format.name}.zip")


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
    path(PROJECT, ProjectExportView.as_view(), name="export"),
    path(f"{PROJECT}report/", ProjectExportPreview.as_view(), name="export-report"),
    path(
        "annotations/<int:annotation_id>/export/<slug:format_name>/",
        AnnotationExportView.as_view(),
        name="annotation-export",
    ),
]
