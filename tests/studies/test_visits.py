import json
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator_app.models.grading import Phrase
from annotator_app.models.searches import Node
from annotator_app.models.visits import Exposure, Participant, Response, Visit
from annotator_app.selectors.studies import demand
from annotator_app.services.studies.studies import update_study
from annotator_app.services.studies.trials import free_lapsed_places
from annotator_app.services.studies.visits import open_visit, visit_path
from tests.support.factories import api_for, member
from tests.support.participants import SimulatedParticipant, frames_of, reply_to
from tests.support.studies import RIGHT, UNCLEAR, arrival, link_of, live_study, node_on_screen


@pytest.fixture
def make_study(project, run_jobs):
    def make(*args, **settings):
        study = live_study(project, *args, **settings)
        run_jobs()
        return study

    return make


def tally():
    return Node.objects.get(depth=0).tally


def let_places_lapse():
    Exposure.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    free_lapsed_places()


def test_a_visit_has_practice_a_catch_and_one_stimulus_of_each_type(make_study):
    study = make_study(["Rowing", "rowing!", "Mopping"], practice_trials=1, catch_trials=1)
    person, steps = SimulatedParticipant(Client()).arrive(link_of(study)), []
    while person.step["type"] != "done":
        steps.append(person.step)
        person.go_on()
    assert [step["type"] for step in steps] == ["instructions", *["trial"] * 4]
    assert "example" in steps[1]
    assert sum(step.get("form") == "choose" for step in steps) == 1
    assert sorted(Exposure.objects.values_list("action_type__key", flat=True)) == [
        "mopping",
        "rowing",
    ]
    assert person.arrive(link_of(study)).step["code"] == Visit.objects.get().completion_code


def test_action_types_come_in_random_order(make_study):
    study = make_study(["Rowing", "Mopping"], panel=30)
    first = {node_on_screen(arrival(study)).search.action_type.key for _ in range(22)}
    assert first == {"rowing", "mopping"}


def test_nothing_sent_gives_the_answer_away(make_study):
    person = arrival(make_study())
    page = Client().get(person.path)
    assert not page.cookies
    assert "frame-ancestors *" in page["Content-Security-Policy"]
    assert person.step.keys() == {"turn", "type", "form", "stimulus"}
    assert person.step["stimulus"].keys() == {"sheet", "count", "hz"}
    assert frames_of(person.step).shape == (2, 100, 100)
    text = page.text.replace(person.step["stimulus"]["sheet"], "").lower()
    assert not any(word in text for word in ("rowing", "boat", "river", "pilot"))


def test_a_reload_shows_the_same_trial_and_a_repeat_counts_once(make_study):
    person = arrival(make_study())
    trial = person.step
    assert person.send({}).step == trial
    reply = reply_to(trial, person.answer)
    assert person.send(reply).step == person.send(reply).step
    assert (Exposure.objects.count(), Response.objects.count(), tally()) == (1, 1, (1, 0, 0, 0))


def test_nobody_sees_an_action_type_twice_even_in_another_study(make_study):
    person = arrival(make_study(["Playing violin"]))
    ending = person.arrive(link_of(make_study(["PlayingViolin"]))).finish()
    assert ending["nothing_shown"] and ending["code"]
    assert Exposure.objects.count() == 1


def test_workers_with_one_assignment_id_stay_apart(make_study):
    study = make_study()
    one, other, again = (
        open_visit(study=study, provider="mturk", worker_id=worker, assignment_id="X")
        for worker in ("A1", "A2", "A1")
    )
    assert one == again != other
    assert SimulatedParticipant(Client()).work(visit_path(one))["type"] == "done"


def test_somebody_who_leaves_frees_the_place_and_stays_exposed(make_study):
    study = make_study(panel=1)
    leaver, next_in_line = arrival(study), arrival(study)
    assert (next_in_line.step["type"], demand(study).people) == ("wait", 0)
    assert leaver.send({"turn": leaver.step["turn"], "leave": True}).step["type"] == "declined"
    assert next_in_line.send({}).step["type"] == "trial"
    assert Exposure.objects.count() == 2


def test_stopping_after_an_answer_still_earns_the_code(make_study):
    person = arrival(make_study(["Rowing", "Mopping"])).go_on()
    assert person.send({"turn": person.step["turn"], "leave": True}).step["code"]


def test_a_late_answer_is_kept_and_never_overfills_a_panel(make_study):
    study = make_study(panel=2)
    late, later = arrival(study), arrival(study)
    let_places_lapse()
    assert tally() == (0, 0, 0, 0)
    for person in (arrival(study), late, later):
        assert person.finish()["code"]
    assert tally() == (2, 0, 0, 0)
    assert list(Response.objects.order_by("pk").values_list("excluded", flat=True)) == [
        "",
        "",
        "surplus",
    ]


def test_the_first_to_arrive_waits_for_a_search_that_is_being_prepared(project, run_jobs):
    early = arrival(live_study(project))
    assert early.step["type"] == "wait"
    run_jobs()
    assert early.send({}).step["type"] == "trial"


def test_waiting_ends_with_a_code_and_they_may_come_back_under_the_same_code(make_study, api):
    study = make_study(panel=1)
    arrival(study)
    waiting = arrival(study)
    Visit.objects.update(waiting_since=timezone.now() - timedelta(minutes=5))
    first = waiting.send({}).step
    assert first["code"] and first["may_come_back"]
    assert waiting.arrive(link_of(study)).until_stimulus().step["type"] == "wait"
    redeemed = api.post(f"/api/v1/studies/{study.pk}/redeem/", {"code": first["code"]})
    assert redeemed.status_code == 200
    let_places_lapse()
    assert (waiting.finish()["code"], waiting.stored) == (first["code"], [RIGHT])
    assert waiting.arrive(link_of(study)).step["type"] == "done"


@pytest.mark.parametrize(("provider", "stage"), [("link", "consent"), ("prolific", "declined")])
def test_only_an_unpaid_visitor_may_think_again_after_declining(make_study, provider, stage):
    who = {"study": make_study(), "provider": provider, "worker_id": "abc"}
    person = SimulatedParticipant(Client()).resume(visit_path(open_visit(**who)))
    person.send({"turn": 0, "agree": False})
    assert open_visit(**who).stage == stage


def test_whoever_is_at_work_when_the_study_closes_may_finish(make_study, api):
    study = make_study(["Rowing", "Mopping"])
    person = arrival(study)
    api.post(f"/api/v1/studies/{study.pk}/close/")
    assert person.finish()["code"]
    assert Response.objects.filter(excluded="").count() == Exposure.objects.count() == 1
    newcomer = Client().post(link_of(study), {"browser_id": "b" * 20}, "application/json")
    assert newcomer.status_code == 409


@pytest.mark.parametrize(("attentive", "counted"), [(True, 6), (False, 0)])
def test_whoever_leaves_early_has_been_checked_already(make_study, attentive, counted):
    study = make_study(["Rowing", "Mopping"], catch_trials=1, panel=6)
    for _ in range(6):
        person = arrival(study, attentive=attentive).go_on()
        assert person.send({"turn": person.step["turn"], "leave": True}).step["code"]
    assert sum(node.answers for node in Node.objects.all()) == counted
    assert Response.objects.filter(excluded="catch").count() == 6 - counted


def test_a_later_catch_trial_can_take_answers_back(make_study):
    person = arrival(make_study(catch_trials=2)).go_on()
    assert tally() == (1, 0, 0, 0)
    person.attentive = False
    assert person.finish()["code"]
    assert (tally(), Response.objects.get().excluded) == ((0, 0, 0, 0), "catch")


def test_the_methods_give_the_trials_that_people_had(make_study, api):
    study = make_study(practice_trials=1, catch_trials=1)
    arrival(study).finish(), arrival(study).finish()
    update_study(study=study, practice_trials=0, catch_trials=2)
    arrival(study).finish()
    update_study(study=study, catch_trials=5)
    assert (
        "2 had 1 practice trial and 1 catch trial; 1 had 0 practice trials and 2 catch trials."
        in api.get(f"/api/v1/studies/{study.pk}/methods.txt").getvalue().decode()
    )


def test_an_answer_to_a_clip_that_played_wrongly_is_not_counted(make_study):
    person = arrival(make_study())
    reply = reply_to(person.step, person.answer)
    reply["playback"]["frame_times"] = [0, 1000, 2000, 3000]
    person.send(reply)
    assert (Response.objects.get().excluded, tally()) == ("playback", (0, 0, 0, 0))


def test_declining_shows_nothing(make_study):
    study = make_study()
    assert "voluntary" in Client().get(link_of(study)).text
    assert not Participant.objects.exists()
    update_study(study=study, consent="The board's wording")
    assert "The board" in Client().get(link_of(study)).text
    visit = open_visit(study=study, provider="prolific", worker_id="abc")
    person = SimulatedParticipant(Client()).resume(visit_path(visit))
    assert person.send({"turn": 0, "agree": False}).step["type"] == "declined"
    assert not Exposure.objects.exists()


def test_bad_replies_are_refused_and_lose_nothing(make_study):
    person = arrival(make_study())
    good = reply_to(person.step, person.answer)
    changes = [{"object": "x" * 201}, {"object": "\0"}, {"playback": 3}, {"turn": "x"}]
    bodies = [
        *(json.dumps(good | change) for change in changes),
        '{"turn": 2}',
        "[]",
        "{",
        " " * 20_000,
    ]
    for body in bodies:
        assert Client().post(f"{person.path}step/", body, "application/json").status_code in (
            400,
            413,
        )
    assert Client().post("/p/visit/guess/step/", "{}", "application/json").status_code == 404
    assert person.finish()["code"] and person.stored == [RIGHT]


def test_a_code_is_redeemed_once(make_study, api):
    study = make_study()
    code = arrival(study).finish()["code"]
    redeem = f"/api/v1/studies/{study.pk}/redeem/"
    answers = [api.post(redeem, {"code": typed}) for typed in (f" {code.lower()}", code, "NOPE")]
    assert [answer.status_code for answer in answers] == [200, 409, 400]


def test_erasure_leaves_only_what_keeps_them_from_seeing_the_type_again(make_study, api, project):
    study = make_study()
    person = arrival(study, UNCLEAR)
    erase, who = f"/api/v1/studies/{study.pk}/erase/", {"participant": person.finish()["code"]}
    assert api_for(member(project, "reviewer")).post(erase, who).status_code == 403
    assert api.post(erase, who).status_code == 204
    assert (Response.objects.count(), Phrase.objects.count(), tally()) == (0, 0, (0, 0, 0, 0))
    left = str([list(model.objects.values()) for model in (Participant, Visit, Exposure)])
    assert not any(trace in left for trace in (person.browser_id, who["participant"], "skiff"))
    assert Client().get(person.path).status_code == 404
    assert person.join(link_of(study))["nothing_shown"]


def test_exposures_outlive_their_project(make_study, project):
    arrival(make_study()).finish()
    project.delete()
    assert Exposure.objects.get().action_type.name == "Rowing"
    assert not Response.objects.exists()


def test_an_answer_takes_few_queries(make_study, django_assert_max_num_queries):
    person = arrival(make_study(["Rowing", "Mopping"]))
    with django_assert_max_num_queries(22):
        person.go_on()
