"""Sessions stored under a hash of their cookie, so that a database dump signs nobody in."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from annotator_app.models.users import digest_of


def _row_key(cookie: str | None) -> str:
    return digest_of(cookie or "")[:40]  # The width of Django's column.


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        live = self.model.objects.filter(expire_date__gt=timezone.now())
        if row := live.filter(pk=_row_key(self.session_key)).first():
            return self.decode(row.session_data)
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
