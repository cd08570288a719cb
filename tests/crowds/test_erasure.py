"""An erased worker cannot be looked up, and the books still add up."""

import pytest
from django.apps import apps

from annotator_app.core.errors import ConflictError
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Submission
from annotator_app.services.studies.participants import erase_participant


def assert_no_trace_of(person):
    stored = str([list(table._base_manager.values()) for table in apps.get_models()])
    assert person.work.id not in stored
    assert person.work.worker not in stored


def test_someone_is_erased_only_once_paid_and_is_never_booked_again(lab, study):
    person = lab.served(1)
    participant = person.visit.participant
    with pytest.raises(ConflictError, match="owed"):
        erase_participant(participant=participant)
    lab.wait()
    erase_participant(participant=participant)
    erase_participant(participant=participant)
    person.knock()
    lab.wait(400)
    assert_no_trace_of(person)
    assert (Submission.objects.count(), lab.paid_to(person)) == (1, [("reward", 40)])
    lab.assert_books_agree()


@pytest.mark.parametrize("provider", ["prolific"])
def test_what_happens_at_the_provider_afterwards_is_still_settled_and_booked(lab, study):
    person = lab.person(1).arrive()
    lab.wait(25 * 60)
    erase_participant(participant=person.visit.participant)
    lab.fake.submit(person.work, late=True)
    lab.wait()
    [row] = lab.get(study, "submissions/?to_review=true")["results"]
    lab.call("post", f"submissions/{row['id']}/decide/", {"decision": "approve"})
    lab.fake.pay_bonus(person.work, 100)
    lab.wait(400)
    assert lab.paid_to(person) == [("bonus", 100), ("reward", 40)]
    assert Bonus.objects.get().kind == "outside"
    assert_no_trace_of(person)
    lab.assert_books_agree()


@pytest.mark.parametrize("provider", ["prolific"])
def test_someone_who_took_a_place_and_never_came_can_be_erased(lab, study):
    lab.fake.give_up((person := lab.person(1)).work)
    lab.wait()
    erased = lab.api.post(f"/api/v1/studies/{study.pk}/erase/", {"participant": person.work.worker})
    assert erased.status_code == 204
    lab.wait(400)
    assert_no_trace_of(person)
