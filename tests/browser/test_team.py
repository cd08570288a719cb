import re

from playwright.sync_api import expect

from annotator_app.models.users import User
from tests.support.factories import annotate, track
from tests.support.videos import ready_video


def test_someone_is_invited_and_their_work_is_reviewed(page, new_page, project):
    page.goto(f"/projects/{project.pk}/settings/")
    page.get_by_role("button", name="Make a link").click()
    guest = new_page()
    guest.goto(page.locator("#secret").inner_text())
    guest.get_by_label("user name").fill("newcomer")
    guest.get_by_label("password").fill("three blind mice")
    guest.keyboard.press("Enter")
    expect(guest).to_have_url(re.compile(f"/projects/{project.pk}/$"))

    video = ready_video(project, "<b>clip</b>")
    work = annotate(
        video, [track()], (10, 20), "submitted", user=User.objects.get(username="newcomer")
    )
    page.goto(f"/projects/{project.pk}/review/")
    page.get_by_role("link", name="<b>clip</b>").click()
    expect(page.get_by_text("dog 1 is in the middle of frame 10, and missing here")).to_be_visible()
    page.get_by_role("img", name="Frame 20").click()
    page.keyboard.type("The dog is here\n")
    expect(page.locator(".comment")).to_contain_text("frame 20: The dog is here")
    comment = work.comments.get()
    assert (round(comment.x), round(comment.y)) == (80, 60)
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".badge.accepted")).to_be_visible()


def test_the_taxonomy_editor_renames_and_adds(page, project):
    work = annotate(ready_video(project), [track("dog")])
    page.goto(f"/projects/{project.pk}/settings/taxonomy/")
    page.get_by_label("Name of the actor").last.fill("hound")
    page.get_by_role("button", name="Add an actor").click()
    page.keyboard.type("horse")
    page.locator("tbody tr").last.get_by_role("checkbox").nth(6).check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".toasts")).to_contain_text("saved")
    expect(page.get_by_label("horse-running", exact=True)).to_be_checked()
    assert work.tracks.get().actor == "hound"
