"""Importing annotation files."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.errors import error_response
from annotator_app.api.exports import MappingField
from annotator_app.core.errors import ForbiddenError, InputError, LimitError
from annotator_app.core.formats.parsing import parse_size
from annotator_app.core.formats.registry import FORMATS
from annotator_app.models.imports import Import, ImportStatus
from annotator_app.models.projects import Project, Role
from annotator_app.services.jobs import wait_for
from annotator_app.services.transfer import import_uploads as service

WAIT_SECONDS = 2


class ImportSerializer(serializers.ModelSerializer[Import]):
    class Meta:
        model = Import
        fields = ["id", "filename", "status", "options", "job", "report", "error", "created_at"]


class ImportOptionsSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(FORMATS), required=False, allow_blank=True)
    video = serializers.CharField(required=False, allow_blank=True, help_text="A name, or #ID.")
    add_labels = serializers.BooleanField(required=False)
    mapping = MappingField(required=False, help_text='{"person": "adult", "leave me out": ""}')
    model = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="Whose predictions these are."
    )
    size = serializers.CharField(
        required=False, allow_blank=True, help_text="The size that was annotated, like 720x480."
    )
    frame_offset = serializers.IntegerField(required=False, min_value=-(10**9), max_value=10**9)
    skip_missing = serializers.BooleanField(required=False)

    def validate_size(self, text: str) -> tuple[int, int] | None:
        return parse_size(text) if text else None


class NewImportSerializer(ImportOptionsSerializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class ImportView(ApiView):
    queryset = Import.objects.none()

    def answer(self, row: Import) -> Any:
        """A quick import is answered with its outcome, and a slow one with its job."""
        if row.job:
            wait_for(row.job, WAIT_SECONDS)
        row.refresh_from_db()
        if row.error:
            code, details = row.error["code"], row.error["details"] | {"import": row.pk}
            statuses = {kind.code: kind.status for kind in (LimitError, ForbiddenError)}
            status = statuses.get(code, InputError.status)
            return error_response(status, code, row.error["message"], details)
        return Response(ImportSerializer(row).data, 201 if row.status == ImportStatus.DONE else 202)


class ImportList(ImportView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ImportSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's imports, newest first."""
        return self.page(self.find(Project, project_id).imports.order_by("-pk"), ImportSerializer)

    @extend_schema(
        request=NewImportSerializer, responses={201: ImportSerializer, 202: ImportSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Import files or zips, all or nothing. After two seconds the answer is 202: follow `job`.

        A refusal has the import's id in `details.import`, to try again without a second upload.
        """
        project = self.find(Project, project_id, Role.ANNOTATOR)
        options = dict(self.parse(NewImportSerializer))
        files = options.pop("file")
        row = service.start_import(project=project, user=self.user, files=files, options=options)
        return self.answer(row)


class ImportDetail(ImportView):
    serializer_class = ImportSerializer

    def get(self, request: Request, import_id: int) -> Response:
        """An import, with its report once it has ended."""
        return Response(ImportSerializer(self.find(Import, import_id)).data)

    def delete(self, request: Request, import_id: int) -> Response:
        """Discard the upload and its report. Annotations that it made stay."""
        service.discard_import(row=self.find_own(Import, import_id, Role.ANNOTATOR))
        return Response(status=204)


class ImportRetry(ImportView):
    @extend_schema(
        request=ImportOptionsSerializer, responses={201: ImportSerializer, 202: ImportSerializer}
    )
    def post(self, request: Request, import_id: int) -> Response:
        """Try a failed import again with more options, such as a mapping of its labels."""
        row = self.find_own(Import, import_id, Role.ANNOTATOR)
        options = dict(self.parse(ImportOptionsSerializer, partial=True))
        return self.answer(service.retry_import(row=row, options=options))


urlpatterns = [
    path("projects/<int:project_id>/imports/", ImportList.as_view(), name="imports"),
    path("imports/<int:import_id>/", ImportDetail.as_view(), name="import"),
    path("imports/<int:import_id>/retry/", ImportRetry.as_view(), name="import-retry"),
]
