"""Import and export over REST."""

import io
import json
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from annotator_app import storage
from annotator_app.api import imports
from annotator_app.core.formats.registry import FORMATS
from annotator_app.core.video import write_clip
from annotator_app.models.annotations import Annotation
from annotator_app.models.imports import Import
from annotator_app.selectors.annotations import labelling_of
from annotator_app.services.jobs import no_progress
from annotator_app.services.transfer.import_uploads import run_import
from annotator_app.services.workspace.projects import create_project
from tests.support.clips import clip_bytes, numbered_picture, read_number
from tests.support.factories import annotate, api_for, member, track, video_row
from tests.support.formats import zipped
from tests.support.videos import ready_video

DOG = '0 16 12 48 60 0 0 0 0 "dog" "running"\n0 16 12 48 60 1 0 0 0 "dog" "running"\n'
FOX = DOG.replace("dog", "Fox")


@pytest.fixture
def upload(api, project, run_jobs, monkeypatch):
    monkeypatch.setattr(imports, "wait_for", lambda job, seconds: run_jobs())

    def send(files, client=api, into=project, **options):
        parts = [
            SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)
            for name, text in files.items()
        ]
        url = f"/api/v1/projects/{into.pk}/imports/"
        return client.post(url, {"file": parts} | options, format="multipart")

    return send


def export(api, project, name, **query):
    response = api.get(f"/api/v1/projects/{project.pk}/export/{name}/", query)
    assert response.streaming, response.content
    return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def statuses(video):
    return list(video.annotations.order_by("pk").values_list("author_kind", "status"))


def test_the_owners_first_import_is_accepted_and_later_ones_wait(upload, project):
    video = video_row(project)
    response = upload({"Clip.txt": DOG})
    assert response.status_code == 201
    report = response.json()["report"]
    assert (report["format"], report["tracks"], report["boxes"]) == ("vatic", 1, 2)
    upload({"clip.txt": DOG})
    assert statuses(video) == [("import", "accepted"), ("import", "submitted")]
    assert list(storage.names(storage.project_folder(project.pk))) == []


def test_a_members_import_waits_and_cannot_add_labels(upload, project):
    video, client = video_row(project), api_for(member(project, "reviewer"))
    assert upload({"clip.txt": FOX}, client, add_labels=True).status_code == 403
    assert upload({"clip.txt": DOG}, client).status_code == 201
    assert statuses(video) == [("import", "submitted")]


def test_only_those_who_may_add_videos_can_bring_one_with_an_import(upload, project):
    files = {"clip.txt": DOG, "clip.mp4": clip_bytes(3)}
    refused = upload(files, api_for(member(project, "annotator")))
    assert refused.status_code == 403 and not project.videos.exists()
    assert upload(files, api_for(member(project, "reviewer"))).status_code == 201


@pytest.mark.parametrize(("labelled", "frames"), [("left", 3), ("right", 5)])
def test_of_two_movies_with_one_name_the_nearer_gets_the_labels(upload, project, labelled, frames):
    movies = {"left/clip.mp4": clip_bytes(3), "right/clip.mp4": clip_bytes(5)}
    upload({"cameras.zip": zipped(movies | {f"{labelled}/clip.txt": DOG})})
    assert project.videos.get().frame_count == frames


def test_predictions_are_never_accepted(upload, project):
    video = video_row(project)
    upload({"clip.txt": DOG}, model="Outside net")
    upload({"det.txt": "1,-1,5,5,9,9,0.9,-1,-1,-1"}, video="clip", mapping='{"object": "dog"}')
    assert statuses(video) == [("model", "prediction")] * 2
    assert video.annotations.order_by("pk")[0].author_name == "Outside net"


def test_unknown_labels_are_asked_about_without_a_second_upload(upload, api, project):
    video = video_row(project)
    error = upload({"clip.txt": FOX}).json()["error"]
    assert error["code"] == "unknown_labels"
    assert error["details"]["unknown"] == [{"kind": "actor", "label": "Fox", "count": 1}]
    assert statuses(video) == []
    retry = f"/api/v1/imports/{error['details']['import']}/retry/"
    assert api.post(retry, {"mapping": {"fox": "dog"}}, format="json").status_code == 201
    assert labelling_of(video.annotations.get()).tracks[0].actor == "dog"
    assert api.post(retry, {}, format="json").status_code == 409


def test_labels_can_be_added(upload, project):
    video_row(project)
    report = upload({"clip.txt": FOX}, add_labels=True).json()["report"]
    project.refresh_from_db()
    assert report["labels_added"] == ["Fox-none", "Fox-running"]
    assert project.taxonomy.pair("Fox", "running")


def test_one_bad_file_leaves_nothing_behind(upload, project):
    late = DOG + '0 16 12 48 60 99 0 0 0 "dog"\n'
    files = {"a.txt": FOX, "a.mp4": clip_bytes(5), "b.txt": late, "b.mp4": clip_bytes(6)}
    response = upload(files, add_labels=True)
    assert response.status_code == 400
    assert "files/b.txt, line 3: this is frame 99" in response.json()["error"]["message"]
    project.refresh_from_db()
    assert not (project.videos.exists() or project.taxonomy.find_actor("fox"))
    assert list(storage.names("videos")) == []


def test_a_missing_video_stops_the_import_unless_it_is_skipped(upload, project):
    video = video_row(project)
    error = upload({"clip.txt": DOG, "other.txt": DOG}).json()["error"]
    assert (error["code"], error["details"]["missing"]) == ("unknown_videos", ["other"])
    report = upload({"clip.txt": DOG, "other.txt": DOG}, skip_missing=True).json()["report"]
    assert (len(statuses(video)), report["skipped"][0]["count"]) == (1, 1)


def test_a_repeated_job_imports_once(upload, project):
    video = video_row(project)
    first = upload({"clip.txt": DOG}).json()
    assert run_import(import_id=first["id"], progress=no_progress) == first["report"]
    assert len(statuses(video)) == 1


def test_a_cancelled_import_says_so_and_can_be_discarded(api, project, run_jobs, monkeypatch):
    monkeypatch.setattr(imports, "WAIT_SECONDS", 0)
    body = {"file": SimpleUploadedFile("clip.txt", DOG.encode())}
    response = api.post(f"/api/v1/projects/{project.pk}/imports/", body, format="multipart")
    assert response.status_code == 202
    api.post(f"/api/v1/jobs/{response.json()['job']}/cancel/")
    run_jobs()
    assert Import.objects.get().error["message"] == "Cancelled."
    assert api.delete(f"/api/v1/imports/{response.json()['id']}/").status_code == 204


@pytest.mark.parametrize("bad", [{"size": "big"}, {"mapping": "[1]"}, {"format": "voc"}])
def test_bad_options_are_refused(upload, bad):
    assert upload({"clip.txt": DOG}, **bad).status_code == 400


def test_label_studio_frames_go_by_time_on_a_variable_rate(upload, project):
    clip = io.BytesIO()
    write_clip(clip, map(numbered_picture, range(5)), times=[0, 0.1, 0.2, 1, 2])
    video = ready_video(project, data=clip.getvalue())
    key = {"frame": 25, "time": 25 / 24, "x": 1, "y": 1, "width": 9, "height": 9, "enabled": False}
    task = {"video": "clip.mp4", "box": [{"labels": ["dog"], "sequence": [key]}]}
    upload({"tasks.json": json.dumps([task])})
    assert labelling_of(video.annotations.get()).tracks[0].visible_ranges(5) == [(3, 3)]


def test_an_export_says_which_videos_it_left_out_and_why(api, project):
    annotate(video_row(project, "done"), [track()])
    annotate(video_row(project, "waiting"), [track()], status="submitted")
    video_row(project, "untouched")
    report = json.loads(export(api, project, "cvat").read("export-report.json"))
    assert report["exported"] == 1 and report["cannot_hold"]
    assert report["left_out"] == [
        {"video": "waiting", "reason": "Its annotation waits for review."},
        {"video": "untouched", "reason": "It has no accepted annotation."},
    ]
    for name in FORMATS:
        preview = api.get(f"/api/v1/projects/{project.pk}/export/{name}/report/").json()
        assert (preview["exported"], preview["left_out"]) == (1, report["left_out"]), name


def test_export_mistakes_are_refused_before_the_stream_starts(api, project):
    base = f"/api/v1/projects/{project.pk}/export"
    assert api.get(f"{base}/voc/").status_code == 400
    assert api.get(f"{base}/a2d/", {"mapping": '{"dog": "wolf"}'}).status_code == 400
    assert api.get(f"{base}/a2d/", {"images": "true"}).status_code == 400


def test_an_exports_job_ends_as_its_download_does(api, project, run_jobs):
    annotate(video_row(project), [track()])
    base = f"/api/v1/projects/{project.pk}"
    sent, refused, unused = (api.post(f"{base}/downloads/", {}).json()["id"] for _ in range(3))
    running = api.get(f"{base}/export/mot/", {"job": sent})
    assert api.get(f"{base}/export/mot/", {"job": sent}).status_code == 409
    assert b"".join(running.streaming_content)
    assert api.get(f"{base}/export/mot/", {"job": sent}).status_code == 409
    assert api.get(f"{base}/export/a2d/", {"job": refused, "images": "true"}).status_code == 400
    stranger = api_for(member(project, "viewer"))
    assert stranger.get(f"{base}/export/mot/", {"job": unused}).status_code == 403
    project.jobs.update(due_at=project.created_at)
    run_jobs()
    assert list(project.jobs.order_by("pk").values_list("status", "error")) == [
        ("done", ""),
        ("failed", "The option “images” does not apply to A2D."),
        ("failed", "The download stopped before its end. Start it again from its page."),
    ]


def test_an_export_takes_a_constant_number_of_queries(api, project, django_assert_max_num_queries):
    for number in range(20):
        annotate(video_row(project, f"v{number}"), [track()])
    with django_assert_max_num_queries(12):
        assert len(export(api, project, "vatic").namelist()) == 21


def test_names_cannot_leave_the_zip_or_collide(api, upload, project):
    names = ["../up", "Twin", "twin", "vidéo 测试 🎬 #1 100%"]
    videos = [video_row(project, name) for name in names]
    for video in videos:
        annotate(video, [track()])
    archive = export(api, project, "vatic")
    assert archive.namelist()[:4] == [
        *("_up.txt", f"Twin_{videos[1].code}.txt", f"twin_{videos[2].code}.txt"),
        "vidéo 测试 🎬 #1 100%.txt",
    ]
    upload({"back.zip": archive.fp.getvalue()})
    assert [video.annotations.count() for video in videos] == [2] * 4


def test_one_annotation_exports_whatever_its_status(api, project):
    draft = annotate(video_row(project), [track()], status="draft")
    response = api.get(f"/api/v1/annotations/{draft.pk}/export/mot/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    assert archive.read("clip/gt/gt.txt") == b"11,1,21.0,21.0,30.0,30.0,1,7,1.0\n"


@pytest.mark.parametrize(("status", "code"), [("submitted", 409), ("accepted", 200)])
def test_a_crowds_annotation_exports_only_once_accepted(api, project, status, code):
    work = annotate(video_row(project), [track()], status=status, author_kind="crowd")
    assert api.get(f"/api/v1/annotations/{work.pk}/export/mot/").status_code == code


@pytest.mark.parametrize("name", ["mot", "davis", "cvat"])
def test_an_export_with_images_imports_into_an_empty_project(api, upload, project, owner, name):
    annotate(ready_video(project, frames=4), [track(frames=[3], end=3)], [3])
    archive = export(api, project, name, images="true")
    pictures = [path for path in archive.namelist() if path.endswith(".jpg")]
    assert [read_number(archive.read(path)) for path in pictures] == [0, 1, 2, 3]
    other = create_project(name="Other", user=owner)
    assert upload({"all.zip": archive.fp.getvalue()}, into=other).status_code == 201
    (dog,) = labelling_of(Annotation.objects.get(video__project=other)).tracks
    assert (other.videos.get().name, dog.visible_ranges(4)) == ("clip", [(3, 3)])


def test_masks_survive_davis_to_a2d_to_davis_with_clips_and_splits(api, upload, project, owner):
    objects = (np.random.default_rng(0).random((320, 426)) < 0.1) * np.uint8(1)
    mask = io.BytesIO()
    Image.fromarray(objects).save(mask, "PNG")
    files = {
        "videos/walk.mp4": clip_bytes(3, (426, 320)),
        "masks/walk/00002.png": mask.getvalue(),
        "labels.csv": "Video;Split;Instance;Actor;Action\r\nwalk;Test;1;Dog;Walking\r\n",
    }
    assert upload({"clips.zip": zipped(files)}).json()["report"]["videos_added"] == 1
    release = export(api, project, "a2d")
    assert release.read("videoset.csv") == b"walk,78,00:00:00,00:00:00,320,426,3,1,1\n"
    assert release.read("clips320H/walk.mp4") == files["videos/walk.mp4"]

    other = create_project(name="Other", user=owner)
    upload({"Release.zip": release.fp.getvalue()}, into=other)
    video = other.videos.get()
    assert (video.name, video.split, video.primary_action) == ("walk", "test", "walking")
    back = export(api, other, "davis").read("Annotations/Full-Resolution/walk/00002.png")
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(back))), objects)
