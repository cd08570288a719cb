"""Each main job outside the editor, with no pointer. `tab_to` checks that the focus shows."""

from playwright.sync_api import expect

from annotator_app.models.searches import Search
from annotator_app.models.visits import Response
from annotator_app.services.studies.studies import create_study
from tests.support.factories import annotate, member, track
from tests.support.keyboard import choose_file, press, tab_to
from tests.support.studies import (
    UNCLEAR,
    answer_all,
    cliff_at,
    link_of,
    live_study,
    textured_clip,
)
from tests.support.videos import ready_video


def test_signing_in_adding_importing_and_exporting(new_page, owner, project, tmp_path):
    owner.set_password("three blind mice")
    owner.save()
    page = new_page()
    page.goto(f"/projects/{project.pk}/")
    tab_to(page.get_by_label("User name"), text=owner.username)
    tab_to(page.get_by_label("Password"), "Enter", text="three blind mice")

    (tmp_path / "river.mp4").write_bytes(textured_clip())
    choose_file(page, tmp_path / "river.mp4")
    press(page, "Edit river")
    tab_to(page.get_by_label("Name", exact=True), "Control+a", *"lake", "Enter")
    expect(page.get_by_role("button", name="Edit lake")).to_be_focused()

    press(page, "Import and export", "link")
    (tmp_path / "lake.txt").write_text('0 10 10 50 50 0 0 0 0 "dog" "running"\n')
    choose_file(page, tmp_path / "lake.txt")
    expect(page.locator("#import-status")).to_contain_text("Imported 1 track")
    expect(page.locator("#import-status")).to_be_focused()
    tab_to(page.get_by_label("Export format"), text="CVAT")
    with page.expect_download() as download:
        press(page, "Download zip", "link")
    assert "/export/cvat/" in download.value.url


def test_reviewing_and_editing_the_taxonomy(page, project):
    video = ready_video(project)
    work = annotate(video, [track()], status="submitted", user=member(project, "annotator"))
    page.goto(f"/videos/{video.pk}/review/")
    press(page, "Skip to the content", "link")
    tab_to(page.get_by_label("Comment"), "Enter", text="Tighter")
    expect(page.locator(".comment")).to_contain_text("Tighter")
    expect(page.get_by_label("Comment")).to_be_focused()  # Though the page was loaded again.
    press(page, "Send back")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Send back")).to_be_focused()
    press(page, "Accept")
    expect(page.locator("section:has(.badge.accepted)")).to_be_focused()

    page.goto(f"/projects/{project.pk}/settings/taxonomy/")
    press(page, "Skip to the content", "link")
    press(page, "Remove climbing")
    expect(page.get_by_role("button", name="Remove crawling")).to_be_focused()
    tab_to(page.get_by_label("adult-crawling", exact=True), *["ArrowDown"] * 2, "Space", "Enter")
    expect(page.locator(".toasts")).to_contain_text("saved")
    expect(page.get_by_label("ball-crawling", exact=True)).to_be_checked()
    expect(page.get_by_label("ball-crawling", exact=True)).to_be_focused()
    assert work.tracks.get().actor == "dog"


def test_taking_part_grading_and_walking_the_tree(page, new_page, project, settle):
    study = live_study(project, panel=1)
    settle()
    visitor = new_page()
    visitor.goto(link_of(study))
    press(visitor, "I agree to take part")
    expect(visitor.get_by_role("heading", name="What to do")).to_be_focused()
    press(visitor, "Start")
    tab_to(visitor.get_by_label("What object"), text=UNCLEAR[0])
    tab_to(visitor.get_by_label("What action"), "Enter", text=UNCLEAR[1])
    expect(visitor.get_by_role("heading", name="Thank you")).to_be_focused()
    assert Response.objects.get().object_text == UNCLEAR[0]

    page.goto(f"/studies/{study.pk}/grading/")
    with page.expect_response("**/grades/"):
        press(page, "J Right")
    expect(page.locator("#phrase")).to_be_focused()  # One Enter too many grades nothing.
    answer_all(study, settle, cliff_at(20))

    page.goto(f"/searches/{study.searches.get().pk}/")
    chosen = page.locator(".node[aria-current=true]")
    tab_to(chosen, "ArrowDown")
    below = chosen.inner_text()
    page.keyboard.press("ArrowRight")
    expect(chosen).not_to_have_text(below, use_inner_text=True)
    press(page, "Prune")
    expect(page.get_by_role("button", name="Undo prune")).to_be_focused()
    tab_to(chosen, "ArrowUp")
    expect(page.locator(".node.minimal")).to_be_focused()


def test_choosing_a_region_and_frames(page, project):
    study = create_study(project=project, name="Pilot")
    ready_video(project, "river", data=textured_clip())
    page.goto(f"/studies/{study.pk}/new-search/")
    expect(page.get_by_label("Left")).to_have_value("35")
    tab_to(page.locator("#frame"), "Shift+ArrowLeft", "ArrowDown", "+")
    tab_to(page.locator("#scrub"), "Home", "Tab", "Enter", "ArrowRight", "Tab", "Enter")
    press(page, "Remove frame 4")
    expect(page.get_by_role("button", name="Remove frame 11")).to_be_focused()
    tab_to(page.get_by_label("Action type"), text="Rowing")
    tab_to(page.get_by_label("Accepted objects"), text="boat")
    tab_to(page.get_by_label("Accepted actions"), "Enter", "Enter", text="rowing")
    expect(page.locator(".node").first).to_be_visible()
    search = Search.objects.get()  # One, though Enter was pressed twice.
    assert (search.x, search.y, search.extent, search.video_frames) == (25, 24, 51, [0, 1, 11])
