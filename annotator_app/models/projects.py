"""Projects, and who may do what in them."""

from functools import lru_cache

import orjson
from django.db import models

from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.base import Binnable
from annotator_app.models.users import User


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    OWNER = "owner"


def at_least(role: str | None, needed: str) -> bool:
    return role is not None and Role.values.index(role) >= Role.values.index(needed)


@lru_cache(maxsize=64)
def _parse_taxonomy(text: str) -> Taxonomy:
    return Taxonomy.from_json(orjson.loads(text))


class Project(Binnable):
    PROJECT = ""

    name = models.CharField(max_length=200)
    taxonomy_json = models.TextField()
    renamings = models.JSONField(default=list)  # Every `Renaming` of its labels, oldest first.
    generated = models.BooleanField(default=False)  # The demo, whose clips are not real footage.
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def taxonomy(self) -> Taxonomy:
        return _parse_taxonomy(self.taxonomy_json)

    @taxonomy.setter
    def taxonomy(self, taxonomy: Taxonomy) -> None:
        self.taxonomy_json = orjson.dumps(taxonomy.to_json()).decode()


class Membership(models.Model):
    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]


class Invitation(models.Model):
    """A link that lets one person join with a role."""

    PROJECT = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
