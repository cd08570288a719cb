"""The A2D release, down to the bytes that MATLAB and existing loaders depend on."""

import io
import subprocess
import sys

import av
import h5py
import numpy as np
import pytest
from PIL import Image

from annotator_app.core.errors import InputError
from annotator_app.core.formats.media import clip_chunks
from annotator_app.core.labels.wire import read_labelling
from annotator_app.core.taxonomy import A2D
from annotator_app.core.video import probe
from tests.support.clips import clip_bytes, read_number
from tests.support.formats import labelled, read, remarks, write


def actor(name, action, frames, left=15):
    square = [[left, 30], [left + 30, 30], [left + 30, 60], [left, 60]]
    actions = [{"start": 0, "end": 9, "action": action}] if action else []
    polygons = [{"frame": frame, "rings": [square]} for frame in frames]
    return {"actor": name, "actions": actions, "polygons": polygons}


def video(name, frames, *tracks, **facts):
    labelling = read_labelling({"labelled_frames": frames, "tracks": list(tracks)})
    return labelled(labelling, name=name, **facts)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a2d") / "Release"
    dog, ball = actor("dog", "running", [0, 9]), actor("ball", "none", [9], left=30)
    videos = [
        video("clip", [0, 9], dog, ball, split="test", start_time=3671.2),
        video("-é #1", [4], actor("cat", "none", [4]), split="train", code="-a1"),
        video("unfinished", [], dog),
        video("no action", [0], actor("dog", "", [0])),
    ]
    return folder, write("a2d", videos, folder)


def test_videoset_has_no_header_and_is_in_byte_order(release):
    first, second = (release[0] / "videoset.csv").read_bytes().splitlines(keepends=True)
    assert first == b"-a1,69,00:00:00,00:00:00,320,426,10,1,0\n"
    assert second == b"clip,77,01:01:11,01:01:12,320,426,10,2,1\n"


def test_it_says_what_it_left_out_and_why(release):
    assert release[1].left_out == [
        {"video": "unfinished", "reason": "No frame with an outline is marked complete."},
        {
            "video": "no action",
            "reason": "No labelled frame can be used: on frame 0, dog 1 has no action.",
        },
    ]
    assert remarks(release[1].notes)["Videos with no action but “none”, unfit for recognition"] == 1


def test_mat_files_count_from_one_and_are_laid_out_as_matlab_does(release):
    folder = release[0] / "Annotations/mat/clip"
    assert sorted(path.name for path in folder.iterdir()) == ["00001.mat", "00010.mat"]
    header = (folder / "00001.mat").read_bytes()
    assert header.startswith(b"MATLAB 7.3 MAT-file") and header[124:128] == b"\x00\x02IM"
    with h5py.File(folder / "00001.mat") as mat:
        assert mat["reMask"].shape == (426, 320)
        assert mat["reBBox"][:, 0].tolist() == [40, 80, 120, 160]
    with h5py.File(folder / "00010.mat") as mat:
        assert mat["id"][()].tolist() == [[77, 39]]
        names = [bytes(mat[ref][:, 0].tolist()) for ref in mat["class"][0]]
        assert names == [b"dog-running", b"ball"]
        assert mat["reMask"].attrs["MATLAB_class"] == b"logical"
        assert mat["reMask"][:, 100, 100].tolist() == [1, 1]
        assert mat["reS_id"][[50, 100], 100].tolist() == [77, 39]
        with Image.open(release[0] / "Annotations/col/clip/00010.png") as picture:
            assert np.array_equal(np.asarray(picture), mat["reS_col"][()].T)
            assert picture.getpixel((50, 100)) == (255, 103, 194)


def test_clips_are_320_high_with_every_frame_once(release):
    with av.open(release[0] / "clips320H/clip.mp4") as clip:
        pictures = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    assert pictures[0].shape == (320, 426, 3)
    assert list(map(read_number, pictures)) == list(range(10))


def test_a_clip_that_fits_is_not_encoded_again():
    content = clip_bytes(5, (426, 320))
    chunks = clip_chunks(
        io.BytesIO(content), probe(io.BytesIO(content)), (426, 320), lambda share: None
    )
    assert b"".join(chunks) == content


def test_a_release_reads_back_pixel_for_pixel(release):
    _, found = read(release[0], (426, 320), add=False)
    assert [(v.names[0], v.split, v.primary) for v in found.videos] == [
        ("-é #1", "train", None),
        ("clip", "test", ("dog", "running")),
    ]
    dog, ball = found.videos[1].tracks
    assert [key.frame for key in dog.outlines] == found.videos[1].labelled_frames == [0, 9]
    with h5py.File(release[0] / "Annotations/mat/clip/00010.mat") as mat:
        assert np.array_equal(ball.outline_at(9).mask.decode(), mat["reMask"][1].T)


def test_the_published_layouts_checker_finds_no_problem(release, real_data):
    checker = real_data.parent / "a2d" / "check_a2d.py"
    if not checker.exists():
        pytest.skip("The test data has no A2D checker beside it.")
    result = subprocess.run([sys.executable, checker, release[0]], capture_output=True, text=True)
    assert result.stdout.strip() == "2 videos, 3 frames, 0 problems"


def test_another_taxonomy_needs_a_mapping(tmp_path):
    taxonomy = A2D.adding([("fox", "trotting")])
    videos = [video("clip", [0], actor("fox", "trotting", [0]))]
    export = write("a2d", videos, tmp_path / "without", taxonomy)
    assert "fox-trotting is not mapped to an A2D pair" in export.left_out[0]["reason"]
    for n, mapping in enumerate(
        [{"fox-trotting": "dog-running"}, {"Fox": "dog", "trotting": "running"}]
    ):
        write("a2d", videos, tmp_path / str(n), taxonomy, mapping=mapping)
        assert (tmp_path / str(n) / "videoset.csv").read_text().startswith("clip,77,")
    with pytest.raises(InputError, match="not an actor, an action or a valid pair in A2D"):
        write("a2d", videos, tmp_path / "bad", taxonomy, mapping={"fox-trotting": "dog-flying"})
    assert not (tmp_path / "bad").exists()
