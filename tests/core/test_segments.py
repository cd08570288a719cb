from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Track
from annotator_app.core.segments import segments, stitch, tracks_within


def mover(number, actor, start, end, y, *, leftwards=False):
    xs = (end, start) if leftwards else (start, end)
    corners = [[x, y, x + 20, y + 20] for x in (*xs, xs[1])]
    boxes = Boxes.of([start, end, end + 1], corners, outside=[False, False, True])
    return Track(number, actor, [ActionSpan(start, end, "running")], boxes=boxes)


def pieces_of(truth, spans):
    return [(span, tracks_within(truth, span, 300)) for span in spans]


@settings(derandomize=True, max_examples=60)
@given(st.integers(1, 5000), st.integers(10, 400), st.integers(1, 5))
def test_segments_cover_the_video_and_overlap_as_asked(frame_count, length, overlap):
    spans = segments(frame_count, length, overlap)
    assert (spans[0][0], spans[-1][1]) == (0, frame_count - 1)
    assert all(last - first < length for first, last in spans)
    assert all(left[1] - right[0] + 1 == overlap for left, right in pairwise(spans))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 98)), min_size=1, max_size=4))
def test_cutting_and_stitching_gives_the_same_tracks_back(lives):
    truth = [mover(k + 1, "dog", s, s + n, 30 * k) for k, (s, n) in enumerate(lives)]
    pieces = pieces_of(Labelling(truth), segments(300, 80, 10))
    for _, piece in pieces[::2]:
        piece.tracks.reverse()
    stitched = sorted(stitch(pieces, 300).tracks, key=lambda track: track.boxes.xyxy[0, 1])
    for track, original in zip(stitched, truth, strict=True):
        seen, expected = track.boxes.at(range(300)), original.boxes.at(range(300))
        assert seen.frames.tolist() == expected.frames.tolist()
        assert np.allclose(seen.xyxy, expected.xyxy)
        assert track.actions == original.actions


def test_actors_that_cross_in_the_shared_frames_keep_their_identity():
    truth = Labelling([mover(1, "dog", 0, 298, 0), mover(2, "dog", 0, 298, 4, leftwards=True)])
    stitched = stitch(pieces_of(truth, [(0, 164), (135, 299)]), 300)
    assert [set(track.boxes.xyxy[:, 1]) for track in stitched.tracks] == [{0}, {4}]


def test_tracks_that_name_different_actors_are_left_apart_and_never_overlap():
    dog, cat = (Labelling([mover(1, actor, 0, 298, 0)]) for actor in ("dog", "cat"))
    stitched = stitch(pieces_of(dog, [(0, 159)]) + pieces_of(cat, [(140, 299)]), 300)
    assert [(track.actor, track.visible_ranges(300)) for track in stitched.tracks] == [
        ("dog", [(0, 149)]),
        ("cat", [(150, 298)]),
    ]
