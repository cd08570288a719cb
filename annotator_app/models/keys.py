"""Which keys the data was written under."""

from django.db import models


class KeyCheck(models.Model):
    """One row: a hash made with each key, which does not give the key away."""

    digest = models.CharField(max_length=64)
    vault_digest = models.CharField(max_length=64, blank=True)
