"""How a study finds its people: accounts with providers, campaigns, listings, submissions."""

import math
import secrets

from django.conf import settings
from django.db import models
from django.db.models import Q

from annotator_app.core.money import Fees
from annotator_app.core.work_status import CHOICES, WorkStatus
from annotator_app.models.sealed import sealed

KEY_PREFIX = "praxino-"  # Of the name under which a provider keeps each of our listings.


def new_key() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return secrets.token_hex(4).upper()


class Provider(models.TextChoices):
    PROLIFIC = "prolific", "Prolific"
    MTURK = "mturk", "MTurk"
    LINK = "link", "A link"


class ProviderAccount(models.Model):
    """A project's account with a paid crowd. No page or API reads its secrets back."""

    PROJECT = "project"

    project = models.ForeignKey("Project", models.CASCADE, related_name="provider_accounts")
    provider = models.CharField(max_length=10, choices=Provider)
    name = models.CharField(max_length=100)
    key_id = models.CharField(max_length=128, blank=True)
    sealed_secret = models.TextField(default="")
    workspace_id = models.CharField(max_length=64, blank=True)
    provider_project_id = models.CharField(max_length=64, blank=True)
    sandbox = models.BooleanField(default=True)
    endpoint = models.CharField(max_length=200, blank=True)
    worker_site = models.CharField(max_length=200, blank=True)
    hook_key = models.CharField(max_length=32, unique=True, default=new_key)
    hook_url = models.CharField(max_length=300, blank=True)
    sealed_hook_secret = models.TextField(default="")
    currency = models.CharField(max_length=3)
    balance = models.BigIntegerField(default=0)
    fee_rate = models.PositiveIntegerField(default=0)
    fee_slack = models.PositiveIntegerField(default=0)
    recall_at = models.DateTimeField(null=True)  # When to ask who has come since a backup.
    created_at = models.DateTimeField(auto_now_add=True)

    secret = sealed("sealed_secret")
    hook_secret = sealed("sealed_hook_secret")

    class Meta:
        ordering = ["id"]

    @property
    def needs_credentials(self) -> bool:
        return not self.secret

    @property
    def fees(self) -> Fees:
        return Fees(self.fee_rate, self.fee_slack)


class Campaign(models.Model):
    """A study's recruiting: who is asked, on what terms, and within what budget.

    `reserved` and `paid` are the ledger's totals, and only `services.crowds.ledger` writes them.
    """

    PROJECT = "study__project"

    class State(models.TextChoices):
        DRAFT = "draft"
        RECRUITING = "recruiting"
        PAUSED = "paused"
        STOPPED = "stopped"

    class Wait(models.TextChoices):
        ADDRESS = "address", "The public address does not answer."
        GRADING = "grading", "Answers need grading before anyone else is useful."
        WORK = "work", "There is nothing to give a new person just now."
        FINISHING = "finishing", "The study seems to have finished."
        BUDGET = "budget", "The budget does not cover another place."
        RECALL = "recall", "The provider has yet to say who took part since the backup."

    LIVE = (State.RECRUITING, State.PAUSED)

    study = models.OneToOneField("Study", models.CASCADE, related_name="campaign")
    key = models.CharField(max_length=32, unique=True, default=new_key)
    provider = models.CharField(max_length=10, choices=Provider, default=Provider.LINK)
    account = models.ForeignKey(
        ProviderAccount, models.RESTRICT, null=True, blank=True, related_name="campaigns"
    )
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)

    id_parameter = models.CharField(max_length=40, default="id")
    return_url = models.CharField(max_length=1000, blank=True)

    title = models.CharField(max_length=128, blank=True)
    description = models.TextField(blank=True)
    reward = models.PositiveIntegerField(default=0)
    minutes = models.PositiveIntegerField(default=3)
    budget = models.PositiveIntegerField(default=0)
    margin_percent = models.PositiveIntegerField(default=20)
    wave_size = models.PositiveIntegerField(default=9)
    requirements = models.JSONField(default=dict, blank=True)
    confirmed_estimate = models.JSONField(null=True, blank=True)
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    completion_code = models.CharField(max_length=16, default=new_code)
    block_list = models.CharField(max_length=64, blank=True)
    blocked = models.ManyToManyField("Participant", related_name="blocked_from")
    reserved = models.BigIntegerField(default=0)
    paid = models.BigIntegerField(default=0)

    waiting_for = models.CharField(max_length=10, choices=Wait, blank=True)
    paused_because = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)
    busy_until = models.DateTimeField(null=True, blank=True)
    reconciled_at = models.DateTimeField(null=True, blank=True)
    is_held = models.BooleanField(default=False)
    restored_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(reserved__gte=0), name="no_negative_reserve"),
            models.CheckConstraint(
                condition=Q(provider="link")
                | Q(state__in=["draft", "stopped"])
                | Q(budget__gt=0, confirmed_estimate__isnull=False, account__isnull=False),
                name="paid_campaign_has_budget_and_estimate",
            ),
        ]

    @property
    def is_paid(self) -> bool:
        return self.provider != Provider.LINK

    @property
    def is_live(self) -> bool:
        """Launched, and not stopped."""
        return self.is_paid and self.state in self.LIVE

    @property
    def free(self) -> int:
        return self.budget - self.reserved - self.paid

    @property
    def currency(self) -> str:
        return self.account.currency if self.account else ""

    @property
    def fees(self) -> Fees:
        return self.account.fees if self.account else Fees(0)

    @property
    def allowed_minutes(self) -> int:
        """Time enough for a slow worker, and no less than Prolific demands."""
        least = math.ceil(2 + 2 * self.minutes + 2 * math.sqrt(self.minutes))
        return max(least, 3 * self.minutes, 20)

    def unclosed_listings(self) -> "models.QuerySet[Listing]":
        return self.listings.exclude(state=Listing.State.CLOSED)

    def listing_key(self, number: int) -> str:
        return f"{KEY_PREFIX}{self.key}-{number}"


class Listing(models.Model):
    """A HIT or a Prolific study. The row, and its money, come before the provider hears of it.

    `places` is what has been reserved for, and `confirmed_places` what the provider shows.
    """

    PROJECT = "campaign__study__project"

    class State(models.TextChoices):
        LIVE = "live"
        ENDING = "ending"
        CLOSED = "closed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="listings")
    number = models.PositiveIntegerField()
    provider_id = models.CharField(max_length=64, blank=True)
    address = models.CharField(max_length=300, blank=True)  # The public one, as it was posted.
    state = models.CharField(max_length=10, choices=State, default=State.LIVE)
    reward = models.PositiveIntegerField()
    fee = models.PositiveIntegerField()
    places = models.PositiveIntegerField(default=0)
    confirmed_places = models.PositiveIntegerField(default=0)
    reserved = models.BigIntegerField(default=0)
    is_open = models.BooleanField(default=False)
    paused_by_us = models.BooleanField(default=False)
    tried_at = models.DateTimeField(null=True, blank=True)
    quiet_since = models.DateTimeField(null=True, blank=True)
    active_at = models.DateTimeField(auto_now_add=True)
    reconciled_at = models.DateTimeField(null=True, blank=True)
    provider_total = models.BigIntegerField(default=0)
    difference = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "number"], name="one_listing_per_number")
        ]

    @property
    def key(self) -> str:
        return self.campaign.listing_key(self.number)

    @property
    def cost(self) -> int:
        """Of one place."""
        return self.reward + self.fee

    @property
    def can_spend(self) -> int:
        """What it holds, and what the budget has free."""
        return self.reserved + max(self.campaign.free, 0)


class Submission(models.Model):
    """One person's place on a listing.

    MTurk gives a returned assignment's id to the next worker, so the person is part of the
    key, as the keyed hash that outlives an erasure. An erasure hashes `assignment_id` as well.
    """

    PROJECT = "listing__campaign__study__project"

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REJECT = "reject"

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="submissions")
    assignment_id = models.CharField(max_length=64)
    identity = models.CharField(max_length=64, db_index=True)
    worker_id = models.CharField(max_length=64, blank=True)
    visit = models.OneToOneField(
        "Visit", models.SET_NULL, null=True, blank=True, related_name="submission"
    )
    status = models.CharField(max_length=10, choices=CHOICES, default=WorkStatus.WORKING)
    status_at = models.DateTimeField(auto_now_add=True)
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    message = models.TextField(blank=True)
    is_booked = models.BooleanField(default=False)  # Its approval is in the ledger.
    is_paid_by_bonus = models.BooleanField(default=False)  # Its reward went, or is going, as one.
    approval_refused = models.BooleanField(default=False)  # By the provider, after it had lapsed.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["listing", "assignment_id", "identity"], name="one_submission_per_place"
            )
        ]
