"""Arriving from a provider or a pool, and leaving again."""

from urllib.parse import urlsplit

import pytest

from annotator_app.models.visits import Participant, Visit
from annotator_app.views import crowd_limits
from tests.fakes.service import Fault
from tests.support.crowds import Person, recognition_study

only_mturk = pytest.mark.parametrize("provider", ["mturk"])
only_prolific = pytest.mark.parametrize("provider", ["prolific"])


@pytest.fixture
def pool_link(api, project, run_jobs):
    study = recognition_study(project)
    run_jobs()
    terms = {"id_parameter": "sona", "return_url": "https://pool.example/credit?who={id}&c={code}"}
    entrance = api.patch(f"/api/v1/studies/{study.pk}/recruiting/", terms).json()["entrance"]
    assert api.post(f"/api/v1/studies/{study.pk}/open/").status_code == 200
    return f"{entrance}?sona="


@only_mturk
def test_a_preview_shows_no_clip_and_stores_nothing(lab, study):
    entrance = urlsplit(lab.get(study)["entrance"]).path
    page = lab.client.get(entrance, {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"})
    assert "Accept the HIT" in page.text
    assert "frame-ancestors *" in page["Content-Security-Policy"]
    assert not any(part in page.text for part in ("/p/", "<script", "<img", "<canvas"))
    assert not page.cookies and not Participant.objects.exists()


@only_mturk
def test_the_entrance_asks_for_consent_once_and_stores_nothing_before(lab, study):
    person = lab.person(1)
    url, calls = lab.fake.entrance(person.work), lab.fake.calls.total()
    assert "research study" in lab.client.get(url).text
    assert (Participant.objects.count(), lab.fake.calls.total()) == (0, calls)
    assert person.post(url, {"agree": "false"}).json()["step"]["type"] == "declined"
    assert "research study" not in lab.client.get(url).text
    assert "return your place" in person.arrive().leave().text


def test_made_up_ids_get_no_visit(lab, study):
    person = lab.person(1)
    url, listing = lab.fake.entrance(person.work), lab.fake.open_to(lab.fake.worker_id(2))[0]
    assert person.knock(url.replace(listing, "0" * 24)).status_code == 403
    lab.fake.give_up(person.work)
    assert person.knock(url).status_code == 403
    bare = person.post(f"/p/join/{study.link_key}/", {"browser_id": "b" * 32})
    assert bare.status_code in (403, 409)
    assert not Visit.objects.exists()


@only_prolific
def test_a_provider_outage_at_the_door_asks_the_browser_to_try_again(lab, study):
    person = lab.person(1)
    lab.fake.fail("get_submission", Fault.THROTTLE)
    assert person.knock().status_code == 429
    assert person.arrive().token == person.arrive().token


def test_the_way_out_opens_only_after_the_work_is_stored(lab, study):
    person = lab.person(1).arrive()
    assert person.leave().status_code == 409
    assert lab.fake.site in person.finish().leave().text


@only_mturk
def test_a_returned_assignment_id_gives_the_next_worker_their_own_visit_and_pay(lab, study):
    first = lab.person(1).arrive()
    lab.fake.give_up(first.work)
    second = lab.served(2)
    assert second.work.id == first.work.id
    assert second.token != first.token
    lab.wait()
    assert (lab.paid_to(first), lab.paid_to(second)) == ([], [("reward", 40)])


@only_mturk
def test_a_worker_gets_one_place_however_many_hits_there_are(lab):
    lab.launch(recognition_study(lab.project, panel=12), wave_size=12)
    lab.served(1)
    assert "already have a place" in lab.person(1).knock().text


def test_people_who_have_seen_everything_are_kept_out_of_the_next_study(lab, study):
    lab.served(1)
    lab.act(study, "stop")
    lab.launch(recognition_study(lab.project))
    lab.wait(90)
    assert [bool(lab.fake.open_to(lab.fake.worker_id(n))) for n in (1, 2)] == [False, True]


def test_a_pool_gets_its_id_back_with_the_completion_code(client, pool_link):
    person = Person(client).arrive(f"{pool_link}s%2617").finish()
    assert person.arrive(f"{pool_link}s%2617").visit.stage == "done"
    code = person.visit.completion_code
    assert person.leave().url == f"https://pool.example/credit?who=s%2617&c={code}"
    assert person.knock(f"{pool_link}%SURVEY_CODE%").status_code == 400


def test_one_persons_flood_does_not_lock_out_their_class(client, pool_link, monkeypatch):
    monkeypatch.setattr(crowd_limits, "REQUESTS_A_MINUTE", 3)
    flooder, *others = (Person(client).arrive(f"{pool_link}{n}") for n in range(40))
    assert 429 in {flooder.leave().status_code for _ in range(8)}
    assert {person.leave().status_code for person in others[:3]} == {409}
    monkeypatch.setattr(crowd_limits, "ARRIVALS_A_MINUTE", 1)
    assert 429 in {flooder.knock(f"{pool_link}{n}").status_code for n in range(3)}
