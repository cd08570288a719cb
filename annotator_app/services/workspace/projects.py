"""Making and naming projects."""

from django.db import transaction

from annotator_app.core.errors import InputError
from annotator_app.core.taxonomy import A2D, Taxonomy
from annotator_app.models.projects import Project, Role
from annotator_app.models.users import User


@transaction.atomic
def create_project(
    *, name: str, user: User, taxonomy: Taxonomy = A2D, generated: bool = False
) -> Project:
    project = Project(name=_checked(name), generated=generated)
    project.taxonomy = taxonomy
    project.save()
    project.memberships.create(user=user, role=Role.OWNER)
    return project


def rename_project(*, project: Project, name: str) -> None:
    project.name = _checked(name)
    project.save(update_fields=["name"])


@transaction.atomic
def add_labels(*, project: Project, labels: list[tuple[str, str]]) -> None:
    """Add (actor, action) pairs to the taxonomy."""
    project.taxonomy = (
        Project.objects.select_for_update().get(pk=project.pk).taxonomy.adding(labels)
    )
    project.save(update_fields=["taxonomy_json"])


def _checked(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= 200:
        raise InputError("A project needs a name of 1 to 200 characters.")
    return name
