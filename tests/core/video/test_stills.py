"""A zip or a folder of images is one video."""

import io
import zipfile

import numpy as np
import pytest
from PIL import ExifTags, Image

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.video import encode_png, limits, open_reader, open_video, probe
from annotator_app.core.video.sources import find_sources
from tests.support.clips import make_clip, make_stills, numbered_picture, read_number


def png(number, size=(60, 40)):
    return encode_png(numbered_picture(number, size))


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return file


def test_names_sort_as_a_person_would_and_clutter_is_ignored():
    clutter = {"__MACOSX/run/._f2.png": b"x", "run/.f1.png": b"x", "run/notes.txt": b"x"}
    file = zipped({"run/F10.PNG": png(2), "run/f2.png": png(0), "run/f009.png": png(1), **clutter})
    with open_reader(file, probe(file)) as reader:
        assert [read_number(picture) for picture in reader.frames()] == [0, 1, 2]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_exif_turns_each_image_once_before_sizes_are_compared(suffix, tmp_path):
    for number, (orientation, turns) in enumerate([(6, 1), (1, 0), (3, 2), (8, 3)]):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        stored = Image.fromarray(np.rot90(numbered_picture(number), turns))
        stored.save(tmp_path / f"{number}.{suffix}", exif=exif)
    with open_video(tmp_path) as reader:
        assert reader.index.size == (160, 120)
        assert [read_number(picture) for picture in reader.frames()] == [0, 1, 2, 3]


def test_sixteen_bit_grey_keeps_its_shades(tmp_path):
    Image.fromarray(np.full((8, 8), 0x4000, np.uint16)).save(tmp_path / "1.png")
    with open_video(tmp_path) as reader:
        assert reader.frame(0)[0, 0].tolist() == [64, 64, 64]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"clip.mp4": b"x"}, "holds no images"),
        ({"1.png": png(0), "2.png": png(1, (50, 40))}, "2.png is 50 x 40"),
        ({"1.png": png(0), "2.png": png(1)[:90]}, "2.png in run.zip is damaged"),
        ({"a/1.png": png(0), "b/1.png": png(1)}, "images in 2 folders"),
    ],
)
def test_an_unusable_zip_is_refused_with_the_cause(entries, cause):
    with pytest.raises(InputError, match=cause):
        probe(zipped(entries), "run.zip")


def test_a_half_copied_zip_is_incomplete():
    with pytest.raises(InputError, match="incomplete"):
        probe(io.BytesIO(zipped({"1.png": png(0)}).getvalue()[:-30]), "run.zip")


@pytest.mark.parametrize("limit", ["FREE_EXPANSION", "MAX_STILLS", "MAX_STILL_BYTES"])
def test_an_archive_is_refused_by_its_directory_before_anything_is_unpacked(limit, monkeypatch):
    file = zipped({"1.png": bytes(10**6), "2.png": bytes(10**6)})
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(LimitError, match="limit"):
        probe(file, "run.zip")


def test_a_folder_gives_its_movies_and_its_folders_of_images(tmp_path):
    make_stills(tmp_path / "deep" / "run.1")
    for name in ["10.mp4", "2.MOV", ".hidden.mp4", "poster.jpg", "labels.xml"]:
        make_clip(tmp_path / name)
    assert [s.filename for s in find_sources([tmp_path])] == ["2.MOV", "10.mp4", "run.1.zip"]


def test_the_same_images_pack_to_the_same_bytes_in_any_order(tmp_path):
    folder = make_stills(tmp_path / "run")
    [whole], [named] = find_sources([folder]), find_sources(sorted(folder.iterdir())[::-1])
    with whole.open() as one, named.open() as other:
        assert one.read() == other.read()
