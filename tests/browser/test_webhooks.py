from playwright.sync_api import expect

from benchmarks.harness import wait_until
from tests.fakes.receiver import receiving


def test_a_webhook_is_added_and_tested(page, site, project):
    page.goto(f"{site}/projects/{project.pk}/settings/")
    page.get_by_role("link", name="Webhooks").click()
    with receiving() as receiver:
        page.get_by_role("textbox", name="Address").fill(receiver.url)
        page.get_by_label("Allow an address").check()
        page.get_by_role("button", name="Add").click()
        assert page.locator("#secret").inner_text() == project.webhooks.get().secret
        page.get_by_role("button", name="Done").click()
        with page.expect_navigation():
            page.get_by_role("button", name="Send a test").click()
        wait_until(project.webhooks.get().messages.exclude(delivered_at=None).exists, "the ping")
    page.reload()
    expect(page.get_by_text("ping: It answered 200.")).to_be_visible()
