"""Factoring I - Q, where Q holds the transitions among some transient states.

Small systems are inverted and large ones get a sparse LU. Since every trial leaves in the end,
(I - Q)⁻¹ times the chances of leaving must be all ones. Where rounding spoils that, as in a chain
that barely ends, the states are eliminated without subtraction (Grassmann, Taksar and Heyman).
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Floats, Ints
from sims.explore.budget import MAX_ELIMINATED, MAX_FACTORING, Budget, TooLarge

DENSE = 100  # States that are quicker to solve as a full matrix.
_QUICK_FACTORING = 2e7
_BARELY_ENDS = "it ends too seldom for the arithmetic to be trusted"


class Factors(NamedTuple):
    """Given b, `solve` finds x in (I - Q) x = b, and `solve_transposed` in (I - Q)ᵀ x = b."""

    solve: Callable[[Floats], Floats]
    solve_transposed: Callable[[Floats], Floats]


class Equations:
    """Laid out once for transitions from `source` to `target`, and factored for any chances of
    those.

    Factoring can cost much only if the states are one large strongly connected component.
    """

    def __init__(
        self, source: Ints, target: Ints, size: int, is_one_component: bool, budget: Budget
    ) -> None:
        self._source, self._target, self._size, self._budget = source, target, size, budget
        self._sparse = _Sparse(source, target, size, is_one_component) if size > DENSE else None

    def factors(self, flow: Floats, exits: Floats, may_eliminate: bool) -> Factors:
        """`flow` is each transition's chance, and `exits` that of each state's other ways out."""
        size = self._size
        # Summing the ways out, not taking 1 - staying, keeps the digits of a rare exit.
        leaving = exits + np.bincount(self._source, flow, size)
        try:
            if self._sparse:
                factors = self._sparse.factors(leaving, flow)
            else:  # Transposed, each diagonal entry outweighs its column, so no rows are swapped.
                factors = _from_inverse(np.linalg.inv((np.diag(leaving) - self._dense(flow)).T).T)
            error = np.abs(factors.solve(exits) - 1).max()  # Every trial leaves in the end.
        except (RuntimeError, np.linalg.LinAlgError):  # Singular, to the precision of a float.
            error = np.inf
        if error < (1e-12 if size <= MAX_ELIMINATED else 1e-10):
            return factors
        if size > MAX_ELIMINATED or not may_eliminate:
            raise TooLarge(_BARELY_ENDS)
        self._budget.spend(size**3 // 2 + 20_000 * size)
        return _from_inverse(_eliminated(self._dense(flow), exits))

    def _dense(self, flow: Floats) -> Floats:
        size = self._size
        cells = np.bincount(self._source * size + self._target, flow, size * size)
        return cells.reshape(size, size).astype(float)


class _Sparse:
    """The rows of I - Q are the columns of its transpose, so they go to SuperLU with no sorting."""

    def __init__(self, source: Ints, target: Ints, size: int, is_one_component: bool) -> None:
        work = _work_of_factoring(source, target, size) if is_one_component else 0
        if work > MAX_FACTORING:
            raise TooLarge("too many states can each lead back to all the others")
        self._is_in_good_order = work <= max(300 * (size + len(source)), _QUICK_FACTORING)
        # Each row has its diagonal first.
        self._ends = np.append(0, (np.bincount(source, minlength=size) + 1).cumsum())
        self._cells = np.arange(len(source)) + source + 1
        self._columns = np.empty(self._ends[-1], np.int32)
        self._columns[self._ends[:-1]], self._columns[self._cells] = np.arange(size), target

    def factors(self, diagonal: Floats, flow: Floats) -> Factors:
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        entries = np.empty(len(self._columns))
        entries[self._ends[:-1]], entries[self._cells] = diagonal, -flow
        layout = entries, self._columns.copy(), self._ends.astype(np.int32)
        (matrix := csc_array(layout, shape=(len(diagonal),) * 2)).eliminate_zeros()
        if self._is_in_good_order:
            lu = splu(matrix, "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
        else:
            lu = splu(matrix)
        return Factors(partial(lu.solve, trans="T"), lu.solve)


def _from_inverse(inverse: NDArray[np.floating]) -> Factors:
    return Factors(partial(np.matmul, inverse), partial(np.matmul, inverse.T))


def _work_of_factoring(source: Ints, target: Ints, size: int) -> float:
    """At most, in this order: each pivot joins the rows and columns that reach across it."""

    def across(own: Ints, other: Ints) -> Ints:
        first = np.arange(size)
        np.minimum.at(first, own, other)
        return (np.bincount(first, minlength=size) - 1).cumsum()

    return float((across(source, target) * across(target, source).astype(float)).sum())


def _eliminated(flow: Floats, exits: Floats) -> Floats:
    """The inverse, accurate even where LU factors cancel to noise."""
    size = len(exits)
    inverse, exits, pivots = np.eye(size), exits.copy(), np.empty(size)
    with np.errstate(all="ignore"):
        for state in range(size):
            later = slice(state + 1, size)
            pivots[state] = flow[state, later].sum() + exits[state]
            share = flow[later, state] / pivots[state]
            flow[later, later] += np.outer(share, flow[state, later])
            inverse[later] += np.outer(share, inverse[state])
            exits[later] += share * exits[state]
        for state in reversed(range(size)):
            inverse[state] += flow[state, state + 1 :] @ inverse[state + 1 :]
            inverse[state] /= pivots[state]
    if not np.isfinite(inverse).all():
        raise TooLarge(_BARELY_ENDS)
    return inverse
