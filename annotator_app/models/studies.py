"""Studies, and the action types that they are about."""

import secrets

from django.db import models

from annotator_app.models.projects import Project

CONSENT = (
    "This is a research study of how people see actions in video. We store what you enter, how "
    "long it took, and how the clips played on your screen. Results are reported under a "
    "pseudonym.\n\nTaking part is voluntary and you may stop at any time. To have your data "
    "erased, contact the researcher who invited you."
)
INSTRUCTIONS = (
    "You will see a few small, blurry clips, each playing in a loop. For each one, say in a word "
    "or two what object you see and what action is taking place.\n\nSome clips are very hard. "
    "Give your best guess, or type “don't know”. Please do not zoom the page."
)
DEBRIEF = (
    "Your answers help to find out what people see in video. Please do not describe the clips to "
    "anyone who might take part."
)


def new_secret() -> str:
    return secrets.token_urlsafe(18)


class ActionType(models.Model):
    """One list serves the whole installation, since a person sees each type only once, ever."""

    name = models.CharField(max_length=80)
    key = models.CharField(max_length=200, unique=True)  # The name's letters, in lower case.


class Study(models.Model):
    """Work that shares a pool of participants, a recruiter and a budget."""

    PROJECT = "project"

    class Kind(models.TextChoices):
        RECOGNITION = "recognition"
        ANNOTATION = "annotation"

    class Status(models.TextChoices):
        DRAFT = "draft"
        LIVE = "live"
        PAUSED = "paused"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.RECOGNITION)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    link_key = models.CharField(max_length=40, unique=True, default=new_secret)

    consent = models.TextField(max_length=20_000, default=CONSENT)
    instructions = models.TextField(max_length=20_000, default=INSTRUCTIONS)
    debrief = models.TextField(max_length=20_000, default=DEBRIEF)
    practice_trials = models.PositiveSmallIntegerField(default=1)
    catch_trials = models.PositiveSmallIntegerField(default=1)
    trial_minutes = models.PositiveSmallIntegerField(default=3)  # Then the place is given away.
    created_at = models.DateTimeField(auto_now_add=True)
