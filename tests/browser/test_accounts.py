from playwright.sync_api import expect


def test_the_api_page_works_offline(page):
    page.goto("/api/docs/")
    page.get_by_role("heading", name="projects").click()
    expect(page.get_by_text("/api/v1/projects/").first).to_be_visible()
