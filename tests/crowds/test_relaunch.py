"""Work that is added after paid recruiting has stopped by itself."""

from itertools import count

import pytest

from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node
from tests.support.crowds import recognition_study


@pytest.fixture
def provider():
    return "prolific"


def serve(lab, numbers):
    """People come until no place opens any more."""
    while lab.fake.open_to(lab.fake.worker_id(number := next(numbers))):
        lab.served(number)
        lab.wait(20)
    lab.wait(20, 3)


def test_a_confirmation_is_launched_for_its_own_cost_within_the_budget(lab, client, owner):
    study, numbers = lab.launch(recognition_study(lab.project, panel=1), wave_size=9), count()
    serve(lab, numbers)
    assert (lab.get(study)["state"], lab.get(study)["estimate"]["people"]) == ("stopped", 0)
    first_total, spent = lab.get(study)["confirmed_estimate"]["total"], lab.fake.spent

    result = Node.objects.get(result="minimal")
    lab.call("post", f"nodes/{result.pk}/confirm/", status=201)
    lab.wait(20, 2)
    assert not lab.fake.open_to(lab.fake.worker_id(99))
    client.force_login(owner)
    for page in (
        f"studies/{study.pk}",
        f"studies/{study.pk}/results",
        f"searches/{result.search_id}",
    ):
        assert "See the cost, and launch again" in client.get(f"/{page}/").text
    estimate = lab.set_terms(study, budget="6.00")["estimate"]
    assert estimate["people"] == 8  # The result and its seven children, with panels of one.
    page = client.get(f"/studies/{study.pk}/recruiting/").text
    assert "Launch again" in page and "Only £1.52 of the budget is free" in page

    lab.act(study, "launch", {"confirmed_total": first_total}, 409)
    lab.act(study, "launch", {"confirmed_total": estimate["total"]})
    lab.wait(20, 2)
    assert not lab.fake.open_to(lab.fake.worker_id(0))
    serve(lab, numbers)
    assert lab.get(study)["waiting_for"] == "budget" and spent < lab.fake.spent <= 600
    assert lab.get(study)["estimate"]["people"] == 6

    lab.set_terms(study, budget="12.00")
    lab.wait(20, 2)
    serve(lab, numbers)
    result.refresh_from_db()
    assert (result.confirmation, Campaign.objects.get().state) == ("confirmed", "stopped")
    assert lab.fake.spent == 2 * spent
    lab.assert_books_agree()


def test_a_study_is_launched_again_while_its_last_listing_is_still_ending(
    lab, study, client, owner
):
    at_work = lab.person(0).arrive()
    lab.act(study, "stop")
    client.force_login(owner)
    page = client.get(f"/studies/{study.pk}/recruiting/")
    assert page.context["is_posted"] and "Launch again" in page.text
    lab.act(study, "launch", {"confirmed_total": lab.get(study)["estimate"]["total"]})
    lab.wait(20, 2)
    at_work.finish().hand_in()
    later = lab.served(1)
    lab.wait(20, 3)
    assert len(lab.paid_to(at_work)) == len(lab.paid_to(later)) == 1
    lab.wait(400)
    lab.assert_books_agree()
