"""From the first click to the exported files."""

import io
import re
import shlex
import zipfile
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from PIL import Image
from playwright.sync_api import expect

from annotator_app.core import geometry
from annotator_app.models.videos import Video
from tests.support.editor import EditorPage
from tests.support.factories import member, square
from tests.support.videos import ready_video

DOG_RUNNING, ADULT_WALKING = 77, 18


def export(api, project, name):
    answer = api.get(f"/api/v1/projects/{project.pk}/export/{name}/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(answer.streaming_content)))
    return {path: archive.read(path) for path in archive.namelist()}


def only(files, ending):
    (content,) = (content for path, content in files.items() if path.endswith(ending))
    return content


def label_ids(files, frame):
    with h5py.File(io.BytesIO(only(files, f"/{frame + 1:05d}.mat"))) as mat:
        return mat["reS_id"][()].T


def inside(ring, width, height=320):
    centres = np.indices((width, height)).reshape(2, -1).T + 0.5
    return Polygon(ring).contains_points(centres).reshape(width, height).T


def test_outlines_drawn_in_the_browser_are_the_a2d_masks(page, api, project):
    video, following = ready_video(project, size=(480, 320)), ready_video(project, "second")
    editor = EditorPage(page).open(video)
    body, hole, tail = square(40, 40, 160), square(80, 80, 50), square(180, 150, 60)
    crossed = [(300, 50), (420, 230), (420, 50), (300, 230)]
    editor.outline(body)
    editor.outline(hole, key="x")
    editor.outline(tail, key="Shift+P")
    editor.press("Shift+7", "7")
    editor.outline(crossed)
    editor.press("Shift+1", "8", "Escape", "Enter")
    editor.shows(30)
    editor.drag((60, 60), (70, 100))
    editor.press("Enter")
    editor.shows(45)
    editor.press("Control+Enter")
    page.get_by_role("button", name="Done anyway").click()
    page.wait_for_url(f"**/videos/{following.pk}/edit/*")

    files = export(api, project, "a2d")
    dog = inside(body, 480) & ~inside(hole, 480) | inside(tail, 480)
    assert (label_ids(files, 15) == DOG_RUNNING * dog + ADULT_WALKING * inside(crossed, 480)).all()
    assert (label_ids(files, 30) == DOG_RUNNING * np.roll(dog, (40, 10), axis=(0, 1))).all()
    assert sum(path.endswith(".mat") for path in files) == 2


def test_a_real_clip_is_uploaded_outlined_and_exported(page, api, project, real_data):
    page.goto(f"/projects/{project.pk}/")
    clips = real_data / "clips"
    page.locator("input[type=file]").first.set_input_files(clips / "videos" / "dog.mp4")
    expect(page.locator("a[href$='/edit/']").first).to_be_visible()
    editor = EditorPage(page).open(Video.objects.get())
    frame = editor.read("editor.frame")
    truth = np.array(Image.open(clips / "masks" / "dog" / f"{frame:05d}.png")) == 1
    ring = max((part[0] for part in geometry.trace(truth, 3)), key=len).tolist()
    editor.outline(ring)
    editor.press("Shift+7", "7", "Enter")
    editor.saved()
    exported = label_ids(export(api, project, "a2d"), frame) == DOG_RUNNING
    assert geometry.mask_iou(exported, inside(ring, 568)) > 0.99
    assert geometry.mask_iou(exported, truth) > 0.9


def label_from_the_keyboard(editor):
    """A dog that runs, eats, is covered and leaves; and a car. Gives the frame on which it eats."""
    editor.press("b", "Enter", "Shift+7", "7")
    editor.go_to(300)
    editor.press(*["Shift+ArrowRight"] * 6, *["Alt+Shift+ArrowDown"] * 3, "Space")
    expect(editor.stage).not_to_have_attribute("data-frame", "300")
    editor.press("3", "Space")
    eats_from = editor.tracks[0]["actions"][1]["start"]
    assert eats_from > 300
    editor.go_to(500)
    editor.press("q", "Shift+ArrowUp")
    editor.go_to(600)
    editor.press("o", "b", "Enter", "Shift+5", "6", "End", *["Shift+ArrowLeft"] * 7)
    editor.shows(749)
    return eats_from


def test_a_long_video_is_labelled_sent_back_corrected_accepted_and_exported(
    new_page, api, project, owner
):
    video = ready_video(project, frames=750)
    annotator = EditorPage(new_page(member(project, "annotator"))).open(video)
    eats_from = label_from_the_keyboard(annotator)
    with annotator.page.expect_navigation(url="**/next/*"):
        annotator.press("Control+Enter")
    expect(annotator.page.get_by_role("link", name="Split into train and test")).to_be_visible()

    link = f"?annotation={video.annotations.get().pk}"
    reviewer = EditorPage(new_page(owner)).open(video, f"{link}&frame=150")
    reviewer.press("n")
    reviewer.click((80, 60))
    reviewer.page.keyboard.type("The box is too high\n")
    expect(reviewer.page.locator(".comments")).to_contain_text("too high")
    with reviewer.page.expect_navigation(url="**/review/"):
        reviewer.press("Control+Backspace", "Enter")

    annotator.open(video)
    expect(annotator.page.locator(".annotation-status")).to_have_text("sent back")
    expect(annotator.page.locator(".comments")).to_contain_text("The box is too high")
    annotator.press("Shift+Y", "Tab", *["Shift+ArrowDown"] * 5)
    annotator.shows(150)
    on_screen = annotator.read(
        """Promise.all(editor.doc.tracks.map(async (track) => {
          const keys = await import(document.querySelector("[href$='model/keys.js']").href);
          return [...Array(750).keys()].map((n) => keys.shapesAt(track, n, editor.blends)[0]);
        }))"""
    )
    with annotator.page.expect_navigation(url="**/next/*"):
        annotator.press("Control+Enter")
    reviewer.open(video, link)
    with reviewer.page.expect_navigation(url="**/review/"):
        reviewer.press("Control+Enter")

    seen = {
        (t, n): shape
        for t, frames in enumerate(on_screen)
        for n, shape in enumerate(frames)
        if shape
    }
    assert list(seen) == [(0, n) for n in range(600)] + [(1, n) for n in range(600, 750)]
    assert [seen[0, n]["xyxy"] for n in (0, 150, 300)] == [
        [65, 45, 95, 75],
        [68, 50, 98, 81.5],
        [71, 45, 101, 78],
    ]
    labels = [("dog", "running" if n < eats_from else "eating") for n in range(600)] + [
        ("car", "rolling")
    ] * 150
    occluded = [500 <= n < 600 for _, n in seen]
    for name, read, tolerance in (
        ("vatic", vatic_rows, 0.5),
        ("cvat", cvat_rows, 0.01),
        ("mot", mot_rows, 0.01),
    ):
        rows = read(export(api, project, name))
        assert [row["place"] for row in rows] == list(seen)
        expected = np.array([shape["xyxy"] for shape in seen.values()])
        assert np.array([row["xyxy"] for row in rows], float) == pytest.approx(
            expected, abs=tolerance
        )
        assert [row["occluded"] for row in rows] == occluded
        assert [row["label"] for row in rows] == [
            label[: len(rows[0]["label"])] for label in labels
        ]


def vatic_rows(files):
    (text,) = (content for path, content in files.items() if re.search(r"clip\S*\.txt$", path))
    rows = [shlex.split(line) for line in text.decode().splitlines()]
    return [
        {
            "place": (int(r[0]), int(r[5])),
            "xyxy": r[1:5],
            "occluded": r[7] == "1",
            "label": tuple(r[9:]),
        }
        for r in rows
        if r[6] == "0"
    ]


def cvat_rows(files):
    return [
        {
            "place": (int(track.get("id")), int(box.get("frame"))),
            "xyxy": [box.get(side) for side in ("xtl", "ytl", "xbr", "ybr")],
            "occluded": box.get("occluded") == "1",
            "label": (track.get("label"), box.findtext("attribute[@name='action']")),
        }
        for track in ElementTree.fromstring(only(files, ".xml")).iter("track")
        for box in track.iterfind("box[@outside='0']")
    ]


def mot_rows(files):
    actors = only(files, "labels.txt").decode().split()
    table = np.loadtxt(io.BytesIO(only(files, "gt.txt")), delimiter=",")
    return [
        {
            "place": (number - 1, frame - 1),
            "xyxy": [left - 1, top - 1, left - 1 + width, top - 1 + height],
            "occluded": visible < 1,
            "label": (actors[int(kind) - 1],),
        }
        for frame, number, left, top, width, height, _, kind, visible in table
    ]
