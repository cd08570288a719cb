"""Every commitment and payment, in whole minor units."""

from django.db import models
from django.db.models import Q


class LedgerEntry(models.Model):
    """A change to a campaign's reserved and paid totals. Entries are only ever added.

    `paid` includes `fee`. The key names the event, so that no event is booked twice.
    """

    PROJECT = "campaign__study__project"

    class Kind(models.TextChoices):
        RESERVE = "reserve"
        RELEASE = "release"
        REWARD = "reward"
        BONUS = "bonus"
        CORRECTION = "correction"

    campaign = models.ForeignKey("Campaign", models.CASCADE, related_name="entries")
    listing = models.ForeignKey("Listing", models.CASCADE, related_name="entries")
    key = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind)
    reserved = models.BigIntegerField(default=0)
    paid = models.BigIntegerField(default=0)
    fee = models.BigIntegerField(default=0)
    currency = models.CharField(max_length=3)
    note = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="booked_once")]


class Bonus(models.Model):
    """A payment beside the reward. It is `sending` before the provider is asked to pay it."""

    PROJECT = "submission__listing__campaign__study__project"

    class Kind(models.TextChoices):
        EXTRA = "extra", "Given by a researcher"
        LATE = "late", "The reward of someone who finished, though their place was returned"
        OUTSIDE = "outside", "Found in the provider's books"

    class State(models.TextChoices):
        RESERVED = "reserved"
        SENDING = "sending", "Sent, and not yet in the provider's books"
        UNKNOWN = "unknown", "Sent, but never seen: a person must say what happened"
        REFUSED = "refused"
        PAID = "paid"
        CANCELLED = "cancelled"

    PENDING = (State.RESERVED, State.SENDING, State.UNKNOWN, State.REFUSED)

    submission = models.ForeignKey("Submission", models.CASCADE, related_name="bonuses")
    key = models.CharField(max_length=64)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.RESERVED)
    amount = models.PositiveIntegerField()
    fee = models.PositiveIntegerField()
    reason = models.CharField(max_length=500, blank=True)
    problem = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["submission", "key"], name="one_bonus_per_key"),
            models.UniqueConstraint(
                fields=["submission"],
                condition=Q(state__in=["sending", "unknown"]),
                name="one_bonus_in_flight",
            ),
        ]

    @property
    def cost(self) -> int:
        return self.amount + self.fee
