"""Annotation work for a crowd: a batch, its tasks, and each worker's attempt at one."""

from django.db import models


class Batch(models.Model):
    """What a study of the annotation kind asks for."""

    PROJECT = "study__project"

    class Mode(models.TextChoices):
        OUTLINES = "outlines"
        TRACKS = "tracks"

    study = models.OneToOneField("Study", models.CASCADE, related_name="batch")
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.OUTLINES)
    redundancy = models.PositiveSmallIntegerField(default=3)
    tasks_per_visit = models.PositiveSmallIntegerField(default=3)
    segment_frames = models.PositiveIntegerField(default=300)
    overlap_frames = models.PositiveIntegerField(default=20)
    least_gold_score = models.FloatField(default=0.5)


class CrowdTask(models.Model):
    """Frames `first` to `last` of a video, and in a batch of outlines the `frames` to outline.

    Gold and practice tasks keep their own copy of the right answer, in the REST shape.
    """

    PROJECT = "batch__study__project"

    class Role(models.TextChoices):
        WORK = "work"
        GOLD = "gold"
        PRACTICE = "practice"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="tasks")
    video = models.ForeignKey("Video", models.CASCADE, related_name="crowd_tasks")
    role = models.CharField(max_length=10, choices=Role, default=Role.WORK)
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    frames = models.JSONField(default=list)
    answer = models.JSONField(null=True)
    counted = models.PositiveIntegerField(default=0)  # Attempts that count towards redundancy.

    class Meta:
        indexes = [models.Index(fields=["batch", "role", "counted"])]


class Attempt(models.Model):
    """One worker's go at one task. It holds a place on the task until it is judged or expires."""

    PROJECT = "task__batch__study__project"

    class State(models.TextChoices):
        WORKING = "working"
        HANDED_IN = "handed_in"  # The rest of the visit, with its gold task, is still to come.
        COUNTED = "counted"
        DOUBTED = "doubted"  # Its worker has passed no gold task. Reviewed, but replaced.

    task = models.ForeignKey(CrowdTask, models.CASCADE, related_name="attempts")
    visit = models.ForeignKey("Visit", models.CASCADE, related_name="attempts")
    participant = models.ForeignKey("Participant", models.PROTECT, related_name="attempts")
    position = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    expires_at = models.DateTimeField()
    draft = models.ForeignKey("Annotation", models.SET_NULL, null=True, related_name="+")
    labels = models.JSONField(null=True)
    gold_score = models.FloatField(null=True)  # Its own if it has an answer, else its visit's.
    failed_loads = models.PositiveIntegerField(default=0)  # Frames that did not reach the worker.
    is_delivered = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "participant"], name="task_once_per_person"),
            models.UniqueConstraint(fields=["visit", "position"], name="attempt_once_per_position"),
        ]
        indexes = [models.Index(fields=["is_delivered", "state"])]
