"""Frames that the click-to-outline model has encoded. A cache: any row or file may be lost."""

from django.db import models
from django.utils import timezone

from annotator_app.models.videos import Video


class FrameEncoding(models.Model):
    PROJECT = "video__project"

    video = models.ForeignKey(Video, models.CASCADE, related_name="encodings", db_index=False)
    frame = models.PositiveIntegerField()
    used_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["video", "frame"], name="frame_encoded_once")
        ]
