"""Drawing one transition for each trial, without bias.

This is inversion of each state's cumulative distribution, sped up by a guide table (Chen and Asau,
1974): the first bits of a uniform number index a cell that nearly always holds the answer.
"""

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Floats, Ints
from sims.explore.transitions import Transitions

CHUNK = 32_768  # Trials at a time: few enough for their arrays to stay in the processor's cache.
_BITS = 44
_UNSURE = np.iinfo(np.int64).min
_CELLS_PER_TRANSITION = 64


class GuideTable:
    """A lookup from a state and a few random bits to what a transition `adds` to a trial's words.

    Each state owns a stretch of 2**44 points, shared among its transitions by chance. The stretch
    is cut into cells. Most cells lie within one transition, so the first bits settle the draw. In a
    cell that straddles two, more bits pick the point. There are about as many `cells` as is asked,
    or fewer if those are enough.
    """

    def __init__(self, transitions: Transitions, adds: Ints, cells: int) -> None:
        self.transitions, self.adds = transitions, adds
        states = len(transitions.counts)
        wanted = int(transitions.counts.max() * _CELLS_PER_TRANSITION).bit_length()
        self._cell_bits = min(16, wanted, max((cells // states).bit_length() - 1, 2))
        self._point_bits = _BITS - self._cell_bits
        widths = np.round(transitions.chance * 2.0**_BITS).astype(np.int64)
        # The likeliest transition of each state takes up the rounding.
        widest = np.maximum.reduceat(widths, transitions.firsts).repeat(transitions.counts)
        tied = np.flatnonzero(widths == widest)
        likeliest = tied[tied.searchsorted(transitions.firsts)]
        widths[likeliest] += 2**_BITS - np.add.reduceat(widths, transitions.firsts)
        self._ends = widths.cumsum()
        last_cells = self._ends >> self._point_bits
        self._cells = np.arange(len(widths), dtype=np.int32).repeat(np.diff(last_cells, prepend=0))
        self._cells[last_cells[last_cells << self._point_bits != self._ends]] = -1
        self._cell_adds = np.hstack([adds, np.full((len(adds), 1), _UNSURE)]).take(
            self._cells, axis=1
        )

    def draw(self, states: Ints, generator: np.random.SFC64) -> Ints:
        """What one transition adds, for a trial in each of these states. It uses `states` up."""
        cell = np.left_shift(states, self._cell_bits, out=states)
        cell += self._first_bits(len(cell), generator)
        adds = self._cell_adds.take(cell, axis=1, mode="clip")
        unsure = (adds[0] == _UNSURE).nonzero()[0]
        adds[:, unsure] = self.adds[:, self._settle(cell[unsure], generator)]
        return adds

    def count(self, state: int, trials: int, generator: np.random.SFC64) -> Floats:
        """Draw for each of many trials in one state: how many took each of its transitions."""
        size, first_cell = 1 << self._cell_bits, state << self._cell_bits
        hits = np.zeros(size, int)
        for done in range(0, trials, CHUNK):
            bits = self._first_bits(min(CHUNK, trials - done), generator)
            hits += np.bincount(bits, minlength=size)
        transition = self._cells[first_cell : first_cell + size]
        first, ways = self.transitions.firsts[state], self.transitions.counts[state]
        unsure = np.flatnonzero(transition < 0)
        settled = self._settle((first_cell + unsure).repeat(hits[unsure]), generator)
        hits[unsure] = 0
        sure = np.bincount(np.maximum(transition - first, 0), hits, ways)
        return np.add(sure, np.bincount(settled - first, minlength=ways), dtype=float)

    def _first_bits(self, trials: int, generator: np.random.SFC64) -> NDArray[np.uint16]:
        bits = generator.random_raw((trials + 3) // 4).view(np.uint16)[:trials]
        bits >>= 16 - self._cell_bits
        return bits

    def _settle(self, cell: Ints, generator: np.random.SFC64) -> Ints:
        more = generator.random_raw(len(cell)) >> np.uint64(64 - self._point_bits)
        point: Ints = (cell << self._point_bits) + more.view(np.int64)
        order = point.argsort()  # Searching is several times as quick in order.
        point[order] = self._ends.searchsorted(point[order], "right")
        return point
