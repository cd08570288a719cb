"""Whole annotations, and their history."""

from typing import Any, cast

import django_filters
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.label_shapes import LabellingSerializer
from annotator_app.core.labels import wire
from annotator_app.core.labels.checks import count_beyond_edge
from annotator_app.models.annotations import OPEN, Annotation, AuthorKind, Revision, Status
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Video
from annotator_app.selectors.access import require_role
from annotator_app.selectors.annotations import annotations_in, labelling_json
from annotator_app.services.labelling import annotations as service
from annotator_app.services.workspace.bin import move_to_bin

POSTED_STATUSES = [Status.DRAFT, Status.SUBMITTED, Status.ACCEPTED]
HEAD = [
    *("id", "video", "status", "version", "author_kind", "author_name", "origin_ids"),
    *("origin_models", "scores", "created_at", "updated_at", "submitted_at"),
]
BODY = {*HEAD, "labelled_frames", "tracks"}  # What was fetched can be posted again.


def with_video() -> QuerySet[Annotation]:
    return Annotation.objects.select_related("video__project")


def head(annotation: Annotation) -> dict[str, Any]:
    """An annotation without its tracks. Saves answer with this, so it skips the serializer."""
    return {field: annotation.serializable_value(field) for field in HEAD}


class AnnotationHeadSerializer(serializers.ModelSerializer[Annotation]):
    class Meta:
        model = Annotation
        fields = HEAD


class AnnotationSerializer(LabellingSerializer, AnnotationHeadSerializer):
    class Meta:
        model = Annotation
        fields = [*HEAD, "labelled_frames", "tracks"]


class PostedStatusSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(POSTED_STATUSES, default=Status.DRAFT)


class NewAnnotationSerializer(LabellingSerializer, PostedStatusSerializer):
    pass


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    class Meta:
        model = Revision
        fields = ["id", "version", "reason", "track_count", "created_at"]


class AnnotationFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(choices=Status.choices)
    author_kind = django_filters.ChoiceFilter(choices=AuthorKind.choices)
    author = django_filters.CharFilter("author_name")


class ProjectAnnotations(ApiView):
    queryset = Annotation.objects.none()
    filterset_class = AnnotationFilter

    @extend_schema(responses=AnnotationHeadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's annotations, without their tracks."""
        return self.page(annotations_in(self.find(Project, project_id)), AnnotationHeadSerializer)


class VideoAnnotations(ApiView):
    queryset = Annotation.objects.none()
    filterset_class = AnnotationFilter

    @extend_schema(responses=AnnotationHeadSerializer(many=True))
    def get(self, request: Request, video_id: int) -> Response:
        """The video's annotations, without their tracks."""
        video = self.find(Video, video_id)
        return self.page(
            annotations_in(video.project).filter(video=video), AnnotationHeadSerializer
        )

    @extend_schema(request=NewAnnotationSerializer, responses={201: AnnotationHeadSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Add a whole annotation. The status `accepted` needs the reviewer role."""
        video = self.find(Video.objects.select_related("project"), video_id, Role.ANNOTATOR)
        status = self.parse(PostedStatusSerializer)["status"]
        if status == Status.ACCEPTED:
            require_role(self.user, video.project, Role.REVIEWER)
        body = cast(wire.Json, request.data)
        labelling = wire.read_labelling(body)
        wire.refuse_unknown_fields([body], BODY, "an annotation")
        service.require_valid_labels(labelling, video.project.taxonomy)
        annotation = service.create_annotation(
            video=video, labelling=labelling, status=status, user=self.user
        )
        beyond = count_beyond_edge(labelling, video)
        return Response(head(annotation) | {"shapes_beyond_edge": beyond}, status=201)


class AnnotationDetail(ApiView):
    serializer_class = AnnotationSerializer

    def get(self, request: Request, annotation_id: int) -> Response:
        """The whole annotation, with its tracks, in the shape in which one is posted."""
        annotation = self.find(Annotation, annotation_id)
        return Response(head(annotation) | labelling_json(annotation))

    def delete(self, request: Request, annotation_id: int) -> Response:
        """Move it to the bin: your own unfinished work or, for a reviewer, any."""
        annotation = self.find(with_video(), annotation_id, Role.ANNOTATOR)
        if annotation.author_id != self.user.pk or annotation.status not in OPEN:
            require_role(self.user, annotation.video.project, Role.REVIEWER)
        move_to_bin(row=annotation)
        return Response(status=204)


class AnnotationCopy(ApiView):
    @extend_schema(request=None, responses={201: AnnotationHeadSerializer})
    def post(self, request: Request, annotation_id: int) -> Response:
        """Take a copy as your own draft, to correct it."""
        origin = self.find(with_video(), annotation_id, Role.ANNOTATOR)
        return Response(head(service.draft_from(origin=origin, user=self.user)), status=201)


class Revisions(ApiView):
    @extend_schema(responses=RevisionSerializer(many=True))
    def get(self, request: Request, annotation_id: int) -> Response:
        """Earlier states, newest first."""
        revisions = self.find(Annotation, annotation_id).revisions.defer("content")
        return self.page(revisions.order_by("-version"), RevisionSerializer)


class RevisionRestore(ApiView):
    @extend_schema(request=None, responses=AnnotationHeadSerializer)
    def post(self, request: Request, revision_id: int) -> Response:
        """Go back to this state. The present one joins the history."""
        revision = self.find(Revision, revision_id, Role.ANNOTATOR)
        return Response(head(service.restore_revision(revision=revision, user=self.user)))


urlpatterns = [
    path("projects/<int:project_id>/annotations/", ProjectAnnotations.as_view()),
    path("videos/<int:video_id>/annotations/", VideoAnnotations.as_view(), name="annotations"),
    path("annotations/<int:annotation_id>/", AnnotationDetail.as_view(), name="annotation"),
    path("annotations/<int:annotation_id>/copy/", AnnotationCopy.as_view(), name="copy"),
    path("annotations/<int:annotation_id>/revisions/", Revisions.as_view(), name="revisions"),
    path("revisions/<int:revision_id>/restore/", RevisionRestore.as_view()),
]
