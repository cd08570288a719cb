"""The data of `everything`, made once for a module. Each request's changes are taken back."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
from django.conf import settings
from django.core.files import File
from django.db import connection, transaction
from rest_framework.test import APIClient

from tests.support.everything import everything
from tests.support.tour import content_of, secrets_in, stay_offline, values_in

FILES, KEPT = settings.HOME / "files", settings.HOME / "kept files"


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def _everything(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), undone():
        project = everything()
        FILES.rename(KEPT)
        yield project
        shutil.rmtree(KEPT)


@pytest.fixture
def full(_everything, db, monkeypatch):
    stay_offline(monkeypatch)
    shutil.copytree(KEPT, FILES)
    return _everything


@pytest.fixture
def values(full):
    return values_in(full) | secrets_in(full)


@dataclass
class Answer:
    status: int
    content: bytes
    location: str
    changed: set


class Visitor:
    """Somebody, or nobody, whose answers say which tables the request changed."""

    def __init__(self, user):
        self.client = APIClient(raise_request_exception=False)
        if user:
            self.client.force_login(user)
        self.cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}

    def ask(self, method, path, query=None, body=None):
        changed = set()

        def watch(execute, sql, params, many, context):
            result = execute(sql, params, many, context)
            if sql.startswith("INSERT") or (
                sql.startswith(("UPDATE", "DELETE")) and context["cursor"].rowcount
            ):
                changed.add(sql.split('"')[1].removeprefix("annotator_app_"))
            return result

        self.client.cookies.load(self.cookies)
        with undone(), connection.execute_wrapper(watch):
            response = self._send(method, f"{path}?{urlencode(query or {})}", body)
            content = content_of(response)
        if method == "delete" and changed:
            shutil.copytree(KEPT, FILES, dirs_exist_ok=True)
        return Answer(response.status_code, content, response.get("Location", ""), changed)

    def _send(self, method, path, body):
        if method == "get":
            return self.client.get(path)
        flat = [v for value in (body or {}).values() for v in _as_list(value)]
        if files := [value for value in flat if isinstance(value, File)]:
            for file in files:
                file.seek(0)
            fields = {name: value for name, value in body.items() if not isinstance(value, dict)}
            return getattr(self.client, method)(path, fields, "multipart")
        return getattr(self.client, method)(path, body, "json")


def _as_list(value):
    return value if isinstance(value, list) else [value]


@pytest.fixture
def visitor(full):
    """`visitor(role)`, `visitor(user)` or `visitor(None)`."""

    def make(who):
        is_role = isinstance(who, str)
        return Visitor(full.memberships.get(role=who).user if is_role else who)

    return make
