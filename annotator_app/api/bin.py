"""Looking into the bin, bringing things back, and deleting them for good."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.annotations import AnnotationHeadSerializer
from annotator_app.api.base import ApiView
from annotator_app.api.jobs import JobSerializer
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Video
from annotator_app.selectors.bin import binned_annotations, binned_projects, binned_videos
from annotator_app.services.workspace.bin import restore_from_bin
from annotator_app.services.workspace.purging import delete_for_good, start_purge


class BinnedSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    deleted_at = serializers.DateTimeField()


class BinnedProjects(ApiView):
    @extend_schema(responses=BinnedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your projects that are in the bin."""
        return self.page(binned_projects(self.user), BinnedSerializer)


class BinnedVideos(ApiView):
    @extend_schema(responses=BinnedSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's videos that are in the bin."""
        return self.page(binned_videos(self.find(Project, project_id)), BinnedSerializer)


class BinnedAnnotations(ApiView):
    @extend_schema(responses=AnnotationHeadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's annotations that are in the bin."""
        return self.page(
            binned_annotations(self.find(Project, project_id)), AnnotationHeadSerializer
        )


class Binned(ApiView):
    def item(self, role: Role) -> Any:
        [(name, pk)] = self.kwargs.items()
        rows: Any = Video.with_binned if name == "video_id" else Annotation.with_binned
        return self.find(rows.exclude(deleted_at=None), pk, role)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, **ids: int) -> Response:
        """Bring it back from the bin."""
        restore_from_bin(row=self.item(Role.REVIEWER))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **ids: int) -> Response:
        """Delete it for good."""
        delete_for_good(row=self.item(Role.OWNER))
        return Response(status=204)


class BinnedProject(Binned):
    def item(self, role: Role) -> Project:
        return get_object_or_404(binned_projects(self.user), pk=self.kwargs["project_id"])

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, **ids: int) -> Response:
        """Delete it for good, in a job. Cancelling leaves the rest of it in the bin."""
        job = start_purge(project=self.item(Role.OWNER), user=self.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("bin/projects/", BinnedProjects.as_view()),
    path("projects/<int:project_id>/bin/videos/", BinnedVideos.as_view()),
    path("projects/<int:project_id>/bin/annotations/", BinnedAnnotations.as_view()),
    path("bin/projects/<int:project_id>/", BinnedProject.as_view(), name="binned-project"),
    path("bin/videos/<int:video_id>/", Binned.as_view(), name="binned-video"),
    path("bin/annotations/<int:annotation_id>/", Binned.as_view(), name="binned-annotation"),
]
