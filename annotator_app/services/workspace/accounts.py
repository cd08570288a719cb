"""Accounts, sign-in links and API tokens."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator_app.core.errors import InputError
from annotator_app.models.users import ApiToken, SignInLink, User, digest_of

LINK_LIFE = timedelta(hours=12)


def ensure_owner() -> User:
    """The installation's owner, who starts with no password at all."""
    owner = User.objects.filter(is_superuser=True).order_by("pk").first()
    defaults = {"is_superuser": True, "password": make_password(None)}
    return owner or User.objects.get_or_create(username="owner", defaults=defaults)[0]


def create_user(*, username: str, password: str) -> User:
    user = User(username=User.normalize_username(username.strip()))
    set_password(user=user, password=password)
    return user


def set_password(*, user: User, password: str) -> None:
    try:
        user.clean_fields(exclude=["password"])
        if User.objects.filter(username__iexact=user.username).exclude(pk=user.pk).exists():
            raise InputError("Somebody already has this user name.")
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.set_password(password)
    user.save()


@transaction.atomic
def sign_in_path(*, user: User) -> str:
    """The path of a link that signs this user in, once."""
    secret, now = secrets.token_urlsafe(24), timezone.now()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(user=user, digest=digest_of(secret), expires_at=now + LINK_LIFE)
    return f"/sign-in/{secret}/"


def use_sign_in_link(*, secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())
    link = links.select_related("user").first()
    return link.user if link and links.delete()[0] else None


def create_token(*, user: User, name: str) -> tuple[ApiToken, str]:
    """A new token's row, and the token itself, which is shown this once."""
    secret = secrets.token_hex(20)
    return ApiToken.objects.create(user=user, name=name, digest=digest_of(secret)), secret


def command_line_token(*, user: User) -> str:
    """The same token each time until it is revoked. No dump or backup gives it away."""
    for row in user.tokens.exclude(seed=""):
        if row.digest == digest_of(secret := _token_from(row.seed)):
            return secret
    seed = secrets.token_hex(16)
    user.tokens.create(name="praxino token", seed=seed, digest=digest_of(_token_from(seed)))
    return _token_from(seed)


def _token_from(seed: str) -> str:
    return salted_hmac("api-token", seed, settings.VAULT_KEY, algorithm="sha256").hexdigest()[:40]
