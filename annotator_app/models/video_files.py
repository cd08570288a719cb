"""Files that are on their way in, and copies that can be made again."""

from django.db import models
from django.utils import timezone

from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.models.videos import Video


class Upload(models.Model):
    """A large file that arrives in chunks, in order. The chunks wait in storage."""

    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    filename = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    key = models.CharField(max_length=200, blank=True)  # How the client knows the file again.
    chunk_size = models.PositiveIntegerField()
    chunks_received = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    @property
    def chunk_count(self) -> int:
        return -(-self.size // self.chunk_size)

    @property
    def folder(self) -> str:
        return f"projects/{self.project_id}/uploads/{self.pk}"


class SeekCopy(models.Model):
    """How much of a file's quickly seekable copy exists, and when it was last wanted."""

    sha256 = models.CharField(max_length=64, unique=True)
    frames = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    used_at = models.DateTimeField(default=timezone.now)
