"""Annotation batches, from cutting tasks to the review queue."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator_app.core.errors import ConflictError
from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Attempt, Batch
from annotator_app.selectors.annotations import accepted_in, labelling_of
from annotator_app.selectors.batches import demand
from annotator_app.services.crowds.attempts import (
    current_attempt,
    edit_attempt,
    judge_abandoned_visits,
)
from annotator_app.services.studies.participants import erase_participant
from annotator_app.services.studies.visits import open_visit
from tests.support.clips import read_number
from tests.support.crowds import Person, labelled_video
from tests.support.videos import ready_video


@pytest.fixture
def make_batch(api, project):
    def make(status=201, **settings):
        body = {"name": "B", "without_gold": not accepted_in(project).exists()} | settings
        response = api.post(f"/api/v1/projects/{project.pk}/batches/", body)
        assert response.status_code == status, response.content
        if status != 201:
            return response.json()["error"]["message"]
        api.post(f"/api/v1/studies/{response.json()['study']}/open/")
        return Batch.objects.get(pk=response.json()["id"])

    return make


@pytest.fixture
def worker(client):
    def at_work(batch, name, is_careful=True):
        visit = open_visit(study=batch.study, provider="link", worker_id=name)
        return Person(client, token=visit.token, is_careful=is_careful).finish(steps=2)

    return at_work


def submitted():
    return list(Annotation.objects.filter(author_kind="crowd", status="submitted").order_by("pk"))


def test_outlines_reach_review_with_scores_and_failed_gold_is_replaced(
    project, make_batch, worker, run_jobs, api
):
    video, gold = ready_video(project), labelled_video(project, "gold")
    batch = make_batch(gold_videos=[gold.pk], redundancy=2, frames={video.pk: [5, 40]})
    worker(batch, "ann").finish()
    assert worker(batch, "bob", is_careful=False).finish().visit.stage == "done"
    run_jobs()
    assert (submitted(), demand(batch.study).people) == ([], 1)
    worker(batch, "cy").finish()
    run_jobs()

    good, bad = {"agreement": 1, "gold": 1}, {"agreement": 0, "gold": 0}
    assert [annotation.scores for annotation in submitted()] == [good, good, bad]
    assert {(a.video, tuple(a.labelled_frames)) for a in submitted()} == {(video, (5, 40))}
    assert [annotation.video for annotation in accepted_in(project)] == [gold]
    assert Annotation.objects.count() == 4
    assert api.get(f"/api/v1/batches/{batch.pk}/").json()["status"] == "closed"


def test_segments_by_different_workers_are_stitched_into_one_track(
    project, make_batch, worker, run_jobs
):
    ready_video(project)
    cuts = {"segment_frames": 24, "overlap_frames": 6}
    batch = make_batch(mode="tracks", redundancy=1, tasks_per_visit=1, **cuts)
    for name in "abc":
        worker(batch, name).finish()
    run_jobs()
    [annotation] = submitted()
    [track] = labelling_of(annotation).tracks
    assert track.visible_ranges(60) == [(0, 59)]
    assert [(span.start, span.end) for span in track.actions] == [(0, 59)]
    assert annotation.author_name.count("P-") == 3


def test_a_token_reaches_only_the_frames_of_the_task_in_hand(project, make_batch, worker, client):
    video = ready_video(project)
    batch = make_batch(mode="tracks", segment_frames=24, overlap_frames=6)
    person = worker(batch, "ann")
    first = person.task()["urls"]
    person.do_task()
    config = person.task()
    urls, frame = config["urls"], config["urls"]["frame"].format
    assert config["frames"] == [18, 41]
    assert read_number(client.get(frame(n=18)).content) == 18
    beyond = [frame(n=17), frame(n=42), f"{urls['frames']}?start=17&count=2", first["edits"]]
    beyond += [first["frame"].format(n=0), frame(n=40).replace("/2/", "/3/")]
    assert {client.get(url).status_code for url in beyond} == {404}
    assert client.get(f"{urls['frames']}?start=40&count=9").content.count(b"\xff\xd8\xff") == 2
    op = {"op": "track", "id": 1, "actor": "dog", "boxes": [{"frame": 50, "xyxy": [1, 1, 9, 9]}]}
    assert person.post(urls["edits"], {"id": "x", "version": 0, "ops": [op]}).status_code == 400
    assert client.get(f"/api/v1/videos/{video.pk}/frames/20/").status_code == 401


def test_gold_looks_like_any_task_and_only_practice_gives_feedback(
    project, make_batch, worker, client
):
    ready_video(project)
    gold, practice = (labelled_video(project, name) for name in ("gold-clip", "practice-clip"))
    person = worker(make_batch(gold_videos=[gold.pk], practice_video=practice.pk), "ann")
    assert person.task()["title"] == "Practice"
    assert "100%" in client.get(person.do_task()).text
    for number in (1, 2):
        config = person.task()
        assert config["title"] == f"Task {number} of 2"
        assert "gold" not in client.get(f"/crowd/work/{person.token}/").text
        assert client.get(config["urls"]["edits"]).json()["tracks"] == []
        assert person.do_task() == f"/crowd/work/{person.token}/"
    assert person.post(config["urls"]["submit"]).status_code == 200
    assert person.visit.stage == "done"


def test_a_frame_that_failed_to_load_is_recorded(project, make_batch, worker, client, owner):
    ready_video(project)
    person = worker(batch := make_batch(), "ann")
    person.post(person.task()["urls"]["frame_failed"], {"frame": 3})
    person.finish()
    client.force_login(owner)
    [row] = client.get(f"/batches/{batch.pk}/").context["workers"]
    assert (row["tasks"], row["failures"]) == (1, 1)


def test_an_empty_frame_cannot_be_handed_in_by_accident(project, make_batch, worker):
    ready_video(project)
    person = worker(make_batch(), "ann")
    response = person.post(person.task()["urls"]["submit"])
    assert "Frame 15 has no outline" in response.json()["error"]["message"]


def test_someone_who_leaves_frees_their_tasks_and_their_work_is_kept(
    project, make_batch, worker, run_jobs
):
    for name in "ab":
        ready_video(project, name)
    batch = make_batch(redundancy=1)
    worker(batch, "ann").do_task()
    assert worker(batch, "bob").task() is None
    Attempt.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    judge_abandoned_visits()
    run_jobs()
    assert ([a.video.name for a in submitted()], demand(batch.study).people) == (["a"], 1)


def test_gold_and_practice_are_chosen_unless_there_is_nothing_to_choose(project, make_batch):
    ready_video(project)
    labelled_video(project, "boxes alone", boxes=True)
    assert "go without gold" in make_batch(400)
    suitable = {labelled_video(project, name).pk for name in "abc"}
    answered = make_batch().tasks.exclude(answer=None).order_by("role")
    assert [task.role for task in answered] == ["gold", "gold", "practice"]
    assert {task.video_id for task in answered} == suitable


def test_the_owner_is_told_which_other_videos_workers_will_see(
    project, make_batch, api, client, owner
):
    ready_video(project)
    private = labelled_video(project, "private")
    batch = make_batch()
    told = api.get(f"/api/v1/batches/{batch.pk}/").json()["answered_videos"]
    assert told == [{"video": private.pk, "name": "private", "role": "gold"}]
    client.force_login(owner)
    assert "Workers also see “private” (gold)." in client.get(f"/batches/{batch.pk}/").text


@pytest.mark.parametrize("again", [False, True], ids=["same visit", "new visit"])
def test_work_counts_only_once_its_worker_has_passed_gold(
    project, make_batch, worker, client, monkeypatch, again
):
    monkeypatch.setattr("secrets.randbelow", lambda count: count - 1)  # Gold comes last.
    ready_video(project, "a"), ready_video(project, "b"), labelled_video(project, "gold")
    batch = make_batch(redundancy=1, tasks_per_visit=1)
    (person := worker(batch, "ann")).do_task()
    Attempt.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    judge_abandoned_visits()
    assert (Attempt.objects.get(task__role="work").state, demand(batch.study).people) == (
        "doubted",
        2,
    )
    if again:
        visit = open_visit(study=batch.study, provider="link", worker_id="ann", assignment_id="2")
        person = Person(client, token=visit.token)
    person.finish()
    assert (Attempt.objects.get(state="counted").gold_score, demand(batch.study).people) == (1, 1)


def test_unfinished_videos_can_be_sent_to_review_once(project, make_batch, worker, run_jobs, api):
    ready_video(project)
    batch = make_batch(mode="tracks", segment_frames=40, tasks_per_visit=1)
    worker(batch, "ann").finish()
    for _ in range(2):
        api.post(f"/api/v1/batches/{batch.pk}/deliver/")
        run_jobs()
    assert [annotation.scores for annotation in submitted()] == [{"coverage": 0.5}]


def test_erasing_a_worker_gives_their_undelivered_task_to_another(project, make_batch, worker):
    ready_video(project)
    batch = make_batch(redundancy=2)
    erase_participant(participant=worker(batch, "ann").finish().visit.participant)
    assert (Attempt.objects.count(), demand(batch.study).people) == (0, 2)


def test_a_batch_that_cannot_work_is_refused_with_the_cause(project, make_batch):
    assert "no video to label" in make_batch(400)
    video, outlined = ready_video(project), labelled_video(project, "outlined")
    assert "accepted outlines" in make_batch(400, videos=[outlined.pk], gold_videos=[video.pk])
    assert "accepted tracks" in make_batch(400, mode="tracks", gold_videos=[outlined.pk])
    assert "frame 60 is not in the video" in make_batch(400, frames={video.pk: [60]})
    assert "not to be outlined" in make_batch(400, frames={outlined.pk: [5]})
    assert "id 999" in make_batch(400, videos=[999])
    assert not project.studies.exists()


def test_an_edit_that_is_overtaken_by_the_hand_in_is_refused(project, make_batch, worker):
    ready_video(project)
    person = worker(make_batch(), "ann")
    person.task()
    attempt = current_attempt(person.visit)
    person.do_task()
    with pytest.raises(ConflictError, match="deleted"):
        edit_attempt(attempt=attempt, edit={"id": "late", "version": 1, "ops": []})
