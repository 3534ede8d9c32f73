"""Array types, and the two table operations that the engine is built from."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def merge_rows(columns: Sequence[Ints], weights: Floats) -> tuple[Ints, Floats]:
    """One index for each distinct row, in sorted order, and the total weight of its copies."""
    lows = [int(column.min()) for column in columns]
    spans = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    key = np.zeros(len(weights), np.int64)
    if math.prod(spans) < 2**63:
        for column, low, span in zip(columns, lows, spans, strict=True):
            if span > 1:
                key = key * span + (column - low)
    else:
        key = np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()
    order = key.argsort(kind="stable")
    key = key[order]
    starts = np.flatnonzero(np.concatenate([[True], key[1:] != key[:-1]]))
    return order[starts], np.add.reduceat(weights[order], starts)


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index of the ranges `starts[i] : starts[i] + counts[i]`, and the `i` it came from."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owner)) + (starts - (counts.cumsum() - counts))[owner], owner
