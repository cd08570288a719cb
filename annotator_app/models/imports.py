"""An upload of annotation files, kept until it is imported: choices need no second upload."""

from django.db import models

from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.models.users import User


class ImportStatus(models.TextChoices):
    RUNNING = "running"
    FAILED = "failed"
    DONE = "done"


class Import(models.Model):
    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    filename = models.CharField(max_length=255)
    upload = models.CharField(max_length=200, blank=True)  # Its name in storage; empty once done.
    options = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=ImportStatus, default=ImportStatus.RUNNING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    report = models.JSONField(null=True)
    error = models.JSONField(null=True)  # In the API's error shape: code, message, details.
    created_at = models.DateTimeField(auto_now_add=True)
