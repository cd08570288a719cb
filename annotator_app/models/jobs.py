"""Background work. The row is the truth; a broker message is only a wake-up call."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator_app.models.projects import Project
from annotator_app.models.users import User


class Lane(models.TextChoices):
    """Each lane has workers of its own, so short work never waits behind long work."""

    STUDIES = "studies"  # Keeps studies and payments moving.
    MEDIA = "media"  # Makes videos ready.
    ASSIST = "assist"  # An annotator is waiting; runs in a child process that stays warm.
    HEAVY = "heavy"  # Minutes of computing; runs in a child process.


class JobStatus(models.TextChoices):
    PENDING = "pending"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobStatus.PENDING, JobStatus.RUNNING)


class Job(models.Model):
    PROJECT = "project"

    kind = models.CharField(max_length=60)
    args = models.JSONField(default=dict)
    lane = models.CharField(max_length=10, choices=Lane)
    key = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=300, blank=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    priority = models.SmallIntegerField(default=0)
    keep = models.BooleanField(default=True)

    status = models.CharField(max_length=10, choices=JobStatus, default=JobStatus.PENDING)
    due_at = models.DateTimeField(default=timezone.now)  # While running: when the lease runs out.
    attempts = models.PositiveIntegerField(default=0)  # Only rises, so it also names the lease.
    failures = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=100, blank=True)
    cancel_requested = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    message = models.CharField(max_length=300, blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["status", "lane", "-priority", "id"]),
            models.Index(fields=["key", "status"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=Q(status="pending", attempts=0) & ~Q(key=""),
                name="job_key_waits_once",
            ),
            models.UniqueConstraint(
                fields=["key"], condition=Q(status="running") & ~Q(key=""), name="job_key_runs_once"
            ),
        ]

    @property
    def ended(self) -> bool:
        return self.status not in ACTIVE
