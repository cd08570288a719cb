"""What several tables share."""

import json
from typing import Any, ClassVar, Self, TypeVar

import orjson
from django.db import models

Row = TypeVar("Row", bound=models.Model)


class FastEncoder(json.JSONEncoder):
    """For a `JSONField` full of coordinates, which orjson prints and reads many times faster."""

    def encode(self, o: Any) -> str:
        return orjson.dumps(o, option=orjson.OPT_SERIALIZE_NUMPY).decode()


class FastDecoder(json.JSONDecoder):
    def __init__(self) -> None:
        """The standard decoder's set-up is not needed."""

    def decode(self, s: str, *unused: Any) -> Any:  # type: ignore[override]
        return orjson.loads(s)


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
