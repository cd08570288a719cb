"""Rewards, bonuses and reconciliation."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator_app.core.errors import ConflictError
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign, Submission
from annotator_app.selectors.recruiting import crowd_of
from annotator_app.services.crowds import bonuses
from tests.fakes.service import Fault
from tests.support.crowds import recognition_study

only_prolific = pytest.mark.parametrize("provider", ["prolific"])
BONUS = {"key": "one", "amount": "0.25", "reason": "Thanks", "everyone": True}


@pytest.fixture
def paid(lab, study):
    person = lab.served(1)
    lab.wait()
    return person


def in_threads(work, count=6):
    def run(number):
        try:
            return work(number)
        except ConflictError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


@only_prolific
def test_careless_work_is_paid_and_missing_work_waits_for_a_person(lab, study):
    careless, absent = lab.person(1).arrive(), lab.person(2)
    careless.is_careful = False
    careless.finish().hand_in()
    lab.fake.submit(absent.work)
    lab.wait(turns=2)
    assert (lab.paid_to(careless), lab.paid_to(absent)) == ([("reward", 40)], [])
    assert "no finished work" in lab.get(study)["standing"]["notices"][0]
    [row] = lab.get(study, "submissions/?to_review=true")["results"]
    url = f"submissions/{row['id']}/decide/"
    lab.call("post", url, {"decision": "reject", "message": "No."}, 400)
    lab.call("post", url, {"decision": "approve"})
    lab.call("post", url, {"decision": "approve"}, 409)
    lab.wait()
    assert lab.paid_to(absent) == [("reward", 40)]


@only_prolific
def test_nobody_can_start_or_finish_work_that_the_budget_cannot_pay(lab):
    study = lab.launch(recognition_study(lab.project), budget="0.60")
    gone = lab.person(1).arrive()
    lab.fake.give_up(gone.work)
    assert "filled up" in lab.person(2).knock().text
    lab.wait(70 * 60, turns=3)
    assert gone.visit.stage == "declined"
    assert (lab.get(study)["paid"], Submission.objects.exclude(visit=None).count()) == ("0.00", 1)


@pytest.mark.parametrize("fault", [Fault.DROP_AFTER, Fault.THROTTLE])
def test_a_bonus_is_paid_once_however_often_it_is_ordered_or_fails(lab, study, paid, fault):
    lab.fake.fail(lab.fake.paying_operation, fault)
    assert lab.act(study, "bonuses", BONUS, 201) == lab.act(study, "bonuses", BONUS, 201)
    lab.wait(150, turns=5)
    assert lab.paid_to(paid) == [("reward", 40), ("bonus", 25)]
    assert lab.get(study, "bonuses/")["results"][0]["state"] == "paid"


@only_prolific
def test_a_bonus_that_never_shows_is_asked_about_and_not_retried(lab, study, paid):
    lab.fake.fail("pay_bonuses", Fault.DROP_BEFORE)
    [bonus] = lab.act(study, "bonuses", BONUS, 201)
    lab.wait(1000, turns=4)
    assert (lab.fake.calls["pay_bonuses"], Bonus.objects.get().state) == (1, "unknown")
    lab.call("post", f"bonuses/{bonus['id']}/resolve/", {"outcome": "send"})
    lab.wait(300, turns=2)
    lab.call("post", f"bonuses/{bonus['id']}/resolve/", {"outcome": "send"}, 409)
    assert lab.paid_to(paid) == [("reward", 40), ("bonus", 25)]


@only_prolific
@pytest.mark.django_db(transaction=True)
def test_the_cap_holds_and_a_bonus_goes_once_under_concurrency(lab, study, paid):
    campaign = Campaign.objects.get()
    Campaign.objects.update(budget=campaign.reserved + campaign.paid + 2 * campaign.fees.gross(25))

    def give(number):
        mine = {"campaign": Campaign.objects.get(), "submissions": Submission.objects.all()}
        return bonuses.give_bonuses(**mine, amount=25, reason="Thanks", key=str(number))

    assert sum(map(bool, in_threads(give))) == 2
    crowd = crowd_of(campaign.account)
    in_threads(lambda number: bonuses.advance(Bonus.objects.first(), crowd))
    assert lab.fake.calls["pay_bonuses"] == 1


def test_a_bonus_paid_on_the_providers_site_is_found_and_booked(lab, study, paid):
    work = paid.work
    if lab.fake.provider == "prolific":
        lab.fake.pay_bonus(work, 100)
    else:
        lab.fake.charge("bonus", work.hit.id, work.id, work.worker, 100, 20)
    lab.wait(400)
    assert [(row.kind, row.amount) for row in Bonus.objects.all()] == [("outside", 100)]
    lab.assert_books_agree()


@only_prolific
def test_a_charge_that_nothing_explains_is_shown_as_a_difference(lab, study, paid, client, owner):
    lab.fake.charge("reward", paid.work.study.id, "other", "other", 60, 24)
    assert lab.act(study, "reconcile")["reconciled_at"] is None
    lab.wait()
    assert lab.get(study)["standing"]["difference"] == "0.82"
    client.force_login(owner)
    assert "differ by £0.82" in client.get(f"/studies/{study.pk}/recruiting/").text


@only_prolific
def test_lists_take_as_many_queries_for_three_people_as_for_one(lab, study, paid, client, owner):
    def queries():
        made = []
        with connection.execute_wrapper(lambda run, *args: made.append(1) or run(*args)):
            client.get(f"/studies/{study.pk}/recruiting/")
            for part in ("", "ledger/", "listings/", "submissions/", "bonuses/"):
                lab.get(study, part)
        return len(made)

    client.force_login(owner)
    lab.act(study, "bonuses", BONUS, 201)
    before = queries()
    lab.served(2), lab.served(3)
    lab.wait()
    lab.act(study, "bonuses", BONUS, 201)
    assert queries() == before
