"""The solver beside gco-wrapper, and supervoxels beside scikit-image's SLIC, in CPU time."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import cv2
import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from annotator_app.core.segmentation import alpha_expansion, energy, terms
from annotator_app.core.segmentation.chunks import join
from annotator_app.core.segmentation.classes import TASKS
from annotator_app.core.segmentation.crfs import trilayer_costs
from annotator_app.core.segmentation.features.motion import moments
from annotator_app.core.segmentation.features.supervoxels import SupervoxelTracker
from annotator_app.core.segmentation.pipeline import TRAINED
from annotator_app.core.segmentation.stores import FeatureCache, Folder, load_arrays, windows
from annotator_app.core.segmentation.training import Trained, gather_evidence
from annotator_app.core.video import open_video
from benchmarks.crf.data import RealClips
from benchmarks.crf.short_videos import TimedRun
from benchmarks.report import Report

A2D_LABELS = 44
SLIC_CLIPS = ("dog", "hockey", "schoolgirls")
SLIC_FRAMES = 48
SLIC_COMPACTNESS = 20  # It did better than the default, 10, on the train clips.
FIRST_CALL = """
import numpy as np
from annotator_app.core.segmentation import alpha_expansion
from annotator_app.core.segmentation.solver import maxflow, moves
alpha_expansion([[0, 2], [2, 0]], [[0, 1]], [1], 1 - np.eye(2))
kernels = maxflow.min_cut, moves.write_move, moves.take_move
print(sum(kernel.stats.cache_misses.total() for kernel in kernels))
"""

Problem = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
Result = TypeVar("Result")


def _timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def _problems(run: TimedRun) -> Iterator[tuple[str, Problem]]:
    """For each test clip, the trilayer energy, and one with A2D's number of labels.

    Train has too few classes for that, so those 44 are k-means clusters of the clip's histograms.
    """
    trained = Trained.from_arrays(load_arrays(run.output, TRAINED))
    classes, chosen = trained.classes, trained.parameters["short"]["trilayer.pairwise"]
    cache = FeatureCache(Folder(run.folder / "features"), run.plan.settings.sampling.key)
    for clip in run.plan.test:
        with cache.chunks(clip, windows(clip, long=False)[0].chunks) as chunks:
            graph = join(chunks)
        costs = trilayer_costs(gather_evidence(graph, trained.weights, classes, {}))
        yield (
            f"trilayer, {len(classes.parts)} labels",
            _in_integers(
                terms.data_term(graph, costs, chosen.bias),
                graph.edges,
                terms.contrast(graph, chosen.theta),
                terms.potts(*map(classes.of_pairs, TASKS)),
            ),
        )
        clusters = KMeans(A2D_LABELS, n_init=1, max_iter=5, random_state=0)
        unary = terms.data_term(graph, clusters.fit_transform(graph.histograms / 255) ** 2, 0)
        for name, theta in (("light", 0.5), ("heavy", 2.0)):
            weights, potts = terms.contrast(graph, theta), 1 - np.eye(A2D_LABELS)
            problem = _in_integers(unary, graph.edges, weights, potts)
            yield f"{A2D_LABELS} labels, {name} smoothing", problem


def _in_integers(
    unary: np.ndarray, edges: np.ndarray, weights: np.ndarray, pairwise: np.ndarray
) -> Problem:
    """gco computes in whole numbers, so both get the same ones. A node's least cost is 0."""
    scaled = 300 * (unary - unary.min(axis=1, keepdims=True)), edges, 100 * weights, 3 * pairwise
    unary, edges, weights, pairwise = (np.rint(array).astype(np.int32) for array in scaled)
    return unary, edges, weights, pairwise


def _gco(
    unary: np.ndarray, edges: np.ndarray, weights: np.ndarray, pairwise: np.ndarray
) -> np.ndarray:
    from gco import GCO

    peer = GCO()
    peer.create_general_graph(*unary.shape)
    peer.set_data_cost(unary)
    peer.set_all_neighbors(edges[:, 0], edges[:, 1], weights)
    peer.set_smooth_cost(pairwise)
    peer.expansion()
    labels = peer.get_labels()
    peer.destroy_graph()
    return labels


def solver(run: TimedRun, report: Report) -> None:
    print("\nSolver, beside gco-wrapper (which offers no label costs), on the test clips' graphs")
    rows = defaultdict(list)
    with threadpool_limits(1):
        for kind, problem in _problems(run):
            ours, labels = _timed(partial(alpha_expansion, *problem), repeats=3)
            theirs, peer_labels = _timed(partial(_gco, *problem), repeats=3)
            floats = problem[0], problem[1], problem[2].astype(float), problem[3]
            rows[kind].append([ours, theirs, energy(labels, *floats), energy(peer_labels, *floats)])
    for kind, found in rows.items():
        times, peer_times, energies, peer_energies = np.array(found).T
        print(
            f"{kind}: {1000 * times.mean():.1f} ms a graph, against {1000 * peer_times.mean():.1f}"
        )
        report.figure("  speed-up", peer_times.sum() / times.sum(), "x", at_least=2)
        report.figure("  speed-up on the worst graph", (peer_times / times).min(), "x")
        excess = 100 * (energies / peer_energies - 1)
        report.figure("  energy above gco's, on the worst graph", excess.max(), "%", at_most=0.1)
    compiled = int(subprocess.check_output([sys.executable, "-c", FIRST_CALL]))
    report.figure("Functions that a new process compiles again", compiled, at_most=0)


def achievable_accuracy(segments: np.ndarray, instances: np.ndarray) -> float:
    """The percentage of pixels that are right if each segment takes its commonest true label."""
    count = int(instances.max()) + 1
    keys = segments.astype(np.int64).ravel() * count + instances.ravel()
    overlaps = np.bincount(keys, minlength=(int(segments.max()) + 1) * count).reshape(-1, count)
    return 100 * overlaps.max(axis=1).sum() / segments.size


def _our_supervoxels(pictures: np.ndarray) -> np.ndarray:
    tracker = SupervoxelTracker(pictures.shape[2], pictures.shape[1])
    return np.array([tracker.step(moment).node_map() for moment in moments(pictures)])


def supervoxels(report: Report) -> None:
    """SLIC's count comes in steps, so it is asked for more if it falls 5% short of ours."""
    from skimage.segmentation import slic

    print(f"\nSupervoxels with their flow, beside 3D SLIC, on {SLIC_FRAMES} frames of a clip")
    source = RealClips()
    cv2.setNumThreads(1)
    for name in SLIC_CLIPS:
        with open_video(source.path(name)) as reader:
            pictures = np.array(list(reader.frames(0, SLIC_FRAMES)))
        truth = np.array([source.mask(name, frame) for frame in range(SLIC_FRAMES)])
        with threadpool_limits(1):
            seconds, ours = _timed(partial(_our_supervoxels, pictures), repeats=2)
            count = len(np.unique(ours))
            for more in (1, 1.2, 1.5, 2):
                peer = partial(slic, pictures, int(more * count), compactness=SLIC_COMPACTNESS)
                peer_seconds, theirs = _timed(peer)
                if theirs.max() >= 0.95 * count:
                    break
        print(
            f"{name}: {count:,} in {seconds:.2f} s; SLIC {theirs.max():,} in {peer_seconds:.1f} s"
        )
        report.figure("  speed-up", peer_seconds / seconds, "x", at_least=10)
        accuracy, peer_accuracy = (achievable_accuracy(found, truth) for found in (ours, theirs))
        print(f"  achievable accuracy: {accuracy:.2f}%, against {peer_accuracy:.2f}%")
        report.figure("  accuracy above SLIC's", accuracy - peer_accuracy, "points", at_least=0)
