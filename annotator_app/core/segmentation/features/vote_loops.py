"""The compiled loops that fill histograms."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, fastmath=True)
def add_orientations(
    length: np.ndarray, angle: np.ndarray, cell: int, first: int, cells: np.ndarray
) -> None:
    """Add each vector to its cell, shared between the two nearest of 8 bins from `first` on."""
    for row in range(cells.shape[0]):
        for y in range(row * cell, (row + 1) * cell):
            for column in range(cells.shape[1]):
                for x in range(column * cell, (column + 1) * cell):
                    position = angle[y, x] * np.float32(4 / np.pi)
                    low = int(position)
                    upper = length[y, x] * (position - np.float32(low))
                    cells[row, column, first + (low & 7)] += length[y, x] - upper
                    cells[row, column, first + ((low + 1) & 7)] += upper


@njit(cache=True, nogil=True)
def add_words(
    words: np.ndarray, slots: np.ndarray, nodes: np.ndarray, dilation: int, counts: np.ndarray
) -> None:
    """Count a grid of words that spans the frame, once for each supervoxel within `dilation`.

    Nearness is probed at the word's own pixel and in eight directions around it.
    """
    height, width = slots.shape
    rows, columns = words.shape
    last_vote = np.full(len(nodes), -1, np.int32)
    around = 1 if dilation else 0
    for row in range(rows):
        y = (2 * row + 1) * height // (2 * rows)
        for column in range(columns):
            x = int((column + 0.5) * (width / columns))
            for down in range(-around, around + 1):
                for across in range(-around, around + 1):
                    step = dilation * 7 // 10 if down and across else dilation
                    near_y = min(max(y + down * step, 0), height - 1)
                    slot = slots[near_y, min(max(x + across * step, 0), width - 1)]
                    if last_vote[slot] != row * columns + column:
                        last_vote[slot] = row * columns + column
                        counts[nodes[slot], words[row, column]] += 1
