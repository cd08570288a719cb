"""What the API's views share: parse, check permission, call a service, answer."""

from typing import Any, TypeVar, cast

from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotator_app.models.projects import Role
from annotator_app.models.users import User
from annotator_app.selectors.access import get_for, require_role

Row = TypeVar("Row", bound=Model)


class ApiView(GenericAPIView[Any]):
    def __init_subclass__(cls) -> None:
        if hasattr(cls, "filterset_class"):
            cls.filter_backends = [DjangoFilterBackend]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def find(self, rows: type[Row] | QuerySet[Row], pk: int, role: str = Role.VIEWER) -> Row:
        """A row of one of the user's projects: 404 for a non-member, 403 for too low a role."""
        return get_for(self.user, rows, pk, role)

    def find_own(self, rows: type[Row], pk: int, role: str = Role.VIEWER) -> Row:
        """As `find`, for work that the user started or, for the project's owner, anyone did."""
        row: Any = self.find(rows, pk, role)
        if row.created_by_id != self.user.pk:
            require_role(self.user, row.project, Role.OWNER)
        return row

    def parse(self, serializer: type[BaseSerializer[Any]], *, partial: bool = False) -> Any:
        """The request's body, checked."""
        return checked(serializer, self.request.data, partial=partial)

    def parse_query(self, serializer: type[BaseSerializer[Any]]) -> Any:
        return checked(serializer, self.request.query_params)

    def page(self, rows: QuerySet[Any], serializer: type[BaseSerializer[Any]]) -> Response:
        """One page of ordered rows, through the view's `filterset_class` if it has one."""
        rows_on_page = self.paginate_queryset(self.filter_queryset(rows))
        context = self.get_serializer_context()
        return self.get_paginated_response(
            serializer(rows_on_page, many=True, context=context).data
        )


def checked(kind: type[BaseSerializer[Any]], data: Any, *, partial: bool = False) -> Any:
    serializer = kind(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def public_url(request: HttpRequest, path: str) -> str:
    """An address to hand to other people."""
    return request.build_absolute_uri(settings.PUBLIC_URL + path)
