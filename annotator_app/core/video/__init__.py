"""Video files in, numbered pictures out.

Frame N is the Nth picture, from 0, of a decode from the start: upright, with square pixels and at
the size of the first. PyAV loads on first use, so importing this package is cheap.
"""

from annotator_app.core.video.files import open_reader, open_video, probe
from annotator_app.core.video.index import FrameIndex
from annotator_app.core.video.reader import Picture, Reader, Size
from annotator_app.core.video.writer import encode_jpeg, encode_png, write_clip

__all__ = [
    "FrameIndex",
    "Picture",
    "Reader",
    "Size",
    "encode_jpeg",
    "encode_png",
    "open_reader",
    "open_video",
    "probe",
    "write_clip",
]
