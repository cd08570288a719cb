import io

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from annotator_app.core.segmentation.chunks import StoredChunk, chi_squared, join
from annotator_app.core.segmentation.features import words
from annotator_app.core.segmentation.features.child import Child
from annotator_app.core.segmentation.features.describe import describe
from annotator_app.core.segmentation.features.motion import camera_flow, moments
from annotator_app.core.segmentation.features.sampling import (
    CHUNK_FRAMES,
    Sampling,
    chunk_ranges,
    working_size,
)
from annotator_app.core.segmentation.features.supervoxels import SupervoxelTracker
from annotator_app.core.segmentation.svm import LinearSvms, balance
from annotator_app.core.segmentation.video_classifier import TrajectoryClassifier, clip_trajectories
from tests.support.scenes import HEIGHT, SIDE, WIDTH, corner, pictures


def stored(frames):
    return StoredChunk(io.BytesIO(describe(frames, Sampling()).to_bytes()))


def enlarged(frames):
    return [picture.repeat(2, axis=0).repeat(2, axis=1) for picture in frames]


def body_mask(frame):
    mask, (x, y) = np.zeros((HEIGHT, WIDTH), bool), corner("dog", frame)
    mask[y : y + SIDE, x : x + SIDE] = True
    return enlarged([mask])[0]


def test_supervoxels_keep_to_a_moving_body_and_travel_with_it():
    tracker = SupervoxelTracker(2 * WIDTH, 2 * HEIGHT)
    maps = np.array([tracker.step(m).node_map() for m in moments(enlarged(pictures("dog", 12)))])
    masks = np.array([body_mask(frame) for frame in range(12)])
    inside = np.bincount(maps.ravel(), masks.ravel()) > np.bincount(maps.ravel()) / 2
    assert (inside[maps] == masks).mean() > 0.98
    assert all(340 < len(np.unique(nodes)) <= 400 for nodes in maps)
    lasting = [node for node in np.intersect1d(maps[2], maps[8]) if inside[node]]
    moved = [
        np.nonzero(maps[8] == n)[1].mean() - np.nonzero(maps[2] == n)[1].mean() for n in lasting
    ]
    assert np.median(moved) == pytest.approx(-24, abs=3)


def test_every_histogram_sums_to_one_and_the_body_is_salient():
    chunk = stored(enlarged(pictures("dog")))
    shares = (chunk.graph.histograms / 255) ** 2
    *parts, trajectories = np.split(shares, np.cumsum(list(words.SIZES.values()))[:-1], axis=1)
    for part in parts:
        assert np.median(part.sum(axis=1)) == pytest.approx(1, abs=0.02)
    nodes, body = chunk.node_map(8), body_mask(8)
    moving, salient = trajectories.sum(axis=1)[nodes], chunk.graph.cues[nodes, 0]
    assert moving[body].mean() > 3 * moving[~body].mean()
    assert salient[body].mean() > 3 * salient[~body].mean()


def test_the_camera_is_told_from_an_actor():
    pan = np.zeros((60, 80, 2), np.float32) + np.float32([3, -1])
    flow = pan.copy()
    flow[15:45, 20:55] = -4
    assert np.abs(camera_flow(flow) - pan).max() < 0.1


@pytest.mark.parametrize("size", [(2, 2), (3, 900), (4000, 40), (333, 777)])
@pytest.mark.parametrize("count", [1, 2])
def test_any_shape_of_blank_video_is_described(size, count):
    width, height = working_size(*size)
    chunk = stored([np.zeros((height, width, 3), np.uint8)] * count)
    assert np.isfinite(chunk.graph.cues).all() and (chunk.graph.volume > 0).all()
    assert chunk.node_map(count - 1, size).shape == size[::-1]


def test_chunks_cover_a_video_and_are_joined_across_the_seam():
    for count in (1, 120, 121, 3601):
        ranges = chunk_ranges(count)
        assert [n for frames in ranges for n in frames] == list(range(count))
        assert max(map(len, ranges)) <= CHUNK_FRAMES
    frames = list(pictures("dog", 6))
    first, second = stored(frames[:3]), stored(frames[3:])
    graph = join([first, second])
    assert ((graph.edges < first.node_count).sum(axis=1) == 1).sum() >= 350
    assert graph.centres[first.node_count :, 2].min() >= 3
    assert graph.volume.sum() == pytest.approx(6 * 400, rel=0.01)


def test_a_child_process_gives_the_same_chunk_and_its_death_is_an_error():
    frames, child = list(pictures("dog", 4)), Child()
    with threadpool_limits(1):
        ours = stored(frames)
    for _ in range(2):
        theirs = StoredChunk(io.BytesIO(child.describe(frames, Sampling())))
        np.testing.assert_equal(vars(theirs.graph), vars(ours.graph))
    child._process.kill()
    with pytest.raises(RuntimeError, match="ended with code"):
        child.describe(frames, Sampling())
    child.close()


def test_chi_squared_by_hand():
    roots = np.array([[255, 0], [153, 204]], np.uint8)  # shares 1, 0 and 0.36, 0.64
    assert chi_squared(roots, np.array([[0, 1]])) == pytest.approx(0.64**2 / 1.36 + 0.64)


def test_the_svms_agree_with_liblinear():
    from sklearn.svm import LinearSVC

    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 5)).astype(np.float32)
    targets = np.sign(features[:, :2] + rng.normal(size=(200, 2)) - 0.7)
    targets[:60, 1] = 0
    found = LinearSvms(features, targets).fit(0.05)
    for column, (wanted, weights) in enumerate(zip(targets.T, balance(targets).T, strict=True)):
        peer, used = LinearSVC(C=1 / (2 * 0.05), intercept_scaling=100, tol=1e-8), wanted != 0
        peer.fit(features[used], wanted[used], weights[used])
        assert found[:, column] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=0.02)


def test_small_grey_clips_are_told_apart_by_their_motion():
    def clip(seed, axis):
        texture = np.kron(np.random.default_rng(seed).integers(0, 255, (7, 7)), np.ones((3, 3)))
        return clip_trajectories(np.uint8([texture, np.roll(texture, 1, axis)]))

    axes = np.array([0, 1] * 5)
    clips = [clip(seed, axis) for seed, axis in enumerate(axes)]
    classifier = TrajectoryClassifier().fit(clips[:6], axes[:6] == 1)
    assert ((classifier.margins(clips[6:]) > 0) == axes[6:]).all()
    blank = clip_trajectories(np.zeros((1, 9, 9), np.uint8))
    assert np.isfinite(classifier.margins([blank])).all()
