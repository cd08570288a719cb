"""A study from the researcher's pages, and a visit from the participant's."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from annotator_app.models.searches import Search
from annotator_app.models.visits import Response, Visit
from annotator_app.services.studies.visits import open_visit, visit_path
from tests.support.studies import (
    RIGHT,
    UNCLEAR,
    answer_all,
    arrival,
    cliff_at,
    link_of,
    live_study,
    textured_clip,
)
from tests.support.videos import ready_video

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def framing_site():
    """Another origin, whose page holds `framing_site.address` in a frame, as a provider's does."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            frame = f'<iframe src="{server.address}" width="340" height="600"></iframe>'
            self.wfile.write(f'<meta name="viewport" content="width=device-width">{frame}'.encode())

    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_search_is_picked_and_the_study_opened(page, project):
    ready_video(project, "river", data=textured_clip())
    page.goto(f"/projects/{project.pk}/studies/")
    page.get_by_role("button", name="New study").click()
    page.get_by_label("Name").fill("Pilot")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="New search").click()
    expect(page.get_by_label("Left")).to_have_value("35")
    box = page.locator("#frame").bounding_box()
    page.locator("#frame").click(position={"x": box["width"] / 4, "y": box["height"] / 2})
    page.keyboard.press("ArrowDown")
    page.locator("#scrub").fill("1")
    page.get_by_role("button", name="Add frame 1").click()
    page.get_by_label("Action type").fill("Rowing")
    page.get_by_label("Accepted objects").fill("boat, oar")
    page.get_by_label("Accepted actions").fill("rowing")
    page.get_by_role("button", name="Add the search").click()
    expect(page.locator(".node").first).to_contain_text("50 px, 3 frames")
    search = Search.objects.get()
    assert (search.x, search.y, search.extent, search.video_frames) == (5, 24, 50, [1, 4, 11])
    page.get_by_role("link", name="Pilot").click()
    page.get_by_role("button", name="Open with a plain link").click()
    expect(page.locator("#link")).to_contain_text(link_of(search.study))


def test_a_visit_on_a_phone_in_a_frame_of_another_site(
    new_page, project, site, framing_site, settle
):
    study = live_study(project, practice_trials=1)
    settle()
    visit = open_visit(study=study, provider="link", worker_id="student 7")
    framing_site.address = site + visit_path(visit)
    page = new_page(**PHONE)
    page.goto(f"http://localhost:{framing_site.server_port}/")
    frame = page.frame_locator("iframe")

    def answer(thing, action):
        frame.get_by_label("What object").fill(thing)
        frame.get_by_label("What action").fill(action)
        frame.get_by_role("button", name="Send").click()

    frame.get_by_role("button", name="I agree").click()
    frame.get_by_role("button", name="Start").click()
    answer("shape", "moving")
    frame.get_by_role("button", name="Go on").click()
    expect(frame.get_by_role("heading", name="What do you see?")).to_be_visible()
    page.reload()
    page.route("**/step/", lambda route: route.abort(), times=1)
    answer(*RIGHT)
    assert frame.locator(".completion").inner_text() == Visit.objects.get().completion_code
    playback = Response.objects.get().playback
    assert (playback["display_px"], playback["frame_times"][0]) == (100, 0)
    assert len(playback["frame_times"]) >= 2
    assert page.context.cookies() == []

    framing_site.address = site + link_of(study)
    page.add_init_script("if (window !== top) Storage.prototype.getItem = () => { throw 0; }")
    page.reload()
    with page.expect_popup() as opened:
        frame.get_by_role("link", name="Open the study in a new tab").click()
    opened.value.get_by_role("button", name="I agree").click()
    expect(opened.value.get_by_role("button", name="Start")).to_be_visible()
    assert "/p/visit/" in opened.value.url


def test_a_member_who_opens_the_link_gets_the_preview(page, project, settle):
    study = live_study(project, catch_trials=1)
    settle()
    page.goto(link_of(study))
    expect(page.get_by_label("Preview")).to_contain_text("you are signed in")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    for question in ("Which shape", "What is it doing"):
        page.get_by_label(question).select_option(index=1)
    page.get_by_role("button", name="Send").click()
    for question, word in zip(("What object", "What action"), RIGHT, strict=True):
        page.get_by_label(question).fill(word)
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".completion")).to_have_text("PREVIEW")
    assert not Visit.objects.exists()


def test_grading_from_the_keyboard_and_the_tree(page, project, settle):
    study = live_study(project, panel=1)
    settle()
    arrival(study, ("<b>skiff</b>", UNCLEAR[1])).go_on()
    page.goto(f"/studies/{study.pk}/grading/")
    expect(page.locator("#phrase")).to_contain_text("skiff")
    for keys in ("f", "zj"):
        with page.expect_response("**/grades/"):
            page.keyboard.type(keys)
    answer_all(study, settle, cliff_at(20))

    page.goto(f"/searches/{study.searches.get().pk}/")
    expect(page.locator(".node")).to_have_count(8)
    expect(page.locator(".node.minimal")).to_contain_text("1.00 of 1")
    assert page.locator("path.temporal").get_attribute("d").count("M") == 2
    expect(page.locator("#node")).to_contain_text("<b>skiff</b> · sculling")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#node")).to_contain_text("being confirmed")
    page.get_by_role("button", name="Probe a part").click()
    page.locator("#probe canvas").first.click()
    page.get_by_label("Part", exact=True).fill("arm")
    page.get_by_role("button", name="Add the probe").click()
    expect(page.get_by_role("heading", name="river: arm")).to_be_visible()
    expect(page.locator(".node")).to_have_count(8)
