"""axe-core on every page: all of its rules in light, and contrast again in dark."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotator_app.models.jobs import Job
from annotator_app.services.teams import invite
from benchmarks.routes import routes
from tests.support.everything import everything
from tests.support.tour import secrets_in, values_in

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
CHECK = """async (options) => {
  for (const animation of document.getAnimations()) animation.cancel();
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...options });
  return violations.flatMap((rule) =>
    rule.nodes.map((node) => `${rule.id} at ${node.target}: ${node.failureSummary}`));
}"""
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}

pytestmark = pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: run npm ci")


def violations_on(page, path):
    """Of a page at this path or, with none, of the page as it stands."""
    if path:
        page.goto(path, wait_until="networkidle")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    page.evaluate(AXE.read_text())  # Through the debugger, so the content policy stays as it is.
    found = []
    for scheme, options in RULES.items():
        page.emulate_media(color_scheme=scheme)
        found += [f"{page.url} in {scheme}: {fault}" for fault in page.evaluate(CHECK, options)]
    return found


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
    found = [fault for path in pages for fault in violations_on(page, path)]

    visitor = request.getfixturevalue("new_page")(viewport={"width": 360, "height": 640})
    found += violations_on(visitor, invite(project=project, role="viewer", user=owner)[1])
    visitor.goto(f"/p/join/{values['link_key']}/")
    for button, next_button in [("I agree", "Start"), ("Start", "Send")]:
        visitor.get_by_role("button", name=button).click()
        expect(visitor.get_by_role("button", name=next_button)).to_be_enabled()
        found += violations_on(visitor, None)
    assert not found, "\n".join(found)
