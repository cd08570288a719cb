"""Which secret key the data was written under."""

from django.db import models


class KeyCheck(models.Model):
    """One row: a hash made with the key, which does not give the key away."""

    digest = models.CharField(max_length=64)
