import base64

import pytest
from playwright.sync_api import expect

from annotator_app.core.labels import ActionSpan
from annotator_app.models.videos import Video
from tests.support.clips import read_number
from tests.support.editor import EditorPage, drag
from tests.support.factories import annotate, member, track

BOXES = [{"frame": 0, "xyxy": [0, 10, 40, 50]}, {"frame": 40, "xyxy": [80, 10, 120, 50]}]


@pytest.fixture
def editor(page, video, owner):
    """With a running dog selected, whose box moves right by two pixels a frame up to frame 40."""
    annotate(video, [track(frames=(), boxes=BOXES)], (), "draft", user=owner)
    editor = EditorPage(page).open(video)
    editor.press("Tab")
    return editor


def number_on_screen(page):
    address = page.evaluate("document.querySelector('.picture').toDataURL()")
    return read_number(base64.b64decode(address.partition(",")[2]))


def test_the_frame_shown_is_the_frame_numbered(editor, page):
    moves = {"f": 16, "v": 26, "d": 25, "r": 40, "e": 0, "w": 20, "]": 30, "c": 20, "End": 59}
    for key, frame in moves.items():
        editor.press(key)
        editor.shows(frame)
        assert number_on_screen(page) == frame
    editor.press("Shift+Space")
    expect(editor.stage).not_to_have_attribute("data-frame", "59")
    editor.press("Space")
    expect(page.get_by_label("Frame", exact=True)).to_have_value(str(number_on_screen(page)))
    editor.press(".", ".", "Home", "Space")
    editor.shows(59)


def test_split_merge_and_range_edits_keep_ids_and_the_other_frames(editor, page, stored):
    editor.go_to(20)
    editor.press("Alt+m")
    editor.saved()
    assert [(t.id, t.visible_ranges(60)) for t in stored().tracks] == [
        (1, [(0, 19)]),
        (2, [(20, 59)]),
    ]

    editor.press("m", "ArrowUp", "m", "i", "v", "Shift+I")
    editor.shows(30)
    editor.press("Shift+X", "v", "v", "Shift+O")
    editor.shows(50)
    editor.saved()
    (dog,) = stored().tracks
    assert (dog.id, dog.visible_ranges(60)) == (1, [(0, 19), (31, 49)])
    assert dog.boxes.at([19, 31]).xyxy[:, 0].tolist() == [38, 62]

    editor.press("F2", "7", "Enter")
    expect(page.locator(".heads")).to_contain_text("dog 7")
    editor.saved()
    assert [t.id for t in stored().tracks] == [7]


def test_spans_are_dragged_on_the_timeline(editor, page, stored):
    editor.go_to(20)
    editor.press("8")
    drag(page, editor.on_timeline(20.1), editor.on_timeline(30))
    editor.shows(30)
    drag(page, editor.on_timeline(59.9), editor.on_timeline(50))
    page.keyboard.down("Shift")
    drag(page, editor.on_timeline(5.5), editor.on_timeline(9.5))
    page.keyboard.up("Shift")
    editor.press("5")
    editor.saved()
    spans = (0, 4, "running"), (5, 9, "jumping"), (10, 29, "running"), (30, 49, "walking")
    assert stored().tracks[0].actions == [ActionSpan(*span) for span in spans]


def test_a_box_dragged_past_its_far_side_or_the_edge_stays_a_box(editor):
    editor.drag((30, 10), (170, 70))
    assert editor.tracks[0]["boxes"][1]["xyxy"] == pytest.approx([70, 50, 160, 70], abs=0.3)


def test_locked_and_hidden_tracks_are_left_alone(editor):
    before = editor.tracks
    editor.press("l", "Delete", "o")
    editor.says("locked")
    editor.drag((50, 30), (60, 40))
    editor.press("l", "h", "z")
    editor.drag((50, 30), (60, 40))
    assert editor.tracks == before
    editor.press("Shift+H", "z")
    editor.drag((50, 30), (60, 40))
    assert editor.tracks != before


def test_a_stretch_is_trimmed_into_a_clip_with_its_labels(editor, page):
    editor.press("i", "v", "Shift+I")
    page.get_by_role("button", name="Trim", exact=True).click()
    page.get_by_label("Name").fill("part")
    page.get_by_role("button", name="Make the clip").click()
    editor.says("The clip is in")
    clip = Video.objects.get(name="part")
    assert (clip.frame_count, clip.trimmed_at) == (11, 15)
    assert clip.annotations.get().tracks.get().to_core().boxes.at(0).xyxy[0, 0] == 30


def test_someone_elses_work_is_read_only_and_names_stay_text(new_page, project, video, owner):
    name = "<img src=x onerror=alert(1)>"
    draft = annotate(video, [track(name, frames=(), boxes=BOXES)], (), "draft", user=owner)
    page = new_page(member(project, "viewer"))
    editor = EditorPage(page).open(video, f"?annotation={draft.pk}&frame=20")
    editor.shows(20)
    editor.drag((50, 30), (60, 40))
    editor.press("Delete", "?")
    expect(page.get_by_role("dialog")).to_contain_text("Next frame")
    expect(page.get_by_role("dialog")).not_to_contain_text("Delete the track")
    expect(page.locator(".subject")).to_have_text(f"{name} 1")
    assert len(editor.tracks[0]["boxes"]) == 2

    assert editor.open(video).tracks == []
