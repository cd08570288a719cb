"""People with an account, and their ways in. Only a secret's hash is stored."""

import hashlib

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class User(AbstractUser):
    """`is_superuser` marks the installation's owner. It gives no access to others' projects."""

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="user_name_once")]


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    seed = models.CharField(max_length=64, blank=True)  # With the vault key, gives the token.
    created_at = models.DateTimeField(auto_now_add=True)


class SignInLink(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
