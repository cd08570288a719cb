import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from annotator_app.core import geometry
from annotator_app.core.geometry import RunLengths

masks = arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9)))
points = st.tuples(st.integers(-30, 150), st.integers(-30, 150))
# The odd offsets keep every edge clear of the pixel centres, where either answer is right.
rings = st.lists(points, min_size=3, max_size=8, unique=True).map(
    lambda ring: np.array(ring) / 10 + [0.00137, 0.00291]
)
shapes = st.lists(st.lists(rings, min_size=1, max_size=2), min_size=1, max_size=3)


def square(x, y, side):
    return np.array([[x, y], [x + side, y], [x + side, y + side], [x, y + side]], dtype=float)


def covers(part, x, y):
    crossings = sum(
        (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
        for ring in part
        for (ax, ay), (bx, by) in zip(ring, np.roll(ring, -1, axis=0), strict=True)
    )
    return crossings % 2 == 1


@given(shapes)
def test_a_pixel_is_in_a_shape_when_its_centre_is(parts):
    expected = [
        [any(covers(part, x + 0.5, y + 0.5) for part in parts) for x in range(12)]
        for y in range(10)
    ]
    assert geometry.rasterise(parts, 12, 10).tolist() == expected


def test_rings_make_holes_and_parts_do_not():
    outer, inner = square(0, 0, 6), square(2, 2, 2)
    assert geometry.rasterise([[outer, inner]], 8, 8).sum() == 32 == geometry.area([[outer, inner]])
    assert geometry.rasterise([[outer], [inner]], 8, 8).sum() == 36


@given(masks)
def test_a_mask_survives_run_lengths_and_tracing(mask):
    height, width = mask.shape
    runs = RunLengths.encode(mask)
    assert np.array_equal(runs.decode(), mask)
    assert runs.area == mask.sum()
    assert np.array_equal(geometry.rasterise(geometry.trace(mask), width, height), mask)
    if mask.any():
        assert runs.bounds().tolist() == geometry.mask_bounds(mask).tolist()


def test_runs_go_down_the_columns_from_the_background():
    assert RunLengths.encode(np.array([[1, 0], [1, 1]], dtype=bool)).counts == (0, 2, 1, 1)


@given(shapes, shapes)
def test_matching_changes_neither_shape(first, second):
    matched = geometry.match(first, second)
    for share, shape in enumerate([first, second]):
        blended = geometry.blend(*matched, share)
        assert np.array_equal(
            geometry.rasterise(blended, 12, 12), geometry.rasterise(shape, 12, 12)
        )


def test_blending_does_not_twist_a_ring_drawn_the_other_way_from_another_corner():
    moved = np.array([[30, 10], [30, 5], [30, 0], [20, 0], [20, 10]], dtype=float)
    halfway = geometry.blend(*geometry.match([[square(0, 0, 10)]], [[moved]]), 0.5)
    assert geometry.bounds(halfway) == pytest.approx([10, 0, 20, 10])
    assert geometry.area(halfway) == pytest.approx(100)


def test_box_overlap():
    assert geometry.box_iou([0, 0, 2, 2], [[1, 0, 3, 2], [5, 5, 6, 6]]) == pytest.approx([1 / 3, 0])
