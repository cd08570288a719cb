"""The two CRFs that the paper compares with (section 6.3.2), on the joint model's unaries."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import softmax

from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.solver.expansion import alpha_expansion
from annotator_app.core.segmentation.terms import Evidence, Parameters, contrast, data_term

LEVELS = 2  # of the hierarchy of segments
TRUNCATION = 0.3  # the share of a segment that may disagree before its cost stops rising

# Standard deviations in x and y (shares of the frame), frames, L, a and b.
KERNELS = ((0.06, 0.1, 12, 10, 10, 10), (0.025, 0.045, 4, np.inf, np.inf, np.inf))
REACH = 2.5  # standard deviations, past which a kernel is taken as zero
MEAN_FIELD_STEPS = 5


def robust_pn(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Robust P^N (Kohli, Ladicky and Torr, 2009) over a hierarchy of merged supervoxels."""
    graph = evidence.graph
    if "segments" not in evidence.derived:
        evidence.derived["segments"] = hierarchy(graph)
    problem = with_segments(
        data_term(graph, evidence.unaries.pair, parameters.bias),
        graph.edges,
        contrast(graph, parameters.theta),
        evidence.derived["segments"],
        parameters.consistency * graph.volume,
    )
    return evidence.classes.parts[alpha_expansion(*problem)[: len(graph)]]


def with_segments(
    unary: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    levels: list[np.ndarray],
    dissent: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Add, to a Potts problem, min(TRUNCATION sum_i k_i, min_l sum_i k_i [x_i != l]) per segment.

    `dissent` holds the k_i. Each segment becomes a node, tied to its members, that may also take
    an extra label: mixed. Mixed lies halfway between any two labels, which keeps the pairwise term
    a metric (Russell et al., 2010).
    """
    nodes, labels = unary.shape
    unaries = [np.column_stack([unary, np.full(nodes, np.inf)])]
    all_edges, all_weights = [edges], [weights]
    for segment in levels:
        all_edges.append(np.column_stack([np.arange(nodes), segment + sum(map(len, unaries))]))
        all_weights.append(dissent)
        mixed = (TRUNCATION - 0.5) * np.bincount(segment, dissent)
        unaries.append(np.column_stack([np.zeros((len(mixed), labels)), mixed]))
    pairwise = 1 - np.eye(labels + 1)
    pairwise[-1, :-1] = pairwise[:-1, -1] = 0.5
    return np.vstack(unaries), np.vstack(all_edges), np.concatenate(all_weights), pairwise


def hierarchy(graph: Graph) -> list[np.ndarray]:
    """Each supervoxel's segment, level by level: each segment joins its most similar neighbour."""
    order = np.argsort(graph.distance, kind="stable")
    segment, levels = np.arange(len(graph)), []
    for _ in range(LEVELS):
        ends = segment[graph.edges[order]]
        ends = ends[ends[:, 0] != ends[:, 1]]
        nearest = ends[np.unique(ends.ravel(), return_index=True)[1] // 2]
        links = csr_array((np.ones(len(nearest)), nearest.T), shape=(segment.max() + 1,) * 2)
        segment = connected_components(links, directed=False)[1][segment]
        levels.append(segment)
    return levels


def fully_connected(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Mean field with Gaussian edges between all supervoxels (Kraehenbuehl and Koltun, 2011).

    Q_i(l) is proportional to exp(-cost_i(l) + theta sum_j k(i, j) Q_j(l)).
    """
    if "kernel" not in evidence.derived:
        evidence.derived["kernel"] = sum(_gaussian(evidence.graph, sigma) for sigma in KERNELS)
    kernel = evidence.derived["kernel"]
    scores = -evidence.unaries.pair
    scores[:, 0] += parameters.bias
    beliefs = softmax(scores, axis=1)
    for _ in range(MEAN_FIELD_STEPS):
        beliefs = softmax(scores + parameters.theta * (kernel @ beliefs), axis=1)
    return evidence.classes.parts[beliefs.argmax(axis=1)]


def _gaussian(graph: Graph, sigma: tuple[float, ...]) -> csr_array:
    """k(i, j), weighted by j's volume; each row sums to nearly 1."""
    points = graph.centres / np.array(sigma, np.float32)
    pairs = KDTree(points).query_pairs(REACH, output_type="ndarray").astype(np.int32)
    near = np.exp(-((points[pairs[:, 0]] - points[pairs[:, 1]]) ** 2).sum(axis=1) / 2)
    half = csr_array((near, pairs.T), shape=(len(graph),) * 2)
    kernel = half + half.T
    kernel.data *= graph.volume[kernel.indices]
    kernel.data /= np.repeat(kernel.sum(axis=1) + 1, np.diff(kernel.indptr))
    return kernel
