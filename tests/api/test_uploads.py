"""Uploads in chunks."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator_app import storage
from annotator_app.models.video_files import Upload
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import original_name
from annotator_app.services.media import uploads
from tests.support.clips import clip_bytes
from tests.support.factories import api_for, member

DATA, CHUNK = clip_bytes(), 700


@pytest.fixture
def start(api, project, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", CHUNK)
    file = {"filename": "long.mp4", "size": len(DATA), "key": "one"}
    return lambda **changes: api.post(f"/api/v1/projects/{project.pk}/uploads/", file | changes)


def put(api, upload, number, data=None):
    data = DATA[number * CHUNK : (number + 1) * CHUNK] if data is None else data
    address = f"/api/v1/uploads/{upload['id']}/chunks/{number}/"
    return api.put(address, data, content_type="application/octet-stream")


def test_an_upload_resumes_and_repeated_chunks_change_nothing(api, start, run_jobs):
    first = start().json()
    put(api, first, 0)
    put(api, first, 1)
    assert start(key="another file").json()["chunks_received"] == 0
    upload = start().json()
    assert (upload["id"], upload["chunks_received"]) == (first["id"], 2)

    for number in range(1, upload["chunk_count"]):
        assert [put(api, upload, number).status_code for _ in range(2)] == [200, 200]
    run_jobs()
    video = Video.objects.get()
    assert api.get(f"/api/v1/uploads/{upload['id']}/").json()["video"] == video.pk
    assert (video.name, video.status, video.frame_count) == ("long", "ready", 30)
    assert storage.read(original_name(video.sha256)) == DATA
    assert not list(storage.names("projects"))


def test_a_chunk_must_be_the_next_one_whole_and_ones_own(api, project, start):
    upload = start().json()
    assert put(api, upload, 1).json()["error"]["details"] == {"chunks_received": 0}
    for wrong in (b"", DATA[: CHUNK - 1], DATA[: CHUNK + 1]):
        assert put(api, upload, 0, wrong).status_code == 400
    assert put(api_for(member(project, "reviewer")), upload, 0).status_code == 404
    assert not list(storage.names())


def test_a_file_past_the_limit_is_refused_before_any_of_it_is_sent(start):
    assert "the limit is 64 GB" in start(size=65 * 10**9).json()["error"]["message"]


def test_cancelled_and_abandoned_uploads_leave_nothing(api, start):
    cancelled, abandoned, recent = (start(key=key).json() for key in "abc")
    for upload in cancelled, abandoned, recent:
        put(api, upload, 0)
    api.delete(f"/api/v1/uploads/{cancelled['id']}/")
    Upload.objects.filter(key="b").update(updated_at=timezone.now() - timedelta(days=8))
    uploads.drop_old_uploads()
    assert list(storage.names()) == [f"{Upload.objects.get(pk=recent['id']).folder}/0"]
    assert Upload.objects.count() == 1
