"""After a restore, nobody is paid twice, or counted on a second sight of an action type."""

from contextlib import contextmanager

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from annotator_app.models.visits import Exposure, Response
from annotator_app.selectors.integrity import row_problems
from annotator_app.services.crowds.recruiting import hold_paid_studies
from annotator_app.services.studies.lost_exposures import note_gap
from annotator_app.services.studies.studies import set_study_status
from annotator_app.services.studies.visits import open_visit
from tests.fakes.service import Fault
from tests.support.crowds import Person, recognition_study
from tests.support.participants import SimulatedParticipant
from tests.support.studies import arrival, link_of, live_study


@contextmanager
def lost_in_a_restore():
    taken_at = timezone.now()
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    note_gap(backup_taken_at=taken_at)
    hold_paid_studies()


def sight_of(lab, study, number):
    """What this worker is shown, if they get in."""
    who = {"provider": lab.fake.provider, "worker_id": lab.fake.worker_id(number)}
    return Person(lab.client, token=open_visit(study=study, **who).token).finish().shown


def test_the_provider_says_who_came_even_to_a_study_that_the_backup_lacks(lab, study):
    lab.served(1)
    with lost_in_a_restore():
        lab.served(2)
        newer = lab.launch(recognition_study(lab.project, ["Mopping"]))
        lab.person(3, newer.campaign.listings.get().provider_id).arrive().finish().hand_in()

    again = recognition_study(lab.project, ["Mopping"])
    set_study_status(study=again, status="live")
    lab.run_jobs()
    assert sight_of(lab, again, 3)  # Before the provider has been asked.
    lab.wait()
    assert [bool(sight_of(lab, again, number)) for number in (1, 2)] == [True, False]
    answers = Response.objects.filter(node__search__study=again).order_by("pk")
    assert [answer.excluded for answer in answers] == ["restore", ""]
    assert not list(row_problems())


@pytest.mark.parametrize("provider", ["prolific"])
def test_no_place_is_sold_until_those_people_are_known_and_blocked(lab, study):
    with lost_in_a_restore():
        person = lab.served(1)
    lab.fake.fail("list_studies", Fault.THROTTLE)
    other = lab.launch(recognition_study(lab.project))
    assert (lab.get(other)["waiting_for"], lab.get(other)["reserved"]) == ("recall", "0.00")
    lab.wait(130, turns=3)
    listing = other.campaign.listings.get().provider_id
    assert listing in lab.fake.open_to(lab.fake.worker_id(2))
    assert listing not in lab.fake.open_to(person.work.worker)


def test_on_a_link_the_browser_says_when_it_last_came(project, run_jobs):
    study = live_study(project, ["Rowing", "Mopping"], panel=9)
    run_jobs()

    def enter(name, **memory):
        body = {"browser_id": name * 16, "agree": True} | memory
        answer = Client().post(link_of(study), body, "application/json").json()
        person = SimulatedParticipant(Client()).resume(answer["url"])
        return {"entered_at": answer["entered_at"]}, person.finish()["nothing_shown"]

    at_work, (earlier, _) = arrival(study), enter("a")
    with lost_in_a_restore():
        at_work.finish()
        memory, _ = enter("b")
    assert enter("b", **memory)[1]
    assert at_work.send({}).step["type"] == "done"
    assert not enter("c", **earlier)[1]
    assert (Exposure.objects.count(), list(row_problems())) == (5, [])


def test_a_restored_ledger_pays_nothing_until_it_is_reconciled_and_confirmed(lab):
    study = lab.launch(recognition_study(lab.project, panel=12), wave_size=9)
    first = lab.served(1)
    lab.wait()
    [submission] = lab.get(study, "submissions/")["results"]
    order = {"key": "k", "amount": "0.25", "reason": "Thanks", "submissions": [submission["id"]]}
    lab.act(study, "bonuses", order, 201)
    waiting = lab.person(2).arrive().finish()
    with lost_in_a_restore():
        lab.served(3)
        lab.wait(turns=2)

    waiting.hand_in()
    lab.act(study, "lift-hold", {"old_copy_stopped": True}, 409)
    lab.act(study, "resume", status=409)
    lab.wait(300, turns=2)
    assert lab.paid_to(waiting) == []
    lab.assert_books_agree()
    assert study.campaign.listings.count() == len(
        getattr(lab.fake, "hits", None) or lab.fake.studies
    )

    lab.act(study, "lift-hold", {"old_copy_stopped": False}, 400)
    assert lab.act(study, "lift-hold", {"old_copy_stopped": True})["state"] == "paused"
    lab.wait(1000, turns=3)
    assert lab.paid_to(waiting) == [("reward", 40)]
    assert lab.paid_to(first) == [("reward", 40), ("bonus", 25)]
    assert not lab.fake.open_to(lab.fake.worker_id(999))
    lab.assert_books_agree()
