"""One author's labelling of one video, its tracks, and the labels derived from them."""

from django.db import models
from django.db.models import Q

from annotator_app.core import labels
from annotator_app.core.labels import wire
from annotator_app.models.base import Binnable, FastDecoder, FastEncoder
from annotator_app.models.bulk import json_text
from annotator_app.models.users import User
from annotator_app.models.videos import Video


class AuthorKind(models.TextChoices):
    MEMBER = "member"
    CROWD = "crowd"
    IMPORT = "import"
    CONSENSUS = "consensus"
    MODEL = "model"


class Status(models.TextChoices):
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SENT_BACK = "sent_back"
    ACCEPTED = "accepted"
    SUPERSEDED = "superseded"  # Replaced by another, or merged into one.
    PREDICTION = "prediction"  # A model's output: scored, never exported as labels.


OPEN = (Status.DRAFT, Status.SENT_BACK)


class Annotation(Binnable):
    PROJECT = "video__project"

    video = models.ForeignKey(Video, models.CASCADE, related_name="annotations")
    author_kind = models.CharField(max_length=10, choices=AuthorKind, default=AuthorKind.MEMBER)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="annotations")
    author_name = models.CharField(max_length=200)  # A user name, pseudonym, file or model.
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    version = models.PositiveIntegerField(default=0)  # 0 until it holds anything.
    labelled_frames = models.JSONField(default=list)

    # The annotations that this one was copied or merged from, and the models behind any of them.
    origin_ids = models.JSONField(default=list)
    origin_models = models.JSONField(default=list)
    scores = models.JSONField(default=dict)  # Figures from 0 to 1 by name, shown to reviewers.

    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    submitted_at = models.DateTimeField(null=True)
    snapshot_at = models.DateTimeField(null=True)  # When history last kept a copy.
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["status", "video"])]
        constraints = [
            models.UniqueConstraint(
                fields=["video"],
                condition=Q(status="accepted", deleted_at=None),
                name="one_accepted_annotation",
            ),
            models.CheckConstraint(
                condition=Q(author_kind="model", status="prediction")
                | ~Q(author_kind="model") & ~Q(status="prediction"),
                name="predictions_stay_predictions",
            ),
        ]


class Track(models.Model):
    """The stored form of `core.labels.Track`. `number` is the id that users see."""

    PROJECT = "annotation__video__project"
    PACKED = "number actor boxes actions outlines summary"

    annotation = models.ForeignKey(
        Annotation, models.CASCADE, related_name="tracks", db_index=False
    )
    number = models.PositiveIntegerField()
    actor = models.CharField(max_length=80, blank=True)
    actions = models.JSONField(default=list)
    outlines = models.JSONField(default=list, encoder=FastEncoder, decoder=FastDecoder)
    boxes = models.BinaryField(default=b"")  # An array of `core.labels.keyframes.BOX`.
    summary = models.JSONField(default=list)  # Derived: [action, frames, area] for each action.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotation", "number"], name="track_number_once")
        ]

    @classmethod
    def of(cls, annotation: Annotation, track: labels.Track) -> "Track":
        summary = labels.Labelling([track]).summary(annotation.video.frame_count)
        return cls(
            annotation=annotation,
            number=track.id,
            actor=track.actor,
            actions=wire.write_actions(track.actions),
            outlines=[wire.write_outline(outline) for outline in track.outlines],
            boxes=track.boxes.to_bytes(),
            summary=[[row.action, row.frames, round(row.area, 1)] for row in summary],
        )

    def packed(self) -> tuple[object, ...]:
        """The fields of `PACKED`, as `insert_rows` takes them."""
        texts = map(json_text, (self.actions, self.outlines, self.summary))
        return self.number, self.actor, self.boxes, *texts

    def to_core(self) -> labels.Track:
        return labels.Track(
            id=self.number,
            actor=self.actor,
            actions=wire.read_actions(self.actions),
            outlines=[wire.read_outline(outline) for outline in self.outlines],
            boxes=labels.Boxes.from_bytes(self.boxes),
        )


class VideoLabel(models.Model):
    """A pair in a video's accepted annotation. An empty action is an unknown one."""

    PROJECT = "video__project"

    video = models.ForeignKey(Video, models.CASCADE, related_name="labels")
    actor = models.CharField(max_length=80)
    action = models.CharField(max_length=80, blank=True)
    instances = models.PositiveIntegerField()
    frames = models.PositiveBigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["actor", "action", "video"])]


class Revision(models.Model):
    """An earlier state of an annotation, which can be restored."""

    PROJECT = "annotation__video__project"

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="revisions")
    version = models.PositiveIntegerField()
    reason = models.CharField(max_length=40)
    track_count = models.PositiveIntegerField()
    content = models.BinaryField()  # The REST shape, as JSON under zlib.
    renamings_seen = models.PositiveIntegerField(default=0)  # How many the project had had by then.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotation", "version"], name="revision_once")
        ]
