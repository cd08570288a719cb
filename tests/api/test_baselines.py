import io
import json
import zipfile

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from annotator_app import storage
from annotator_app.core.segmentation.dataset import Settings
from annotator_app.models.annotations import Annotation
from annotator_app.models.baselines import BaselineRun
from annotator_app.selectors.baselines import results_of, run_folder
from annotator_app.selectors.integrity import needed_files
from annotator_app.services.compare.baseline_data import recorded_plan
from annotator_app.services.compare.baselines import start_run
from annotator_app.services.jobs import no_progress
from tests.support.factories import annotate, api_for, member, track, video_row
from tests.support.scenes import SIDE, corner, scene_video, small_dataset


def start(api, project, **settings):
    return api.post(f"/api/v1/projects/{project.pk}/baselines/", settings, format="json")


def address(response):
    assert response.status_code == 202, response.content
    return f"/api/v1/baselines/{response.json()['id']}/"


def test_a_run_from_its_start_to_a_draft_and_an_export(api, project, run_jobs):
    video = small_dataset(project)
    unlabelled = scene_video(project, "ball", "", labelled=False)
    url = address(start(api, project, seed=3, unlabelled=True))
    frame = f"{url}videos/{video.pk}/frames/5/"
    assert api.post(f"{url}repeat/").status_code == api.delete(url).status_code == 409
    api.post(f"{url}cancel/")
    run_jobs()
    assert api.get(url).json()["status"] == "cancelled"
    assert api.post(f"{url}resume/").status_code == 202
    run_jobs()

    run = api.get(url).json()
    assert (run["status"], run["settings"]["seed"]) == ("done", 3)
    assert run["data"]["videos"] == {"train": 2, "test": 1, "unscored": 1}
    assert run["tables"]["segmentation"]["models"]["trilayer.full"]["iou"]["pair"] > 80
    assert results_of(BaselineRun.objects.get()).videos.tolist() == [video.pk]
    used = {row["video"]: row for row in api.get(f"{url}videos/").json()["results"]}
    assert used[video.pk]["annotation"] == video.annotations.get().pk

    (x, y), ids = corner("dog", 5), np.array(Image.open(io.BytesIO(api.get(frame).content)))
    assert (ids.shape, ids[y + SIDE // 2, x + SIDE // 2], ids[0, 0]) == ((64, 96), 77, 0)
    overlay = api.get(frame, {"kind": "overlay", "model": "robust_pn"})
    assert "77" in overlay["Praxino-Pairs"].split(",")
    assert Image.open(io.BytesIO(overlay.content)).getpixel((0, 0))[3] == 0
    assert api.get(frame, {"model": "best"}).status_code == 400
    assert api.get(frame.replace("frames/5", "frames/18")).status_code == 404

    answer = api.post(f"{url}videos/{unlabelled.pk}/draft/", {}, format="json").json()
    draft = Annotation.objects.get(pk=answer["id"])
    assert (draft.status, draft.labelled_frames, draft.origin_models) == (
        "draft",
        [],
        [run["name"]],
    )
    assert draft.tracks.get().actor == "ball"

    export = api.get(f"{url}export/coco/", {"video": video.pk, "frames": "few"})
    archive = zipfile.ZipFile(io.BytesIO(b"".join(export.streaming_content)))
    [name] = (name for name in archive.namelist() if name != "export-report.json")
    assert len(json.loads(archive.read(name))["annotations"]) == 3

    folder = run_folder(BaselineRun.objects.get())
    assert api.delete(url).status_code == 204
    run_jobs()
    assert not list(storage.names(folder))
    assert Annotation.objects.filter(pk=draft.pk).exists()


def test_a_repeat_uses_the_recorded_labels_and_a_new_run_the_new_ones(api, project, run_jobs):
    video = small_dataset(project)
    first = address(start(api, project))
    run_jobs()
    annotate(video, [track("cat", end=17)])
    flattered = scene_video(project, "dog", "test", origin_models=[api.get(first).json()["name"]])
    urls = first, address(api.post(f"{first}repeat/")), address(start(api, project))
    run_jobs()
    original, repeat, fresh = (api.get(url).json() for url in urls)
    assert (repeat["tables"], repeat["data"]) == (original["tables"], original["data"])
    assert fresh["data"]["digest"] != original["data"]["digest"]
    assert fresh["tables"]["untrained"]["pairs"] == ["cat-running"]
    assert BaselineRun.objects.get(pk=fresh["id"]).videos.get(video=flattered).use == "unscored"

    video.delete()
    assert "deleted for good" in api.post(f"{first}repeat/").json()["error"]["message"]


def test_a_repeat_copies_the_labels_of_a_video_that_is_not_scored(project, owner):
    small_dataset(project)
    scene_video(project, "dog", "test", origin_models=["Baselines run 1"])
    first = start_run(project=project, user=owner, settings=Settings())
    recorded_plan(run=first, progress=no_progress)
    repeat = project.baseline_runs.create(options=first.options, repeat_of=first)
    recorded_plan(run=repeat, progress=no_progress)
    assert repeat.data["videos"]["unscored"] == 1
    assert [name for name in needed_files() if not storage.exists(name)] == []


def test_a_small_project_is_told_what_it_lacks(api, project, run_jobs):
    annotate(video_row(project, split="train"), [track()])
    annotate(video_row(project, split="train", frame_count=900), [track()])
    message = start(api, project).json()["error"]["message"]
    for part in ("Training needs 2 videos", "there is 1", "(1 here)", "test split"):
        assert part in message
    assert not BaselineRun.objects.exists()

    annotate(video_row(project, split="train"), [track(action=None)])  # so its frame is incomplete
    annotate(video_row(project, split="test"), [track()])
    url = address(start(api, project))
    run_jobs()
    run = api.get(url).json()
    assert run["status"] == "failed" and "there is 1" in run["error"]


def test_who_may_start_and_stop_a_run(api, project):
    for split in ("train", "train", "test"):
        annotate(video_row(project, split=split), [track()])
    assert start(api_for(member(project, "annotator")), project).status_code == 403
    assert start(api, project, long_frames=10**6).status_code == 400
    url = address(start(api, project))
    assert api_for(member(project, "reviewer")).post(f"{url}cancel/").status_code == 403


def test_the_command_draws_a_split_where_there_is_none(project, monkeypatch):
    monkeypatch.setattr("server.management.base.prepare", lambda: None)

    def command(*arguments):
        call_command("baselines", project.name, *arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    with pytest.raises(CommandError, match="too small"):
        command()
    with pytest.raises(CommandError, match="--seed"):
        command("--seed", "-1")
    for _ in range(3):
        scene_video(project, "dog", "")
    run = json.loads(command("--json"))
    assert (run["data"]["split"], run["data"]["videos"]) == ("own", {"train": 2, "test": 1})
    text = command("--resume", str(run["id"]))
    assert all(part in text for part in ("Table I.", "Table II.", "Table III.", "had no split"))
