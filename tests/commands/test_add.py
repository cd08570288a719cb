"""`praxino add`."""

import io

import pytest
from django.core.management import CommandError, call_command

from annotator_app import storage
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import open_video_reader
from tests.support.clips import clip_bytes, make_clip, make_stills, read_number


def test_files_and_folders_are_added_once_and_bad_ones_are_named(owner, tmp_path):
    make_stills(tmp_path / "take.2")
    make_clip(tmp_path / "b.v1.mp4")
    (tmp_path / "a.mp4").write_bytes(clip_bytes()[:900])
    for _ in range(2):
        errors = io.StringIO()
        with pytest.raises(CommandError, match="2 of 4 videos added to “Walks”"):
            call_command("add", "Walks", tmp_path, tmp_path / "gone.mp4", stderr=errors)
        assert "a.mp4 is incomplete" in errors.getvalue()
        assert "gone.mp4 cannot be added: No such file" in errors.getvalue()

    videos = Video.objects.filter(project__name="Walks", status="ready").order_by("name")
    assert [video.name for video in videos] == ["b.v1", "take.2"]
    assert Video.objects.count() == 2 and len(list(storage.names("videos"))) == 4
    with open_video_reader(videos[1]) as reader:
        assert [read_number(picture) for picture in reader.frames()] == list(range(12))


def test_nothing_to_add_makes_no_project(owner, tmp_path):
    with pytest.raises(CommandError, match="no videos or images"):
        call_command("add", "Walks", tmp_path)
    assert not Project.objects.exists()
