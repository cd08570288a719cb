"""Runs, outside models and people on the same frames."""

import pytest
from django.core.management import call_command

from annotator_app.core.comparison.marks import shared_frames
from annotator_app.core.segmentation.dataset import Settings
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.baselines import BaselineRun
from annotator_app.selectors.baselines import pairs_today
from annotator_app.services.compare.baselines import start_run
from annotator_app.services.workspace.taxonomy import change_taxonomy
from tests.support.factories import annotate, member, track, video_row
from tests.support.scenes import scene_track, scene_video, small_dataset


@pytest.fixture
def compare(api, project, run_jobs):
    def compare(**options):
        answer = api.post(f"/api/v1/projects/{project.pk}/comparisons/", options, "json")
        assert answer.status_code == 202, answer.json()
        run_jobs()
        url = f"/api/v1/comparisons/{answer.json()['id']}/"
        result = api.get(url).json()["result"]
        return result | {"url": url, "by_title": {row["title"]: row for row in result["rows"]}}

    return compare


def predict(video, tracks, name="Net"):
    return annotate(video, tracks, (), "prediction", author_kind="model", author_name=name)


def dog(row):
    return row["segmentation"]["classes"]["dog-running"]["value"]


def swap_names(project, one, other):
    swap, data = {one: other, other: one}, project.taxonomy.to_json()
    data["pairs"] = [p | {"actor": swap.get(p["actor"], p["actor"])} for p in data["pairs"]]
    change_taxonomy(
        project=project, taxonomy=Taxonomy.from_json(data), renamed_actors=swap, renamed_actions={}
    )


def overall_scores(rows):
    parts = (row["segmentation"] or row["recognition"] for row in rows)
    return [(part["accuracy"], part.get("iou"), part.get("map")) for part in parts]


def test_an_outside_model_is_scored_but_never_against_its_own_draft(api, project, owner, compare):
    for name, at, action in (("half", (35, 20), "running"), ("wrong", (20, 20), "walking")):
        video = video_row(project, name)
        annotate(video, [track()], author_kind="import", author_name="truth")
        predict(video, [track(at=at, action=action)])
    drafted = video_row(project, "drafted")
    annotate(drafted, [track()], user=owner, origins=[predict(drafted, [track()])])

    result = compare()
    net = result["by_title"]["Net"]
    assert net["segmentation"]["videos"] == 2
    assert net["segmentation"]["classes"]["dog-running"] == {"value": 25, "low": 0, "high": 50}
    assert ["dog-running", "dog-walking", 900] in net["segmentation"]["confusion"]["pair"]
    assert [net["recognition"]["accuracy"][t]["value"] for t in ("actor", "pair")] == [100, 50]
    assert [(e["name"], e["share"]) for e in result["gallery"]] == [("wrong", 100), ("half", 66.7)]
    assert list(result["left_out"].values()) == [1, 1]  # For the model, and for its corrector.

    charts = f"{result['url']}charts/"
    assert b"dog-running,dog-walking,900" in api.get(f"{charts}confusion-0-pair.csv").content
    assert b"dog-running,Net,25.0,0.0,50.0" in api.get(f"{charts}table-3.csv").content
    assert api.get(f"{charts}segmentation.pdf").content.startswith(b"%PDF")
    assert api.get(f"{charts}table-3.svg").status_code == 404
    worst = result["gallery"][0]
    overlays = f"/api/v1/videos/{worst['video']}/overlays/"
    pairs = [
        api.get(f"{overlays}{worst[side]}/10/")["Praxino-Pairs"] for side in ("reference", "source")
    ]
    assert pairs == [str(project.taxonomy.pair("dog", a).id) for a in ("running", "walking")]
    assert api.get(f"{overlays}annotation-{drafted.annotations.first().pk}/10/").status_code == 404


def test_nobody_is_scored_against_their_own_work(project, compare):
    video, (ann, bob) = (
        video_row(project),
        (member(project, "annotator", n) for n in ("ann", "bob")),
    )
    first = annotate(video, [track()], status="submitted", user=ann)
    annotate(video, [track()], origins=[first], author_kind="consensus", author_name="Both")
    assert compare()["rows"] == []

    annotate(video, [track(at=(35, 20))], status="submitted", user=bob)
    annotate(video, [track(at=(35, 20))], status="submitted", author_kind="crowd", author_name="P1")
    rows = compare()["by_title"]  # The reference is ann's square; hers is the other two's.
    assert {title: dog(row) for title, row in rows.items()} == {
        "ann": 50,
        "bob": 50,
        "The crowd's workers": 50,
    }


def test_frames_are_those_that_the_most_people_share():
    assert shared_frames([1, 2, 3, 4], [[2, 3, 9], [1, 2, 3], [4]]) == [2, 3]
    assert shared_frames([1, 2], [[7]]) == [1, 2]


def test_long_videos_give_track_recall(project, compare):
    def boxed(end):
        return track(frames=(), end=end, boxes=[{"frame": 0, "xyxy": [5, 5, 30, 30]}])

    video = video_row(project, frame_count=600)
    annotate(video, [boxed(599)], (), author_kind="import", author_name="truth")
    predict(video, [boxed(269)])
    recall = compare()["by_title"]["Net"]["tracks"]["recall"]
    assert [point["value"] for point in recall] == [100] * 5 + [0] * 6


def test_a_run_is_scored_on_the_frames_that_a_person_labelled(
    api, project, owner, run_jobs, compare, capsys, monkeypatch
):
    video = small_dataset(project)
    scene_video(project, "cat", "test")
    run = start_run(project=project, user=owner, settings=Settings())
    run_jobs()
    run.refresh_from_db()

    stored, dog_running = compare(simulated=1), project.taxonomy.pair("dog", "running").id
    rows = stored["by_title"]
    own, mine = (
        run.tables["segmentation"]["models"]["trilayer.full"],
        rows["Trilayer, + label costs"],
    )
    assert {t: e["value"] for t, e in mine["segmentation"]["accuracy"].items()} == own["accuracy"]
    for kind, scores in run.tables["recognition"]["models"]["trilayer"].items():
        assert {t: e["value"] for t, e in rows["Trilayer"]["recognition"][kind].items()} == scores
    assert 80 < dog(rows["Simulated annotator 1"]) <= 100
    assert video.annotations.count() == 1

    annotate(video, [scene_track("dog", 18)], (3, 9, 15), author_kind="import", author_name="same")
    assert compare()["rows"][:21] == stored["rows"][:21]  # Counted anew from the label maps.

    swap_names(project, "dog", "ball")
    assert overall_scores(compare()["rows"][:21]) == overall_scores(stored["rows"][:21])
    assert pairs_today(BaselineRun.objects.get())[dog_running].name == "ball-running"
    swap_names(project, "dog", "ball")

    annotate(video, [scene_track("dog", 18)], (9,), "submitted", user=owner)
    result = compare()
    assert result["by_title"]["Trilayer, + label costs"]["segmentation"]["frames"] == 1 + 3
    assert result["gaps"][0]["videos"] == 1 and result["gaps"][0]["difference"]["value"] >= 0
    assert api.get(f"/api/v1/videos/{video.pk}/overlays/run-{run.pk}-trilayer.full/9/")[
        "Praxino-Pairs"
    ]

    annotate(video, [scene_track("dog", 18)], (9,), user=owner, origin_models=[run.name])
    monkeypatch.setattr("server.management.base.prepare", lambda: None)
    call_command("compare", project.name)
    assert "1 of the videos were drafted from a model's output" in capsys.readouterr().out
    assert (
        api.post(
            f"/api/v1/projects/{project.pk}/comparisons/", {"runs": [run.pk + 1]}, "json"
        ).status_code
        == 400
    )


def test_a_run_s_track_recall_is_that_of_its_own_page(project, owner, run_jobs, compare):
    small_dataset(project)
    scene_video(project, "dog", "test", frames=24)
    run = start_run(project=project, user=owner, settings=Settings(long_frames=20))
    run_jobs()
    run.refresh_from_db()
    rows = compare(simulated=1)["by_title"]
    recall = [point["value"] for point in rows["Trilayer, + pairwise"]["tracks"]["recall"]]
    assert recall == run.tables["long_videos"]["models"]["trilayer.pairwise"]
    assert rows["Simulated annotator 1"]["tracks"]["tracks"] == 1
