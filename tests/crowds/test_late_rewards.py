"""People who finish after losing their place on Prolific are paid, and only once."""

import pytest

from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Submission
from tests.fakes.prolific_market import DAY
from tests.fakes.service import Fault

HOUR = 3600


@pytest.fixture
def provider():
    return "prolific"


@pytest.fixture
def late(lab, study):
    """Someone who has just finished, after timing out."""
    person = lab.person(1).arrive()
    lab.wait(25 * 60)
    return person.finish()


@pytest.mark.parametrize(
    ("then", "kind"), [("submit", "reward"), ("approve_on_site", "reward"), ("give_up", "bonus")]
)
def test_no_bonus_goes_while_the_work_can_still_be_handed_in(lab, study, late, then, kind):
    lab.wait(DAY, turns=2)
    assert (lab.paid_to(late), lab.fake.calls["move_submission"]) == ([], 1)
    [row] = lab.get(study, "submissions/?to_approve_on_site=true")["results"]
    order = {"key": "k", "amount": "0.40", "reason": "Reward", "submissions": [row["id"]]}
    lab.act(study, "bonuses", order, 409)

    getattr(lab.fake, then)(late.work, **{"late": True} if then == "submit" else {})
    lab.wait(2 * HOUR, turns=2)
    lab.wait(22 * DAY)
    assert lab.paid_to(late) == [(kind, 40)]
    assert bool(late.leave().context["way_out"]) == (kind == "reward")
    lab.assert_books_agree()
    lab.act(study, "bonuses", order, 201)


def test_the_page_says_whom_to_approve_on_the_site(lab, study, late, client, owner):
    lab.wait(2 * HOUR)
    client.force_login(owner)
    assert late.work.worker in client.get(f"/studies/{study.pk}/recruiting/").text


@pytest.mark.parametrize("is_returned", [False, True])
def test_lapsed_work_is_approved_if_prolific_allows_it(lab, late, is_returned):
    lab.fake.approvable += ("TIMED-OUT", "RETURNED")
    if is_returned:
        lab.fake.give_up(late.work)
    lab.fake.fail("move_submission", Fault.FAIL_BEFORE)  # Which is no refusal.
    lab.wait(2 * HOUR, turns=3)
    assert (lab.paid_to(late), Bonus.objects.count()) == ([("reward", 40)], 0)


def test_a_reward_paid_by_hand_is_not_paid_again(lab, study, late):
    lab.fake.approvable += ("TIMED-OUT",)
    lab.fake.pay_bonus(late.work, 40)
    lab.wait(2 * HOUR)
    lab.fake.submit(late.work, late=True)
    lab.wait()
    lab.call(
        "post", f"submissions/{Submission.objects.get().pk}/decide/", {"decision": "approve"}, 409
    )
    assert lab.paid_to(late) == [("bonus", 40)]


def test_an_unsent_bonus_is_withdrawn_if_the_work_is_approved_on_the_site(lab, late):
    lab.fake.give_up(late.work)
    lab.fake.fail("set_up_bonuses", Fault.THROTTLE)
    lab.wait(2 * HOUR, turns=2)
    assert Bonus.objects.get().state == "reserved"
    lab.fake.approve_on_site(late.work)
    lab.wait(300, turns=2)
    assert (lab.paid_to(late), Bonus.objects.get().state) == ([("reward", 40)], "cancelled")


def test_someone_who_is_owed_cannot_take_a_second_place(lab, study, late):
    lab.act(study, "stop")
    lab.wait(turns=2)
    lab.launch(study)
    lab.fake.groups = {group: {} for group in lab.fake.groups}  # The block list lags.
    assert "already have a place" in lab.person(1).knock().text
