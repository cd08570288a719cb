"""Uploads in chunks, which resume after a lost connection, a reload or a restart."""

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.models.projects import Project, Role
from annotator_app.models.video_files import Upload
from annotator_app.services.media.uploads import cancel_upload, start_upload, store_chunk


class UploadSerializer(serializers.ModelSerializer[Upload]):
    size = serializers.IntegerField(min_value=1, max_value=2**62)
    key = serializers.CharField(
        max_length=200,
        default="",
        help_text="Anything that changes with the file's content. Send it again to resume.",
    )
    chunk_count = serializers.IntegerField(read_only=True)

    class Meta:
        model = Upload
        read_only_fields = ["id", "chunk_size", "chunks_received", "job", "video"]
        fields = [*read_only_fields, "chunk_count", "filename", "size", "key"]


class UploadList(ApiView):
    @extend_schema(request=UploadSerializer, responses={201: UploadSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Start an upload, or find an unfinished one. Send chunks from `chunks_received` on."""
        project = self.find(Project, project_id, Role.REVIEWER)
        upload = start_upload(project=project, user=self.user, **self.parse(UploadSerializer))
        return Response(UploadSerializer(upload).data, status=201)


class UploadView(ApiView):
    serializer_class = UploadSerializer

    def own_upload(self, upload_id: int) -> Upload:
        return self.find(Upload.objects.filter(user=self.user), upload_id, Role.REVIEWER)


class UploadDetail(UploadView):
    def get(self, request: Request, upload_id: int) -> Response:
        """`video` is set once `job` has joined the chunks."""
        return Response(UploadSerializer(self.own_upload(upload_id)).data)

    def delete(self, request: Request, upload_id: int) -> Response:
        """Give the upload up, and delete its chunks."""
        cancel_upload(upload=self.own_upload(upload_id))
        return Response(status=204)


class UploadChunk(UploadView):
    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY})
    def put(self, request: Request, upload_id: int, number: int) -> Response:
        """The file's `chunk_size` bytes from `number * chunk_size` on. It is safe to repeat."""
        upload = self.own_upload(upload_id)
        data = request.stream.read(upload.chunk_size + 1) if request.stream else b""
        store_chunk(upload=upload, number=number, data=data)
        return Response(UploadSerializer(upload).data)


urlpatterns = [
    path("projects/<int:project_id>/uploads/", UploadList.as_view(), name="uploads"),
    path("uploads/<int:upload_id>/", UploadDetail.as_view(), name="upload"),
    path(
        "uploads/<int:upload_id>/chunks/<int:number>/", UploadChunk.as_view(), name="upload-chunk"
    ),
]
