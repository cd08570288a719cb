"""Frames over REST, from the original and from the seekable copy."""

import io
import random
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from PIL import Image

from annotator_app import storage
from annotator_app.core.video import segments
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.video_files import SeekCopy
from annotator_app.selectors.frames import original_name, readers
from annotator_app.services.jobs import enqueue
from annotator_app.services.media import seek_copies
from tests.support.awkward_clips import AWKWARD
from tests.support.clips import read_number
from tests.support.videos import ready_video


@pytest.fixture(autouse=True)
def _short_segments(monkeypatch):
    monkeypatch.setattr(segments, "MAX_LENGTH", 16)
    monkeypatch.setattr(seek_copies, "SPARE_DISK_BYTES", 0)
    yield
    readers.close()


@pytest.fixture
def get(api):
    return lambda video, rest: api.get(f"/api/v1/videos/{video.pk}/{rest}")


def unpack(body):
    stream = io.BytesIO(body)
    while length := int.from_bytes(stream.read(4), "little"):
        yield read_number(stream.read(length))


def test_the_copy_serves_the_very_bytes_that_the_original_did(project, get, run_jobs, tmp_path):
    video = ready_video(
        project, data=AWKWARD["quarter turn.mov"].write(tmp_path / "a.mov").read_bytes()
    )
    order = random.Random(0).sample(range(40), 40)
    before = [get(video, f"frames/{n}/").content for n in order]
    assert [read_number(image) for image in before] == order

    run_jobs()
    readers.close()
    storage.delete(original_name(video.sha256))
    assert [get(video, f"frames/{n}/").content for n in order] == before
    assert list(unpack(get(video, "frames/?start=10&count=64&step=7").content)) == [
        10,
        17,
        24,
        31,
        38,
    ]


def test_other_sizes_and_formats_show_the_same_frame(project, get):
    video = ready_video(project)
    for query, kind, size in [
        ("", "JPEG", (160, 120)),
        ("?width=80", "JPEG", (80, 60)),
        ("?width=9999&format=png", "PNG", (160, 120)),
    ]:
        response = get(video, f"frames/59/{query}")
        image = Image.open(io.BytesIO(response.content))
        assert (image.format, image.size, read_number(image)) == (kind, size, 59)
        assert response["Content-Type"] == f"image/{kind.lower()}"
        assert "private" in response["Cache-Control"] and "Cookie" in response["Vary"]
    assert [read_number(get(video, "thumbnail/").content) for _ in range(2)] == [30, 30]


def test_numbers_out_of_range_are_errors(project, get):
    video = ready_video(project)
    assert get(video, "frames/60/").json()["error"]["message"] == "The video's frames are 0 to 59."
    assert get(video, "frames/?start=60&count=1").status_code == 404
    assert get(video, "frames/?start=0&count=65").status_code == 400
    assert get(video, "frames/0/?width=0").status_code == 400


def test_each_frame_has_its_own_time(project, get, tmp_path):
    recipe = AWKWARD["variable rate.mp4"]
    video = ready_video(project, data=recipe.write(tmp_path / "a.mp4").read_bytes())
    assert get(video, "times/").json()["times"] == pytest.approx(recipe.times, abs=1e-3)
    assert not video.steady_rate and ready_video(project, "steady").steady_rate


def test_copies_keep_to_the_budget_and_an_unused_one_makes_room(
    project, get, run_jobs, monkeypatch
):
    first, second = ready_video(project, "first"), ready_video(project, "second")

    def look_at(video):
        cache.clear()
        assert read_number(get(video, "frames/59/").content) == 59
        run_jobs()
        stored = sum(map(storage.size, storage.names(seek_copies.FOLDER)))
        assert stored == sum(copy.size for copy in SeekCopy.objects.all())
        assert stored <= seek_copies.BUDGET_BYTES
        return dict(SeekCopy.objects.values_list("sha256", "frames"))

    look_at(first)
    monkeypatch.setattr(seek_copies, "BUDGET_BYTES", SeekCopy.objects.get().size * 1.4)
    assert look_at(second) == {first.sha256: 60, second.sha256: 16}
    SeekCopy.objects.update(used_at=timezone.now() - timedelta(hours=1))
    assert look_at(second) == {second.sha256: 60}


def test_a_lost_copy_is_written_again(project, get, run_jobs):
    video = ready_video(project)
    for _ in range(2):
        storage.delete_folder(seek_copies.FOLDER)
        assert read_number(get(video, "frames/20/").content) == 20
        run_jobs()
        assert len(list(storage.names(seek_copies.FOLDER))) == 4


def test_a_copy_steps_aside_for_a_new_video_and_then_goes_on(project, run_jobs):
    video = ready_video(project)
    enqueue(kind="videos.index", args={"video_id": 0}, lane=Lane.MEDIA, keep=False)
    seek_copies.write_copy(video=video)
    assert SeekCopy.objects.get().frames == 16
    run_jobs()
    assert SeekCopy.objects.get().frames == 60 and not Job.objects.exists()
