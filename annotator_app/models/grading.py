"""What counts as a right answer, each distinct answer, and what graders said of it."""

from django.db import models

from annotator_app.core.grading import Words
from annotator_app.models.projects import Project
from annotator_app.models.studies import ActionType
from annotator_app.models.users import User


class Rubric(models.Model):
    """Searches of a project that have the same words share one, and with it their verdicts."""

    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rubrics")
    action_type = models.ForeignKey(ActionType, models.PROTECT, related_name="+")
    part = models.CharField(max_length=80, blank=True)  # What a probe points at.
    words = models.JSONField()

    @property
    def rules(self) -> Words:
        return Words(**{name: tuple(phrases) for name, phrases in self.words.items()})


class Phrase(models.Model):
    """One distinct answer. However many people give it, it is judged once."""

    PROJECT = "rubric__project"

    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="phrases")
    text = models.CharField(max_length=600)
    verdict = models.BooleanField(null=True)  # None while it waits for a grader.
    by_grader = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rubric", "text"], name="phrase_once")]
        indexes = [models.Index(fields=["rubric", "verdict"])]


class Grade(models.Model):
    """A grader's verdict. A second opinion is kept for the agreement figure and decides nothing."""

    PROJECT = "phrase__rubric__project"

    phrase = models.ForeignKey(Phrase, models.CASCADE, related_name="grades")
    grader = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    right = models.BooleanField()
    decides = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
