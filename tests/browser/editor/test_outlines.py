import numpy as np
import pytest
from playwright.sync_api import expect

from annotator_app.core.geometry import RunLengths
from tests.support.editor import EditorPage
from tests.support.factories import annotate, square, track


def rings(editor, number=0):
    parts = editor.tracks[number]["polygons"][-1]["parts"]
    return [[np.round(ring).tolist() for ring in part] for part in parts]


def test_vertices_are_moved_inserted_and_deleted_and_each_step_undone(editor, stored):
    editor.outline(square(20, 20, 60))
    states = [rings(editor)]
    editor.drag((20, 20), (-9, 10))
    states.append(rings(editor))
    editor.drag((80, 50), (100, 50))
    states.append(rings(editor))
    editor.click((20, 80), button="right")
    states.append(rings(editor))
    editor.drag((70, 40), (80, 50))
    assert states[-1] == [[[[0, 10], [80, 20], [100, 50], [80, 80]]]]
    assert rings(editor) == [[[[10, 20], [90, 30], [110, 60], [90, 90]]]]

    for state in reversed(states):
        editor.press("Control+z")
        assert rings(editor) == state
    editor.press("Control+Shift+z", "Control+y")
    editor.saved()
    assert [stored().tracks[0].outlines[0].parts[0][0].round().tolist()] == states[2][0]


def test_points_land_where_they_are_clicked_after_zooming_and_panning(editor, page):
    (anchor,) = editor.on_screen((40, 40))
    page.mouse.move(*anchor)
    page.mouse.wheel(0, -500)
    expect(page.locator(".picture")).to_have_class("picture blocky")
    assert editor.on_screen((40, 40))[0] == pytest.approx(anchor, abs=2)
    editor.drag((40, 40), (50, 45))
    assert editor.on_screen((40, 40))[0][0] > anchor[0] + 50
    editor.outline(square(35, 35, 10))
    assert np.allclose(editor.tracks[0]["polygons"][0]["parts"], [[square(35, 35, 10)]], atol=0.15)


def test_what_cannot_be_right_is_refused_with_the_reason(editor, page):
    editor.outline([(10, 10), (50, 50)])
    editor.says("at least three points")
    editor.press("f")
    editor.says("Finish what you are drawing")
    editor.press("Escape")
    assert editor.tracks == []

    editor.outline(square(20, 20, 40))
    editor.outline(square(50, 50, 30), key="x")
    editor.says("A hole must lie inside")
    editor.press("Escape", "Shift+7", "Enter")
    editor.says("dog 1 has no action")
    expect(page.get_by_role("button", name="flying")).to_be_disabled()
    editor.press("4")
    editor.says("dog-flying is not a valid pair")
    assert editor.read("editor.doc.labelled_frames") == editor.tracks[0]["actions"] == []


def test_each_step_of_a_short_clip_names_the_next(editor, page):
    editor.box((20, 20), (60, 60))
    editor.press("Enter")
    editor.says("has no action")
    editor.press("8")
    expect(page.get_by_text("has no action")).to_be_hidden(timeout=1000)
    expect(page.locator(".hint")).to_contain_text("Enter marks the frame complete")
    for frame in (15, 30, 45):
        editor.shows(frame)
        editor.press("Enter")
    editor.says("need an outline of adult 1")
    editor.says("That was the last frame to label")


def test_an_actor_is_carried_as_one_instance_but_not_onto_a_frame_completed_without_it(
    editor, stored
):
    editor.outline(square(20, 20, 40))
    editor.press("8")
    editor.outline(square(90, 20, 40))
    editor.press("7", "Enter")
    editor.shows(30)
    editor.press("Escape")
    editor.drag((40, 40), (50, 60))
    editor.press("Enter")
    editor.says("Frame 30 is complete without adult 2")
    editor.shows(45)
    editor.press("Control+b", "ArrowDown", "Control+b", "Enter")
    editor.saved()

    first, second = stored().tracks
    assert stored().labelled_frames == [15, 30, 45]
    assert first.visible_ranges(60) == [(15, 45)]
    assert first.outline_at(45).bounds().round().tolist() == [30, 40, 70, 80]
    assert second.visible_ranges(60) == [(15, 15), (45, 45)]


def test_a_mask_stays_a_mask_until_it_is_edited(page, video, owner, stored):
    pixels = np.zeros((120, 160), bool)
    pixels[20:60, 30:90] = True
    mask = {"size": [120, 160], "counts": list(RunLengths.encode(pixels).counts)}
    annotate(video, [track(polygons=[{"frame": 15, "mask": mask}])], (), "draft", user=owner)
    editor = EditorPage(page).open(video)
    editor.click((50, 40))
    editor.press("8", "q")
    editor.saved()
    assert stored().tracks[0].outlines[0].mask == RunLengths.encode(pixels)

    with page.expect_response("**/edits/"):
        page.get_by_role("button", name="Edit the mask").click()
    editor.saved()
    (outline,) = stored().tracks[0].outlines
    assert outline.parts and (outline.to_mask(160, 120) == pixels).all()
