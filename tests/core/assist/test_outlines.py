"""Outlines from a box or a rough outline, and the polygons that masks become."""

import numpy as np
import pytest

from annotator_app.core.assist.edges import outline_in_box, snap_to_edges
from annotator_app.core.assist.shapes import contour, editable
from annotator_app.core.geometry import mask_iou
from benchmarks.assist import fewest_vertices, next_click
from tests.support.walker import walker


@pytest.mark.parametrize("moving", [True, False])
def test_a_box_gives_the_outline_of_what_it_holds(moving):
    clip = walker()
    neighbours = clip.frames().neighbours(9) if moving else []
    mask = outline_in_box(clip.pictures[9], neighbours, clip.box(9) + np.array([-2, -2, 2, 2]))
    assert mask_iou(mask, clip.masks[9]) > 0.92


def test_a_rough_outline_snaps_to_the_edges():
    clip = walker()
    rough = np.roll(clip.masks[9], (1, 2), axis=(0, 1))
    snapped = snap_to_edges(clip.pictures[9], rough)
    assert mask_iou(rough, clip.masks[9]) < 0.8 and mask_iou(snapped, clip.masks[9]) > 0.9


def test_with_no_edges_an_outline_stays_where_it_is():
    rough = walker().masks[9]
    assert mask_iou(snap_to_edges(np.zeros((*rough.shape, 3), np.uint8), rough), rough) > 0.9


def test_an_editable_outline_keeps_parts_and_holes_but_no_specks():
    mask = np.zeros((100, 100), bool)
    mask[10:60, 10:60] = mask[70:90, 70:90] = mask[2:4, 90:92] = True
    mask[20:40, 20:40] = mask[50:52, 50:52] = False
    assert sorted([len(ring) for ring in rings] for rings in editable(mask)) == [[4], [4, 4]]
    assert editable(mask & False) == []


def test_a_small_actors_outline_runs_between_pixels():
    y, x = np.mgrid[:30, :40] + 0.5
    odds = (5.3 - np.hypot(x - 20.3, y - 6)).astype(np.float32)
    ((ring,),), ((coarse,),) = contour(odds), editable(odds > 0)
    errors = [np.abs(np.hypot(*(r - (20.3, 6)).T) - 5.3).max() for r in (ring, coarse)]
    assert errors[0] < 0.25 < errors[1] and contour(odds - 9) == []


def test_the_simulated_annotator_counts_corners_and_clicks_the_largest_error():
    square = np.zeros((40, 40), bool)
    square[10:21, 10:21] = True
    assert fewest_vertices(square) == 4
    assert next_click(square, square & False) == (15.5, 15.5, True)
    assert next_click(square & False, square) == (15.5, 15.5, False)
