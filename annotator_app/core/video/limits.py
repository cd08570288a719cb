"""The largest input that counts as a video. Each check runs before the work that it bounds."""

from annotator_app.core.errors import LimitError

MAX_FILE_BYTES = 64 * 10**9
MAX_PIXELS = 8192 * 4320
MAX_SIDE = 16384
MAX_FRAMES = 2_000_000
MAX_STILLS = 200_000
MAX_STILL_BYTES = 256 * 10**6
MAX_EXPANSION = 200  # Unpacked bytes per byte of archive...
FREE_EXPANSION = 10**9  # ...once the archive unpacks to more than this.


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 10**9
        raise LimitError(f"{name} is {size / 10**9:.1f} GB; the limit is {limit} GB a file.")


def check_picture_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise LimitError(
            f"{name} has pictures of {width} x {height}; the limit is "
            f"{MAX_PIXELS:,} pixels (8K) and {MAX_SIDE:,} on a side."
        )


def check_frame_count(name: str, count: int) -> None:
    if count > MAX_FRAMES:
        raise LimitError(f"{name} has over {MAX_FRAMES:,} frames, which is the limit. Split it.")


def check_archive(name: str, packed: int, sizes: list[int]) -> None:
    """Refuse an archive by the sizes that it declares; `zipfile` never unpacks more than those."""
    if len(sizes) > MAX_STILLS:
        raise LimitError(f"{name} holds {len(sizes):,} images; the limit is {MAX_STILLS:,}.")
    if max(sizes) > MAX_STILL_BYTES:
        limit = MAX_STILL_BYTES // 10**6
        raise LimitError(f"{name} holds an image of over {limit} MB, which is the limit.")
    if sum(sizes) > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise LimitError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size, which is the limit."
        )
