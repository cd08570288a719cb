import pytest

from annotator_app import storage
from annotator_app.models.videos import Video
from annotator_app.models.visits import Participant
from annotator_app.services.crowds.batches import create_batch
from tests.support.factories import annotate, track, video_row
from tests.support.videos import ready_video


@pytest.fixture
def base(project):
    return f"/api/v1/projects/{project.pk}"


def without(taxonomy, actor):
    return taxonomy | {
        "actors": [name for name in taxonomy["actors"] if name != actor],
        "pairs": [pair for pair in taxonomy["pairs"] if pair["actor"] != actor],
    }


def test_labels_follow_a_renaming(api, project, base):
    video = video_row(project)
    annotation = annotate(video, [track("dog", "running")])
    text = api.get(f"{base}/taxonomy/").content.decode()
    renamed = text.replace('"dog"', '"hound"').replace('"running"', '"racing"')
    body = (
        renamed[:-1] + ',"renamed_actors":{"dog":"hound"},"renamed_actions":{"running":"racing"}}'
    )
    assert api.put(f"{base}/taxonomy/", body, content_type="application/json").status_code == 200
    [found] = api.get(f"/api/v1/annotations/{annotation.pk}/").json()["tracks"]
    assert (found["actor"], found["actions"][0]["action"]) == ("hound", "racing")
    video.refresh_from_db()
    assert (video.primary_actor, video.primary_action) == ("hound", "racing")


def test_a_label_in_finished_work_cannot_be_removed_and_a_draft_keeps_one(
    api, owner, project, base
):
    annotate(video_row(project), [track("dog")])
    draft = annotate(video_row(project), [track("cat")], status="draft", user=owner)
    taxonomy = api.get(f"{base}/taxonomy/").json()
    refused = api.put(f"{base}/taxonomy/", without(taxonomy, "dog"))
    assert (refused.status_code, refused.json()["error"]["details"]) == (
        409,
        {"in_use": {"dog": 1}},
    )
    assert api.put(f"{base}/taxonomy/", without(taxonomy, "cat")).status_code == 200
    assert draft.tracks.get().actor == "cat"
    assert api.post(f"/api/v1/annotations/{draft.pk}/submit/").status_code == 400


def test_statistics_count_accepted_labels(api, project, base):
    annotate(video_row(project), [track("dog"), track("dog"), track("cat")])
    annotate(video_row(project), [track("dog")])
    annotate(video_row(project), [track("ball", "rolling")], status="submitted")
    two = [
        {"start": 0, "end": 10, "action": "walking"},
        {"start": 11, "end": 20, "action": "eating"},
    ]
    annotate(video_row(project, frame_count=900), [track(frames=[5, 15], actions=two), track()])
    found = api.get(f"{base}/statistics/").json()
    assert (found["videos"], found["labelled"], found["unassigned"]) == (4, 3, 4)
    counts = {(p["actor"], p["action"]): (p["short"], p["long"]) for p in found["pairs"]}
    assert (counts["dog", "running"], counts["cat", "running"]) == ((2, 1), (1, 0))
    assert found["pairs_per_short_video"] == [{"value": 1, "count": 1}, {"value": 2, "count": 1}]
    assert found["actions_per_short_video"] == [{"value": 1, "count": 2}]
    assert found["actors_per_long_video"] == [{"value": 2, "count": 1}]
    assert found["actions_per_actor"] == [{"value": 1, "count": 1}, {"value": 2, "count": 1}]

    assert api.post(f"{base}/split/", {"test_percent": 50}).json() == {"changed": 4}
    after = api.get(f"{base}/statistics/").json()
    assert all(p["train"] + p["test"] == p["short"] + p["long"] for p in after["pairs"])
    assert b"cat,running,1,0" in api.get(f"{base}/statistics/pairs.csv").getvalue()
    assert b"<svg" in api.get(f"{base}/statistics/pairs.svg").content
    assert api.get(f"{base}/statistics/long-videos.pdf").content.startswith(b"%PDF")


def test_what_is_deleted_comes_back_whole(api, project, base):
    video = video_row(project)
    annotation = annotate(video, [track()])
    for kind, row in [("annotations", annotation), ("videos", video), ("projects", project)]:
        assert api.delete(f"/api/v1/bin/{kind}/{row.pk}/").status_code == 404  # Not in the bin.
        assert api.delete(f"/api/v1/{kind}/{row.pk}/").status_code == 204
        assert api.get(f"/api/v1/annotations/{annotation.pk}/").status_code == 404
        assert api.post(f"/api/v1/bin/{kind}/{row.pk}/").status_code == 204
        assert api.get(f"{base}/statistics/").json()["labelled"] == 1


def test_a_file_goes_with_the_last_video_that_has_it(api, project, run_jobs):
    first, second = ready_video(project, "first"), ready_video(project, "second")
    api.delete(f"/api/v1/videos/{first.pk}/")
    api.delete(f"/api/v1/bin/videos/{first.pk}/")
    run_jobs()
    assert api.get(f"/api/v1/videos/{second.pk}/frames/0/").status_code == 200
    api.delete(f"/api/v1/projects/{project.pk}/")
    assert api.delete(f"/api/v1/bin/projects/{project.pk}/").status_code == 202
    run_jobs()
    assert (Video.with_binned.count(), list(storage.names())) == (0, [])


def test_restored_history_has_todays_names(api, owner, project, base):
    work = annotate(video_row(project), [track("dog", "running")], status="draft", user=owner)
    path = f"/api/v1/annotations/{work.pk}"
    api.post(f"{path}/submit/")
    swap = {"renamed_actors": {"dog": "cat", "cat": "dog"}}
    swap["renamed_actions"] = {"running": "walking", "walking": "running"}
    taxonomy = api.get(f"{base}/taxonomy/").json()
    assert api.put(f"{base}/taxonomy/", taxonomy | swap).status_code == 200
    [earlier] = api.get(f"{path}/revisions/").json()["results"]
    assert api.post(f"/api/v1/revisions/{earlier['id']}/restore/").status_code == 200
    [found] = api.get(f"{path}/").json()["tracks"]
    assert (found["actor"], found["actions"][0]["action"]) == ("cat", "walking")


def test_a_renaming_cannot_make_an_invalid_pair(api, project, base):
    annotation = annotate(video_row(project), [track("dog", "eating")])
    body = api.get(f"{base}/taxonomy/").json() | {"renamed_actors": {"dog": "car"}}
    assert api.put(f"{base}/taxonomy/", body).status_code == 409
    assert annotation.tracks.get().actor == "dog"


def test_an_actor_counts_once_when_two_of_its_actions_merge(api, project, base):
    dog = track("dog", "running", frames=(0, 59), end=29)
    dog["actions"].append({"start": 30, "end": 59, "action": "walking"})
    video = annotate(video_row(project), [dog]).video
    body = api.get(f"{base}/taxonomy/").json() | {"renamed_actions": {"running": "walking"}}
    assert api.put(f"{base}/taxonomy/", body).status_code == 200
    assert list(video.labels.values_list("action", "instances", "frames")) == [("walking", 1, 60)]


def test_history_follows_only_the_renamings_since_it_was_kept(api, owner, project, base):
    def swap(first, second):
        body = api.get(f"{base}/taxonomy/").json()
        body["renamed_actors"] = {first: second, second: first}
        assert api.put(f"{base}/taxonomy/", body).status_code == 200

    work = annotate(video_row(project), [track("dog")], status="draft", user=owner)
    swap("dog", "cat")
    api.post(f"/api/v1/annotations/{work.pk}/submit/")
    swap("cat", "adult")
    swap("adult", "car")
    assert api.post(f"/api/v1/revisions/{work.revisions.get().pk}/restore/").status_code == 200
    assert work.tracks.get().actor == "car"


def test_gold_answers_and_undelivered_crowd_work_follow_a_renaming(api, project, base):
    gold = annotate(video_row(project), [track("dog")]).video
    video_row(project)
    batch = create_batch(project=project, name="Outlines", gold_videos=[gold.pk])
    task = batch.tasks.get(role="gold")
    person = Participant.objects.create(identity="someone", provider="link")
    attempt = task.attempts.create(
        visit=batch.study.visits.create(participant=person),
        participant=person,
        position=0,
        expires_at=gold.created_at,
        labels=task.answer,
    )
    body = api.get(f"{base}/taxonomy/").json() | {"renamed_actors": {"dog": "cat"}}
    assert api.put(f"{base}/taxonomy/", body).status_code == 200
    task.refresh_from_db()
    attempt.refresh_from_db()
    assert [task.answer["tracks"][0]["actor"], attempt.labels["tracks"][0]["actor"]] == ["cat"] * 2


def edit(api, annotation, *ops):
    annotation.refresh_from_db()
    body = {"id": f"edit-{annotation.version}", "version": annotation.version, "ops": ops}
    assert api.post(f"/api/v1/annotations/{annotation.pk}/edits/", body).status_code == 200
    annotation.refresh_from_db()


def test_history_cannot_bring_a_removed_label_into_accepted_work(api, owner, project, base):
    work = annotate(video_row(project), [track("dog")], status="draft", user=owner)
    api.post(f"/api/v1/annotations/{work.pk}/submit/")
    edit(api, work, {"op": "track", "id": 1, "actor": "cat"})
    taxonomy = api.get(f"{base}/taxonomy/").json()
    assert api.put(f"{base}/taxonomy/", without(taxonomy, "dog")).status_code == 200

    restore = f"/api/v1/revisions/{work.revisions.get().pk}/restore/"
    refused = api.post(restore)
    assert refused.status_code == 409
    assert "uses dog" in refused.json()["error"]["message"]
    assert (work.status, work.tracks.get().actor) == ("accepted", "cat")
    api.put(f"{base}/taxonomy/", taxonomy)
    assert api.post(restore).status_code == 200


def test_solo_work_with_a_removed_label_counts_only_once_relabelled(api, owner, project, base):
    work = annotate(video_row(project), [track("dog")], [], status="draft", user=owner)
    api.put(f"{base}/taxonomy/", without(api.get(f"{base}/taxonomy/").json(), "dog"))
    edit(api, work, {"op": "complete", "frames": [10]})
    assert work.status == "draft"
    edit(api, work, {"op": "track", "id": 1, "actor": "cat"})
    assert work.status == "accepted"


def test_the_bin_makes_no_difference_to_a_split(api, project, base):
    def split():
        api.post(f"{base}/split/", {"test_percent": 30, "afresh": True})
        return dict(project.videos.values_list("pk", "split"))

    videos = [video_row(project, sha256=f"{number:064}") for number in range(10)]
    before = split()
    for number, video in enumerate(videos):  # Unrelated videos, then copies of some that stay.
        binned = video_row(
            project, sha256=video.sha256 if number > 5 else str(number), split="test"
        )
        api.delete(f"/api/v1/videos/{binned.pk}/")
    assert split() == before
    assert list(before.values()).count("test") == 3


@pytest.mark.parametrize(
    ("renaming", "primary"),
    [
        ({"renamed_actors": {"cat": "dog"}}, ("dog", "running")),
        ({"renamed_actions": {"eating": "none"}}, ("cat", "running")),
    ],
)
def test_the_largest_pair_is_found_again_after_a_merge(api, project, base, renaming, primary):
    tracks = [track("adult", "eating", side=40), track("cat", side=31), track("dog", side=30)]
    video = annotate(video_row(project), tracks).video
    api.put(f"{base}/taxonomy/", api.get(f"{base}/taxonomy/").json() | renaming)
    video.refresh_from_db()
    assert (video.primary_actor, video.primary_action) == primary
