import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core import money
from annotator_app.core.errors import InputError


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, money.MAX_AMOUNT))
def test_amounts_survive_being_written_and_read(amount):
    assert money.to_minor(money.to_major(amount)) == amount


def test_amounts_are_read_and_shown_exactly():
    assert [money.to_minor(text) for text in ("12", " 12.5 ", "0.29")] == [1200, 1250, 29]
    assert [money.show(-3, "GBP"), money.show(400, "EUR")] == ["-£0.03", "EUR 4.00"]


@pytest.mark.parametrize("text", ["", "1,200", "-1", "0.125", "1e3", "NaN"])
def test_an_ambiguous_amount_is_refused(text):
    with pytest.raises(InputError, match="not an amount"):
        money.to_minor(text)


def test_an_estimate_has_fees_a_margin_and_the_hourly_rate():
    fees = money.Fees(rate=3333)
    estimate = money.estimate(people=30, reward=40, minutes=2, fees=fees, margin_percent=15)
    assert estimate == money.Estimate(
        people=30, spare_people=5, rewards=1200, fees=420, margin=270, total=1890, hourly=1200
    )
    assert money.least_reward(1, "USD") == 14


@settings(derandomize=True, max_examples=200)
@given(*[st.integers(0, 40)] * 3, st.integers(-100, 2000))
def test_a_wave_is_wanted_small_and_affordable(wanted, in_play, largest, free):
    size = money.wave_size(wanted=wanted, in_play=in_play, largest=largest, free=free, cost=50)
    assert size == 0 or (size * 50 <= free and in_play + size <= min(wanted, largest))
    if wanted and largest and not in_play and free >= 50:
        assert size > 0
