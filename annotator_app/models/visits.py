"""Participants, their visits, what they were shown and what they said."""

import secrets

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator_app.models.grading import Phrase
from annotator_app.models.searches import Node
from annotator_app.models.studies import ActionType, Study, new_secret

_UNMISTAKABLE = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_code() -> str:
    return "".join(secrets.choice(_UNMISTAKABLE) for _ in range(10))


def new_pseudonym() -> str:
    return f"P-{new_code()}"


class Participant(models.Model):
    """One identity at one provider, across every study of the installation."""

    identity = models.CharField(max_length=64, unique=True)  # A keyed hash, which outlives erasure.
    provider = models.CharField(max_length=20)
    worker_id = models.CharField(max_length=200, blank=True)
    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym)
    erased_at = models.DateTimeField(null=True)
    has_lost_exposures = models.BooleanField(default=False)  # In a restore. They see no more.


class Gap(models.Model):
    """From a backup to its restore. What people were shown in that time is not on record."""

    start = models.DateTimeField()
    end = models.DateTimeField()


class Visit(models.Model):
    """One sitting. Providers reuse assignment ids, so worker and assignment name it together."""

    PROJECT = "study__project"

    class Stage(models.TextChoices):
        CONSENT = "consent"
        INSTRUCTIONS = "instructions"
        WORK = "work"
        DONE = "done"
        DECLINED = "declined"

    UNDER_WAY = (Stage.CONSENT, Stage.INSTRUCTIONS, Stage.WORK)

    study = models.ForeignKey(Study, models.CASCADE, related_name="visits")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="visits")
    assignment_id = models.CharField(max_length=200, blank=True)
    arrival = models.JSONField(default=dict)  # What the provider sent along.
    token = models.CharField(max_length=40, unique=True, default=new_secret)

    stage = models.CharField(max_length=12, choices=Stage, default=Stage.CONSENT)
    turn = models.PositiveIntegerField(default=0)  # Rises with each reply, so a repeat is known.
    trial = models.JSONField(null=True)  # The trial on screen, which a reload shows again.
    waiting_since = models.DateTimeField(null=True)
    shown = models.PositiveIntegerField(default=0)  # Stimuli, not counting practice and catches.
    checks = models.JSONField(default=list)  # The answered practice and catch trials.
    practice_trials = models.PositiveSmallIntegerField(default=0)  # How many of each there are.
    catch_trials = models.PositiveSmallIntegerField(default=0)
    failed_check = models.BooleanField(default=False)

    completion_code = models.CharField(max_length=20, blank=True, db_index=True)
    redeemed_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "participant", "assignment_id"], name="visit_once"
            )
        ]


class Exposure(models.Model):
    """Written before a stimulus leaves the server. It outlives the study, and erasure."""

    PROJECT = "visit__study__project"

    class State(models.TextChoices):
        SHOWN = "shown"  # Holds a place on its node.
        ANSWERED = "answered"
        LAPSED = "lapsed"

    participant = models.ForeignKey(Participant, models.PROTECT, db_index=False)
    action_type = models.ForeignKey(ActionType, models.PROTECT, related_name="+", db_index=False)
    visit = models.ForeignKey(Visit, models.SET_NULL, null=True, related_name="exposures")
    node = models.ForeignKey(Node, models.SET_NULL, null=True, related_name="exposures")
    turn = models.PositiveIntegerField(default=0)  # Its place among the visit's stimuli, from 1.
    state = models.CharField(max_length=10, choices=State, default=State.SHOWN)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        default_related_name = "exposures"
        constraints = [
            models.UniqueConstraint(fields=["participant", "action_type"], name="exposed_once")
        ]
        indexes = [
            models.Index(fields=["expires_at"], condition=Q(state="shown"), name="places_held")
        ]


class Response(models.Model):
    """An answer as it was typed. An excluded one is kept, and paid for, but not counted."""

    PROJECT = "node__search__study__project"

    class Excluded(models.TextChoices):
        CATCH = "catch", "failed a catch trial"
        PLAYBACK = "playback", "the clip did not play at its rate"
        SURPLUS = "surplus", "came after the panel was full"
        RESTORE = "restore", "came from someone who may have seen the action type before"

    exposure = models.OneToOneField(Exposure, models.CASCADE, related_name="response")
    node = models.ForeignKey(Node, models.CASCADE, related_name="responses")
    phrase = models.ForeignKey(Phrase, models.RESTRICT, related_name="responses")
    object_text = models.CharField(max_length=200, blank=True)
    action_text = models.CharField(max_length=200, blank=True)
    excluded = models.CharField(max_length=10, choices=Excluded, blank=True)
    response_ms = models.PositiveIntegerField(default=0)
    playback = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["node", "excluded"], condition=Q(excluded__gt=""), name="left_out")
        ]
