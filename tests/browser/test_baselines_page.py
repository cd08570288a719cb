import re

from playwright.sync_api import expect

from tests.support.axe import expect_accessible
from tests.support.scenes import small_dataset


def test_train_look_at_the_output_and_take_a_draft(page, site, project):
    page.goto(f"{site}/projects/{project.pk}/baselines/")
    expect(page.get_by_text("too small to train on")).to_be_visible()
    video = small_dataset(project)
    page.get_by_role("button", name="Train and score").click()
    expect(page.get_by_role("heading", name="Table III")).to_be_visible(timeout=120_000)
    expect_accessible(page)

    page.get_by_role("link", name=video.name).click()
    expect(page.locator("#legend")).to_have_text("dog-running")
    expect_accessible(page)
    page.get_by_label("Frame", exact=True).fill("9")
    expect(page.locator("#position")).to_contain_text("Frame 9")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#position")).not_to_contain_text("Frame 9")
    page.get_by_role("button", name="Pause").click()

    page.get_by_role("button", name="Export").click()
    page.get_by_label("Format").select_option("davis")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename.endswith("-davis.zip")
    page.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Take as a draft").click()
    expect(page).to_have_url(re.compile(r"/edit/$"))
    assert video.annotations.get(status="draft").tracks.get().actor == "dog"
