"""Array types, and the table operations that the engine is built from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def narrow(values: Ints) -> Ints:
    """For keeping, in the fewest bits that hold them. Widen them before any arithmetic."""
    size = max(-int(values.min(initial=0)), int(values.max(initial=0)))
    return values.astype(np.min_scalar_type(-size - 1))


def distinct(numbers: Ints) -> Ints:
    """`np.unique` for numbers that are not negative. Sorting is far quicker than its hashing."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def merge_rows(columns: Sequence[Ints], weights: Floats) -> tuple[Ints, Floats]:
    """One index for each distinct row, in sorted order, and the total weight of its copies."""
    order, is_first = _sorted_rows(columns, len(weights))
    starts = is_first.nonzero()[0]
    return order[starts], np.add.reduceat(weights[order], starts)


def distinct_rows(columns: Sequence[Ints], rows: int) -> tuple[Ints, Ints]:
    """One index for each distinct row, in sorted order, and which of them each row equals."""
    if rows == 1 or (rows and not columns):
        return np.zeros(1, np.int64), np.zeros(rows, np.int64)
    order, is_first = _sorted_rows(columns, rows)
    which = np.empty(rows, np.int64)
    which[order] = is_first.cumsum() - 1
    return order[is_first], which


def _sorted_rows(columns: Sequence[Ints], rows: int) -> tuple[Ints, Bools]:
    is_first = np.ones(rows, bool)
    if rows < 500 and len(columns):  # Too few to repay the packing.
        block = np.array(columns)
        order = np.lexsort(block[::-1])
        block = block.take(order, axis=1)
        is_first[1:] = (block[:, 1:] != block[:, :-1]).any(axis=0)
        return order, is_first
    key, bits = _packed(columns, rows), rows.bit_length()
    if int(key.max(initial=0)) << bits < 2**63:
        # Sorting keys that end in their row's number is several times as quick as `argsort`.
        key = np.sort(key << bits | np.arange(rows))
        key, order = key >> bits, key & (1 << bits) - 1
    else:
        key = key[order := key.argsort(kind="stable")]
    is_first[1:] = key[1:] != key[:-1]
    return order, is_first


def _packed(columns: Sequence[Ints], rows: int) -> Ints:
    """One number for each row, which sorts as the rows do."""
    key, size = np.zeros(rows, np.int64), 1
    for column in columns:
        low, high = int(column.min()), int(column.max())
        if low == high:
            continue
        if size * (high - low + 1) >= 2**63:  # Ranks sort as the values do, and are never large.
            key, column = (np.unique(each, return_inverse=True)[1] for each in (key, column))
            size, low, high = int(key.max()) + 1, 0, int(column.max())
        size *= high - low + 1
        key *= high - low + 1
        key += column - low
    return key


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index of the ranges `starts[i] : starts[i] + counts[i]`, and the `i` it came from."""
    owner = np.arange(len(counts)).repeat(counts)
    return np.arange(len(owner)) + (starts - (counts.cumsum() - counts))[owner], owner


def rows_by(columns: list[Ints], rows: int) -> list[tuple[list[int], Ints]]:
    """Each distinct set of values of these columns, with the rows that have it."""
    firsts, which = distinct_rows(columns, rows)
    groups = np.split(which.argsort(kind="stable"), np.bincount(which).cumsum()[:-1])
    return [
        ([int(column[first]) for column in columns], group)
        for first, group in zip(firsts, groups, strict=True)
    ]
