"""Each recruiter against its fake, over HTTP."""

import logging
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from annotator_app.core.errors import InputError
from annotator_app.core.work_status import WorkStatus
from annotator_app.recruiters import base
from annotator_app.recruiters.base import Arrival, BonusOrder, Offer
from annotator_app.recruiters.link import LinkRecruiter
from annotator_app.recruiters.mturk import SANDBOX_ENDPOINT, MTurkRecruiter
from annotator_app.recruiters.prolific import ProlificRecruiter
from annotator_app.recruiters.prolific_http import is_signed
from tests.fakes import mturk, prolific
from tests.fakes.service import Fault

OFFER = Offer("Name clips", "Type what you see.", 40, 2, 20, "https://lab.example/c/", "CODE")


def connect(fake, **changes):
    if fake.provider == "mturk":
        return replace(MTurkRecruiter(mturk.KEY_ID, mturk.SECRET, fake.url, fake.site), **changes)
    ids = prolific.TOKEN, prolific.WORKSPACE, prolific.PROJECT
    return replace(ProlificRecruiter(*ids, f"{fake.url}/api/v1", fake.site), **changes)


@pytest.fixture(params=[mturk.FakeMTurk, prolific.FakeProlific], ids=["mturk", "prolific"])
def fake(request):
    with request.param() as running:
        yield running


def now(fake):
    return datetime.fromtimestamp(fake.clock(), UTC)


def publish(fake, places=3, offer=OFFER):
    listing = connect(fake).post(offer, key="key-1", places=places)
    connect(fake).open(listing, now=now(fake))
    fake.clock.advance(15)
    return listing


def approved_order(fake):
    listing = publish(fake)
    work = fake.accept(listing, fake.worker_id(1))
    fake.submit(work)
    connect(fake).approve(work.id)
    return BonusOrder("bonus-1", listing, work.id, work.worker, 30, 60, "Thank you")


def test_a_listing_is_posted_grown_paused_and_paid(fake):
    crowd, listing = connect(fake), publish(fake, places=1)
    assert (crowd.posted().get("key-1"), crowd.posted().get("key-2")) == (listing, None)
    crowd.raise_places(listing, key="key-1", current=1, total=3)
    work = fake.accept(listing, fake.worker_id(1))
    assert crowd.holds_place(Arrival(work.worker, work.id, listing))
    crowd.pause(listing)
    state = crowd.read(listing, now=now(fake))
    assert (state.places, state.is_open, state.is_quiet) == (3, False, False)
    assert fake.open_to(fake.worker_id(2)) == []
    with pytest.raises(base.RefusedError):
        crowd.approve(work.id)
    fake.submit(work)
    crowd.approve(work.id)
    assert crowd.read(listing, now=now(fake)).work[0].status == WorkStatus.APPROVED
    spending = crowd.spending(listing)
    assert spending.rewards + spending.fees == fake.spent <= crowd.wallet().fees.gross(40)


def test_the_reserved_fee_is_never_below_the_charged_fee(fake):
    fees = connect(fake).wallet().fees
    charged = fake.fee if fake.provider == "mturk" else lambda a: fake.gross(a) - a
    assert all(0 <= fees.on(amount) - charged(amount) <= 3 for amount in range(1, 5000))


@pytest.mark.parametrize("count", [0, 20, 21, 100])
def test_every_page_of_work_is_read(fake, count):
    fake.page_size = 20
    listing = publish(fake, places=100)
    for number in range(count):
        fake.submit(fake.accept(listing, fake.worker_id(number)))
    assert len(connect(fake).read(listing, now=now(fake)).work) == count


@pytest.mark.parametrize(
    ("fault", "error", "payments"),
    [
        (Fault.THROTTLE, base.BusyError, []),
        (Fault.FAIL_BEFORE, base.OutcomeUnknownError, []),
        (Fault.FAIL_AFTER, base.OutcomeUnknownError, [30]),
        (Fault.DROP_AFTER, base.OutcomeUnknownError, [30]),
        (Fault.HANG_AFTER, base.OutcomeUnknownError, [30]),
    ],
)
def test_a_failed_payment_is_classified_and_never_retried(fake, fault, error, payments):
    order = approved_order(fake)
    handle = connect(fake).prepare_bonus(order)
    fake.fail(fake.paying_operation, fault)
    patience = 0.3 if fault is Fault.HANG_AFTER else 20
    with pytest.raises(error):
        connect(fake, timeout=patience).pay_bonus(order, handle)
    fake.clock.advance(600)
    assert connect(fake).bonuses_paid(order.assignment_id) == payments
    assert fake.calls[fake.paying_operation] == 1


def test_only_mturk_refuses_a_repeated_bonus(fake):
    order, crowd = approved_order(fake), connect(fake)
    handle = crowd.prepare_bonus(order)
    crowd.pay_bonus(order, handle)
    if crowd.bonus_has_key:
        with pytest.raises(base.RefusedError, match="already been used"):
            crowd.pay_bonus(order, handle)
        fake.clock.advance(25 * 3600)
    crowd.pay_bonus(order, handle)
    fake.clock.advance(600)
    assert crowd.bonuses_paid(order.assignment_id) == [30, 30]


def test_a_block_list_keeps_people_out_and_sends_no_email(fake):
    crowd = connect(fake)
    blocked = crowd.create_block_list("list-1")
    listing = publish(fake, offer=replace(OFFER, block_list=blocked))
    crowd.block(blocked, [fake.worker_id(1)])
    fake.clock.advance(90)
    assert [fake.open_to(fake.worker_id(n)) for n in (1, 2)] == [[], [listing]]
    assert not getattr(fake, "emails", [])


@pytest.mark.parametrize("change", [{"entrance_url": "http://lab.example/"}, {"reward": 10**7}])
def test_a_bad_or_unaffordable_offer_is_refused(fake, change):
    with pytest.raises(base.RefusedError):
        publish(fake, offer=replace(OFFER, **change))


def test_credentials_stay_out_of_errors_and_logs(fake, caplog):
    caplog.set_level(logging.DEBUG)
    crowd = connect(fake, **{"key_id" if fake.provider == "mturk" else "token": "WRONGSECRET"})
    with pytest.raises(base.RefusedError, match=r"\[hidden\]") as caught:
        crowd.wallet()
    assert "WRONGSECRET" not in f"{caught.value} {crowd} {caplog.text}"


def test_mturk_defaults_to_the_sandbox_and_trusts_no_other_submit_address():
    crowd = MTurkRecruiter("id", "secret")
    assert crowd.endpoint == SANDBOX_ENDPOINT
    assert crowd.read_arrival({"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}) is None
    query = {"workerId": "A1", "assignmentId": "B2", "hitId": "C3"}
    sandbox = {"turkSubmitTo": "https://workersandbox.mturk.com/"}
    assert crowd.read_arrival(query | sandbox) == Arrival("A1", "B2", "C3")
    with pytest.raises(InputError):
        crowd.read_arrival(query | {"turkSubmitTo": "https://elsewhere.example"})


def test_prolific_webhooks_are_set_up_once_and_keep_the_workspaces_secret():
    with prolific.FakeProlific() as fake:
        secrets = {connect(fake).subscribe("https://lab.example/hook/") for _ in range(2)}
        fake.accept(publish(fake), fake.worker_id(1))
        [(_, headers, body)] = fake.take_webhooks()
    [secret] = secrets
    assert is_signed(secret, headers, body)
    assert not is_signed(secret, headers, body + b" ")
    assert not is_signed("", headers, body)


def test_a_link_passes_the_id_through_and_refuses_an_unfilled_placeholder():
    link = LinkRecruiter("sona", "https://pool.example/credit?who={id}&code={code}")
    arrival = link.read_arrival({"sona": " a&b "})
    assert link.way_out(arrival, "C1").url == "https://pool.example/credit?who=a%26b&code=C1"
    for query in ({}, {"sona": "%SURVEY_CODE%"}, {"sona": "x" * 65}, {"sona": "a\0"}):
        with pytest.raises(InputError):
            link.read_arrival(query)
