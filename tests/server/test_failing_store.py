"""A store that fails partway through a file must never look like a short or a damaged file."""

import io
import itertools

import pytest

from annotator_app.core.video import open_reader, probe
from annotator_app.core.video.stills import pack_stills
from annotator_app.storage import StoreError
from tests.support.clips import make_stills
from tests.support.studies import textured_clip


class Failing(io.BytesIO):
    """Fails on one read."""

    def __init__(self, data, failing_read):
        super().__init__(data)
        self.reads, self.failing_read = 0, failing_read

    def read(self, size=-1):
        self.reads += 1
        if self.reads == self.failing_read:
            raise StoreError
        return super().read(size)


@pytest.fixture(params=["mp4", "stills"])
def data(request, tmp_path):
    if request.param == "mp4":
        return textured_clip()
    make_stills(tmp_path / "stills", frames=3)
    pack_stills(sorted((tmp_path / "stills").iterdir()), packed := io.BytesIO())
    return packed.getvalue()


def test_indexing_and_reading_fail_with_the_store_or_give_the_right_result(data):
    index = probe(io.BytesIO(data), "clip")

    def last_frames(file):
        with open_reader(file, index) as reader:
            return [reader.frame(index.frame_count - back).tobytes() for back in (1, 2)]

    for work in (lambda file: probe(file, "clip").checksums.tolist(), last_frames):
        right = work(io.BytesIO(data))
        for failing_read in itertools.count(1):
            file = Failing(data, failing_read)
            try:
                assert work(file) == right
            except StoreError:
                continue
            if file.reads < failing_read:
                break
        assert failing_read > 2
