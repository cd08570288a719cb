"""Adding videos, and finding them again, on a project's page."""

import pytest
from playwright.sync_api import expect

from annotator_app import storage
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import open_video_reader, original_name
from annotator_app.services.media import uploads
from tests.support.clips import clip_bytes, make_clip, make_stills, read_number
from tests.support.factories import annotate, track
from tests.support.videos import ready_video


def drop(page, *paths):
    """A drag from the desktop, which alone gives a page folders to walk."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "drop"):  # With no pause over the place, which is the hardest case.
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 400, "data": data})


def test_dropped_files_and_folders_become_videos_or_say_why_not(page, project, tmp_path):
    make_stills(tmp_path / "day" / "stills")
    make_clip(tmp_path / "day" / "<b>vidéo 🎬.mp4")
    (tmp_path / "day" / "notes.txt").write_text("Not a video.")
    (tmp_path / "half.mp4").write_bytes(clip_bytes()[:900])
    page.goto(f"/projects/{project.pk}/")
    expect(page.get_by_text("No videos yet")).to_be_visible()
    drop(page, tmp_path / "day", tmp_path / "half.mp4")

    expect(page.get_by_text("half.mp4 is incomplete")).to_be_visible()
    expect(page.get_by_role("link", name="<b>vidéo 🎬")).to_be_visible()
    link = page.get_by_role("link", name="stills")
    expect(link).to_be_visible()
    expect(page.locator(".video")).to_have_count(3)
    expect(page.locator(".video img").first).to_have_js_property("naturalWidth", 160)
    stills = Video.objects.get(name="stills")
    expect(link).to_have_attribute("href", f"/videos/{stills.pk}/edit/")
    with open_video_reader(stills) as reader:
        assert [read_number(picture) for picture in reader.frames()] == list(range(12))


def test_the_rest_of_a_batch_can_be_cancelled(page, project, tmp_path):
    held = []
    page.route(
        "**/videos/",
        lambda route: held.append(route) if route.request.method == "POST" else route.fallback(),
    )
    page.goto(f"/projects/{project.pk}/")
    drop(page, *(make_clip(tmp_path / f"{number}.mp4") for number in range(5)))
    expect(page.get_by_text("0 of 5 sent")).to_be_visible()
    page.get_by_role("button", name="Cancel the rest").click()
    expect(page.get_by_label("Files sent")).to_be_hidden()
    assert len(held) <= 2 and not Video.objects.exists()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 600)


def test_a_large_file_outlasts_a_lost_connection_and_a_reload(
    page, project, small_chunks, tmp_path
):
    path, sent = make_clip(tmp_path / "long.mp4"), []
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("response", lambda r: "/chunks/" in r.url and sent.append(int(r.url.split("/")[-2])))
    page.route("**/chunks/2/", lambda route: route.abort())
    page.goto(f"/projects/{project.pk}/")
    page.locator("input[name=files]").set_input_files(path)
    expect(page.get_by_text("Trying again")).to_be_visible()

    page.reload()
    page.locator("input[name=files]").set_input_files(path)
    expect(page.get_by_text("Trying again")).to_be_visible()
    page.unroute("**/chunks/2/")
    expect(page.get_by_role("link", name="long")).to_be_visible()
    assert sent == list(range(-(-path.stat().st_size // 600)))
    assert storage.read(original_name(Video.objects.get().sha256)) == path.read_bytes()


def test_videos_are_filtered_edited_and_binned(page, project):
    annotate(ready_video(project, "run"), [track("dog", "running")])
    ready_video(project, "walk")
    page.goto(f"/projects/{project.pk}/")
    names = page.locator(".video h2")
    expect(names).to_have_text(["walk", "run"])
    page.get_by_label("Actor", exact=True).select_option("dog")
    page.reload()
    expect(names).to_have_text(["run"])

    page.get_by_role("button", name="Edit run").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("chase")
    dialog.get_by_label("Primary pair").select_option(label="cat-running")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator(".video")).to_contain_text("cat-running, dog-running")

    page.get_by_role("button", name="Edit chase").click()
    dialog.get_by_role("button", name="Move to the bin").click()
    page.get_by_role("button", name="Clear the filters").click()
    expect(names).to_have_text(["walk"])
