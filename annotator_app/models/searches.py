"""Searches for minimal videos, fixed lists of clips, and the stimuli in either."""

from django.db import models
from django.db.models import F, Q

from annotator_app.core.reduction import Rules, Settings, Stimulus, Tally
from annotator_app.models.grading import Rubric
from annotator_app.models.studies import ActionType, Study
from annotator_app.models.videos import Video


class Search(models.Model):
    """A reduction chooses its own nodes. Every other kind puts a fixed panel on each."""

    PROJECT = "study__project"

    class Kind(models.TextChoices):
        REDUCTION = "reduction"
        CONFIRMATION = "confirmation"
        PROBE = "probe"
        LIST = "list"

    class Crowd(models.TextChoices):
        PEOPLE = "people"  # Only these searches ever reach a participant.
        PUBLISHED = "published"
        MODEL = "model"

    class Status(models.TextChoices):
        PREPARING = "preparing"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="searches")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.REDUCTION)
    crowd = models.CharField(max_length=10, choices=Crowd, default=Crowd.PEOPLE)
    action_type = models.ForeignKey(ActionType, models.PROTECT, related_name="searches")
    rubric = models.ForeignKey(Rubric, models.RESTRICT, null=True, related_name="searches")
    # The search whose nodes a confirmation or a probe puts to fresh people.
    source = models.ForeignKey("self", models.CASCADE, null=True, related_name="follow_ups")

    # The root: a square of some of a video's frames, brought to `side` pixels.
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    video_frames = models.JSONField(default=list)
    x = models.PositiveIntegerField(default=0)
    y = models.PositiveIntegerField(default=0)
    extent = models.PositiveIntegerField(default=50)
    side = models.PositiveSmallIntegerField(default=50)

    strategy = models.CharField(max_length=10, default="adaptive")
    follow = models.CharField(max_length=5, default="best")
    panel = models.PositiveSmallIntegerField(default=30)
    threshold = models.FloatField(default=0.5)
    crop_rule = models.CharField(max_length=4, default="area")
    exact_scale = models.BooleanField(default=False)
    results_wanted = models.PositiveSmallIntegerField(default=1)
    at_once = models.PositiveSmallIntegerField(default=10)  # People in flight, when adaptive.
    display_px = models.PositiveSmallIntegerField(default=100)
    rate_hz = models.FloatField(default=2)
    greyscale = models.BooleanField(default=True)
    as_recorded = models.BooleanField(default=False)  # A list of whole clips, shown unreduced.

    status = models.CharField(max_length=10, choices=Status, default=Status.PREPARING)
    outcome = models.CharField(max_length=20, blank=True)  # The latest plan's status.
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source"], condition=Q(kind="confirmation"), name="one_confirmation"
            )
        ]

    @property
    def is_fixed_panel(self) -> bool:
        return self.kind != self.Kind.REDUCTION or self.strategy == "paper"

    @property
    def root(self) -> Stimulus:
        return Stimulus(0, 0, self.side, self.side, tuple(range(len(self.video_frames))))

    @property
    def settings(self) -> Settings:
        crop_by_side, follow_every = self.crop_rule == "side", self.follow == "every"
        return Settings(
            panel=self.panel,
            threshold=self.threshold,
            follow="every" if follow_every else "best",
            results=self.results_wanted,
            rules=Rules("side" if crop_by_side else "area", exact_scale=self.exact_scale),
        )


class Node(models.Model):
    """One stimulus. Equal stimuli share a node; `parent` is the one that the tree draws."""

    PROJECT = "search__study__project"

    search = models.ForeignKey(Search, models.CASCADE, related_name="nodes")
    key = models.CharField(max_length=100)
    label = models.CharField(max_length=255, blank=True)
    x = models.FloatField(default=0)
    y = models.FloatField(default=0)
    extent = models.FloatField()
    side = models.PositiveSmallIntegerField()
    frames = models.JSONField()  # Indices into the root's frames.
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    cut = models.CharField(max_length=10, blank=True)
    depth = models.PositiveSmallIntegerField(default=0)
    origin = models.ForeignKey("self", models.CASCADE, null=True, related_name="copies")

    # Counted answers, kept current as they arrive and as verdicts change.
    right = models.IntegerField(default=0)
    wrong = models.IntegerField(default=0)
    ungraded = models.IntegerField(default=0)
    graded_right = models.IntegerField(default=0)  # Those of `right` that a grader decided.
    graded_wrong = models.IntegerField(default=0)
    published_rate = models.FloatField(null=True)

    # A place is open while `taken` (counted answers, and people looking) is below `quota`.
    taken = models.IntegerField(default=0)
    quota = models.IntegerField(default=0)

    # The researcher's marks.
    pruned = models.BooleanField(default=False)
    extended = models.BooleanField(default=False)

    # What the latest plan says. An empty state: the plan has no use for it, and nobody saw it.
    state = models.CharField(max_length=12, default="untested", blank=True)
    result = models.CharField(max_length=12, blank=True)  # minimal, floor or single_frame
    probability = models.FloatField(null=True)
    confirmation = models.CharField(max_length=10, blank=True)  # pending, confirmed or refuted

    class Meta:
        constraints = [models.UniqueConstraint(fields=["search", "key"], name="node_once")]
        indexes = [
            models.Index(fields=["search"], condition=Q(taken__lt=F("quota")), name="open_places")
        ]

    @property
    def stimulus(self) -> Stimulus:
        return Stimulus(self.x, self.y, self.extent, self.side, self.frames)

    @property
    def answers(self) -> int:
        return self.right + self.wrong + self.ungraded

    @property
    def tally(self) -> Tally:
        return Tally(self.right, self.wrong, self.ungraded, self.taken - self.answers)

    @property
    def rate(self) -> float | None:
        return self.tally.rate if self.published_rate is None else self.published_rate


class NodeClip(models.Model):
    """A node's pixels, made ahead so that no participant waits for a decoder (see core.sheets)."""

    PROJECT = "node__search__study__project"

    node = models.OneToOneField(Node, models.CASCADE, primary_key=True, related_name="clip")
    count = models.PositiveSmallIntegerField()
    hz = models.FloatField()
    pixels = models.BinaryField()  # At their native size.
    sheet = models.BinaryField()  # As people see them.
