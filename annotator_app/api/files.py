"""Answers that are files."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

A_FILE: dict[Any, Any] = {(200, "*/*"): bytes}  # For `extend_schema(responses=...)`.
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".zip": "application/zip",
}


def saved_as(filename: str) -> str:
    """The Content-Disposition header that has a browser save a file under this name."""
    name = "".join(c if c.isprintable() and c not in '/\\"' else "_" for c in filename)
    return content_disposition_header(True, name) or ""


def download(content: bytes | Iterable[bytes] | Iterable[str], filename: str) -> HttpResponseBase:
    """A file to save, streamed unless it is given as bytes. Its name's ending gives its type."""
    headers = {
        "Content-Type": MEDIA_TYPES[PurePosixPath(filename).suffix],
        "Content-Disposition": saved_as(filename),
    }
    if isinstance(content, bytes):
        return HttpResponse(content, headers=headers)
    return StreamingHttpResponse(content, headers=headers)


def label_map_response(png: bytes, ids: np.ndarray) -> HttpResponse:
    """A picture of a frame's labels, with the pair ids that it shows in a header."""
    pairs = ",".join(map(str, np.unique(ids[ids != 0])))
    return HttpResponse(png, content_type="image/png", headers={"Praxino-Pairs": pairs})
