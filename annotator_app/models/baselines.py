"""Runs of the CRF baselines, and the videos that each one used."""

from functools import cached_property

from django.db import models

from annotator_app.core.segmentation.dataset import Clip, Settings
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import ACTIVE, Job, JobStatus
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.models.videos import Video


class BaselineRun(models.Model):
    """Its label maps and scores are files; `tables` is their summary, once it has finished."""

    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="baseline_runs")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="repeats")
    options = models.JSONField(default=dict)
    taxonomy_json = models.JSONField(default=dict)  # As it was when the data was recorded.
    renamings_seen = models.PositiveIntegerField(default=0)  # Of the project's, by then.
    data = models.JSONField(null=True)  # A digest and counts of the videos and labels used.
    tables = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    NAME_PREFIX = "Baselines run "

    @property
    def name(self) -> str:
        """What a draft of its output lists among its `origin_models`."""
        return f"{self.NAME_PREFIX}{self.pk}"

    @property
    def settings(self) -> Settings:
        return Settings(**self.options)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy.from_json(self.taxonomy_json)

    @property
    def status(self) -> str:
        if self.finished_at:
            return JobStatus.DONE
        return self.job.status if self.job else JobStatus.CANCELLED

    @property
    def active(self) -> bool:
        return self.status in ACTIVE


def drafted_from_a_run(annotation: Annotation) -> bool:
    """Its outlines follow the very supervoxels that every run uses, and would flatter them all."""
    return any(name.startswith(BaselineRun.NAME_PREFIX) for name in annotation.origin_models)


class Use(models.TextChoices):
    TRAIN = "train"
    VALIDATION = "validation"  # A long video of the train split.
    TEST = "test"
    UNSCORED = "unscored"  # Segmented, with no labels to score it by.


class RunVideo(models.Model):
    PROJECT = "video__project"

    run = models.ForeignKey(BaselineRun, models.CASCADE, related_name="videos")
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    use = models.CharField(max_length=10, choices=Use)
    long = models.BooleanField(default=False)
    annotation = models.ForeignKey(Annotation, models.SET_NULL, null=True, related_name="+")
    annotation_version = models.PositiveIntegerField(default=0)
    facts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "video"], name="video_once_in_a_run")]

    @property
    def has_labels(self) -> bool:
        """Whether the run recorded labels for it, even if their annotation has since gone."""
        return self.annotation_version > 0

    @cached_property
    def clip(self) -> Clip:
        return Clip.from_json(self.facts)
