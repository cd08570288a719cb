"""Which edits an annotation has had, so that one sent again changes nothing."""

from django.db import models

from annotator_app.core.labels.edits import MAX_ID_LENGTH
from annotator_app.models.annotations import Annotation


class EditReceipt(models.Model):
    PROJECT = "annotation__video__project"

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="+", db_index=False)
    edit_id = models.CharField(max_length=MAX_ID_LENGTH)
    version = models.PositiveIntegerField()  # The one that the edit made.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["annotation", "edit_id"], name="edit_once")]
