"""A video's stored files, and readers for them. Equal files share one folder, named by SHA-256."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.core.video import FrameIndex, Reader, open_reader
from annotator_app.models.videos import Video, VideoStatus

KEPT_READERS = 4
KEPT_SECONDS = 60


def video_folder(sha256: str) -> str:
    return f"videos/{sha256[:2]}/{sha256}"


def original_name(sha256: str) -> str:
    return f"{video_folder(sha256)}/original"


def index_name(sha256: str) -> str:
    return f"{video_folder(sha256)}/index.npz"


def require_frames(video: Video) -> None:
    if video.status != VideoStatus.READY:
        raise ConflictError(video.error or f"“{video.name}” is still being processed.")


def frame_index(video: Video) -> FrameIndex:
    require_frames(video)
    return _stored_index(video.sha256)


@lru_cache(maxsize=16)
def _stored_index(sha256: str) -> FrameIndex:
    return FrameIndex.from_bytes(storage.read(index_name(sha256)))


def open_video_reader(video: Video) -> Reader:
    """A reader of the original file. Close it, or use it in a `with`."""
    index = frame_index(video)
    return open_reader(storage.open_seekable(original_name(video.sha256)), index)


class ReaderPool:
    """Readers that stay open between requests, so that the next frame costs one decode."""

    def __init__(self) -> None:
        self._idle: list[tuple[str, Reader]] = []  # Oldest first.
        self._lock = threading.Lock()
        self._closer: threading.Timer | None = None

    @contextmanager
    def lend(self, video: Video, first_frame: int) -> Iterator[Reader]:
        """The idle reader that is nearest to a frame, or a new one. One that fails is dropped."""
        reader = self._take(video.sha256, first_frame) or open_video_reader(video)
        try:
            yield reader
        except BaseException:
            reader.close()
            raise
        self._give_back(video.sha256, reader)

    def _take(self, sha256: str, frame: int) -> Reader | None:
        with self._lock:
            readers = [reader for key, reader in self._idle if key == sha256]
            nearest = min(readers, key=lambda reader: reader.effort(frame), default=None)
            if nearest:
                self._idle.remove((sha256, nearest))
            return nearest

    def _give_back(self, sha256: str, reader: Reader) -> None:
        with self._lock:
            self._idle.append((sha256, reader))
            if len(self._idle) > KEPT_READERS:
                self._idle.pop(0)[1].close()
            if not self._closer:
                self._closer = threading.Timer(KEPT_SECONDS, self.close)
                self._closer.daemon = True
                self._closer.start()

    def close(self) -> None:
        """Close the idle readers, which gives their decoders' memory back."""
        with self._lock:
            self._closer = None
            while self._idle:
                self._idle.pop()[1].close()


readers = ReaderPool()
