"""Importing published minimal videos."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.models.projects import Project, Role
from annotator_app.services.studies.published import start_import


class PublishedImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A zip of families.csv and the pictures that it names.")
    name = serializers.CharField(max_length=200, default="", allow_blank=True)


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


urlpatterns = [
    path("projects/<int:project_id>/published/", PublishedImport.as_view(), name="published"),
]
