"""Pair the vertices of two shapes, so that one can be blended into the other."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator_app.core.geometry.polygons import Parts, Ring, signed_area

SAMPLES = 64  # Start points tried when two rings are lined up.


def match(first: Parts, second: Parts) -> tuple[Parts, Parts]:
    """The same two shapes, rewritten with equal numbers of parts, rings and vertices.

    A part or a hole with no partner shrinks to a point.
    """
    if len(first) == len(second) == len(first[0]) == len(second[0]) == 1:
        a, b = _match_ring(first[0][0], second[0][0])
        return [[a]], [[b]]
    first, second = (
        [sorted(rings, key=_size, reverse=True) for rings in s] for s in (first, second)
    )
    drift = _centre([rings[0] for rings in second]) - _centre([rings[0] for rings in first])
    before, after = [], []
    for i, j in _partners([p[0] for p in first], [p[0] for p in second], drift):
        old, new = first[i] if i is not None else [], second[j] if j is not None else []
        pairs = [*_match_rings(old[:1], new[:1], drift), *_match_rings(old[1:], new[1:], drift)]
        before.append([ring for ring, _ in pairs])
        after.append([ring for _, ring in pairs])
    return before, after


def blend(first: Parts, second: Parts, share: ArrayLike) -> Parts:
    """The shape `share` of the way between two matched shapes.

    For several shares, each ring is a stack with one ring for each.
    """
    return [
        [a + np.multiply.outer(share, b - a) for a, b in zip(before, after, strict=True)]
        for before, after in zip(first, second, strict=True)
    ]


def _size(ring: Ring) -> float:
    return abs(signed_area(ring))


def _centre(rings: list[Ring]) -> NDArray[np.float64]:
    """The middle of the largest ring's extent."""
    ring = max(rings, key=_size)
    return (ring.min(axis=0) + ring.max(axis=0)) / 2


def _partners(
    first: list[Ring], second: list[Ring], drift: NDArray[np.float64]
) -> Iterator[tuple[int | None, int | None]]:
    """Largest first, each ring takes the free one nearest in place and size."""
    places = np.array([[*_centre([ring]), _size(ring) ** 0.5] for ring in second])
    free = list(range(len(second)))
    for i in sorted(range(len(first)), key=lambda i: -_size(first[i])):
        if not free:
            yield i, None
            continue
        expected = [*(_centre([first[i]]) + drift), _size(first[i]) ** 0.5]
        yield i, free.pop(int(np.square(places[free] - expected).sum(axis=1).argmin()))
    yield from ((None, j) for j in free)


def _match_rings(
    first: list[Ring], second: list[Ring], drift: NDArray[np.float64]
) -> Iterator[tuple[Ring, Ring]]:
    for i, j in _partners(first, second, drift):
        if i is not None and j is not None:
            yield _match_ring(first[i], second[j])
        elif i is not None:
            yield first[i], np.full_like(first[i], _centre([first[i]]) + drift)
        elif j is not None:
            yield np.full_like(second[j], _centre([second[j]]) - drift), second[j]


def _match_ring(a: Ring, b: Ring) -> tuple[Ring, Ring]:
    """Vertex to vertex if the counts agree (a carried outline), otherwise by distance along."""
    if signed_area(a) * signed_area(b) < 0:
        b = b[::-1]
    if len(a) == len(b):
        shift = _best_shift(a, b)
        return a, np.concatenate([b[shift:], b[:shift]])
    along_a, along_b = _along(a), _along(b)
    even = np.arange(SAMPLES) / SAMPLES
    offset = _best_shift(_at(a, along_a, even), _at(b, along_b, even)) / SAMPLES
    stops = np.union1d(along_a[:-1], (along_b[:-1] - offset) % 1)
    return _at(a, along_a, stops), _at(b, along_b, (stops + offset) % 1)


def _best_shift(a: Ring, b: Ring) -> int:
    """The k for which b[i + k] lies closest to a[i]: the peak of their circular correlation."""
    spectra = np.fft.fft(np.array([a, b], float, order="C").view(complex)[..., 0])
    spectra[:, 0] = 0  # Where the rings lie makes no difference.
    first, second = spectra
    return int(np.fft.ifft(first.conj() * second).real.argmax())


def _along(ring: Ring) -> NDArray[np.float64]:
    """How far round the ring each vertex is, from 0, with a closing 1."""
    steps = np.hypot(*(np.roll(ring, -1, axis=0) - ring).T)
    return np.concatenate([[0], np.cumsum(steps)]) / steps.sum()


def _at(ring: Ring, along: NDArray[np.float64], stops: NDArray[np.float64]) -> Ring:
    closed = np.vstack([ring, ring[:1]])
    return np.column_stack([np.interp(stops, along, axis) for axis in closed.T])
