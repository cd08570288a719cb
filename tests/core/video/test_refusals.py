"""A file that cannot be used is refused by name, with the cause."""

import io
import random
import wave

import pytest

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.video import encode_png, limits, probe
from tests.support.awkward_clips import AWKWARD, Recipe
from tests.support.clips import clip_bytes, make_clip, numbered_picture


def refusal(data, kind=InputError):
    with pytest.raises(kind) as caught:
        probe(io.BytesIO(data), "my file.mp4")
    assert "my file.mp4" in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "recipe"),
    [
        ("index last.mp4", Recipe()),
        ("index first.mp4", Recipe(muxer={"movflags": "faststart"})),
        ("a.mkv", Recipe()),
        ("a.avi", AWKWARD["b frames.avi"]),
    ],
)
def test_a_half_copied_file_is_incomplete(name, recipe, tmp_path):
    data = recipe.write(tmp_path / name).read_bytes()
    assert "incomplete" in refusal(data[: len(data) * 3 // 4])


def test_data_that_a_phone_appends_is_not_damage():
    assert probe(io.BytesIO(clip_bytes() + b"SEFH and other trailing bytes")).frame_count == 30


def test_a_tag_that_is_not_utf8_blocks_nothing():
    assert probe(io.BytesIO(clip_bytes().replace(b"Lavf", b"L\xe9\xff\xfe"))).frame_count == 30


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"),
        ("a.mp4", "ffconcat version 1.0\nfile own.ts\n"),
        ("a.txt", "file '{}'\n"),
        ("a.mpd", '<?xml version="1.0"?><MPD profiles="dash:profile"><BaseURL>{}</BaseURL></MPD>'),
    ],
)
def test_a_file_that_points_at_a_good_video_is_refused(filename, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / filename).write_text(text.format(Recipe().write(tmp_path / "own.ts")))
    with pytest.raises(InputError, match="points at other files"):
        probe(tmp_path / filename)


def test_a_reference_movie_is_refused():
    data = clip_bytes()
    index_alone = data[: data.index(b"mdat") - 4] + data[data.rindex(b"moov") - 4 :]
    assert "points at other files" in refusal(index_alone.replace(b"url \0\0\0\1", b"url \0\0\0\0"))


def test_other_files_are_called_what_they_are():
    sound = io.BytesIO()
    with wave.open(sound, "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(bytes(800))
    assert "empty" in refusal(b"")
    assert "not a video" in refusal(b"Dear diary,\n" * 200)
    assert "not a video" in refusal(sound.getvalue())
    assert "single image" in refusal(encode_png(numbered_picture(0)))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_SIDE", "MAX_PIXELS", "MAX_FRAMES"])
def test_each_limit_is_stated_when_it_is_passed(limit, monkeypatch, tmp_path):
    data = make_clip(tmp_path / "a.mp4").read_bytes()
    monkeypatch.setattr(limits, limit, 20)
    assert "limit" in refusal(data, LimitError)


@pytest.mark.parametrize("name", ["cover.mp4", "b frames.avi", "odd size.webm", "late start.ts"])
def test_scrambled_bytes_give_an_index_or_a_refusal_and_nothing_else(name, tmp_path):
    data, chance = AWKWARD[name].write(tmp_path / name).read_bytes(), random.Random(1)
    for _ in range(25):
        damaged = bytearray(data)
        for position in chance.sample(range(len(data)), len(data) // 200):
            damaged[position] = chance.randrange(256)
        try:
            times = probe(io.BytesIO(damaged), name).times
        except InputError as error:
            assert name in str(error)
        else:
            assert times[0] == 0 and (times[1:] > times[:-1]).all()
