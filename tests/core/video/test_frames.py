"""Frame N is the Nth picture shown, however the file stores it and in whatever order it is read."""

import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core.video import FrameIndex, open_reader, open_video, probe, write_clip
from annotator_app.core.video.decoding import Decoder
from tests.support.awkward_clips import AWKWARD, Recipe
from tests.support.clips import MARKER, clip_bytes, numbered_picture, read_number


def shuffled(count):
    return random.Random(0).sample(range(count), count)


@pytest.mark.parametrize("name", AWKWARD)
def test_every_frame_is_itself_upright_and_in_its_own_colours(name, tmp_path):
    recipe = AWKWARD[name]
    path = recipe.write(tmp_path / name)
    index = FrameIndex.from_bytes(probe(path).to_bytes())

    assert index.size == recipe.size
    assert index.times == pytest.approx(recipe.times, abs=1e-3)
    with open_reader(path, index) as reader:
        order = shuffled(index.frame_count)
        pictures = list(reader.pick(order))
        small = reader.frame(5, size=(40, 30))
    assert [read_number(picture) for picture in pictures] == order
    assert {picture.shape for picture in pictures} == {(index.height, index.width, 3)}
    assert (small.shape, read_number(small)) == ((30, 40, 3), 5)
    marker = pictures[order.index(0)][index.height // 8, index.width // 10 :: index.width // 5]
    assert abs(marker[:5] - MARKER).max() <= 8


def test_joined_recordings_whose_clocks_restart_keep_one_numbering(tmp_path):
    recording = Recipe().write(tmp_path / "one.ts").read_bytes()
    (tmp_path / "two.ts").write_bytes(recording * 2)
    with open_video(tmp_path / "two.ts") as reader:
        assert reader.index.times == pytest.approx(np.arange(80) / 25, abs=1e-3)
        assert [read_number(p) for p in reader.pick(shuffled(80))] == [n % 40 for n in shuffled(80)]


def test_damage_in_the_middle_does_not_shift_frames_between_reads(tmp_path):
    data = bytearray(Recipe().write(tmp_path / "a.ts").read_bytes())
    data[len(data) // 2 : len(data) // 2 + 600] = bytes(600)
    (tmp_path / "a.ts").write_bytes(data)
    with open_video(tmp_path / "a.ts") as reader:
        in_order = [read_number(picture) for picture in reader.frames()]
        order = shuffled(len(in_order))
        assert len(in_order) > 30
        assert [read_number(p) for p in reader.pick(order)] == [in_order[n] for n in order]


@pytest.mark.parametrize("still", [False, True])
def test_a_seek_decodes_only_from_the_nearest_key_frame(still, monkeypatch, tmp_path):
    pictures = (numbered_picture(0 if still else n, (40, 32)) for n in range(300))
    write_clip(tmp_path / "a.mp4", pictures)
    reader, decoded, frames = open_video(tmp_path / "a.mp4"), [], Decoder.frames
    monkeypatch.setattr(Decoder, "frames", lambda d: (decoded.append(1) or f for f in frames(d)))
    with reader:
        assert read_number(reader.frame(280)) == (0 if still else 280)
    assert 0 < len(decoded) <= 30


def test_ranges_are_slices_and_numbers_are_checked():
    file = io.BytesIO(clip_bytes(frames=20))
    with open_reader(file, probe(file)) as reader:
        assert [read_number(picture) for picture in reader.frames(3, 99, 7)] == [3, 10, 17]
        for number in (-1, 20):
            with pytest.raises(IndexError):
                reader.frame(number)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    size=st.tuples(st.integers(40, 90), st.integers(40, 90)),
    gaps=st.lists(st.floats(0.002, 3), max_size=12),
)
def test_a_written_clip_keeps_its_size_frames_and_times(size, gaps):
    times, file = np.cumsum([7.0, *gaps]), io.BytesIO()
    count = write_clip(file, (numbered_picture(n, size) for n in range(len(times))), times=times)
    with open_reader(file, probe(file)) as reader:
        assert reader.index.size == size
        assert reader.index.times == pytest.approx(times - 7, abs=1e-4)
        assert [read_number(picture) for picture in reader.frames()] == list(range(count))


def test_real_clips_read_the_same_in_any_order(real_data):
    paths = sorted((real_data / "minimal").glob("raw_data/*/*.avi"))[::5]
    assert paths
    for path in paths:
        with open_video(path) as reader:
            in_order = list(reader.frames())
            assert reader.index.size == (320, 240)
            for number in shuffled(len(in_order))[:10]:
                assert np.array_equal(reader.frame(number), in_order[number])
