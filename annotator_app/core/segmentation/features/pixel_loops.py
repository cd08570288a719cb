"""The compiled loops behind supervoxels. `slots` gives each pixel's cluster on one frame."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, fastmath=True)
def assign(
    lab: np.ndarray, centres: np.ndarray, reach: int, compactness: float, slots: np.ndarray
) -> np.ndarray:
    """Give each pixel to its nearest centre (x, y, L, a, b); return the squared distances.

    A pixel that no centre reaches keeps its slot.
    """
    height, width = slots.shape
    best = np.full((height, width), np.float32(1e9))
    across = np.empty(width, np.float32)
    for slot in range(len(centres)):
        x, y = centres[slot, 0], centres[slot, 1]
        light, green_red, blue_yellow = centres[slot, 2], centres[slot, 3], centres[slot, 4]
        left = max(min(int(x) - reach, width - 2 * reach), 0)
        span = min(2 * reach, width - left)
        for k in range(span):
            across[k] = compactness * (left + k - x) ** 2
        for row in range(max(int(y) - reach, 0), min(int(y) + reach, height)):
            down = np.float32(compactness * (row - y) ** 2)
            for k in range(span):
                at = np.uint64(left + k)  # unsigned, so that the loop is vectorised
                dl, da = lab[0, row, at] - light, lab[1, row, at] - green_red
                db = lab[2, row, at] - blue_yellow
                distance = dl * dl + da * da + db * db + across[k] + down
                if distance < best[row, at]:
                    best[row, at], slots[row, at] = distance, slot
    return best


@njit(cache=True, nogil=True, fastmath=True)
def measure(
    slots: np.ndarray, lab: np.ndarray, flow: np.ndarray, distance: np.ndarray, count: int
) -> np.ndarray:
    """Sum every other pixel of every other row by slot.

    The columns are x, y, L, a, b, flow x, flow y, distance and 1. Three more hold the distance,
    x and y of the pixel that fits worst.
    """
    sums = np.zeros((count, 12), np.float32)
    for row in range(flow.shape[0]):
        for column in range(flow.shape[1]):
            x, y = 2 * column + row % 2, 2 * row
            slot = slots[y, x]
            sums[slot, 0] += np.float32(x)
            sums[slot, 1] += np.float32(y)
            for channel in range(3):
                sums[slot, 2 + channel] += lab[channel, y, x]
            sums[slot, 5] += flow[row, column, 0]
            sums[slot, 6] += flow[row, column, 1]
            sums[slot, 7] += distance[y, x]
            sums[slot, 8] += np.float32(1)
            if distance[y, x] > sums[slot, 9]:
                sums[slot, 9], sums[slot, 10], sums[slot, 11] = distance[y, x], x, y
    return sums


@njit(cache=True, nogil=True)
def absorb_specks(slots: np.ndarray, smallest: int) -> None:
    """Give each connected piece of fewer than `smallest` pixels to the slot beside it.

    Pieces are found by joining the runs of each row to those of the row above.
    """
    height, width = slots.shape
    starts = np.empty(height * width, np.int32)
    ends, root, size = np.empty_like(starts), np.empty_like(starts), np.empty_like(starts)
    row_start = np.zeros(height + 1, np.int32)
    runs = 0
    for y in range(height):
        above, x = row_start[max(y - 1, 0)], 0
        while x < width:
            start, slot = x, slots[y, x]
            while x < width and slots[y, x] == slot:
                x += 1
            starts[runs], ends[runs], root[runs], size[runs] = start, x, runs, x - start
            while above < row_start[y] and starts[above] < x:
                if slots[y - 1, starts[above]] == slot:
                    other, own = above, root[runs]
                    while root[other] != other:
                        other = root[other]
                    if other != own:
                        size[min(own, other)] += size[max(own, other)]
                        root[max(own, other)] = root[runs] = min(own, other)
                if ends[above] > x:
                    break
                above += 1
            runs += 1
        row_start[y + 1] = runs
    for y in range(height):
        for run in range(row_start[y], row_start[y + 1]):
            root[run] = root[root[run]]
            if size[root[run]] < smallest and (y > 0 or run > 0):
                beside = slots[y, starts[run] - 1] if starts[run] else slots[y - 1, 0]
                for x in range(starts[run], ends[run]):
                    slots[y, x] = beside


@njit(cache=True, nogil=True)
def count_contacts(slots: np.ndarray, count: int) -> np.ndarray:
    """The length of the border between slots i < j, read on every other row and column."""
    contacts = np.zeros((count, count), np.int32)
    for y in range(0, slots.shape[0] - 2, 2):
        for x in range(0, slots.shape[1] - 2, 2):
            here, right, below = slots[y, x], slots[y, x + 2], slots[y + 2, x]
            if here != right:
                contacts[min(here, right), max(here, right)] += 2
            if here != below:
                contacts[min(here, below), max(here, below)] += 2
    return contacts
