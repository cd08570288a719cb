"""Work survives a dropped connection, a lost reply, a reload, a sign-out and a second tab."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import Annotation
from annotator_app.services.workspace.accounts import sign_in_path
from tests.support.editor import EditorPage
from tests.support.factories import annotate, member, track


def corners(labelling):
    return sorted(t.boxes.xyxy[0, :2].round().tolist() for t in labelling.tracks)


def test_unsent_edits_survive_a_reload_and_a_lost_reply_leaves_one_copy(editor, page, stored):
    def lose_reply(route):
        if route.request.method == "GET":
            return route.continue_()
        route.fetch()
        route.abort()

    page.context.route("**/edits/", lose_reply)
    editor.box((10, 10), (40, 40))
    editor.status("offline")
    editor.drag((25, 25), (35, 25))
    editor.box((90, 90), (60, 60))
    expect(page.get_by_role("alert")).to_contain_text("kept in this browser")
    assert corners(stored()) == [[10, 10]]

    page.goto("about:blank")
    page.context.unroute_all(behavior="ignoreErrors")
    page.go_back()
    editor.ready().saved()
    assert corners(stored()) == [[20, 10], [60, 60]]
    assert page.evaluate("localStorage.length") == 0


def test_edits_are_sent_when_the_connection_or_the_login_is_back(editor, page, owner, stored):
    page.context.set_offline(True)
    editor.box((10, 10), (40, 40))
    editor.status("offline")
    page.context.set_offline(False)
    editor.saved()

    Session.objects.all().delete()
    editor.box((60, 60), (90, 90))
    editor.status("signed-out")
    page.context.request.get(sign_in_path(user=owner), max_redirects=0)
    editor.saved()
    assert corners(stored()) == [[10, 10], [60, 60]]


def test_a_second_tab_is_told_and_neither_loses_anything(editor, new_page, owner, video, stored):
    editor.box((10, 10), (40, 40))
    editor.saved()
    other = EditorPage(new_page(owner)).open(video)
    editor.drag((25, 25), (35, 25))
    editor.box((100, 10), (130, 40))
    editor.saved()

    place = other.stage.bounding_box()
    other.page.context.set_offline(True)
    other.drag((25, 25), (25, 55))
    other.status("offline")
    assert other.stage.bounding_box() == place  # The warning does not move the picture.
    other.box((100, 80), (130, 110))
    other.page.context.set_offline(False)
    other.says("yours is kept as adult 3")
    other.saved()
    assert corners(stored()) == [[10, 40], [20, 10], [100, 10], [100, 80]]

    other.press("Control+z")
    other.saved()
    assert corners(stored()) == [[10, 40], [20, 10], [100, 10]]


def test_a_removed_label_is_kept_for_relabelling(editor, page, project, stored):
    pairs = [{"actor": "dog", "action": "running"}]
    project.taxonomy = Taxonomy.from_json(
        {"actors": ["dog"], "actions": ["running"], "pairs": pairs}
    )
    project.save()
    editor.box((10, 10), (40, 40))
    editor.saved()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".heads")).to_contain_text("relabel")
    assert [t.actor for t in stored().tracks] == ["adult"]
    editor.press("Shift+1")
    editor.saved()
    assert [t.actor for t in stored().tracks] == ["dog"]


def test_a_track_that_the_server_refuses_does_not_hold_up_the_others(editor, page, stored):
    editor.read("void editor.addTrack('boxes', {xyxy: [0, 0, 9, 1e9]})")
    editor.status("refused")
    with page.expect_response(lambda answer: answer.request.method == "POST" and answer.ok):
        editor.box((60, 60), (90, 90))
    expect(page.get_by_role("alert")).to_contain_text("Track 1")
    assert corners(stored()) == [[60, 60]]
    editor.press("ArrowUp", "Delete")
    editor.saved()


def test_edits_to_work_handed_in_elsewhere_wait_until_it_is_sent_back(
    editor, page, project, stored
):
    member(project, "reviewer")
    Annotation.objects.update(status="submitted")
    editor.box((10, 10), (40, 40))
    editor.status("closed")
    with page.expect_download():
        page.get_by_role("button", name="Download my work").click()
    Annotation.objects.update(status="sent_back")
    editor.saved()
    assert corners(stored()) == [[10, 10]]


def test_a_short_video_is_loaded_whole_and_then_needs_no_server(page, video):
    with page.context.expect_event("requestfinished", lambda request: _has_frame(request, 59)):
        editor = EditorPage(page).open(video)
    page.context.route("**/frames/**", lambda route: route.abort())
    editor.press("End")
    editor.shows(59)
    editor.press("Home")
    editor.shows(0)


def _has_frame(request, frame):
    asked = re.search(r"frames/\?start=(\d+)&count=(\d+)", request.url)
    return bool(asked) and frame in range(int(asked[1]), int(asked[1]) + int(asked[2]))


@pytest.fixture
def frame_by_frame(page):
    """No frames come ahead of time, as in a long video. Ask for this before `editor`."""
    page.context.route(re.compile(r"frames/\?start="), lambda route: route.abort())


def test_drawing_is_off_until_the_frame_is_on_screen(frame_by_frame, editor, page):
    page.context.route("**/frames/**", lambda route: route.abort())
    editor.press("b", "End")
    expect(page.locator(".hint")).to_contain_text("Frame 59 did not load")
    editor.drag((10, 10), (40, 40))
    editor.press("Enter")
    editor.shows(15)
    assert editor.tracks == []

    page.context.unroute_all(behavior="ignoreErrors")
    editor.shows(59)
    editor.drag((10, 10), (40, 40))
    assert editor.tracks[0]["boxes"][0]["frame"] == 59


def test_keys_pressed_while_a_frame_loads_wait_for_that_frame(frame_by_frame, editor, page):
    editor.box((10, 10), (40, 40))
    held = []
    page.route("**/frames/59/", lambda route: held.append(route))
    with page.expect_request("**/frames/59/"):
        editor.press("i", "End", "Shift+I", "Shift+ArrowRight", "Shift+ArrowRight")
    assert len(editor.tracks[0]["boxes"]) == 1
    held[0].continue_()
    editor.shows(59)
    assert editor.read("editor.range") == [15, 59]
    assert [key["frame"] for key in editor.tracks[0]["boxes"]] == [15, 59]
    editor.press("Control+z")
    assert len(editor.tracks[0]["boxes"]) == 1


def test_history_is_restored_from_the_page(page, video, owner, stored):
    annotate(video, [track(frames=[15])], (), "draft", user=owner)
    editor = EditorPage(page).open(video)
    editor.press("Tab", "Delete")
    editor.saved()
    assert stored().tracks == []
    page.get_by_role("button", name="History").click()
    page.get_by_role("button", name="Restore").click()
    editor.says("Restored")
    assert len(stored().tracks) == len(editor.tracks) == 1
