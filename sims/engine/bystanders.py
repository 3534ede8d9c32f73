"""Taking many groups of bystanders through one table at the cost of one."""

import numpy as np

from sims.arrays import Floats, Ints

_ROUNDING = 1e-13


def entering(
    states: Ints, groups: Ints, amounts: Floats, shape: tuple[int, int]
) -> tuple[Floats, Floats]:
    """The sum of the amounts for each state and group, as `columns * shares`.

    Bystanders are often independent of the state in which a trial enters. Then one column serves
    every group, in shares that add up to 1. Otherwise each group has the whole of its own column.
    """
    size, count = shape
    if count == 1 or not amounts.any():
        return np.bincount(states, amounts, size).astype(float)[:, np.newaxis], np.ones(count)
    used, shares = np.bincount(states, minlength=size) > 0, np.ones(count)
    cells = (used.cumsum() - 1)[states] * count + groups
    sums = np.bincount(cells, amounts, used.sum() * count).reshape(-1, count).astype(float)
    if total := sums.sum():
        column, row = sums.sum(axis=1, keepdims=True), sums.sum(axis=0) / total
        if (abs(column * row - sums) <= _ROUNDING * abs(sums)).all():
            sums, shares = column, row
    columns = np.zeros((size, sums.shape[1]))
    columns[used] = sums
    return columns, shares
