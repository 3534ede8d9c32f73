"""The linear equations of an absorbing Markov chain, solved a part at a time.

Most chains are nearly acyclic. In the order of their strongly connected parts the equations are
nearly triangular, so factoring them takes little more than reading them.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.budget import Budget
from sims.engine.equations import DENSE, Equations, Factors
from sims.engine.moves import Moves

_KNOT = 200  # A connected part this large is solved alone, so that its fill cannot spread.
_PIECE = 20_000


class Piece:
    """Some states, and their moves: `owner` and `position` count within the piece."""

    def __init__(
        self, moves: Moves, stopped: Bools, states: Ints, rank: Ints, is_knot: bool, budget: Budget
    ) -> None:
        self.states, self.size, self.stopped = states, len(states), stopped[states]
        self.move, self.owner = moves.out_of(states)
        self.target = moves.target[self.move]
        self.position = rank[self.target] - rank[states[0]]
        self.leaves = (self.position < 0) | (self.position >= self.size)
        is_within = ~self.leaves & (self.position != self.owner) & (moves.chance[self.move] > 0)
        within = self._within = is_within.nonzero()[0]
        self._equations = Equations(
            self.owner[within], self.position[within], self.size, is_knot, budget
        )

    def mean(self, chance: Floats, amounts: Floats) -> Floats:
        """Of an amount for each move, from each state."""
        return np.bincount(self.owner, chance * amounts, self.size).astype(float)

    def exits(self, chance: Floats) -> Floats:
        """The chance of leaving the piece, or stopping, from each state."""
        return np.add(np.bincount(self.owner, chance * self.leaves, self.size), self.stopped)

    def factors(self, chance: Floats) -> Factors:
        """Given the chance of each move, which is 0 wherever the table's own is."""
        return self._equations.factors(chance[self._within], self.exits(chance))


class Chain:
    def __init__(self, moves: Moves, stopped: Bools) -> None:
        self.moves, self._stopped = moves, stopped
        self._order, self._cuts, self._knots = _ordered(moves)
        self._rank = np.empty_like(self._order)
        self._rank[self._order] = np.arange(len(stopped))

    def pieces(self, direction: int = 1) -> Iterator[Piece]:
        """Those nearest the end first, or with -1, those nearest the start."""
        budget = Budget()
        for first, last in list(pairwise(self._cuts))[::direction]:
            states, is_knot = self._order[first:last], last in self._knots
            yield Piece(self.moves, self._stopped, states, self._rank, is_knot, budget)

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


def _ordered(moves: Moves) -> tuple[Ints, list[int], set[int]]:
    """The states, each part after those it leads to; where to cut them; and where knots end."""
    size = len(moves.counts)
    if size <= DENSE:
        return np.arange(size), [0, size], set()
    part = moves.components()
    # Within a part the last found go first, which keeps its factors sparse (Cuthill and McKee).
    order = size - 1 - part[::-1].argsort(kind="stable")
    sizes = np.bincount(part)
    lasts = sizes.cumsum()
    knots = sizes >= _KNOT
    regular = lasts[lasts.searchsorted(np.arange(_PIECE, size, _PIECE))]
    cuts = np.concatenate([[0, size], regular, lasts[knots], (lasts - sizes)[knots]])
    return order, np.unique(cuts).tolist(), set(lasts[knots].tolist())
