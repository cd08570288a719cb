"""Ctrl-C leaves no result that looks whole and is not."""

import io
import signal
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotator_app import storage
from annotator_app.core.formats import mot
from annotator_app.core.formats.sources import open_source
from annotator_app.core.video import write_clip
from annotator_app.core.video.sources import Source
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.services.media import video_files
from annotator_app.services.transfer import imports
from tests.support.clips import clip_bytes
from tests.support.factories import annotate, track, video_row
from tests.support.formats import save


def stopped(*arguments):
    with pytest.raises(CommandError, match="Stopped") as caught:
        call_command(*map(str, arguments))
    assert caught.value.returncode == 130


def interrupt_after(monkeypatch, module, name):
    function = getattr(module, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(module, name, function)
        result = function(*args, **kwargs)
        signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(module, name, interrupted)


def test_an_interrupt_while_ffmpeg_reads_loses_no_frame(owner, tmp_path, monkeypatch):
    class Interrupted(io.BytesIO):
        once = True

        def read(self, count=-1):
            decoding = sys._getframe(1).f_code.co_name == "<genexpr>"
            if decoding and self.once and self.tell() > 100_000:
                self.once = False
                signal.raise_signal(signal.SIGINT)
            return super().read(count)

    path = tmp_path / "noise.mp4"
    write_clip(path, np.random.default_rng(0).integers(0, 256, (60, 120, 160, 3), np.uint8))
    with monkeypatch.context() as patch:
        patch.setattr(Source, "open", lambda self: nullcontext(Interrupted(path.read_bytes())))
        stopped("add", "Walks", path)
    assert not Video.objects.exists()
    call_command("add", "Walks", path)
    assert Video.objects.get().frame_count == 60


def test_a_stopped_import_leaves_no_project_and_no_file(owner, tmp_path, monkeypatch):
    files = {"hop/gt/gt.txt": "1,1,5,5,9,9,1,3,1", "videos/hop.mp4": clip_bytes(5)}
    interrupt_after(monkeypatch, imports, "save_videos")
    stopped("import", "Hops", save(tmp_path / "set", files))
    assert not Project.with_binned.exists() and not list(storage.names("videos"))


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_a_stopped_export_leaves_nothing(project, tmp_path, monkeypatch, name):
    for number in range(2):
        annotate(video_row(project, f"v{number}"), [track()])
    interrupt_after(monkeypatch, mot, "_sequence_info")
    stopped("export", project.name, "mot", tmp_path / "exports" / name)
    assert not list((tmp_path / "exports").iterdir())


def test_one_large_file_reports_progress_as_it_is_read(tmp_path):
    shares = []
    path = save(tmp_path, {"gt.txt": "".join(f"{n},1,5,5,9,9\n" for n in range(1, 400))})
    with open_source([path], progress=shares.append) as source:
        imports.registry.read(source)
    assert shares == sorted(shares) and {round(share * 10) for share in shares} == set(range(11))


def test_a_file_that_is_purged_while_it_is_added_makes_no_video(owner, tmp_path, monkeypatch):
    keep = video_files.keep_original

    def keep_then_purge(*, file, sha256):
        keep(file=file, sha256=sha256)
        video_files.release_files(sha256=sha256)

    monkeypatch.setattr(video_files, "keep_original", keep_then_purge)
    errors = io.StringIO()
    with pytest.raises(CommandError, match="0 of 1"):
        call_command("add", "Walks", save(tmp_path, {"a.mp4": clip_bytes(5)}), stderr=errors)
    assert "Add it again" in errors.getvalue() and not Video.objects.exists()
