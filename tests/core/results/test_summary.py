import pytest
from scipy import stats

from annotator_app.core.reduction import Settings, Stimulus
from annotator_app.core.results import forecast
from annotator_app.core.results.summary import Family, Measure, summarise


def family(search, minimal, spatial, above=None):
    members = {
        "minimal": [Measure(hash((search, minimal)), minimal, False)],
        "spatial": [Measure(hash((search, rate)), rate, False) for rate in spatial],
        "temporal": [],
        "super_minimal": [Measure(-search, above, True)] if above else [],
    }
    return Family(search, 20, 2, members)


def test_a_gap_is_a_paired_t_test_with_one_difference_for_each_search():
    summary = summarise(
        [
            family(1, 0.7, [0.2, 0.4]),
            family(2, 0.9, [0.1]),
            family(3, 0.6, [0.3]),
            family(3, 0.8, [0.3]),  # shares its child with the one before
        ]
    )
    gap, expected = summary.gaps[0], stats.ttest_rel([0.7, 0.9, 0.7], [0.3, 0.1, 0.3])
    assert (gap.count, summary.rates[2].count) == (3, 4)
    assert (gap.t, gap.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (gap.low, gap.high) == pytest.approx(expected.confidence_interval())


def test_only_what_rests_on_a_steered_count_is_exploratory():
    summary = summarise([family(1, 0.7, [0.2], above=0.8)])
    assert [rate.exploratory for rate in summary.rates] == [True, False, False, False]
    assert [gap.exploratory for gap in summary.gaps] == [False, False, True, False]
    assert [gap.p for gap in summary.gaps] == [None] * 4


def test_people_follow_the_busiest_action_type():
    lists = [forecast.Planned(kind, None, answers) for kind, answers in [(1, 60), (1, 30), (2, 80)]]
    result = forecast.forecast(lists, confirm=False, progress=print)
    assert (result.answers, result.people) == ((170,) * 3, (90,) * 3)


def test_a_search_without_end_is_flagged(monkeypatch):
    monkeypatch.setattr(forecast, "MOST_ANSWERS", 200)
    design = forecast.Design(Stimulus(0, 0, 50, 50, (0, 1)), "paper", Settings(follow="every"))
    result = forecast.forecast([forecast.Planned(1, design)], False, lambda share: None)
    assert (result.capped, result.answers.likely) == ([True], 200)


def test_a_dry_run_can_stop_in_the_middle_of_one_search():
    reports = []

    def stop_at_the_fifth(share):
        reports.append(share)
        if len(reports) == 5:
            raise InterruptedError

    design = forecast.Design(Stimulus(0, 0, 50, 50, (0, 1)), "adaptive", Settings(results=20))
    with pytest.raises(InterruptedError):
        forecast.forecast([forecast.Planned(1, design)], False, stop_at_the_fifth)
    assert reports == [0] * 5
