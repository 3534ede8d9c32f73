"""Drawing one transition for each trial, without bias.

This is Marsaglia's table method (1963). Each state has a row of equal cells, of which a transition
gets as many as its chance fills. A draw that lands in a cell left over is settled by inversion of
the remainders.
"""

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Floats, Ints
from sims.explore.transitions import Transitions

CHUNK = 32_768  # Trials at a time: few enough for their arrays to stay in the processor's cache.
_BITS = 44
_CELLS_PER_TRANSITION = 32


class CellTable:
    """A lookup from a state and a few random bits to what a transition `adds` to a trial's words.

    Each state has 2**44 points, shared among its transitions by chance. There are about as many
    `cells` as is asked, or fewer if those are enough.
    """

    def __init__(self, transitions: Transitions, adds: Ints, cells: int) -> None:
        self.transitions, self.adds = transitions, adds
        firsts, states = transitions.firsts, len(transitions.counts)
        wanted = int(transitions.counts.max() * _CELLS_PER_TRANSITION).bit_length()
        self._cell_bits = min(16, wanted, max((cells // states).bit_length() - 1, 2))
        self._point_bits = _BITS - self._cell_bits
        self._filled, remainders = np.divmod(_points(transitions), 1 << self._point_bits)
        self._ends = remainders.cumsum()
        filled = np.add.reduceat(self._filled, firsts)
        self._filled_so_far = filled.cumsum()
        # The fewer bits a cell has, the more of them stay in the cache.
        kind = np.min_scalar_type(-int(abs(adds).max()) - 2)
        self._left_over, ends = np.iinfo(kind).min, firsts + transitions.counts
        self._cells = np.insert(adds.astype(kind), ends, self._left_over, axis=1).repeat(
            np.insert(self._filled, ends, (1 << self._cell_bits) - filled), axis=1
        )

    def draw(self, states: Ints, generator: np.random.SFC64) -> Ints:
        """What one transition adds, for a trial in each of these states. It uses `states` up."""
        cell = np.left_shift(states, self._cell_bits, out=states)
        cell += self._first_bits(len(cell), generator)
        adds = self._cells.take(cell, axis=1, mode="clip")
        unsure = (adds[0] == self._left_over).nonzero()[0]
        adds[:, unsure] = self.adds[:, self._settle(cell[unsure], generator)]
        return adds

    def count(self, state: int, trials: int, generator: np.random.SFC64) -> Floats:
        """Draw for each of many trials in one state: how many took each of its transitions."""
        size = 1 << self._cell_bits
        hits = np.zeros(size, int)
        for done in range(0, trials, CHUNK):
            bits = self._first_bits(min(CHUNK, trials - done), generator)
            hits += np.bincount(bits, minlength=size)
        first, ways = self.transitions.firsts[state], self.transitions.counts[state]
        owner = np.arange(ways).repeat(self._filled[first : first + ways])
        unsure = (state * size + np.arange(len(owner), size)).repeat(hits[len(owner) :])
        settled = np.bincount(self._settle(unsure, generator) - first, minlength=ways)
        return np.add(np.bincount(owner, hits[: len(owner)], ways), settled, dtype=float)

    def _first_bits(self, trials: int, generator: np.random.SFC64) -> NDArray[np.uint16]:
        bits = generator.random_raw((trials + 3) // 4).view(np.uint16)[:trials]
        bits >>= 16 - self._cell_bits
        return bits

    def _settle(self, cell: Ints, generator: np.random.SFC64) -> Ints:
        """More bits pick a point among the cells left over, which the remainders fill in turn."""
        more = generator.random_raw(len(cell)) >> np.uint64(64 - self._point_bits)
        place = cell - self._filled_so_far[cell >> self._cell_bits]
        point: Ints = (place << self._point_bits) + more.view(np.int64)
        order = point.argsort()  # Searching is several times as quick in order.
        point[order] = self._ends.searchsorted(point[order], "right")
        return point


def _points(transitions: Transitions) -> Ints:
    """Each transition's share of its state's. The likeliest takes up the rounding."""
    points = np.round(transitions.chance * 2.0**_BITS).astype(np.int64)
    most = np.maximum.reduceat(points, transitions.firsts).repeat(transitions.counts)
    tied = np.flatnonzero(points == most)
    likeliest = tied[tied.searchsorted(transitions.firsts)]
    points[likeliest] += 2**_BITS - np.add.reduceat(points, transitions.firsts)
    return points
