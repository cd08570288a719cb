"""Each metric against cases worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from annotator_app.core import metrics

TRUTH = [0, 0, 0, 0, 1, 1, 2, 2]
FOUND = [0, 0, 0, 1, 1, 3, 0, 0]


def test_confusion_has_the_truth_in_its_rows():
    matrix = metrics.confusion(TRUTH, FOUND, 4)
    assert matrix.tolist() == [[3, 1, 0, 0], [0, 1, 0, 1], [2, 0, 0, 0], [0, 0, 0, 0]]
    assert metrics.foreground(matrix).tolist() == [[3, 1], [2, 2]]
    assert metrics.confusion([0, 1], [1, 1], 2, counts=[5, 7]).tolist() == [[0, 5], [0, 7]]


def test_means_count_a_missed_class_as_zero_and_skip_one_that_never_occurs():
    tallies = metrics.tally(metrics.confusion(TRUTH, FOUND, 4))
    np.testing.assert_allclose(metrics.class_accuracy(tallies), [3 / 4, 1 / 2, 0, np.nan])
    np.testing.assert_allclose(metrics.class_iou(tallies), [3 / 6, 1 / 3, 0, np.nan])
    assert metrics.mean_class_accuracy(tallies) == pytest.approx(5 / 12)
    assert metrics.mean_iou(tallies) == pytest.approx(5 / 18)


def test_leading_axes_are_kept_and_nothing_scores_nan():
    tallies = metrics.tally([[[1, 1], [0, 2]], [[0, 0], [0, 0]]])
    np.testing.assert_allclose(metrics.mean_class_accuracy(tallies), [0.75, np.nan])


def test_average_precision():
    assert metrics.average_precision([1, 0, 1, 0], [4, 3, 2, 1]) == pytest.approx((1 + 2 / 3) / 2)
    assert metrics.average_precision([1, 0, 0, 0], [7, 7, 7, 7]) == 1 / 4
    relevant, scores = [[1, 0, 0], [0, 1, 0]], [[2, 2, 0], [1, 1, 0]]
    assert metrics.mean_average_precision(relevant, scores) == (1 + 1 / 2) / 2


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=12))
def test_average_precision_agrees_with_scikit_learn(items):
    relevant, scores = zip((True, 2), *items, strict=True)
    expected = average_precision_score(relevant, scores)
    assert metrics.average_precision(relevant, scores) == pytest.approx(expected)


def test_a_frame_is_covered_by_one_pixel_of_the_right_label_in_the_box():
    maps = np.zeros((4, 10, 10), int)
    maps[0, 2, 2] = maps[1, 4, 4] = 7  # in the corners
    maps[2, 5, 4] = 7  # just below
    maps[3, 3, 3] = 8  # another label
    assert metrics.track_coverage(maps, [[2, 2, 5, 5]] * 4, 7) == 0.5
    assert metrics.box_pixels(maps[0], [-9, -9, 2.6, 2.4]).shape == (2, 3)


def test_track_recall_is_strict_only_at_sigma_zero():
    recall = metrics.track_recall([0, 3 / 10, 0.5, 1])
    assert (4 * recall).tolist() == [3, 3, 3, 3, 2, 2, 1, 1, 1, 1, 1]
