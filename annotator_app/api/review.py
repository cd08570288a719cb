"""Submitting, accepting, sending back, comments, agreement and consensus."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.annotations import AnnotationHeadSerializer, head, with_video
from annotator_app.api.base import ApiView
from annotator_app.api.jobs import JobSerializer
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Role
from annotator_app.models.review import Comment
from annotator_app.models.videos import Video
from annotator_app.selectors.review import review_of
from annotator_app.services.labelling import review
from annotator_app.services.labelling.consensus import request_consensus


class AcceptanceSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(required=False, help_text="The version that you looked at.")


class SendingBackSerializer(serializers.Serializer[Any]):
    comment = serializers.CharField(max_length=4_000, allow_blank=True, default="")


class CommentSerializer(serializers.ModelSerializer[Comment]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "frame", "x", "y", "resolved", "created_at"]
        read_only_fields = ["resolved"]


class ResolutionSerializer(serializers.Serializer[Any]):
    resolved = serializers.BooleanField()


class MergingSerializer(serializers.Serializer[Any]):
    annotations = serializers.ListField(
        child=serializers.IntegerField(), default=None, help_text="If not given: all finished ones."
    )


class Submit(ApiView):
    @extend_schema(request=None, responses=AnnotationHeadSerializer)
    def post(self, request: Request, annotation_id: int) -> Response:
        """Hand your work in. If you work alone, it is accepted."""
        annotation = self.find(with_video(), annotation_id, Role.ANNOTATOR)
        return Response(head(review.submit_annotation(annotation=annotation, user=self.user)))


class Accept(ApiView):
    @extend_schema(request=AcceptanceSerializer, responses=AnnotationHeadSerializer)
    def post(self, request: Request, annotation_id: int) -> Response:
        """Make this the annotation that exports use."""
        annotation = self.find(with_video(), annotation_id, Role.REVIEWER)
        data = self.parse(AcceptanceSerializer)
        return Response(
            head(review.accept_annotation(annotation=annotation, reviewer=self.user, **data))
        )


class SendBack(ApiView):
    @extend_schema(request=SendingBackSerializer, responses=AnnotationHeadSerializer)
    def post(self, request: Request, annotation_id: int) -> Response:
        """Return the work to its author."""
        annotation = self.find(with_video(), annotation_id, Role.REVIEWER)
        data = self.parse(SendingBackSerializer)
        return Response(head(review.send_back(annotation=annotation, reviewer=self.user, **data)))


class Comments(ApiView):
    @extend_schema(responses=CommentSerializer(many=True))
    def get(self, request: Request, annotation_id: int) -> Response:
        """The annotation's comments."""
        comments = self.find(Annotation, annotation_id).comments.select_related("author")
        return self.page(comments.order_by("pk"), CommentSerializer)

    @extend_schema(request=CommentSerializer, responses={201: CommentSerializer})
    def post(self, request: Request, annotation_id: int) -> Response:
        """Add a comment. `frame` pins it to a frame, and `x` and `y` to a place on it."""
        annotation = self.find(with_video(), annotation_id, Role.ANNOTATOR)
        data = self.parse(CommentSerializer)
        comment = review.add_comment(annotation=annotation, user=self.user, **data)
        return Response(CommentSerializer(comment).data, status=201)


class CommentDetail(ApiView):
    @extend_schema(request=ResolutionSerializer, responses=CommentSerializer)
    def patch(self, request: Request, comment_id: int) -> Response:
        """Mark a comment as dealt with, or open it again."""
        comment = self.find(Comment, comment_id, Role.ANNOTATOR)
        review.resolve_comment(comment=comment, user=self.user, **self.parse(ResolutionSerializer))
        return Response(CommentSerializer(comment).data)


class VideoReview(ApiView):
    @extend_schema(responses=dict)
    def get(self, request: Request, video_id: int) -> Response:
        """Each annotation's shapes on a few frames and its likely slips, and their agreement."""
        return Response(review_of(self.find(Video.objects.select_related("project"), video_id)))


class Consensus(ApiView):
    @extend_schema(request=MergingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Merge annotations by majority. The job's result names the new, submitted annotation."""
        video = self.find(Video, video_id, Role.REVIEWER)
        ids = self.parse(MergingSerializer)["annotations"]
        job = request_consensus(video=video, user=self.user, annotation_ids=ids)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("videos/<int:video_id>/review/", VideoReview.as_view(), name="review"),
    path("videos/<int:video_id>/consensus/", Consensus.as_view(), name="consensus"),
    path("annotations/<int:annotation_id>/submit/", Submit.as_view(), name="submit"),
    path("annotations/<int:annotation_id>/accept/", Accept.as_view(), name="accept"),
    path("annotations/<int:annotation_id>/send-back/", SendBack.as_view(), name="send-back"),
    path("annotations/<int:annotation_id>/comments/", Comments.as_view(), name="comments"),
    path("comments/<int:comment_id>/", CommentDetail.as_view(), name="comment"),
]
