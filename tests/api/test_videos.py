"""Adding, listing and editing videos over REST."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator_app import storage
from annotator_app.core.video import limits
from annotator_app.models.jobs import Job
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import original_name
from annotator_app.services.jobs import cancel_job, retry_job
from tests.support.clips import clip_bytes
from tests.support.factories import annotate, track, video_row
from tests.support.videos import ready_video


@pytest.fixture
def upload(api, project):
    def post(name, data):
        form = {"file": SimpleUploadedFile(name, data)}
        return api.post(f"/api/v1/projects/{project.pk}/videos/", form, format="multipart")

    return post


def fetch(api, video_id):
    return api.get(f"/api/v1/videos/{video_id}/").json()


def test_an_upload_becomes_ready_and_comes_back_untouched(api, upload, run_jobs):
    response = upload("vidéo 测试 🎬 #1 100%.mp4", clip_bytes(frames=50))
    assert (response.status_code, response.json()["status"]) == (201, "processing")
    address = f"/api/v1/videos/{response.json()['id']}/"
    assert api.get(address + "frames/0/").status_code == 409
    run_jobs()

    expected = {"status": "ready", "error": "", "name": "vidéo 测试 🎬 #1 100%", "duration": 2}
    expected |= {"width": 160, "height": 120, "frame_count": 50, "state": "unlabelled"}
    assert {key: api.get(address).json()[key] for key in expected} == expected
    original = api.get(address + "original/")
    assert b"".join(original.streaming_content) == clip_bytes(frames=50)
    assert original["Content-Disposition"].endswith("%F0%9F%8E%AC%20%231%20100%25.mp4")


def test_a_bad_file_fails_with_its_cause_and_the_batch_goes_on(api, upload, run_jobs):
    files = {"half.mp4": clip_bytes()[:900], "empty.mp4": b"", "good.mp4": clip_bytes()}
    ids = [upload(name, data).json()["id"] for name, data in files.items()]
    run_jobs()
    half, empty, good = (fetch(api, pk) for pk in ids)
    assert [half["status"], empty["status"], good["status"]] == ["failed", "failed", "ready"]
    assert half["error"].startswith("half.mp4 is incomplete")
    assert empty["error"] == "empty.mp4 is empty."


def test_a_whole_copy_replaces_a_failed_one(upload, run_jobs, django_capture_on_commit_callbacks):
    failed = upload("a.mp4", clip_bytes()[:900]).json()
    run_jobs()
    with django_capture_on_commit_callbacks(execute=True):
        upload("a.mp4", clip_bytes())
    run_jobs()
    assert list(Video.with_binned.values_list("name", "status")) == [("a", "ready")]
    assert not storage.exists(original_name(failed["sha256"]))


def test_a_cancelled_video_is_not_left_processing_and_can_be_retried(api, upload, run_jobs):
    video_id, job = upload("a.mp4", clip_bytes()).json()["id"], Job.objects.get()
    cancel_job(job=job)
    run_jobs()
    assert fetch(api, video_id)["status"] == "failed"
    retry_job(job=job)
    run_jobs()
    assert fetch(api, video_id)["status"] == "ready"


def test_the_same_file_is_stored_once_and_keeps_to_one_split(api, upload):
    first = upload("a.mp4", clip_bytes()).json()
    api.patch(f"/api/v1/videos/{first['id']}/", {"split": "test"})
    assert upload("a.mp4", clip_bytes()).json()["id"] == first["id"]
    twin = upload("A.mp4", clip_bytes()).json()

    assert (twin["split"], first["code"]) == ("test", "a")
    assert twin["code"].lower() != "a"
    assert len(list(storage.names("videos"))) == 1
    api.patch(f"/api/v1/videos/{twin['id']}/", {"split": "train"})
    assert fetch(api, first["id"])["split"] == "train"


def test_a_file_past_the_limit_is_refused_and_leaves_nothing(upload, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    assert upload("a.mp4", clip_bytes()).status_code == 413
    assert not Video.objects.exists() and not list(storage.names())


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["broken", "Park", "cat and dog", "dog park"]),
        ("ordering=id&page_size=1&page=2", ["cat and dog"]),
        ("search=PARK", ["Park", "dog park"]),
        ("search=%25", []),
        ("status=failed", ["broken"]),
        ("state=draft", ["Park"]),
        ("state=unlabelled", ["broken"]),
        ("state=accepted&split=none", ["cat and dog"]),
        ("split=train", ["dog park"]),
        ("actor=dog", ["cat and dog", "dog park"]),
        ("actor=dog&action=running", ["dog park"]),
    ],
)
def test_the_list_is_searched_filtered_and_paged(api, project, query, names):
    annotate(video_row(project, "dog park", split="train"), [track("dog", "running")])
    annotate(video_row(project, "cat and dog"), [track("cat", "running"), track("dog", "eating")])
    annotate(video_row(project, "Park"), [track("dog", "running")], status="draft")
    annotate(Video.objects.get(name="dog park"), [track()], status="draft")
    Video.objects.create(project=project, name="broken", status="failed")
    page = api.get(f"/api/v1/projects/{project.pk}/videos/?{query}").json()
    assert [video["name"] for video in page["results"]] == names


def test_the_list_takes_a_constant_number_of_queries(api, project, django_assert_num_queries):
    for _ in range(12):
        annotate(video_row(project), [track()])
    with django_assert_num_queries(6):
        assert api.get(f"/api/v1/projects/{project.pk}/videos/?actor=dog").json()["count"] == 12


def test_the_primary_pair_can_be_chosen_and_given_back(api, project):
    video = video_row(project)
    annotate(video, [track("dog", "running")])

    def patch(actor, action):
        changes = {"name": f"a {actor}", "primary_actor": actor, "primary_action": action}
        api.patch(f"/api/v1/videos/{video.pk}/", changes)
        now = fetch(api, video.pk)
        return now["name"], now["primary_actor"], now["primary_is_chosen"]

    assert patch("cat", "eating") == ("a cat", "cat", True)
    assert patch("car", "eating") == ("a cat", "cat", True)
    assert patch("", "") == ("a", "dog", False)


def test_a_binned_video_serves_no_frames(api, project):
    address = f"/api/v1/videos/{ready_video(project).pk}/"
    assert api.delete(address).status_code == 204
    assert api.get(address + "frames/0/").status_code == 404
