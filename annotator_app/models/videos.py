"""Videos. Frames are numbered from 0, upright, with square pixels."""

import re
import secrets

from django.db import models
from django.db.models.functions import Lower

from annotator_app.core.video.index import DEFAULT_FPS, FrameIndex
from annotator_app.models.base import Binnable
from annotator_app.models.projects import Project

PLAIN_CODE = re.compile(r"[A-Za-z0-9_-]{1,64}")  # A name like this can be a video's code.


class VideoStatus(models.TextChoices):
    PROCESSING = "processing"
    READY = "ready"
    FAILED = "failed"


class Split(models.TextChoices):
    TRAIN = "train"
    TEST = "test"


def new_code() -> str:
    return secrets.token_hex(6)[:11]


class Video(Binnable):
    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="videos")
    name = models.CharField(max_length=255)
    code = models.CharField(max_length=64, default=new_code)  # Its lasting id in A2D exports.
    filename = models.CharField(max_length=255, default="")  # As it was added.
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, db_index=True)
    status = models.CharField(max_length=10, choices=VideoStatus, default=VideoStatus.PROCESSING)
    error = models.TextField(blank=True)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    frame_count = models.PositiveIntegerField(default=0)
    duration = models.FloatField(default=0)  # Its frames over their mean rate.
    steady_rate = models.BooleanField(default=True)  # See `FrameIndex.has_steady_rate`.

    split = models.CharField(max_length=5, choices=Split, blank=True)
    # By default the accepted annotation's largest pair other than `none`; empty if there is none.
    primary_actor = models.CharField(max_length=80, blank=True)
    primary_action = models.CharField(max_length=80, blank=True)
    primary_is_chosen = models.BooleanField(default=False)

    trimmed_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="trims")
    trimmed_at = models.PositiveIntegerField(default=0)  # Its first frame's number in the source.
    # The file that a chain of trims started from. Clips that share it share a split.
    source_sha256 = models.CharField(max_length=64, blank=True, default="", db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "deleted_at"]),
            models.Index(fields=["project", "deleted_at", "name"]),
            models.Index("project", Lower("code"), name="video_code"),
        ]

    @property
    def fps(self) -> float:
        """Its mean rate."""
        return self.frame_count / self.duration if self.duration else DEFAULT_FPS

    def scaled_size(self, scale: float) -> tuple[int, int]:
        """Its width and height at a scale, but never enlarged."""
        scale = min(scale, 1)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))

    @property
    def middle_square(self) -> tuple[int, int, int]:
        """The x, y and side of the largest square in the middle of the picture."""
        side = min(self.width, self.height)
        return (self.width - side) // 2, (self.height - side) // 2, side

    @property
    def footage(self) -> str:
        """The hash of the file that it was trimmed from, or else its own."""
        return self.source_sha256 or self.sha256

    def measure(self, index: FrameIndex) -> None:
        """Take its size and length from the index of its file, without saving."""
        self.width, self.height, self.frame_count = index.width, index.height, index.frame_count
        self.duration, self.steady_rate = index.duration, index.has_steady_rate
