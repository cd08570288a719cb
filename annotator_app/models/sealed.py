"""Secrets that Praxino must read back. They are encrypted, under a key that no backup holds."""

from base64 import urlsafe_b64encode
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.crypto import salted_hmac

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def sealed(column: str) -> Any:
    """A model's attribute for the secret in `column`. Under another vault key it is empty."""
    return property(
        lambda row: _unseal(getattr(row, column)),
        lambda row, secret: setattr(row, column, _seal(secret)),
    )


def _seal(secret: str) -> str:
    return _fernet(settings.VAULT_KEY).encrypt(secret.encode()).decode()


def _unseal(stored: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _fernet(settings.VAULT_KEY).decrypt(stored).decode()
    except InvalidToken:
        return ""


@lru_cache(maxsize=1)
def _fernet(vault_key: str) -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("sealed secrets", "", secret=vault_key, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
