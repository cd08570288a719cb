import pytest

from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Role
from tests.support.factories import api_for, member, track, video_row

EXAMPLE = {
    "status": "accepted",
    "labelled_frames": [10],
    "tracks": [
        {
            "actor": "dog",
            "actions": [{"start": 0, "end": 59, "action": "running"}],
            "polygons": [{"frame": 10, "rings": [[[12.5, 30], [80, 31], [40, 90]]]}],
            "boxes": [{"frame": 0, "xyxy": [10, 28, 82, 92], "occluded": False, "outside": False}],
        }
    ],
}


@pytest.fixture
def video(project):
    return video_row(project)


def post(api, video, tracks, **fields):
    return api.post(f"/api/v1/videos/{video.pk}/annotations/", {"tracks": tracks, **fields})


def test_an_annotation_comes_back_as_it_was_sent(api, video):
    created = post(api, video, **EXAMPLE)
    assert created.status_code == 201
    found = api.get(f"/api/v1/annotations/{created.json()['id']}/").json()
    assert (found["status"], found["labelled_frames"]) == ("accepted", [10])
    [sent], [back] = EXAMPLE["tracks"], found["tracks"]
    assert (back["id"], back["actor"], back["actions"]) == (1, "dog", sent["actions"])
    assert back["polygons"][0]["rings"] == sent["polygons"][0]["rings"]
    assert back["boxes"] == [sent["boxes"][0] | {"source": "person"}]


def test_video_labels_follow_the_accepted_annotation(api, video):
    tracks = [
        track("adult", "none", side=90),
        track("dog", "running"),
        track("ball", "rolling", side=5),
    ]
    first = post(api, video, tracks, status="accepted").json()
    video.refresh_from_db()
    assert (video.primary_actor, video.primary_action) == ("dog", "running")
    assert video.labels.count() == 3

    post(api, video, [track("cat", "none")], status="accepted")
    video.refresh_from_db()
    assert video.primary_actor == ""
    assert list(video.labels.values_list("actor", "action")) == [("cat", "none")]
    assert Annotation.objects.get(pk=first["id"]).status == "superseded"


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (track("car", "eating"), "car-eating is not a valid pair"),
        (track("yeti"), "“yeti” is not an actor"),
        (track(frames=[60]), "frame 60 is not in the video"),
        (track(frames=[3, 3]), "frame 3 is given twice"),
        (track(side=0), "three distinct points"),
        (track(end=60), "frame 60 is not in the video"),
        (track(boxes=[{"frame": 0, "xyxy": [1, 2, 3]}]), "xyxy is four numbers"),
        (track(boxes=[{"frame": 0, "xyxy": [1, 2, 1, 9]}]), "no width"),
        (track(boxes=[{"frame": 0.5, "xyxy": [1, 2, 3, 4]}]), "not a whole number"),
        (
            track(polygons=[{"frame": 1, "mask": {"size": [2, 2], "counts": [1, 3]}}]),
            "mask is 2 x 2",
        ),
        (track(polygons=[{"frame": 1, "rings": [[[1, 2], [3], [4, 5]]]}]), "tracks[0]: polygons"),
        ({"actions": []}, "'actor' is missing"),
        ("dog", "documented shape"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(api, video, bad, words):
    answer = post(api, video, [bad])
    assert answer.status_code == 400
    assert words in answer.json()["error"]["message"]
    assert not Annotation.objects.exists()


def test_boxes_drawn_backwards_are_turned_and_those_past_the_edge_reported(api, video):
    created = post(api, video, [track(boxes=[{"frame": 0, "xyxy": [200, 50, 10, 5]}])]).json()
    assert created["shapes_beyond_edge"] == 1
    found = api.get(f"/api/v1/annotations/{created['id']}/").json()
    assert found["tracks"][0]["boxes"][0]["xyxy"] == [10, 5, 200, 50]


def test_an_annotator_cannot_accept_their_own_work(project, video):
    api = api_for(member(project, Role.ANNOTATOR))
    assert post(api, video, [track()], status="accepted").status_code == 403
    assert post(api, video, [track()], status="submitted").status_code == 201


def test_a_misspelt_field_is_refused_and_a_fetched_annotation_can_be_posted(api, project):
    path = f"/api/v1/videos/{video_row(project).pk}/annotations/"
    for body, meant in [
        ({"labeled_frames": [10], "tracks": [track()]}, "labelled_frames"),
        ({"tracks": [track(box=[])]}, "boxes"),
        (
            {"tracks": [track(boxes=[{"frame": 0, "xyxy": [0, 0, 5, 5], "outsde": True}])]},
            "outside",
        ),
    ]:
        assert f"Did you mean “{meant}”?" in api.post(path, body).json()["error"]["message"]
    made = api.post(path, {"tracks": [track()]}).json()
    assert api.post(path, api.get(f"/api/v1/annotations/{made['id']}/").json()).status_code == 201
