"""Read and write annotation files without a database."""

import io
import zipfile
from pathlib import Path

import numpy as np

from annotator_app.core.formats import archives, registry
from annotator_app.core.formats.fitting import Target, fit
from annotator_app.core.formats.media import clip_chunks
from annotator_app.core.formats.naming import rename
from annotator_app.core.formats.sources import open_source
from annotator_app.core.formats.writing import Export, LabelledVideo
from annotator_app.core.taxonomy import A2D
from annotator_app.core.video import encode_jpeg, probe
from tests.support.clips import clip_bytes, numbered_picture


class NumberedFootage:
    def __init__(self, size, frames):
        self.size, self.frames = size, frames

    def jpegs(self, frames):
        return (encode_jpeg(numbered_picture(frame, self.size)) for frame in frames)

    def clip(self, width, height, progress):
        content = clip_bytes(self.frames, self.size)
        index = probe(io.BytesIO(content))
        return clip_chunks(io.BytesIO(content), index, (width, height), progress)


def labelled(labelling, size=(160, 120), frames=10, name="clip", code="", **facts):
    footage = NumberedFootage(size, frames)
    return LabelledVideo(
        1, name, name, code or name, *size, frames, 25.0, labelling, footage, **facts
    )


def write(name, videos, target, taxonomy=A2D, **options):
    export = Export(videos, taxonomy, **options)
    archives.save(registry.write(registry.FORMATS[name], export), target)
    return export


def read(path, size=(160, 120), frames=10, rate=25, name="", mapping=None, add=True, **options):
    """The first video's labelling, and everything that was found."""
    target = Target("clip", *size, frames, lambda: np.arange(frames) / rate, **options)
    with open_source([path]) as source:
        _, found = registry.read(source, name)
        rename(found, A2D, mapping or {}, add)
        labellings = [fit(found, video, target) for video in found.videos]
    return labellings[0], found


def save(folder, files):
    """Write {name: text or bytes} under `folder`, and return the file if there is only one."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path if len(files) == 1 else Path(folder)


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def seen_boxes(track, frames):
    boxes = track.boxes_at(range(frames))
    return dict(zip(boxes.frames.tolist(), boxes.xyxy.round(3).tolist(), strict=True))


def remarks(notes):
    return {row["what"]: row["count"] for row in notes.to_json()}
