"""A member's preview: the participants' steps, with nothing stored."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator_app.models.users import User
from annotator_app.services.crowds.recruiting import set_terms
from annotator_app.services.studies.studies import create_study
from annotator_app.services.workspace.projects import create_project
from tests.support.participants import ENDINGS, SimulatedParticipant, is_stimulus, reply_to
from tests.support.studies import RIGHT, add_search, link_of, live_study


def ask(api, study, body=None, status=200):
    response = api.post(f"/api/v1/studies/{study.pk}/preview/", body or {}, format="json")
    assert response.status_code == status, response.content
    return response.json()


def walk(api, study, attentive=True):
    steps = [ask(api, study)]
    while (step := steps[-1])["type"] not in ENDINGS:
        reply = reply_to(step, lambda frames: RIGHT, attentive)
        steps.append(ask(api, study, reply | {"state": step["state"]}))
    return steps


def name_of(step):
    if step["type"] != "trial":
        return step["type"]
    return "stimulus" if is_stimulus(step) else "practice" if "example" in step else "catch"


@pytest.mark.parametrize("attentive", [True, False])
def test_a_draft_shows_every_search_and_writes_nothing(api, project, run_jobs, attentive):
    study = create_study(project=project, name="Draft")
    for x in (0, 30):
        add_search(study, "Rowing", x=x)
    run_jobs()
    ask(api, study)  # The token notes its first use.
    with CaptureQueriesContext(connection) as queries:
        steps = walk(api, study, attentive)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert [name_of(step) for step in steps] == [
        *("consent", "instructions", "practice", "catch", "stimulus", "stimulus", "done")
    ]
    assert steps[4]["stimulus"] != steps[5]["stimulus"]
    assert (steps[-1]["text"], steps[-1]["code"]) == (study.debrief, "PREVIEW")


def test_the_steps_are_those_that_a_participant_gets(api, project, run_jobs):
    study = live_study(project)
    run_jobs()
    _, *previewed, _ = walk(api, study)
    person = SimulatedParticipant(Client()).arrive(link_of(study))
    real = [person.step, person.go_on().step]
    assert [{**step, "state": ""} for step in previewed] == [{**s, "state": ""} for s in real]


def test_declining_stopping_and_a_deleted_search_end_it(api, project, run_jobs):
    study = live_study(project, ["Rowing", "Mopping"])
    run_jobs()
    consent, _, first, second, _ = walk(api, study)

    def after(step, **reply):
        return ask(api, study, {"state": step["state"], "turn": step["turn"], **reply})["type"]

    assert after(consent, agree=False) == after(first, leave=True) == "declined"
    assert after(second, leave=True) == "done"
    study.searches.latest("pk").delete()
    assert after(second, turn=-1) == "done"


def test_a_state_serves_its_own_study_only(api, project):
    one, other = (create_study(project=project, name=name) for name in "AB")
    for state in (ask(api, one)["state"], "nonsense"):
        assert "not from a preview" in ask(api, other, {"state": state}, 400)["error"]["message"]


def test_the_links_take_a_member_to_the_preview_and_nobody_else(client, project, owner):
    study = live_study(project)
    links = link_of(study), f"/crowd/{set_terms(study=study).key}/?id=7"
    client.force_login(owner)
    assert {client.get(link).url for link in links} == {f"/studies/{study.pk}/preview/?by=link"}

    neighbour = User.objects.create(username="neighbour")
    create_project(name="Next door", user=neighbour)
    client.force_login(neighbour)
    assert [client.get(link).status_code for link in links] == [200, 200]
    assert client.get(f"/studies/{study.pk}/preview/").status_code == 404
    assert [Client().get(link).status_code for link in links] == [200, 200]
