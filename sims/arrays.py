"""Array types, and the two table operations that the engine is built from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def merge_rows(columns: Sequence[Ints], weights: Floats) -> tuple[Ints, Floats]:
    """One index for each distinct row, in sorted order, and the total weight of its copies."""
    key, size = np.zeros(len(weights), np.int64), 1
    for column in columns:
        low, high = int(column.min()), int(column.max())
        if low == high:
            continue
        if size * (high - low + 1) >= 2**63:  # Ranks sort as the values do, and are never large.
            key, column = (np.unique(each, return_inverse=True)[1] for each in (key, column))
            size, low, high = int(key.max()) + 1, 0, int(column.max())
        key, size = key * (high - low + 1) + (column - low), size * (high - low + 1)
    order = key.argsort(kind="stable")
    key = key[order]
    starts = np.flatnonzero(np.concatenate([[True], key[1:] != key[:-1]]))
    return order[starts], np.add.reduceat(weights[order], starts)


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index of the ranges `starts[i] : starts[i] + counts[i]`, and the `i` it came from."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owner)) + (starts - (counts.cumsum() - counts))[owner], owner
