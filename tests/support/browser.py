"""Fixtures that drive Chromium against a live server in this process."""

import threading
from urllib.parse import urlsplit

import pytest

from benchmarks.harness import chromium


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def _web_server(django_db_setup):
    from django.core.handlers.wsgi import WSGIHandler
    from waitress.server import create_server

    server = create_server(WSGIHandler(), host="127.0.0.1", port=0, threads=6)
    threading.Thread(target=server.run, daemon=True).start()
    return server


@pytest.fixture
def site(_web_server, transactional_db):
    """The address of a server on the test's database, with a worker for every lane beside it."""
    from django.db import connection

    from annotator_app.models.jobs import Job, Lane
    from worker_tasks.runner import run_one

    done = threading.Event()

    def work(jobs):
        while not done.is_set():
            if not run_one(jobs):
                done.wait(0.05)
        connection.close()

    groups = Job.objects.filter(lane=Lane.STUDIES), Job.objects.exclude(lane=Lane.STUDIES)
    workers = [threading.Thread(target=work, args=[jobs]) for jobs in groups]
    for worker in workers:
        worker.start()
    yield f"http://127.0.0.1:{_web_server.effective_port}"
    done.set()
    for worker in workers:
        worker.join()
    requests = _web_server.task_dispatcher
    while requests.queue or requests.active_count > 0:  # Let none outlive the test's tables.
        threading.Event().wait(0.01)


@pytest.fixture
def settle(site):
    """Returns once the site's workers have nothing left to do."""
    from annotator_app.models.jobs import Job

    def wait():
        while Job.objects.filter(status__in=["pending", "running"]).exists():
            threading.Event().wait(0.02)

    return wait


@pytest.fixture
def new_page(browser, site):
    """Opens a page in a browser profile of its own, signed in if given a user.

    A script error, a breach of the content policy, a 500 or a request that leaves this machine
    fails the test.
    """
    from annotator_app.services.workspace.accounts import sign_in_path

    contexts, faults = [], []

    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname not in ("127.0.0.1", "localhost"):
            faults.append(f"request to {request.url}")

    def open_page(user=None, **options):
        options = {"base_url": site, "viewport": {"width": 1366, "height": 800}} | options
        context = browser.new_context(**options)
        contexts.append(context)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("request", note_request)
        context.on("response", lambda r: r.status == 500 and faults.append(f"500 from {r.url}"))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        if user:
            context.request.get(sign_in_path(user=user), max_redirects=0)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page, owner):
    """A page on which the owner is signed in."""
    return new_page(owner)
