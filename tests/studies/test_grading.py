import random
import threading

import pytest
from django.db import connection, transaction

from annotator_app.models.grading import Phrase
from annotator_app.models.searches import Node
from annotator_app.models.visits import Response
from annotator_app.selectors.studies import demand
from annotator_app.services.studies import grading
from annotator_app.services.studies.grading import grade_phrase
from annotator_app.services.studies.nodes import recounting
from tests.support.factories import api_for, member
from tests.support.studies import RIGHT, UNCLEAR, WORDS, answer_all, arrival, live_study
from worker_tasks.runner import run_one


def queue(api, study, name="waiting"):
    return api.get(f"/api/v1/studies/{study.pk}/phrases/?queue={name}").json()["results"]


def grade(api, phrase, right, **more):
    answer = api.post(f"/api/v1/phrases/{phrase['id']}/grades/", {"right": right, **more})
    assert answer.status_code == 204


def root(api, study):
    return api.get(f"/api/v1/searches/{study.searches.get().pk}/tree/").json()["nodes"][0]


def test_identical_answers_are_judged_once_blind_and_remembered(project, run_jobs, api):
    study = live_study(project)
    run_jobs()
    for says in (RIGHT, UNCLEAR, ("Skiff ", "SCULLING.")):
        arrival(study, says).go_on()
    run_jobs()
    assert (root(api, study)["state"], root(api, study)["rate"]) == ("open", None)
    assert demand(study).held_by_grading
    [phrase] = queue(api, study)
    assert " ".join(phrase) == "id text rubric action_type part words verdict by_grader"
    grade(api, phrase, True)
    run_jobs()
    assert (root(api, study)["state"], demand(study).people) == ("recognised", 21)

    later = live_study(project)
    run_jobs()
    arrival(later, UNCLEAR).go_on()
    assert (queue(api, later), root(api, later)["right"]) == ([], 1)

    grade(api, phrase, False)
    run_jobs()
    assert study.searches.get().outcome == "root_unrecognised"
    assert (root(api, study)["wrong"], root(api, later)["wrong"], demand(study).people) == (2, 1, 0)
    assert len(api.get(f"/api/v1/searches/{study.searches.get().pk}/tree/").json()["nodes"]) == 1


def test_a_node_is_decided_when_its_ungraded_answers_cannot_matter(project, run_jobs, api):
    study = live_study(project)
    run_jobs()
    for says in (RIGHT, RIGHT, UNCLEAR):
        arrival(study, says).go_on()
    run_jobs()
    assert (root(api, study)["state"], root(api, study)["rate"]) == ("recognised", None)


def test_new_words_judge_waiting_answers_but_overrule_no_grader(project, run_jobs, api):
    study = live_study(project)
    run_jobs()
    for says in (("canoe", "rowing"), ("canoes", "rowing")):
        arrival(study, says).go_on()
    first, _ = queue(api, study)
    grade(api, first, False)
    api.put(f"/api/v1/rubrics/{first['rubric']}/words/", WORDS | {"objects": "boat, canoe"})
    run_jobs()
    assert Node.objects.get().tally == (1, 1, 0, 0)


@pytest.fixture
def address(project, run_jobs):
    """Of the words of a search in which two answers wait for a grader."""
    study = live_study(project)
    run_jobs()
    for says in (("canoe", "rowing"), ("skiff", "rowing")):
        arrival(study, says).go_on()
    run_jobs()
    return f"/api/v1/rubrics/{Phrase.objects.first().rubric_id}/words/"


def test_cancelling_halfway_brings_the_old_words_and_verdicts_back(
    project, run_jobs, api, monkeypatch, address
):
    words = api.get(address).json()
    job = api.put(address, WORDS | {"objects": "canoe, skiff"}).json()["id"]
    store, tallies = grading._store_verdicts, []

    def store_and_cancel(verdicts):
        store(verdicts)
        tallies.append(Node.objects.get().tally)
        api.post(f"/api/v1/jobs/{job}/cancel/")

    monkeypatch.setattr(grading, "_store_verdicts", store_and_cancel)
    monkeypatch.setattr(grading, "_BATCH", 1)
    monkeypatch.setattr("worker_tasks.runner.REPORT_SECONDS", 0)
    run_jobs()
    assert tallies == [(1, 0, 1, 0), (0, 0, 2, 0)]
    assert api.get(address).json() == words


def test_cancelling_the_way_back_too_leaves_every_answer_under_one_rule(
    project, run_jobs, api, monkeypatch, address
):
    api.put(address, WORDS | {"objects": "canoe, skiff"})
    unfinished, store = project.jobs.filter(ended_at=None), grading._store_verdicts
    first = unfinished.get()

    def store_and_cancel(verdicts):
        store(verdicts)
        api.post(f"/api/v1/jobs/{first.pk}/cancel/")

    monkeypatch.setattr(grading, "_store_verdicts", store_and_cancel)
    monkeypatch.setattr(grading, "_BATCH", 1)
    monkeypatch.setattr("worker_tasks.runner.REPORT_SECONDS", 0)
    run_one(unfinished)
    api.post(f"/api/v1/jobs/{unfinished.get().pk}/cancel/")
    run_jobs()
    assert Node.objects.get().tally == (0, 0, 2, 0)


def test_an_old_job_that_is_tried_again_takes_no_later_words_back(project, run_jobs, api):
    live_study(project)
    address = f"/api/v1/rubrics/{project.rubrics.get().pk}/words/"
    job = api.put(address, WORDS | {"objects": "canoe"}).json()["id"]
    api.post(f"/api/v1/jobs/{job}/cancel/")
    run_jobs()
    api.put(address, WORDS | {"objects": "skiff"})
    run_jobs()
    for verb in ("retry", "cancel"):
        api.post(f"/api/v1/jobs/{job}/{verb}/")
    run_jobs()
    assert api.get(address).json()["objects"] == ["skiff"]


def test_two_graders_give_an_agreement_figure(project, run_jobs, api):
    study, second = live_study(project, panel=4), api_for(member(project, "annotator", "second"))
    run_jobs()
    for thing in ("skiff", "scull", "tree", "house"):
        arrival(study, (thing, "rowing")).go_on()
    for phrase, right in zip(queue(api, study), (True, True, False, False), strict=True):
        grade(api, phrase, right)
    assert queue(api, study, "second") == []
    for phrase, right in zip(
        queue(second, study, "second"), (True, False, False, False), strict=True
    ):
        assert "verdict" not in phrase
        grade(second, phrase, right, blind=True)
    assert Node.objects.get().tally == (2, 2, 0, 0)
    [disputed] = queue(api, study, "disputed")
    grade(api, disputed, False)
    assert queue(api, study, "disputed") == []
    [pair] = api.get(f"/api/v1/studies/{study.pk}/grader-agreement/").json()["pairs"]
    assert (pair["answers"], pair["share"], pair["kappa"]) == (4, 0.75, 0.5)


def test_of_two_graders_in_one_queue_the_second_overrules_nobody(project, run_jobs, api):
    study, second = live_study(project), api_for(member(project, "annotator", "second"))
    run_jobs()
    arrival(study, UNCLEAR).go_on()
    [phrase] = queue(api, study)
    grade(api, phrase, False, blind=True)
    grade(api, phrase, True, blind=True)  # Their own slip, put right.
    grade(second, phrase, False, blind=True)
    assert Node.objects.get().tally == (1, 0, 0, 0)
    assert [disputed["id"] for disputed in queue(api, study, "disputed")] == [phrase["id"]]
    [pair] = api.get(f"/api/v1/studies/{study.pk}/grader-agreement/").json()["pairs"]
    assert (pair["answers"], pair["share"]) == (1, 0)


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_an_answer_that_is_excluded_while_it_is_graded_leaves_no_count(project, run_jobs, owner):
    study = live_study(project)
    run_jobs()
    arrival(study, UNCLEAR).go_on()

    def grade_it():
        grade_phrase(phrase=Phrase.objects.get(), grader=owner, right=False)
        connection.close()

    grader = threading.Thread(target=grade_it)
    with transaction.atomic(), recounting(Response.objects.all()):
        grader.start()
        grader.join(0.5)  # It finishes here, unless it is made to wait.
        Response.objects.update(excluded="catch")
    grader.join()
    assert Node.objects.get().tally == (0, 0, 0, 0)


@pytest.mark.parametrize("strategy", ["paper", "adaptive"])
def test_a_slow_grader_changes_no_rate_and_no_choice_of_node(project, run_jobs, api, strategy):
    """Right answers match at once and wrong ones wait. The same people come in both runs."""

    def run(action_type, slow):
        study = live_study(project, [action_type], side=10, strategy=strategy, panel=2, at_once=1)

        def says(node):
            draw = random.Random(f"{node.key} {node.answers}").random()
            if draw < (0.95 if node.side >= 8 and len(node.frames) == 2 else 0.05):
                return RIGHT
            return (f"thing {node.pk} {node.answers}", "moving") if slow else ("dog", "moving")

        answer_all(study, run_jobs, says)
        while waiting := queue(api, study):
            nodes = api.get(f"/api/v1/searches/{study.searches.get().pk}/tree/").json()["nodes"]
            assert all(node["rate"] is None for node in nodes if node["ungraded"])
            for phrase in waiting:
                grade(api, phrase, False)
            answer_all(study, run_jobs, says)
        nodes = study.searches.get().nodes.exclude(state="")
        return set(nodes.values_list("key", "right", "wrong", "state", "result"))

    at_once = run("Rowing", slow=False)
    assert run("Sculling", slow=True) == at_once
    assert len(at_once) > 8 and Phrase.objects.filter(by_grader=True).count() > 10
