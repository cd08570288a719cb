"""Who may see and do what. To a non-member, a project and all in it does not exist."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any, TypeVar

from django.db.models import BigIntegerField, F, Model, QuerySet
from django.http import Http404

from annotator_app.core.errors import ForbiddenError
from annotator_app.models.base import Binnable
from annotator_app.models.projects import Membership, Project, Role, at_least
from annotator_app.models.users import User
from annotator_app.selectors.prepared import Statement, statement

Row = TypeVar("Row", bound=Model)


def visible(user: Any, rows: type[Row] | QuerySet[Row]) -> QuerySet[Row]:
    """The rows in the user's projects, less those inside something that is in the bin."""
    query = rows if isinstance(rows, QuerySet) else rows._default_manager.all()
    model: Any = query.model
    prefix, conditions = "", dict[str, Any]()
    for step in filter(None, model.PROJECT.split("__")):
        model, prefix = model._meta.get_field(step).related_model, f"{prefix}{step}__"
        if issubclass(model, Binnable):
            conditions[f"{prefix}deleted_at"] = None
    return query.filter(**conditions, **{f"{prefix}memberships__user": user.pk})


def get_for(user: Any, rows: type[Row] | QuerySet[Row], pk: int, role: str = Role.VIEWER) -> Row:
    """One row, in one query, for a member with at least this role. Sets `my_role` on it."""
    if abs(pk) > BigIntegerField.MAX_BIGINT:
        raise Http404
    if isinstance(rows, QuerySet):
        found: Iterable[Any] = _with_role(rows, user.pk, pk)
    else:
        found = rows._default_manager.raw(*_statement_for(rows)(user.pk, pk))
    for row in found:
        _require(row.my_role, role)
        return row
    raise Http404


def _with_role(rows: type[Row] | QuerySet[Row], user_id: int, pk: int) -> QuerySet[Row]:
    query: Any = visible(User(pk=user_id), rows)
    path = "__".join(filter(None, [query.model.PROJECT, "memberships__role"]))
    return query.filter(pk=pk).annotate(my_role=F(path)).order_by()


@cache
def _statement_for(model: type[Model]) -> Statement:
    return statement(partial(_with_role, model))


def projects_of(user: Any) -> QuerySet[Project]:
    return visible(user, Project).annotate(my_role=F("memberships__role")).order_by("-pk")


def role_of(user: User, project_id: int) -> str | None:
    roles = Membership.objects.filter(user=user, project=project_id).values_list("role", flat=True)
    return roles.first()


def require_role(user: User, project: Project, role: str) -> None:
    _require(role_of(user, project.pk), role)


def _require(role: str | None, needed: str) -> None:
    if not at_least(role, needed):
        raise ForbiddenError(f"This needs the {needed} role in the project.")


def works_alone(user: User, project_id: int) -> bool:
    """True if nobody else in the project labels or reviews, so that there is no review step."""
    workers = Membership.objects.filter(project=project_id).exclude(role=Role.VIEWER)
    return list(workers.values_list("user", flat=True)[:2]) == [user.pk]
