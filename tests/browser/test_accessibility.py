"""axe-core on every page and dialog, in light and dark.

Finished baselines, comparisons and model runs are slow to make, so the tests that make them anyway
check their pages, with `expect_accessible`.
"""

import pytest
from django.test import Client
from playwright.sync_api import expect

from annotator_app.models.jobs import Job
from annotator_app.services.crowds.batches import create_batch
from annotator_app.services.studies.studies import set_study_status
from annotator_app.services.studies.visits import open_visit
from annotator_app.services.workspace.teams import invite
from benchmarks.routes import routes
from tests.support.axe import AXE, violations_on
from tests.support.crowds import Person, labelled_video
from tests.support.editor import EditorPage
from tests.support.everything import everything
from tests.support.tour import secrets_in, values_in
from tests.support.videos import ready_video

PHONE = {"viewport": {"width": 360, "height": 640}}

pytestmark = pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: run npm ci")


def violations_at(page, path):
    page.goto(path, wait_until="networkidle")
    return violations_on(page)


def is_page(page, path):
    answer = page.request.get(path, max_redirects=0)
    return b"<html" in answer.body() and "html" in answer.headers["content-type"]


def test_every_page_passes_axe(transactional_db, owner, request):
    project = everything()
    Job.objects.filter(ended_at=None).delete()  # Its provider and its webhook's receiver are gone.
    values = values_in(project) | secrets_in(project)
    paths = [route.path(values) for route in routes() if not route.is_api]
    paid = project.studies.get(campaign__account__isnull=False)
    paths.append(f"/studies/{paid.pk}/recruiting/")

    page = request.getfixturevalue("page")  # Its workers start only now.
    pages = [path for path in paths if is_page(page, path)]
    assert len(pages) > 25
    found = [fault for path in pages for fault in violations_at(page, path)]

    visitor = request.getfixturevalue("new_page")(**PHONE)
    found += violations_at(visitor, invite(project=project, role="viewer", user=owner)[1])
    visitor.goto(f"/p/join/{values['link_key']}/")
    for button, next_button in [("I agree", "Start"), ("Start", "Send")]:
        visitor.get_by_role("button", name=button).click()
        expect(visitor.get_by_role("button", name=next_button)).to_be_enabled()
        found += violations_on(visitor)
    assert not found, "\n".join(found)


def test_empty_pages_and_what_scripts_open_pass_axe(page, project):
    found = []
    for tab in ("", "studies/", "nothing-here/"):
        page.goto(f"/projects/{project.pk}/{tab}")
        expect(page.locator(".empty:visible")).to_have_count(1)
        found += violations_on(page, "main")

    page.goto(f"/projects/{project.pk}/settings/")
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    found += violations_on(page, "dialog")

    EditorPage(page).open(ready_video(project)).press("b", "Enter", "i")
    found += violations_on(page, ".side")
    for name in ("Shortcuts", "History", "Trim the stretch into a new clip"):
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        found += violations_on(page, "dialog")
        page.keyboard.press("Escape")

    page.goto("/api/docs/")
    page.get_by_role("heading", name="Projects and teams").click()
    for method in ("post", "get"):
        page.locator(f".opblock-{method} .opblock-summary-control").first.click()
    call = page.locator(".opblock-get").first
    call.get_by_role("button", name="Try it out").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text("200")
    found += violations_on(page, ".opblock.is-open")
    assert not found, "\n".join(found)


def test_a_crowd_workers_pages_pass_axe_on_a_phone(new_page, project):
    ready_video(project)
    practice = labelled_video(project, "practice")
    batch = create_batch(
        project=project, name="Dogs", practice_video=practice.pk, without_gold=True
    )
    set_study_status(study=batch.study, status="live")
    visit = open_visit(study=batch.study, provider="link", worker_id="a")
    worker = Person(Client(), token=visit.token).finish(steps=2)

    page = new_page(**PHONE)
    page.goto(f"/crowd/work/{visit.token}/")
    EditorPage(page).ready()
    found = violations_on(page)
    page.goto(worker.do_task())
    expect(page.get_by_role("heading", name="Your practice task")).to_be_visible()
    found += violations_on(page)
    assert not found, "\n".join(found)
