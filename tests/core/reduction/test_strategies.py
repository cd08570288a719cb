import random
from dataclasses import replace

import pytest

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.reduction import (
    Evidence,
    Settings,
    Stimulus,
    Tally,
    adaptive,
    make_strategy,
    simulate,
)
from annotator_app.core.reduction.crowds import make_crowd
from annotator_app.core.reduction.evidence import chance_above

ROOT = Stimulus(0, 0, 50, 50, (0, 1, 2))
SMALL = Stimulus(0, 0, 20, 20, (0, 1))
both = pytest.mark.parametrize("name", ["adaptive", "paper"])


def sharp(stimulus):
    return stimulus.side >= 15 and len(stimulus.frames) >= 2


def is_minimal(stimulus, judge=sharp):
    return judge(stimulus) and not any(map(judge, stimulus.children().values()))


def resume(strategy, evidence, judge=sharp):
    while (plan := strategy.plan(evidence)).next:
        right = judge(plan.next.stimulus)
        evidence = evidence.adding(plan.next.stimulus, Tally(right, not right), plan.next.purpose)
    return plan


def test_a_verdict_waits_for_the_panel_and_for_grades_that_could_matter():
    tallies = [(16, 14, 0), (15, 15, 0), (16, 0, 14), (15, 14, 1), (5, 15, 10), (20, 0, 0)]
    verdicts = [Tally(*tally).verdict(30) for tally in tallies]
    assert verdicts == [True, False, True, None, False, None]


def test_a_rate_is_not_given_while_answers_wait():
    assert Tally(8, 2, 10).rate is None
    assert Tally(8, 2, 10).bounds == (0.4, 0.9)
    assert Tally(21, 9).interval == pytest.approx((0.5212, 0.8334), abs=1e-4)
    assert chance_above(21, 9, 0.5) == pytest.approx(0.98528, abs=1e-5)  # Beta(22, 10)


@both
def test_a_search_ends_at_a_minimal_video_with_a_whole_tree(name):
    calls = []
    result = simulate(ROOT, lambda stimulus: calls.append(1) or sharp(stimulus), name)
    [found] = result.plan.results
    assert is_minimal(found.stimulus)
    assert (result.plan.status, found.kind, result.asked) == ("done", "minimal", len(calls))
    assert 0.8 < found.probability <= 1
    nodes = result.plan.nodes
    assert set(result.evidence.tallies) <= set(nodes)
    assert nodes[found.stimulus].state == "minimal"
    for stimulus, node in list(nodes.items())[1:]:
        assert node.parent.children()[node.cut] == stimulus


def test_the_paper_strategy_shows_each_child_to_the_whole_panel():
    strategy = make_strategy("paper", SMALL)
    assert len(strategy.plan(Evidence()).queue()) == 30
    evidence = Evidence({SMALL: Tally(20, 10)})
    offers = [offer.stimulus for offer in strategy.offers(evidence, 500)]
    assert len(strategy.plan(evidence).queue()) == len(offers) == 210
    assert {offers.count(child) for child in SMALL.children().values()} == {30}


def test_the_best_child_is_chosen_only_when_grading_cannot_change_it():
    children = SMALL.children()
    tallies = dict.fromkeys(children.values(), Tally(3, 27)) | {SMALL: Tally(30, 0)}
    tallies |= {children["TL"]: Tally(22, 8), children["BR"]: Tally(18, 7, 5)}
    strategy = make_strategy("paper", SMALL)
    assert strategy.plan(Evidence(tallies)).status == "waiting"
    for tally, best in [(Tally(18, 8, 4), "TL"), (Tally(23, 7), "BR")]:
        plan = strategy.plan(Evidence(tallies | {children["BR"]: tally}))
        assert plan.next.stimulus in children[best].children().values()


def test_following_every_child_finds_every_minimal_video_and_asks_each_node_once():
    result = simulate(SMALL, sharp, "paper", settings=Settings(panel=3, follow="every"))
    level, recognised = {SMALL}, set()
    while level:
        recognised |= level
        level = {child for node in level for child in node.children().values() if sharp(child)}
    assert set(result.minimal) == set(filter(is_minimal, recognised))
    assert len(result.minimal) == 4 * 4 + 1  # two crops shift by 0, 2, 3 or 5; one lower resolution
    assert {tally.asked for tally in result.evidence.tallies.values()} == {3}


@both
def test_several_distinct_results_can_be_asked_for(name):
    result = simulate(SMALL, sharp, name, settings=Settings(results=3))
    assert len(set(result.minimal)) == 3
    assert all(map(is_minimal, result.minimal))


def test_more_results_are_sought_in_branches_that_the_search_jumped_over():
    root = Stimulus(0, 0, 50, 50, (0, 1))
    result = simulate(root, make_crowd("uneven", root, seed=1), settings=Settings(results=3))
    assert len(result.minimal) == 3


@both
def test_asking_for_more_results_than_exist_still_ends(name):
    result = simulate(SMALL, SMALL.__eq__, name, settings=Settings(results=3), limit=1000)
    assert (result.plan.status, result.minimal) == ("done", [SMALL])


@both
def test_an_unrecognised_root_is_reported(name):
    chance = random.Random(0)
    result = simulate(ROOT, lambda _: chance.random() < 0.2, name)
    assert (result.plan.status, result.minimal) == ("root_unrecognised", [])
    assert result.plan.nodes[ROOT].state == "unrecognised"
    assert result.asked < 100


@both
@pytest.mark.parametrize(
    ("judge", "kind"),
    [(lambda s: len(s.frames) == 2, "floor"), (lambda s: s.side >= 15, "single_frame")],
)
def test_results_at_a_limit_are_named(name, judge, kind):
    [found] = simulate(SMALL, judge, name, settings=Settings(panel=5)).plan.results
    assert found.kind == kind


@both
def test_pruning_a_result_finds_another_and_pruning_the_root_ends_the_search(name):
    strategy, first = make_strategy(name, SMALL), simulate(SMALL, sharp, name)
    plan = resume(strategy, replace(first.evidence, pruned=frozenset(first.minimal)))
    [other] = plan.results
    assert is_minimal(other.stimulus)
    assert plan.nodes[first.minimal[0]].state == "pruned"
    assert strategy.plan(replace(first.evidence, pruned=frozenset([SMALL]))).status == "exhausted"


@both
def test_extending_a_node_searches_below_it_too(name):
    first = simulate(SMALL, sharp, name)
    crops = (SMALL.children()[cut] for cut in ("TL", "BR"))
    branch = next(crop for crop in crops if first.minimal[0] not in crop.children().values())
    plan = resume(make_strategy(name, SMALL), replace(first.evidence, extended=frozenset([branch])))
    assert [result.stimulus for result in plan.results[:1]] == first.minimal
    assert plan.results[1].stimulus in branch.children().values()


@both
def test_confirmation_is_a_fresh_panel_on_the_result_and_each_child(name):
    result = simulate(SMALL, sharp, name, confirm=True)
    [found] = result.plan.results
    assert found.confirmation == "confirmed"
    assert result.asked - result.unconfirmed.asked == 8 * 30
    for member in (found.stimulus, *found.stimulus.children().values()):
        assert member in result.plan.nodes and result.evidence.panel(member).answered == 30


def test_a_refuted_result_gives_way_to_the_next():
    first = simulate(SMALL, sharp)
    [wrong] = first.minimal
    lucky = wrong.children()["TL"]
    evidence = replace(first.evidence, confirming=frozenset([wrong]))
    plan = resume(make_strategy("adaptive", SMALL), evidence, lambda s: sharp(s) or s == lucky)
    assert plan.confirmations == {wrong: "refuted"}
    assert [result.stimulus for result in plan.results] == [lucky]


def test_a_result_that_is_narrowly_refuted_is_not_found_again():
    first = simulate(SMALL, sharp)
    [refuted] = first.minimal
    panels = {child: Tally(0, 30) for child in refuted.children().values()}
    panels[refuted] = Tally(15, 15)  # With the search's own answers, it is still above one half.
    evidence = replace(first.evidence, confirming=frozenset([refuted]), panels=panels)
    [result] = resume(make_strategy("adaptive", SMALL), evidence).results
    assert result.stimulus != refuted and is_minimal(result.stimulus)


def test_the_next_result_is_no_parent_of_the_child_that_refuted_the_last():
    def unblurred(stimulus):
        return sharp(stimulus) and stimulus.pitch < 1.1

    first = simulate(SMALL, unblurred)
    [refuted] = first.minimal
    lucky = refuted.children()["TL"]
    panels = {child: Tally(0, 30) for child in refuted.children().values()}
    panels |= {refuted: Tally(30, 0), lucky: Tally(16, 14)}
    evidence = replace(first.evidence, confirming=frozenset([refuted]), panels=panels)
    [result] = resume(make_strategy("adaptive", SMALL), evidence, unblurred).results
    assert lucky not in result.stimulus.children().values()


def test_a_refuted_result_of_the_paper_strategy_is_no_longer_shown_as_likely():
    first = simulate(SMALL, sharp, "paper")
    [wrong] = first.minimal
    lucky = wrong.children()["TL"]
    evidence = replace(first.evidence, confirming=frozenset([wrong]))
    plan = resume(make_strategy("paper", SMALL), evidence, lambda s: sharp(s) or s == lucky)
    [result] = plan.results
    assert (result.confirmation, result.probability) == ("refuted", pytest.approx(0.5))  # 30 of 60
    assert (plan.nodes[wrong].state, plan.nodes[lucky].state) == ("recognised", "recognised")


@both
def test_a_changed_verdict_reopens_the_search(name):
    done = simulate(SMALL, sharp, name)
    child = done.minimal[0].children()["scale"]
    regraded = {**done.evidence.tallies, child: Tally(right=done.evidence.tally(child).asked + 9)}
    plan = make_strategy(name, SMALL).plan(Evidence(regraded))
    assert (plan.status, plan.results) == ("running", [])


def test_a_grader_who_never_comes_changes_no_choice_and_no_result_is_given():
    strategy, crowd = make_strategy("adaptive", ROOT), make_crowd("steep", ROOT, seed=1)
    graded, waiting = Evidence(), Evidence()
    while assignment := strategy.plan(graded).next:
        assert strategy.plan(waiting).next == assignment
        right = crowd(assignment.stimulus)
        graded = graded.adding(assignment.stimulus, Tally(right, wrong=not right))
        waiting = waiting.adding(assignment.stimulus, Tally(right, ungraded=not right))
    plan = strategy.plan(waiting)
    assert (plan.status, plan.results, plan.places) == ("waiting", [], {})
    assert "unrecognised" not in {node.state for node in plan.nodes.values()}
    assert strategy.plan(graded).status == "done"


def test_a_result_is_reported_with_lower_odds_than_the_model_stopped_at(monkeypatch):
    stated = simulate(SMALL, sharp)
    monkeypatch.setattr(adaptive, "MODESTY", 1)
    raw = simulate(SMALL, sharp)
    assert raw.evidence == stated.evidence
    low, high = (1 / (1 / run.plan.results[0].probability - 1) for run in (stated, raw))
    assert low / high == pytest.approx(0.7)


def test_right_answers_that_wait_count_at_the_graders_rate():
    strategy = make_strategy("adaptive", ROOT)
    evidence = Evidence({ROOT: Tally(ungraded=30)})
    assert strategy.plan(evidence).status == "waiting"
    assert strategy.plan(replace(evidence, queue_right=0.9)).next.stimulus != ROOT


def test_the_plan_does_not_depend_on_the_order_of_the_tallies():
    done = simulate(ROOT, make_crowd("uneven", ROOT, seed=2))
    backwards = Evidence(dict(reversed(done.evidence.tallies.items())))
    plan = make_strategy("adaptive", ROOT).plan(backwards)
    assert (plan, plan.nodes) == (done.plan, done.plan.nodes)


def test_an_adaptive_search_waits_while_too_many_are_in_flight():
    strategy = make_strategy("adaptive", ROOT)
    plans = [strategy.plan(Evidence({ROOT: Tally(in_flight=n)})) for n in (0, 4, 12, 30)]
    assert [plan.status for plan in plans] == ["running", "running", "running", "waiting"]


@pytest.mark.parametrize("threshold", [0.25, 0.75])
def test_the_threshold_is_a_setting(threshold):
    chance = random.Random(3)
    rates = {20: 0.98, 17: 0.5, 16: 0.5}
    result = simulate(
        SMALL,
        lambda s: len(s.frames) == 2 and chance.random() < rates.get(s.side, 0.02),
        settings=Settings(threshold=threshold),
    )
    assert (result.minimal == [SMALL]) == (threshold == 0.75)
    assert len(result.minimal) == 1


def test_the_adaptive_strategy_needs_a_fifth_of_the_answers():
    asked = {
        name: sum(
            simulate(ROOT, make_crowd("uneven", ROOT, s), name, seed=s).asked for s in range(4)
        )
        for name in ("adaptive", "paper")
    }
    assert asked["paper"] > 5 * asked["adaptive"]


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="adaptive or paper"):
        simulate(ROOT, sharp, "greedy")
    with pytest.raises(InputError, match="between 0 and 1"):
        Settings(threshold=50)
    with pytest.raises(LimitError, match="more than 100 answers"):
        simulate(ROOT, sharp, "paper", limit=100)
