"""Each provider's flow in a browser, against its fake, with the real workers running."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Batch
from annotator_app.models.recruiting import Campaign
from annotator_app.models.visits import Gap, Participant
from annotator_app.services.crowds.recruiting import wake
from tests.fakes import prolific
from tests.fakes.mturk import FakeMTurk
from tests.support.crowds import TERMS, Lab, labelled_video, recognition_study
from tests.support.editor import EditorPage
from tests.support.factories import square
from tests.support.studies import link_of, live_study
from tests.support.videos import ready_video


@pytest.fixture(autouse=True)
def public_address(settings, site):
    settings.PUBLIC_URL = site


def until(page, condition):
    """Be the timer, which the test's server does not run, until the condition holds."""
    for _ in range(300):
        if found := condition():
            return found
        wake(Campaign.objects.get())
        page.wait_for_timeout(300)
    raise AssertionError(list(Campaign.objects.values()))


def click(scope, name):
    scope.get_by_role("button", name=name).or_(scope.get_by_role("link", name=name)).click()


def choose_screeners(page):
    page.get_by_text("Screeners: who may").click()
    for title in ("Age", "Custom blocklist", "Fluent languages"):
        page.get_by_label("Add a screener").select_option(label=title)
        page.get_by_role("button", name="Add", exact=True).click()
    click(page.get_by_role("group", name="Custom blocklist", exact=True), "Remove")
    page.get_by_label("From", exact=True).fill("21")
    page.get_by_label("Welsh").check()


def test_a_study_is_launched_on_prolific_and_a_participant_is_paid(page, new_page, project):
    study = recognition_study(project)
    study.catch_trials = 0
    study.save()
    with prolific.FakeProlific(allow_http=True, delay=0) as fake:
        page.goto(f"/studies/{study.pk}/recruiting/")
        expect(page.get_by_text("MTurk closed for good")).to_be_visible()
        page.locator("[data-open='#connect-prolific']").click()
        dialog = page.locator("#connect-prolific")
        dialog.get_by_text("Another endpoint").click()
        for name, value in fake.credentials.items():
            if name != "provider":
                dialog.locator(f"[name={name}]").fill(value)
        click(dialog, "Connect")
        page.get_by_label("Reward (GBP)").fill("0.50")
        page.get_by_label("Budget (GBP)").fill("20")
        choose_screeners(page)
        expect(page.get_by_role("button", name="Launch", exact=True)).to_be_disabled()
        click(page, "Save and estimate")
        expect(page.get_by_text("People earn £10.00 an hour")).to_be_visible()
        expect(page.get_by_label("Welsh")).to_be_checked()
        click(page, "Run the launch checks")
        expect(page.locator("#checks .good")).to_have_count(5)
        page.get_by_label("I confirm").check()
        page.get_by_role("button", name="Launch", exact=True).click()
        expect(page.locator("#books")).to_be_visible()

        worker = fake.worker_id(1)
        [listing] = until(page, lambda: fake.open_to(worker))
        assert fake.studies[listing].fields["filters"][:-1] == [
            {"filter_id": "age", "selected_range": {"lower": 21}},
            {"filter_id": "fluent-languages", "selected_values": ["2"]},
        ]
        theirs = new_page()
        theirs.goto(f"{fake.site}/start?id={listing}&worker={worker}")
        click(theirs, "I agree")
        click(theirs, "Start")
        theirs.get_by_label("What object").fill("boat")
        theirs.get_by_label("What action").fill("moving")
        for name in ("Send", "Finish", "Return to Prolific"):
            click(theirs, name)
        expect(theirs.get_by_text("awaiting review")).to_be_visible()
        until(page, lambda: Campaign.objects.get().paid)

        page.reload()
        click(page, "Give everyone a bonus")
        page.get_by_label("Amount for each").fill("0.25")
        page.get_by_label("Reason").fill("Thank you")
        click(page, "Pay the bonus")
        until(page, lambda: len(fake.books) == 2)
        assert [(c.worker, c.amount) for c in fake.books] == [(worker, 50), (worker, 25)]
        page.on("dialog", lambda question: question.accept())
        click(page, "Stop all recruiting")
        expect(page.locator("#books")).to_have_attribute("data-state", re.compile("stopped"))
        assert fake.open_to(fake.worker_id(2)) == []


def test_a_batch_is_done_inside_mturks_frame_without_cookies(page, new_page, project, api):
    ready_video(project, "new")
    labelled_video(project, "gold")
    page.goto(f"/projects/{project.pk}/batches/new/")
    page.get_by_label("Name", exact=True).fill("Outlines")
    page.get_by_label("Workers for each task").fill("1")
    page.get_by_text("Frames to outline").click()
    page.locator("#frames").get_by_label("new").fill("40, 10")
    click(page, "Make the batch")
    expect(page.get_by_text("1 gold task")).to_be_visible()
    study = Batch.objects.get().study
    with FakeMTurk(allow_http=True) as fake:
        lab = Lab(fake, api, project)
        account = lab.call(
            "post", f"projects/{project.pk}/provider-accounts/", fake.credentials, 201
        )
        total = lab.set_terms(study, account=account["id"], **TERMS)["estimate"]["total"]
        lab.act(study, "launch", {"confirmed_total": total})
        [hit] = until(page, lambda: Campaign.objects.get().listings.filter(is_open=True))

        theirs = new_page()
        theirs.goto(f"{fake.site}/hit?id={hit.provider_id}")
        expect(theirs.frames[1].get_by_text("Accept the HIT")).to_be_visible()
        theirs.goto(f"{fake.site}/hit?id={hit.provider_id}&worker=AWORKER1")
        frame = theirs.frames[1]
        click(frame, "I agree")
        click(frame, "Start")
        for number in (1, 2):
            expect(frame.get_by_role("heading", name=f"Task {number} of 2")).to_be_visible()
            outline_the_dog(EditorPage(theirs, frame).ready())
        click(frame, "Finish")
        click(frame, "Submit the HIT")
        expect(frame.get_by_text("The HIT was submitted")).to_be_visible()
        assert theirs.context.cookies() == []
        until(page, lambda: fake.books and Annotation.objects.filter(status="submitted"))

    assert [(c.worker, c.amount) for c in fake.books] == [("AWORKER1", 40)]
    assert Annotation.objects.get(status="submitted").scores["gold"] > 0.9
    assert Annotation.objects.get(status="submitted").labelled_frames == [10, 40]


def test_a_browser_tells_a_restored_server_when_it_last_came(new_page, project):
    link, theirs, start = link_of(live_study(project)), new_page(), timezone.now()
    theirs.goto(link)
    click(theirs, "I agree")
    expect(theirs.get_by_role("button", name="Start")).to_be_visible()
    Gap.objects.create(start=start, end=timezone.now())
    theirs.goto(link)
    expect(theirs.get_by_role("button", name="Start")).to_be_visible()
    assert Participant.objects.get().has_lost_exposures


def outline_the_dog(editor):
    """On the first frame to label. The others are called complete with nobody on them."""
    frames = editor.read("editor.config.to_label")
    editor.shows(frames[0])
    editor.frame.locator(".actors").get_by_role("button", name="dog").click()
    editor.frame.locator(".actions").get_by_role("button", name="running").click()
    editor.outline(square(20, 20, 30))
    for number in frames:
        editor.go_to(number)
        editor.frame.locator(".completion button").click()
    click(editor.frame, "Hand in")
