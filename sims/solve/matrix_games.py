"""Zero-sum matrix games, many of one shape at a time.

With payoffs A > 0 to the row player, the column player's best mix is w / Σw for the linear
programme max Σw subject to A w ≤ 1 and w ≥ 0, and the row player's is its dual. Games with a saddle
point need no more than a look. The rest go through the simplex method side by side, a pivot at a
time, since one call of a general solver costs as much as thousands of these.
"""

import numpy as np

from sims.arrays import Floats
from sims.explore.budget import Budget

_ZERO, _LEAST_PIVOT = 1e-13, 1e-9


def best_mixes(payoffs: Floats, budget: Budget) -> tuple[Floats, Floats]:
    """For payoffs[game, row, column]: the rows' chances in each game, and the columns'."""
    floors, ceilings = payoffs.min(axis=2), payoffs.max(axis=1)
    rows = np.arange(floors.shape[1]) == floors.argmax(axis=1, keepdims=True)
    columns = np.arange(ceilings.shape[1]) == ceilings.argmin(axis=1, keepdims=True)
    mixes = rows.astype(float), columns.astype(float)
    if (is_mixed := floors.max(axis=1) < ceilings.min(axis=1)).any():
        mixes[0][is_mixed], mixes[1][is_mixed] = _simplex(payoffs[is_mixed], budget)
    return mixes


def _simplex(payoffs: Floats, budget: Budget) -> tuple[Floats, Floats]:
    """In Tucker's tableau, where a pivot swaps the labels of a row and a column."""
    games, height, width = payoffs.shape
    least = payoffs.min(axis=(1, 2), keepdims=True)
    tableau = np.ones((games, height + 1, width + 1))
    tableau[:, :-1, :-1] += (payoffs - least) / (payoffs.max(axis=(1, 2), keepdims=True) - least)
    tableau[:, -1, :-1], tableau[:, -1, -1] = -1, 0
    above = np.tile(np.arange(width), (games, 1))
    beside = np.tile(width + np.arange(height), (games, 1))
    pivots = 0
    while len(going := (tableau[:, -1, :-1].min(axis=1) < -_ZERO).nonzero()[0]):
        now, each, pivots = tableau[going], np.arange(len(going)), pivots + 1
        budget.spend(now.size + 30_000)
        # The steepest column is usually quickest. The lowest label cannot cycle (Bland's rule).
        costs = now[:, -1, :-1]
        rank = costs if pivots < 3 * (height + width) else above[going]
        column = np.where(costs < -_ZERO, rank, np.inf).argmin(axis=1)
        down = now[each, :, column]
        ratios = np.full((len(going), height), np.inf)
        np.divide(
            now[:, :-1, -1].clip(0), down[:, :-1], out=ratios, where=down[:, :-1] > _LEAST_PIVOT
        )
        is_least = ratios == ratios.min(axis=1, keepdims=True)
        row = np.where(is_least, beside[going], np.inf).argmin(axis=1)
        pivot = down[each, row, np.newaxis]
        across = now[each, row] / pivot
        now -= down[:, :, np.newaxis] * across[:, np.newaxis, :]
        now[each, row], now[each, :, column] = across, -down / pivot
        now[each, row, column] = 1 / pivot[:, 0]
        tableau[going] = now
        above[going, column], beside[going, row] = beside[going, row], above[going, column]
    duals, weights = np.zeros((2, games, width + height))
    np.put_along_axis(duals, above, tableau[:, -1, :-1], axis=1)
    np.put_along_axis(weights, beside, tableau[:, :-1, -1], axis=1)
    rows, columns = (np.where(w > _ZERO, w, 0) for w in (duals[:, width:], weights[:, :width]))
    return rows / rows.sum(axis=1, keepdims=True), columns / columns.sum(axis=1, keepdims=True)
