import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import ActionSpan, Boxes, Outline, Track, frames_to_label, wire
from annotator_app.core.taxonomy import A2D
from tests.support.factories import square, track

MASK = RunLengths.encode(np.ones((4, 4), dtype=bool))


def polygon(frame, x=0, **flags):
    return Outline(frame, [[np.array(square(x, 0, 10), dtype=float)]], **flags)


def test_a_box_moves_towards_an_outside_key_and_the_last_one_holds():
    xyxy = [[0, 0, 10, 10], [40, 0, 50, 10], [7, 7, 9, 9]]
    boxes = Boxes.of([2, 6, 8], xyxy, occluded=[True, False, False], outside=[False, True, False])
    seen = boxes.at(range(10))
    assert seen.frames.tolist() == [2, 3, 4, 5, 8, 9]
    assert seen.xyxy[:, 0].tolist() == [0, 10, 20, 30, 7, 7]
    assert seen.occluded.tolist() == [True] * 4 + [False] * 2


def test_a_long_blend_gives_the_same_outlines_and_bounds_together_as_one_by_one():
    actor = Track(1, "dog", outlines=[polygon(0, occluded=True), polygon(100, x=200)])
    frames = range(101)
    bounds = [[2 * n, 0, 2 * n + 10, 10] for n in frames]
    assert np.allclose([outline.bounds() for outline in actor.outlines_at(frames)], bounds)
    assert np.allclose([actor.outline_at(n).bounds() for n in frames], bounds)
    assert np.allclose(actor.boxes_at(frames).xyxy, bounds)
    assert actor.boxes_at(frames).occluded.tolist() == [True] * 100 + [False]


def test_outlines_blend_between_polygons_only_and_end_with_the_last():
    keys = [
        polygon(1),
        polygon(3, x=20),
        Outline(5, outside=True),
        Outline(7, mask=MASK),
        polygon(9),
    ]
    seen = Track(1, "dog", outlines=keys).outlines_at(range(12))
    assert {o.frame: o.bounds()[0] for o in seen} == {1: 0, 2: 10, 3: 20, 4: 20, 7: 0, 9: 0}


@given(
    st.dictionaries(st.integers(0, 19), st.booleans(), max_size=5),
    st.dictionaries(
        st.integers(0, 19), st.sampled_from(["polygon", "mask", "outside"]), max_size=5
    ),
)
def test_visible_ranges_are_the_frames_on_which_something_is_seen(boxes, outlines):
    keys = [
        polygon(f)
        if kind == "polygon"
        else Outline(f, mask=MASK if kind == "mask" else None, outside=kind == "outside")
        for f, kind in sorted(outlines.items())
    ]
    xyxy = [[0, 0, 5, 5]] * len(boxes)
    actor = Track(1, "dog", [], keys, Boxes.of(list(boxes), xyxy, outside=list(boxes.values())))
    seen = {
        *actor.boxes.at(range(20)).frames.tolist(),
        *(o.frame for o in actor.outlines_at(range(20))),
    }
    assert [f for a, b in actor.visible_ranges(20) for f in range(a, b + 1)] == sorted(seen)


def test_an_actor_action_track_ends_where_the_action_or_the_view_does():
    boxes = Boxes.of([0, 10, 14], [[0, 0, 5, 5]] * 3, outside=[False, True, False])
    spans = [ActionSpan(2, 4, "walking"), ActionSpan(5, 6, "walking"), ActionSpan(7, 17, "running")]
    assert Track(1, "dog", spans, boxes=boxes).stretches(20) == [
        ActionSpan(2, 6, "walking"),
        ActionSpan(7, 9, "running"),
        ActionSpan(14, 17, "running"),
    ]


def test_a_frame_with_an_unknown_action_or_a_bare_box_is_not_complete():
    tracks = [
        track(frames=[1, 2], end=1),
        track(frames=[], boxes=[{"frame": 3, "xyxy": [0, 0, 5, 5]}]),
    ]
    labelling = wire.read_labelling({"tracks": tracks, "labelled_frames": [0, 1, 2, 3]})
    assert labelling.complete_frames(A2D) == [0, 1]
    assert labelling.gap_on(2, A2D) == "dog 1 has no action"
    assert labelling.gap_on(3, A2D) == "dog 2 has a box but no outline"
    ids = labelling.label_map(1, A2D, 160, 120)
    assert (ids == 77).sum() == 900 == np.count_nonzero(ids)


@pytest.mark.parametrize(
    ("count", "frames"), [(1, [0]), (60, [15, 30, 45]), (180, [30, 60, 90, 120, 150])]
)
def test_frames_to_label_are_evenly_spaced(count, frames):
    assert frames_to_label(count) == frames
