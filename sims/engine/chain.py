"""The linear equations of an absorbing Markov chain, solved a part at a time.

Most chains are nearly acyclic. In the order of their strongly connected parts the equations are
nearly triangular, so factoring them takes little more than reading them.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.budget import Budget, TooLarge
from sims.engine.moves import Moves

_DENSE = 100  # States that are quicker to solve as a full matrix.
_KNOT = 200  # A connected part this large is solved alone, so that its fill cannot spread.
_PIECE = 20_000
_MAX_ELIMINATED = 1_000
_MAX_FACTORING = 3e10
_BARELY_ENDS = "it ends too seldom for the arithmetic to be trusted"


class Factors(Protocol):
    def solve(self, rhs: Floats, trans: Any = ...) -> Any: ...


class _Inverse:
    def __init__(self, inverse: Floats) -> None:
        self._inverse = inverse

    def solve(self, rhs: Floats, trans: Any = "N") -> Any:
        return (self._inverse.T if trans == "T" else self._inverse) @ rhs


class Piece:
    """Some states, and their moves: `owner` and `position` count within the piece."""

    def __init__(
        self, moves: Moves, stopped: Bools, states: Ints, rank: Ints, budget: Budget
    ) -> None:
        self._budget = budget
        self.states, self.size, self.stopped = states, len(states), stopped[states]
        self.move, self.owner = moves.out_of(states)
        self.target = moves.target[self.move]
        self.position = rank[self.target] - rank[states[0]]
        self.leaves = (self.position < 0) | (self.position >= self.size)

    def exits(self, chance: Floats) -> Floats:
        """The chance of leaving the piece, or stopping, from each state."""
        return np.add(np.bincount(self.owner, chance * self.leaves, self.size), self.stopped)

    def factors(self, chance: Floats) -> Factors:
        """Of the identity less the moves within the piece, given the chance of each move."""
        within = (~self.leaves & (self.position != self.owner) & (chance > 0)).nonzero()[0]
        source, target, flow = self.owner[within], self.position[within], chance[within]
        exits = self.exits(chance)
        # Summing the ways out, not taking 1 - staying, keeps the digits of a rare exit.
        leaving = exits + np.bincount(source, flow, self.size)
        try:
            factors: Factors = _factored(source, target, flow, leaving)
            error = np.abs(factors.solve(exits) - 1).max()  # Every trial leaves in the end.
        except (RuntimeError, np.linalg.LinAlgError):  # Singular, to the precision of a float.
            error = np.inf
        if error < (1e-12 if self.size <= _MAX_ELIMINATED else 1e-10):
            return factors
        if self.size > _MAX_ELIMINATED:
            raise TooLarge(_BARELY_ENDS)
        self._budget.spend(self.size**3 // 2 + 20_000 * self.size)
        return _Inverse(_eliminated(_dense(source, target, flow, self.size), exits))


class Chain:
    def __init__(self, moves: Moves, stopped: Bools) -> None:
        self.moves, self._stopped = moves, stopped
        self._order, self._cuts = _ordered(moves)
        self._rank = np.empty_like(self._order)
        self._rank[self._order] = np.arange(len(stopped))

    def pieces(self, direction: int = 1) -> Iterator[Piece]:
        """Those nearest the end first, or with -1, those nearest the start."""
        budget = Budget()
        for first, last in list(pairwise(self._cuts))[::direction]:
            yield Piece(self.moves, self._stopped, self._order[first:last], self._rank, budget)

    def visits(self, start: Floats) -> Floats:
        """The average visits to each state, or the chance of stopping there, for each column."""
        visits = start.copy()
        for piece, factors in self._only if len(self._cuts) == 2 else self._factored():
            here = visits[piece.states] = factors.solve(visits[piece.states], "T")
            if piece.leaves.any():
                out = piece.leaves.nonzero()[0]
                chance = self.moves.chance[piece.move[out]]
                send(visits, piece.target[out], chance, here, piece.owner[out])
        return np.maximum(visits, 0, out=visits) if start.min() >= 0 else visits

    @cached_property
    def _only(self) -> list[tuple[Piece, Factors]]:
        return list(self._factored())

    def _factored(self) -> Iterator[tuple[Piece, Factors]]:
        for piece in self.pieces(-1):
            yield piece, piece.factors(self.moves.chance[piece.move])


def send(into: Floats, target: Ints, weight: Floats, amounts: Floats, source: Ints) -> None:
    """Add each weight times its source's row of amounts to its target's row."""
    if amounts.shape[1] == 1:
        np.add.at(into[:, 0], target, weight * amounts[source, 0])
        return
    from scipy.sparse import csr_array

    targets, which = np.unique(target, return_inverse=True)
    flow = csr_array((weight, (which, source)), (len(targets), len(amounts)))
    into[targets] += np.asarray(flow @ amounts)


def _ordered(moves: Moves) -> tuple[Ints, list[int]]:
    """The states, with those that a part leads to before it, and where to cut them into pieces."""
    size = len(moves.counts)
    if size <= _DENSE:
        return np.arange(size), [0, size]
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    ends = np.append(moves.firsts, len(moves.target)).astype(np.int32)
    graph = csr_array((np.ones(len(moves.target), bool), moves.target.astype(np.int32), ends))
    graph.sum_duplicates()
    # SciPy numbers a part once all that it leads to are numbered. A test holds it to that.
    _, part = connected_components(graph, connection="strong")
    # Within a part the last found go first, which keeps its factors sparse (Cuthill and McKee).
    order = size - 1 - part[::-1].argsort(kind="stable")
    sizes = np.bincount(part)
    lasts = sizes.cumsum()
    knots = sizes >= _KNOT
    regular = lasts[lasts.searchsorted(np.arange(_PIECE, size, _PIECE))]
    cuts = np.concatenate([[0, size], regular, lasts[knots], (lasts - sizes)[knots]])
    return order, np.unique(cuts).tolist()


def _factored(source: Ints, target: Ints, flow: Floats, leaving: Floats) -> Any:
    size = len(leaving)
    if size <= _DENSE:
        # Transposed, each diagonal entry outweighs its column, so no rows are swapped.
        full = np.diag(leaving) - _dense(source, target, flow, size)
        return _Inverse(np.asarray(np.linalg.inv(full.T).T, float))
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    diagonal = np.arange(size)
    cells = np.concatenate([diagonal, source]), np.concatenate([diagonal, target])
    matrix = csc_array((np.concatenate([leaving, -flow]), cells), shape=(size, size))
    work = _work_of_factoring(source, target, size)
    if work > _MAX_FACTORING:
        raise TooLarge("too many states can each lead back to all the others")
    if work > 300 * (size + len(flow)):
        return splu(matrix)
    return splu(matrix, "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)


def _work_of_factoring(source: Ints, target: Ints, size: int) -> float:
    """At most, in this order: each pivot joins the rows and columns that reach across it."""

    def across(own: Ints, other: Ints) -> Ints:
        first = np.arange(size)
        np.minimum.at(first, own, other)
        return (np.bincount(first, minlength=size) - 1).cumsum()

    return float((across(source, target) * across(target, source).astype(float)).sum())


def _dense(source: Ints, target: Ints, flow: Floats, size: int) -> Floats:
    return np.bincount(source * size + target, flow, size * size).reshape(size, size).astype(float)


def _eliminated(flow: Floats, exits: Floats) -> Floats:
    """The inverse by state reduction (Grassmann, Taksar and Heyman), for chains that barely end.

    It never subtracts, so it stays accurate where LU factors cancel to noise.
    """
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
