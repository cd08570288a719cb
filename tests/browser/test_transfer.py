"""The import and export page."""

import os
import time
import zipfile

from playwright.sync_api import expect

from annotator_app.core.formats import mot
from annotator_app.selectors.annotations import labelling_of
from tests.support.clips import clip_bytes
from tests.support.factories import annotate, track, video_row
from tests.support.formats import save

ROWS = (
    '0 16 12 48 60 0 0 0 0 "<b>person</b>" "walking"\n'
    '1 10 10 20 20 0 0 0 0 "fox" "trotting"\n'
    '2 10 10 10 20 0 0 0 0 "dog"\n'
)


def test_import_with_its_questions_then_export(page, project, tmp_path):
    video = video_row(project, "walk")
    video_row(project, "untouched")
    page.goto(f"/projects/{project.pk}/transfer/")
    expect(page.get_by_text("Nothing to export yet")).to_be_visible()

    page.set_input_files("[name=files]", save(tmp_path, {"output.txt": ROWS}))
    expect(page.get_by_label("Import fox as")).to_be_visible()
    page.reload()  # The upload and its question outlast the page.
    page.get_by_label("Import <b>person</b> as").select_option("adult")
    page.get_by_role("button", name="Add all the rest").click()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_label("These labels belong to the video").fill("walk")
    page.keyboard.press("Enter")

    expect(page.get_by_text("Imported 2 tracks")).to_be_visible()
    expect(page.get_by_text("Boxes with no area")).to_be_visible()
    tracks = labelling_of(video.annotations.get()).tracks
    assert [(t.actor, t.action_at(0)) for t in tracks] == [
        ("adult", "walking"),
        ("fox", "trotting"),
    ]

    expect(page.get_by_label("fox-trotting")).to_be_visible()  # A2D needs it mapped.
    page.get_by_label("Export format").select_option("mot")
    expect(page.get_by_text("1 video will be exported.")).to_be_visible()
    expect(page.get_by_role("row", name="It has no accepted annotation.")).to_contain_text(
        "untouched"
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    rows = zipfile.ZipFile(download.value.path()).read("walk/gt/gt.txt")
    assert rows.startswith(b"1,1,17.0,13.0,32.0,48.0,")


def test_a_slow_export_shows_its_progress_and_cancelling_it_keeps_no_file(
    page, project, monkeypatch
):
    def endless(video, classes):
        while True:
            video.progress(0.4)
            time.sleep(0.01)
            yield os.urandom(20_000)

    annotate(video_row(project, "walk"), [track()])
    monkeypatch.setattr(mot, "_rows", endless)
    page.goto(f"/projects/{project.pk}/transfer/")
    page.get_by_label("Export format").select_option("mot")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    expect(page.get_by_label("Progress")).to_have_js_property("value", 0.4)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_label("Progress")).to_be_hidden()
    assert download.value.failure()
    assert project.jobs.get().status == "cancelled"


def test_a_folder_brings_its_videos_and_a_fault_names_its_line(page, project, tmp_path):
    page.goto(f"/projects/{project.pk}/transfer/")
    page.set_input_files("[name=files]", save(tmp_path, {"gt.txt": "1,1,5,5,9,9\n2,1,x,5,9,9"}))
    expect(page.get_by_text("gt.txt, line 2: expected a number")).to_be_visible()

    files = {"hop/gt/gt.txt": "1,1,5,5,9,9,1,3,1", "videos/hop.mp4": clip_bytes(5)}
    page.set_input_files("[name=folder]", save(tmp_path / "set", files))
    expect(page.get_by_text("Imported 1 track (1 box, 0 outlines) on 1 video.")).to_be_visible()
    assert project.videos.get().name == "hop"
