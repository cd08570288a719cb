"""Waves, pauses, stopping and webhooks."""

from io import StringIO
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from annotator_app.models.grading import Phrase
from annotator_app.models.jobs import Job
from annotator_app.services.studies.grading import grade_phrase
from tests.fakes.service import Fault
from tests.fakes.tunnel import FakeTunnel
from tests.support.crowds import recognition_study

only_prolific = pytest.mark.parametrize("provider", ["prolific"])


def is_open(lab):
    return bool(lab.fake.open_to(lab.fake.worker_id(999)))


def places(lab, study):
    return [listing["places"] for listing in lab.get(study, "listings/")["results"]]


def test_places_are_bought_as_they_are_used_and_mturk_stays_under_ten(lab):
    study = lab.launch(recognition_study(lab.project, panel=12), wave_size=8)
    assert places(lab, study) == [8]
    for number in range(5):
        lab.served(number)
    lab.wait(turns=2)
    assert places(lab, study) == {"prolific": [12], "mturk": [9, 3]}[lab.fake.provider]


@pytest.mark.parametrize("fault", [Fault.DROP_AFTER, Fault.FAIL_BEFORE])
def test_a_listing_whose_reply_was_lost_is_posted_once(lab, fault):
    lab.fake.fail({"prolific": "create_study", "mturk": "CreateHIT"}[lab.fake.provider], fault)
    lab.launch(recognition_study(lab.project), turns=3)
    assert len(getattr(lab.fake, "hits", None) or lab.fake.studies) == 1
    assert is_open(lab)


@only_prolific
def test_work_taken_beyond_the_places_does_not_stall_recruiting(lab):
    lab.launch(recognition_study(lab.project), wave_size=1)
    slow = lab.person(1).arrive()
    lab.wait(25 * 60)
    lab.served(2)
    slow.finish().hand_in(late=True)
    lab.fake.fail("change_study", Fault.THROTTLE)
    lab.wait(turns=3)
    assert is_open(lab)


def test_recruiting_waits_while_the_public_address_is_down(lab, study, tunnel):
    tunnel.is_up = False
    lab.wait()
    assert (lab.get(study)["waiting_for"], is_open(lab)) == ("address", False)
    tunnel.is_up = True
    lab.wait()
    assert (lab.get(study)["waiting_for"], is_open(lab)) == ("", True)


@only_prolific
def test_places_are_posted_afresh_when_the_public_address_moves(lab, study, settings):
    with FakeTunnel() as moved:
        settings.PUBLIC_URL = moved.url
        lab.wait(turns=2)
    assert [
        lab.fake.studies[key].fields["external_study_url"].startswith(moved.url)
        for key in lab.fake.open_to(lab.fake.worker_id(1))
    ] == [True]


@only_prolific
def test_recruiting_waits_for_the_grader(lab, owner):
    study = lab.launch(recognition_study(lab.project, panel=1))
    person = lab.person(1).arrive()
    person.wording = "drifting"
    person.finish().hand_in()
    lab.wait(turns=2)
    assert (lab.get(study)["waiting_for"], is_open(lab)) == ("grading", False)
    assert lab.paid_to(person) == [("reward", 40)]
    grade_phrase(phrase=Phrase.objects.get(), grader=owner, right=True)
    lab.wait(turns=2)
    assert is_open(lab)


@only_prolific
def test_recruiting_outlasts_anyone_whose_answers_could_be_taken_back(lab, study):
    person = lab.person(1).arrive().finish(steps=1)
    while not person.shown:
        person.finish(steps=1)
    study.searches.update(status="finished")
    lab.wait(turns=3)
    assert (lab.get(study)["state"], is_open(lab)) == ("recruiting", False)
    person.finish()
    lab.wait(turns=2)
    assert lab.get(study)["state"] == "stopped"


@only_prolific
def test_a_pause_on_the_providers_site_is_respected(lab, study):
    [posted] = lab.fake.studies.values()
    posted.status = "PAUSED"
    lab.wait(turns=2)
    assert (lab.get(study)["state"], is_open(lab)) == ("paused", False)
    lab.act(study, "resume")
    lab.wait()
    assert is_open(lab)


def test_a_lasting_refusal_pauses_and_says_why(lab):
    study = lab.launch(recognition_study(lab.project), turns=0)
    lab.fake.balance = 0
    lab.wait(turns=5)
    campaign = lab.get(study)
    assert campaign["state"] == "paused"
    assert "funds" in campaign["paused_because"].lower()


def test_the_stop_button_closes_at_once_and_those_at_work_are_paid(lab, study):
    at_work = lab.person(1).arrive()
    assert lab.call("post", "stop-recruiting/") == {"stopped": [study.pk]}
    assert not is_open(lab)
    lab.wait()
    at_work.finish().hand_in()
    assert at_work.shown
    lab.wait(700, turns=3)
    assert lab.paid_to(at_work) == [("reward", 40)]
    assert (lab.get(study)["reserved"], is_open(lab)) == ("0.00", False)
    lab.assert_books_agree()


def test_the_command_stops_with_no_worker_and_says_when_it_could_not(lab, study, monkeypatch):
    monkeypatch.setattr("server.management.base.prepare", lambda: None)
    lab.fake.choose_fault = lambda operation: Fault.FAIL_BEFORE
    with pytest.raises(CommandError, match="may still be open"):
        call_command("stop_recruiting", stdout=StringIO())
    lab.fake.choose_fault = lambda operation: None
    call_command("stop_recruiting", stdout=(said := StringIO()))
    assert "Stopped: Clips" in said.getvalue()
    assert not is_open(lab)


@only_prolific
def test_a_signed_webhook_brings_the_turn_forward_and_no_other_does(lab, study):
    person = lab.served(1)
    Job.objects.all().delete()
    url, headers, body = lab.fake.take_webhooks()[-1]

    def deliver(content):
        path = urlsplit(url).path
        return lab.client.post(path, content, "application/json", headers=headers).status_code

    assert (deliver(body + b" "), Job.objects.count()) == (403, 0)
    assert (deliver(body), deliver(body), Job.objects.count()) == (204, 204, 1)
    lab.fake.clock.advance(4)
    lab.run_jobs()
    assert lab.paid_to(person) == [("reward", 40)]
