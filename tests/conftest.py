"""Fixtures for every test. Those that drive a browser are in tests/support/browser.py."""

import os
import shutil
from pathlib import Path

import hypothesis
import pytest

hypothesis.settings.register_profile(
    "praxino",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("praxino")

pytest_plugins = ["tests.support.browser"]


@pytest.fixture(autouse=True)
def _clean_slate(settings):
    from django.core.cache import cache

    yield
    cache.clear()
    shutil.rmtree(settings.HOME / "files", ignore_errors=True)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("PRAXINO_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set PRAXINO_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture
def owner(db):
    from annotator_app.services.workspace.accounts import ensure_owner

    return ensure_owner()


@pytest.fixture
def project(owner):
    from annotator_app.services.workspace.projects import create_project

    return create_project(name="Test project", user=owner)


@pytest.fixture
def api(owner):
    """A REST client with the owner's token."""
    from tests.support.factories import api_for

    return api_for(owner)


@pytest.fixture
def run_jobs(db):
    """A function that runs every due job, here and now. A handler's bug fails the test."""
    from annotator_app.services import leases
    from worker_tasks.runner import execute

    def run():
        while job := leases.claim(among=leases.due_jobs(), worker="test"):
            execute(job, strict=True)

    return run
