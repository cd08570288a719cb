"""Who should label what, and what reviewers say about it."""

from django.db import models

from annotator_app.models.annotations import Annotation
from annotator_app.models.users import User
from annotator_app.models.videos import Video


class Assignment(models.Model):
    PROJECT = "video__project"

    video = models.ForeignKey(Video, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.CASCADE, related_name="assignments")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "user"], name="assigned_once")]


class Comment(models.Model):
    """A remark on an annotation, which may be pinned to a frame and to a place on it."""

    PROJECT = "annotation__video__project"

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(max_length=4_000)
    frame = models.PositiveIntegerField(null=True)
    x = models.FloatField(null=True)
    y = models.FloatField(null=True)
    resolved = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
