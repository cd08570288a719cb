"""What several tables share."""

from typing import ClassVar, Self, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)


class NotBinned(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(deleted_at=None)


class Binnable(models.Model):
    """With `deleted_at` set, `objects` and reverse relations hide the row. Joins do not."""

    deleted_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[NotBinned[Self]] = NotBinned()
    with_binned: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
