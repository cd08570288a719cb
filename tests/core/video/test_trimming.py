"""A trimmed clip shows, on each frame, the labels that its source showed there."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from annotator_app.core.video.trimming import cut_labelling

frames = st.integers(0, 29)
keys = st.dictionaries(frames, st.tuples(st.integers(0, 80), st.booleans()), max_size=5)
SQUARE = np.array([(0, 0), (10, 0), (10, 10), (0, 10)], float)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(boxes=keys, outlines=keys, ends=st.tuples(frames, frames).map(sorted))
def test_every_frame_shows_what_it_showed_before(boxes, outlines, ends):
    start, end = ends
    track = Track(
        7,
        "dog",
        [ActionSpan(3, 11, "running"), ActionSpan(15, 29, "eating")],
        [Outline(n, [[SQUARE + x]], outside=out) for n, (x, out) in sorted(outlines.items())],
        Boxes.of(
            list(boxes),
            [(x, 0, x + 9, 9) for x, _ in boxes.values()],
            outside=[out for _, out in boxes.values()],
        ),
    )
    cut = cut_labelling(Labelling([track], [5, 20]), start, end)

    assert cut.labelled_frames == [n - start for n in (5, 20) if start <= n <= end]
    new = cut.tracks[0] if cut.tracks else Track(7, "dog")
    assert new.id == 7
    for frame in range(start, end + 1):
        assert new.boxes.at(frame - start).xyxy == pytest.approx(track.boxes.at(frame).xyxy)
        before, after = track.outline_at(frame), new.outline_at(frame - start)
        assert (before is None) == (after is None)
        if before:
            assert after.bounds() == pytest.approx(before.bounds())
        if cut.tracks:
            assert new.action_at(frame - start) == track.action_at(frame)


def test_an_actor_who_is_never_in_the_stretch_is_left_out():
    boxes = Boxes.of([0, 5], [(0, 0, 9, 9)] * 2, outside=[False, True])
    labelling = Labelling([Track(1, "dog", [ActionSpan(0, 29, "running")], boxes=boxes)])
    assert cut_labelling(labelling, 5, 20).tracks == []
