"""Who is signed in. Every frame that the editor fetches asks, so the queries are compiled once.

Sessions are stored under a hash of their cookie, so that a database dump signs nobody in.
"""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator_app.models.users import User, digest_of
from annotator_app.selectors.prepared import prepared, statement


def _row_key(cookie: str | None) -> str:
    return digest_of(cookie or "")[:40]  # The width of Django's column.


@prepared
def _live_session(key: str) -> QuerySet[Any, Any]:
    return Session.objects.filter(pk=key, expire_date__gt=Now()).values_list("session_data")


@statement
def _active_user(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(User.objects.raw(*_active_user(user_id))), None)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for (data,) in _live_session(_row_key(self.session_key)):
            return self.decode(data)
        self._session_key = None
        return {}

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        row = super().create_model_instance(data)
        row.session_key = _row_key(row.session_key)
        return row

    def exists(self, session_key: str) -> bool:
        return super().exists(_row_key(session_key))

    def delete(self, session_key: str | None = None) -> None:
        super().delete(_row_key(session_key or self.session_key))
