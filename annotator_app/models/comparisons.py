"""Models against people: comparisons of segmentations, and runs of a model on minimal videos."""

from django.db import models

from annotator_app.models.jobs import ACTIVE, Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study


class Report(models.Model):
    """A job fills `result` with every figure, so that its page computes nothing."""

    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="%(class)ss")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    options = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def status(self) -> str:
        """A job's status, or `waiting` for scores to be uploaded."""
        if self.result is not None:
            return JobStatus.DONE
        if self.job and self.job.status == JobStatus.DONE:
            return "waiting"
        return self.job.status if self.job else JobStatus.CANCELLED

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


class Comparison(Report):
    """Baseline runs, outside models and people, scored on the same frames."""


class ModelRun(Report):
    """One model's three tests on a study's minimal videos."""

    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=200)  # Its name in `core.nets.catalogue`.
    title = models.CharField(max_length=200)
    crowd_study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    hard_list = models.ForeignKey(Search, models.SET_NULL, null=True, related_name="+")
