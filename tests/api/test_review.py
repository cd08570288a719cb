import pytest

from annotator_app.core.labels import wire
from annotator_app.models.projects import Role
from annotator_app.selectors.annotations import can_edit
from annotator_app.services.labelling.annotations import lock, open_annotation, store_changes
from tests.support.factories import annotate, api_for, member, track, video_row


@pytest.fixture
def video(project):
    return video_row(project)


def act(api, annotation, verb, **body):
    return api.post(f"/api/v1/annotations/{annotation.pk}/{verb}/", body)


def draw(annotation, actor="dog", frames=None):
    drawn = wire.read_track(track(actor, id=1))
    store_changes(annotation=lock(annotation), tracks=[drawn], labelled_frames=frames)
    annotation.refresh_from_db()


def test_work_is_submitted_sent_back_and_accepted(api, project, video):
    annotator = member(project, Role.ANNOTATOR)
    theirs = api_for(annotator)
    work = open_annotation(video=video, user=annotator)
    assert act(theirs, work, "submit").status_code == 400  # Nothing in it yet.
    draw(work, frames=[10])
    assert act(api, work, "accept").status_code == 409
    assert act(theirs, work, "submit").json()["status"] == "submitted"
    assert act(theirs, work, "accept").status_code == 403

    assert act(api, work, "comments", text="tail", frame=10, x=5, y=500).status_code == 400
    assert act(api, work, "comments", text="tail", frame=10, x=5, y=6).status_code == 201
    assert act(api, work, "send-back", comment="see the pin").json()["status"] == "sent_back"
    comments = theirs.get(f"/api/v1/annotations/{work.pk}/comments/").json()["results"]
    assert [(c["text"], c["frame"]) for c in comments] == [("tail", 10), ("see the pin", None)]

    assert open_annotation(video=video, user=annotator) == work
    draw(work, "cat")
    act(theirs, work, "submit")
    assert act(api, work, "accept", version=1).status_code == 409
    assert act(api, work, "accept", version=2).json()["status"] == "accepted"
    assert list(video.labels.values_list("actor", flat=True)) == ["cat"]
    work.refresh_from_db()
    assert not can_edit(annotator, work)


def test_someone_alone_needs_no_review(owner, project, video):
    member(project, Role.VIEWER)
    work = open_annotation(video=video, user=owner)
    draw(work)
    assert work.status == "draft"
    draw(work, frames=[10])
    assert work.status == "accepted"
    assert can_edit(owner, work)
    assert open_annotation(video=video, user=owner) == work


def test_predictions_become_labels_only_through_a_person(api, video):
    predicted = annotate(
        video, [track()], status="prediction", author_kind="model", author_name="net"
    )
    assert act(api, predicted, "accept").status_code == 409
    draft = act(api, predicted, "copy").json()
    assert (draft["status"], draft["origin_models"]) == ("draft", ["net"])
    assert not video.labels.exists()


def test_history_restores_an_earlier_state_and_keeps_the_later(api, owner, video):
    work = open_annotation(video=video, user=owner)
    draw(work, "dog")
    act(api, work, "submit")
    draw(work, "cat")
    history = f"/api/v1/annotations/{work.pk}/revisions/"
    for actor in ("dog", "cat"):
        latest = api.get(history).json()["results"][0]
        assert api.post(f"/api/v1/revisions/{latest['id']}/restore/").status_code == 200
        assert api.get(f"/api/v1/annotations/{work.pk}/").json()["tracks"][0]["actor"] == actor
        assert video.labels.get().actor == actor


def test_accepting_a_consensus_clears_its_sources_from_the_queue(api, project, video, run_jobs):
    for x in (20, 30):
        annotate(
            video, [track(at=(x, 20))], status="submitted", user=member(project, Role.ANNOTATOR)
        )
    [pair] = api.get(f"/api/v1/videos/{video.pk}/review/").json()["agreement"]
    assert pair["score"] == 0.5
    assert api.post(f"/api/v1/videos/{video.pk}/consensus/").status_code == 202
    run_jobs()
    act(api, video.annotations.get(author_kind="consensus"), "accept")
    statuses = video.annotations.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["superseded", "superseded", "accepted"]
