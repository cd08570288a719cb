"""Addresses that are told what happens in a project, and the messages owed to each."""

from django.db import models
from django.db.models import Q

from annotator_app.models.projects import Project
from annotator_app.models.sealed import sealed


class Event(models.TextChoices):
    JOB_FINISHED = "job.finished", "A job finishes"
    ANNOTATION_ACCEPTED = "annotation.accepted", "An annotation is accepted"
    MINIMAL_VIDEO_FOUND = "minimal_video.found", "A minimal video is found"


class Webhook(models.Model):
    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=1_000)
    events = models.JSONField()
    sealed_secret = models.TextField(default="")
    allow_private = models.BooleanField(default=False)

    secret = sealed("sealed_secret")

    @property
    def needs_secret(self) -> bool:
        return not self.secret


class WebhookMessage(models.Model):
    """Written in the transaction of its event. The key names the event, so none is told twice."""

    PROJECT = "webhook__project"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="messages", db_index=False)
    key = models.CharField(max_length=100)
    event = models.CharField(max_length=30)
    data = models.JSONField()
    tries = models.PositiveIntegerField(default=0)
    outcome = models.CharField(max_length=300, blank=True)  # Of the latest try.
    created_at = models.DateTimeField(auto_now_add=True)
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["webhook", "key"], name="event_told_once")]
        indexes = [
            models.Index(fields=["webhook", "id"], condition=Q(delivered_at=None), name="owed")
        ]
