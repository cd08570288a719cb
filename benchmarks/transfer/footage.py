"""Generated videos. No two are the same file, or the server would decode only the first."""

import io
import secrets
import zipfile
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_app.core.demo.clips import demo_clips
from annotator_app.core.video import Picture, encode_jpeg, write_clip
from benchmarks.start import repeat
from benchmarks.transfer.shapes import HEIGHT, WIDTH

Size = tuple[int, int]
SMALL, FULL_HD = (WIDTH, HEIGHT), (1920, 1080)
FPS = 30


def clips(folder: Path, count: int, frames: int, size: Size = SMALL) -> list[Path]:
    """In a new folder. Each has at least `frames` frames: one second of the demo, over and over."""
    (folder := folder / secrets.token_hex(4)).mkdir()
    content = io.BytesIO()
    repeat(io.BytesIO(_second(size)), content, times=-(-frames // FPS), seconds=1)
    paths = [folder / f"v{number}.mp4" for number in range(count)]
    for path in paths:
        path.write_bytes(content.getvalue() + (16).to_bytes(4) + b"free" + secrets.token_bytes(8))
    return paths


def zip_of_images(folder: Path, count: int) -> Path:
    images = cycle(map(encode_jpeg, _pictures(FULL_HD)))
    with zipfile.ZipFile(path := folder / f"{secrets.token_hex(4)}.zip", "w") as archive:
        archive.comment = path.name.encode()
        for number in range(count):
            archive.writestr(f"{number}.jpg", next(images))
    return path


@cache
def _second(size: Size) -> bytes:
    write_clip(content := io.BytesIO(), _pictures(size), FPS)
    return content.getvalue()


@cache
def _pictures(size: Size) -> list[Picture]:
    drawn = islice(next(iter(demo_clips())).pictures(), FPS)
    return [np.asarray(Image.fromarray(picture).resize(size)) for picture in drawn]
