"""The tracker, edge snapping and click-to-outline, from the keyboard and the mouse."""

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator_app.core import pretrained
from annotator_app.core.geometry import box_iou, mask_iou, rasterise
from annotator_app.core.labels import wire
from tests.support.editor import EditorPage
from tests.support.models import needs_model, without_models
from tests.support.videos import ready_video
from tests.support.walker import SIZE, walker

CLIP = walker(hidden=range(8, 24))


@pytest.fixture
def editor(page, project):
    editor = EditorPage(page).open(ready_video(project, data=CLIP.file()), "?frame=0")
    expect(page.get_by_role("button", name="Track forward")).to_be_visible()
    return editor


def overlap(key):
    return mask_iou(rasterise(wire.read_parts(key["parts"]), *SIZE), CLIP.masks[key["frame"]])


def after_edit(editor, act):
    """The first track, once `act` has led to an edit."""
    editor.read("void (window.edited = new Promise((resolve) => editor.on('change', resolve)))")
    act()
    editor.read("window.edited.then(() => true)")
    return editor.tracks[0]


@without_models
def test_one_key_tracks_up_to_the_doubt_and_one_undo_takes_it_back(editor):
    editor.box(*CLIP.box(0).reshape(2, 2).tolist())
    editor.press("t")
    editor.says("Tracked 7 frames. It was unsure on frame 8")
    editor.shows(8)
    boxes = editor.tracks[0]["boxes"]
    assert [box["source"] for box in boxes] == ["person"] + ["tracker"] * 7
    assert min(box_iou(box["xyxy"], CLIP.box(box["frame"])) for box in boxes) > 0.8
    editor.saved()
    editor.press("Control+z")
    assert editor.tracks[0]["boxes"] == boxes[:1]


def test_edges_help_with_no_model_and_the_page_says_how_to_add_one(editor, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda package: None)
    editor.press("s")
    editor.says("script/install-models")

    editor.press("g")
    track = after_edit(editor, lambda: editor.drag(*CLIP.box(0).reshape(2, 2).tolist()))
    assert overlap(track["polygons"][0]) > 0.88

    editor.press("Control+z", "u")
    (x, y), (left, top, right, bottom) = CLIP.centre(0), CLIP.box(0).tolist()
    editor.outline([(left + 1.4, y), (x, top + 1.4), (right - 1.4, y), (x, bottom - 1.4)])
    (rough,) = editor.tracks[0]["polygons"]
    ring = np.array(rough["parts"][0][0])
    assert np.abs([*ring.min(axis=0), *ring.max(axis=0)] - CLIP.box(0)).max() <= 1
    track = after_edit(editor, lambda: editor.press("Shift+g"))
    assert overlap(track["polygons"][0]) > overlap(rough) + 0.02


@needs_model(pretrained.OUTLINER)
def test_a_click_gives_a_polygon_that_is_carried_through_the_video(editor, page):
    page.route("**/encodings/", _only_this_frame)
    editor.press("s")
    editor.click(CLIP.centre(0), (150, 20))
    (key,) = after_edit(editor, lambda: editor.press("Backspace", "Enter"))["polygons"]
    assert key["source"] == "model" and overlap(key) > 0.88
    editor.press("a", "Shift+s", "Space")  # The crosshair starts in the middle of the actor.
    expect(page.locator(".hint")).to_contain_text("Shift+Space takes away")
    with page.expect_request("**/outline/") as asked:
        editor.press(*["ArrowUp"] * 30, "Shift+Space")
    assert [click[2] for click in asked.value.post_data_json["clicks"]] == [1, 0]
    (key,) = after_edit(editor, lambda: editor.press("Enter"))["polygons"]
    assert overlap(key) > 0.88
    editor.press("t")
    expect(page.locator(".toasts")).to_contain_text("Tracked 7 frames", timeout=120_000)
    assert min(map(overlap, editor.tracks[0]["polygons"])) > 0.8


def test_outlining_says_so_before_the_server_has_answered(editor, page):
    page.route("**/encodings/", lambda route: None)
    editor.box(*CLIP.box(0).reshape(2, 2).tolist())
    editor.press("Shift+s")
    expect(page.locator(".hint")).to_have_text("Outlining…")
    editor.press("Escape")
    expect(page.locator(".hint")).not_to_have_text("Outlining…")


def _only_this_frame(route):
    """Encoding ahead takes seconds a frame, and the API's tests cover it."""
    if route.request.method == "POST" and not route.request.post_data_json.get("now"):
        route.abort()
    else:
        route.continue_()
