"""Tracking and outlining through REST, with real workers and the real model."""

import numpy as np
import pytest

from annotator_app import storage
from annotator_app.core import pretrained
from annotator_app.core.geometry import box_iou, mask_iou, rasterise
from annotator_app.core.labels import wire
from annotator_app.models.jobs import Job, Lane
from annotator_app.services.labelling import assist
from annotator_app.services.labelling.encodings import read_encoding, store_encoding
from tests.support.factories import annotate, api_for, member, video_row
from tests.support.models import needs_model, without_models
from tests.support.videos import ready_video
from tests.support.walker import SIZE, walker


@pytest.fixture
def video(project):
    return ready_video(project, data=walker().file())


@pytest.fixture
def outline(api, video, run_jobs, monkeypatch):
    """Asks for an outline on frame 9, with the worker run where the request would wait for one."""
    wait_for = assist.wait_for
    monkeypatch.setattr(assist, "wait_for", lambda job, _: run_jobs() or wait_for(job, 0))

    def ask(**prompt):
        answer = api.post(f"/api/v1/videos/{video.pk}/frames/9/outline/", prompt, format="json")
        assert answer.status_code == 200, answer.json()
        return rasterise(wire.read_parts(answer.json()["result"]["parts"]), *SIZE)

    return ask


def key(frame, **fields):
    return {"frame": frame, "xyxy": walker().box(frame).tolist(), **fields}


@without_models
def test_the_trackers_result_is_an_edit_that_spares_a_persons_work(api, video, owner, run_jobs):
    boxes = [key(0), key(2, source="tracker", xyxy=[0, 0, 5, 5]), key(6), key(9, outside=True)]
    draft = annotate(video, [{"actor": "dog", "boxes": boxes}], (), "draft", user=owner)
    url = f"/api/v1/annotations/{draft.pk}/"
    job = api.post(f"{url}tracking/", {"track": 1, "frame": 0}, format="json").json()
    run_jobs()
    result = api.get(f"/api/v1/jobs/{job['id']}/").json()["result"]
    assert len(api.get(url).json()["tracks"][0]["boxes"]) == 4 and result.pop("unsure") == []

    assert api.post(f"{url}edits/", {"id": "a", **result}, format="json").status_code == 200
    saved = api.get(url).json()["tracks"][0]["boxes"]
    assert [box["frame"] for box in saved if box["source"] == "person"] == [0, 6, 9]
    assert min(box_iou(box["xyxy"], walker().box(n)) for n, box in enumerate(saved)) > 0.8


@without_models
def test_tracking_says_what_is_wrong(api, video, owner, run_jobs):
    draft = annotate(video, [{"actor": "dog", "boxes": [key(5)]}], (), "draft", user=owner)
    url = f"/api/v1/annotations/{draft.pk}/tracking/"
    assert "no track 7" in api.post(url, {"track": 7, "frame": 5}).json()["error"]["message"]
    assert "0 to 23" in api.post(url, {"track": 1, "frame": 24}).json()["error"]["message"]
    assert api_for(member(video.project, "viewer")).post(url, {}).status_code == 403
    early, last = (
        api.post(url, {"track": 1, "frame": 2, "kind": k}) for k in ("boxes", "polygons")
    )
    run_jobs()
    for answer in early, last:
        assert "no shape on frame 2" in Job.objects.get(pk=answer.json()["id"]).error


def test_edges_outline_a_box_and_snap_an_outline_and_leave_no_job_behind(outline):
    truth = walker().masks[9]
    assert mask_iou(outline(box=walker().box(9).tolist()), truth) > 0.88
    assert mask_iou(outline(parts=wire.write_parts(walker().parts(9, 3))), truth) > 0.88
    assert not Job.objects.filter(lane=Lane.ASSIST).exists()


@pytest.mark.parametrize(
    "prompt",
    [
        {},
        {"box": [9, 9, 5, 5]},
        {"box": [0, 0, 999, 50]},
        {"box": [0, 0, "nan", 50]},
        {"clicks": [[5, 5, 1]]},
        {"parts": [[[[1, 1], [2, 2]]]]},
        {"parts": ["ring"]},
        {"method": "model"},
        {"method": "model", "clicks": [[5, 5]]},
        {"method": "model", "clicks": [[5, 5, 1]] * 25},
    ],
)
def test_a_bad_prompt_is_refused(api, project, prompt):
    url = f"/api/v1/videos/{video_row(project).pk}/frames/9/outline/"
    assert api.post(url, prompt, format="json").status_code == 400 and not Job.objects.exists()


def test_without_the_extra_the_answer_says_how_to_add_it(api, project, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda package: None)
    url = f"/api/v1/videos/{video_row(project).pk}/"
    state = api.get(f"{url}encodings/").json()
    assert not state["available"] and "script/install-models" in state["reason"]
    click = {"method": "model", "clicks": [[5, 5, 1]]}
    for path, body in ("frames/0/outline/", click), ("encodings/", {}):
        assert (
            api.post(url + path, body, format="json").json()["error"]["message"] == state["reason"]
        )


def test_the_least_recently_used_encoding_goes_first(project, monkeypatch):
    monkeypatch.setenv("PRAXINO_ENCODED_FRAMES", "2")
    video = video_row(project)
    for frame in range(3):
        store_encoding(video=video, frame=frame, encoding=np.full(4, frame, np.float16))
        read_encoding(video=video, frame=0)
    assert read_encoding(video=video, frame=1) is None
    assert read_encoding(video=video, frame=2).tolist() == [2] * 4
    names = list(storage.names("projects"))
    assert len(names) == 2
    storage.delete_folder("projects")
    assert read_encoding(video=video, frame=2) is None


@needs_model(pretrained.OUTLINER)
def test_a_frame_is_encoded_ahead_and_then_answers_clicks_and_boxes(api, video, outline, run_jobs):
    url = f"/api/v1/videos/{video.pk}/encodings/"
    assert api.post(url, {"frames": [9]}, format="json").status_code == 202
    run_jobs()
    assert api.get(url).json() == {"available": True, "reason": "", "frames": [9]}

    truth, (x, y) = walker().masks[9], walker().centre(9)
    assert mask_iou(outline(method="model", clicks=[[x, y, 1]]), truth) > 0.88
    assert mask_iou(outline(method="model", box=walker().box(9).tolist()), truth) > 0.88
    refined = outline(method="model", clicks=[[x, y, 1], [x, y + 17, 0]])
    assert refined[int(y), int(x)] and not refined[int(y) + 17, int(x)]
