"""Refusals that last, providers that change their minds, and workers who come back."""

import pytest
from django.core.management import CommandError, call_command

from annotator_app.core.errors import ConflictError
from annotator_app.models.batches import Attempt
from annotator_app.models.recruiting import Campaign
from annotator_app.recruiters.base import RefusedError
from annotator_app.recruiters.prolific import ProlificRecruiter
from annotator_app.services.crowds.batches import create_batch
from annotator_app.services.crowds.steering import steer
from annotator_app.services.studies.studies import set_study_status
from annotator_app.services.studies.visits import open_visit
from annotator_app.services.workspace.bin import move_to_bin
from tests.support.crowds import Person, labelled_video, recognition_study
from tests.support.videos import ready_video


@pytest.fixture
def provider():
    return "prolific"


def raising(error):
    def call(*args, **kwargs):
        raise error

    return call


def test_refused_rejections_hold_up_nobody_and_are_asked_about_again(lab, monkeypatch):
    study = lab.launch(recognition_study(lab.project), wave_size=4)
    for number in (1, 2, 3):
        lab.fake.submit(lab.person(number).work)
    lab.wait()
    for row in lab.get(study, "submissions/?to_review=true")["results"]:
        verdict = {"decision": "reject", "message": "No work arrived. " * 8}
        lab.call("post", f"submissions/{row['id']}/decide/", verdict)
    honest = lab.served(4)
    monkeypatch.setattr(ProlificRecruiter, "reject", raising(RefusedError("Too many rejections.")))
    lab.wait()
    assert lab.paid_to(honest) == [("reward", 40)]
    assert len(lab.get(study, "submissions/?to_review=true")["results"]) == 3


def test_a_study_that_is_being_published_is_not_reported_as_stopped(lab):
    lab.fake.delay = 600
    lab.launch(recognition_study(lab.project), turns=1)
    with pytest.raises(CommandError, match="still publishing"):
        call_command("stop_recruiting")


def test_a_turn_that_breaks_is_shown_to_the_researcher(lab, study, monkeypatch):
    monkeypatch.setattr(ProlificRecruiter, "read", raising(KeyError("status")))
    with pytest.raises(KeyError):
        steer(Campaign.objects.get().pk)
    assert "keeps trying" in lab.get(study)["problem"]


def test_failed_gold_still_counts_against_a_worker_who_comes_back(project, client):
    ready_video(project, "a"), ready_video(project, "b")
    gold = labelled_video(project, "gold")
    batch = create_batch(project=project, name="B", gold_videos=[gold.pk], tasks_per_visit=1)
    set_study_status(study=batch.study, status="live")
    for place in "AB":
        visit = open_visit(study=batch.study, provider="mturk", worker_id="A1", assignment_id=place)
        Person(client, token=visit.token, is_careful=False).finish()
    assert [row.state for row in Attempt.objects.filter(task__role="work")] == ["doubted"] * 2


def test_a_project_stays_out_of_the_bin_while_a_paid_person_is_at_work(lab, study):
    person = lab.person(1).arrive()
    set_study_status(study=study, status="closed")
    lab.wait()
    with pytest.raises(ConflictError, match="owed"):
        move_to_bin(row=lab.project)
    person.finish().hand_in()
    lab.wait(turns=3)
    move_to_bin(row=lab.project)
    assert lab.paid_to(person) == [("reward", 40)]
