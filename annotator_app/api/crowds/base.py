"""What the crowd endpoints share."""

from typing import Any
from urllib.parse import urlsplit

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator_app.api.base import ApiView
from annotator_app.core import money
from annotator_app.core.errors import InputError
from annotator_app.models.projects import Role
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.selectors.recruiting import campaign_of


@extend_schema_field({"type": "string", "example": "12.50"})
class AmountField(serializers.Field[int, Any, str, Any]):
    """Decimal text, never a number: 40 could mean cents as well as dollars."""

    def to_internal_value(self, data: Any) -> int:
        if not isinstance(data, str):
            raise serializers.ValidationError('Give an amount as text, like "0.40".')
        try:
            amount = money.to_minor(data)
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None
        if amount > money.MAX_AMOUNT:
            raise serializers.ValidationError(f"At most {money.to_major(money.MAX_AMOUNT)}.")
        return amount

    def to_representation(self, value: int) -> str:
        return money.to_major(value)


def web_address(value: str) -> None:
    try:
        parts = urlsplit(value)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not value.isprintable() or " " in value:
        raise serializers.ValidationError("Give a whole address, starting with https://.")


class CampaignView(ApiView):
    def campaign(self, study_id: int) -> Campaign:
        """Money is for a project's owners alone."""
        return campaign_of(self.find(Study, study_id, Role.OWNER))
