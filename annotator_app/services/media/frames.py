"""Frames as images for browsers and programs. The caller has checked access and the numbers."""

from collections.abc import Iterable
from itertools import groupby

from annotator_app import storage
from annotator_app.core.video import Picture, encode_jpeg
from annotator_app.core.video.segments import read_images, segment_length
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import frame_index, readers, video_folder
from annotator_app.services.media import seek_copies

THUMBNAIL_SIDE = 400
SEGMENT_READ_AHEAD = 2**16


def frame_jpegs(*, video: Video, numbers: Iterable[int]) -> list[bytes]:
    """Full-size frames: the same bytes whether the seekable copy or the original gives them."""
    seek_copies.note_use(video=video)
    length, images = segment_length(video.width, video.height), []
    for segment, group in groupby(numbers, lambda number: number // length):
        wanted = list(group)
        name = seek_copies.segment_name(video.sha256, segment)
        try:
            with storage.open_seekable(name, SEGMENT_READ_AHEAD) as file:
                images += read_images(file, [number % length for number in wanted])
        except FileNotFoundError:
            seek_copies.note_missing(video=video, segment=segment)
            with readers.lend(video, wanted[0]) as reader:
                images += map(encode_jpeg, reader.pick(wanted))
    return images


def frame_picture(*, video: Video, number: int, width: int | None = None) -> Picture:
    """A frame from the original, no wider than `width`."""
    with readers.lend(video, number) as reader:
        return reader.frame(number, video.scaled_size((width or video.width) / video.width))


def thumbnail(*, video: Video) -> bytes:
    """The key frame nearest to the middle, small. It is stored when first asked for."""
    name = f"{video_folder(video.sha256)}/thumbnail.jpg"
    try:
        return storage.read(name)
    except FileNotFoundError:
        middle = video.frame_count // 2
        keys = frame_index(video).key_frames
        number = int(keys[abs(keys - middle).argmin()]) if len(keys) else middle
        width, _ = video.scaled_size(THUMBNAIL_SIDE / max(video.width, video.height))
        image = encode_jpeg(frame_picture(video=video, number=number, width=width), quality=80)
        storage.save(name, image)
        return image
