"""Kinds of field that several serializers share."""

import re
from typing import Any

from rest_framework import serializers

from annotator_app.core.labels.wire import MAX_INTEGER

MAX_ID = 2**63 - 1


def whole(low: int = 0, high: int = MAX_INTEGER, **options: Any) -> serializers.IntegerField:
    """A whole number within bounds, so that no database column overflows."""
    return serializers.IntegerField(min_value=low, max_value=high, **options)


def row_id(**options: Any) -> serializers.IntegerField:
    return whole(1, MAX_ID, **options)


def frame_numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=whole(), **options)


def numbers(count: int, **options: Any) -> serializers.ListField:
    """Exactly so many, such as the two of a point."""
    options.setdefault("child", serializers.FloatField())
    return serializers.ListField(min_length=count, max_length=count, **options)


class Phrases(serializers.ListField):
    """A list, or one text with commas, semicolons or line breaks between the phrases."""

    def __init__(self, most: int = 300) -> None:
        phrase = serializers.CharField(max_length=80, allow_blank=True)
        super().__init__(child=phrase, max_length=most, default=list)

    def to_internal_value(self, data: Any) -> list[str]:
        items = data if isinstance(data, list) else [data]
        if all(isinstance(item, str) for item in items):
            data = [phrase for item in items for phrase in re.split("[,;\n\t，、]", item)]
        return super().to_internal_value(data)
