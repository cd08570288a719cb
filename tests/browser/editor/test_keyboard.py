"""Drawing and editing with no pointer."""

import pytest
from playwright.sync_api import expect

from tests.support.keyboard import press, tab_to

LEFT, RIGHT, UP, DOWN = "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"


@pytest.fixture
def step(editor):
    """How many of the video's pixels an arrow key moves the crosshair, which starts at (80, 60)."""
    return editor.read("Math.ceil(10 / editor.view.scale)")


def test_an_outline_is_drawn_and_reshaped(editor, step):
    def ring():
        return editor.tracks[0]["polygons"][0]["parts"][0][0]

    editor.press("a", "p", "Space", *[RIGHT] * 6, "Space", *[DOWN] * 6, "Space", "Enter")
    right, bottom = 80 + 6 * step, 60 + 6 * step
    assert ring() == [[80, 60], [right, 60], [right, bottom]]

    editor.press("Tab", "Space", "Shift+ArrowLeft", "Space")  # One vertex, by one pixel.
    assert ring() == [[79, 60], [right, 60], [right, bottom]]
    editor.press("Tab", *[DOWN] * 3, "Space", RIGHT, "Space")  # An edge gives a new vertex.
    assert ring() == [[79, 60], [right, 60], [right + step, 60 + 3 * step], [right, bottom]]
    editor.press("Space", RIGHT, "Escape", "Tab", "Shift+Space")  # Put back, then deleted.
    assert ring() == [[79, 60], [right, 60], [right, bottom]]
    editor.shows(15)


def test_a_box_is_drawn_moved_resized_and_given_an_action(editor, step, stored):
    editor.press("a", "b", "Space", *[RIGHT] * 8, *[DOWN] * 8, "Space")
    editor.press("Space", "Shift+ArrowRight", "Space")  # By its corner.
    editor.press(*[LEFT] * 4, *[UP] * 4, "Space", UP)
    editor.page.mouse.move(500, 300)  # A knock to the mouse moves nothing.
    editor.press("Space", "a")
    assert editor.tracks[0]["boxes"][0]["xyxy"] == [80, 60 - step, 81 + 8 * step, 60 + 7 * step]

    editor.press("i", "v")
    editor.shows(25)
    editor.press("Shift+I", "1")
    editor.saved()
    assert [(span.start, span.end) for span in stored().tracks[0].actions] == [(15, 25)]


def test_the_view_follows_the_crosshair_and_tab_can_leave(editor, page):
    editor.press("a", *["+"] * 8, *[LEFT] * 70)
    assert editor.read("Math.round(editor.aim.onScreen[0])") == 24
    editor.press("a", "b", "Enter", "Escape", "Escape")
    expect(page.locator(".hint")).to_contain_text("Tab now leaves")
    press(page, "Shortcuts")
    expect(page.get_by_role("dialog")).to_contain_text("Move the crosshair")
    editor.press("Escape")
    expect(page.get_by_role("button", name="Shortcuts")).to_be_focused()
    tab_to(page.get_by_role("button", name="Outline a new actor", exact=True), "Enter")
    expect(editor.stage).to_be_focused()
