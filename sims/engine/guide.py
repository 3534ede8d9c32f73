"""Drawing one move for each trial from a transition table, without bias."""

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Floats, Ints
from sims.engine.moves import Moves

CHUNK = 65_536  # Trials at a time: few enough for their arrays to stay in the processor's cache.
_BITS = 44
MAX_CELLS = 2**22
_CELLS_PER_MOVE = 128


class Guide:
    """A lookup from a state and a few random bits to a move.

    Each state owns a stretch of 2**44 points, shared among its moves by chance. The stretch is cut
    into cells. Most cells lie within one move, so the first bits settle the draw; a cell that
    straddles two moves holds -1, and more bits pick the point within it. There are about as many
    `cells` as is asked, or fewer if those are enough.
    """

    def __init__(self, moves: Moves, cells: int = MAX_CELLS) -> None:
        self._moves = moves
        states = len(moves.counts)
        wanted = int(moves.counts.max() * _CELLS_PER_MOVE).bit_length()
        self._cell_bits = min(16, wanted, max((cells // states).bit_length() - 1, 2))
        self._point_bits = _BITS - self._cell_bits
        widths = np.round(moves.chance * 2.0**_BITS).astype(np.int64)
        # The likeliest move of each state takes up the rounding.
        widest = np.maximum.reduceat(widths, moves.firsts).repeat(moves.counts)
        tied = np.flatnonzero(widths == widest)
        likeliest = tied[tied.searchsorted(moves.firsts)]
        widths[likeliest] += 2**_BITS - np.add.reduceat(widths, moves.firsts)
        self._ends = widths.cumsum()
        last_cells = self._ends >> self._point_bits
        self._cells = np.arange(len(widths)).repeat(np.diff(last_cells, prepend=0))
        self._cells[last_cells[last_cells << self._point_bits != self._ends]] = -1

    def draw(self, states: Ints, generator: np.random.SFC64) -> Ints:
        """A move for one trial in each of these states."""
        cell = states << self._cell_bits
        cell += self._first_bits(len(states), generator)
        move = self._cells.take(cell)
        unsure = np.flatnonzero(move < 0)
        move[unsure] = self._settle(cell[unsure], generator)
        return move

    def count(self, state: int, trials: int, generator: np.random.SFC64) -> Floats:
        """Draw for each of many trials in one state: how many took each of its moves."""
        size, first_cell = 1 << self._cell_bits, state << self._cell_bits
        hits = np.zeros(size, int)
        for done in range(0, trials, CHUNK):
            bits = self._first_bits(min(CHUNK, trials - done), generator)
            hits += np.bincount(bits, minlength=size)
        move = self._cells[first_cell : first_cell + size]
        first_move, ways = self._moves.firsts[state], self._moves.counts[state]
        unsure = np.flatnonzero(move < 0)
        settled = self._settle((first_cell + unsure).repeat(hits[unsure]), generator)
        hits[unsure] = 0
        sure = np.bincount(np.maximum(move - first_move, 0), hits, ways)
        return np.add(sure, np.bincount(settled - first_move, minlength=ways), dtype=float)

    def _first_bits(self, trials: int, generator: np.random.SFC64) -> NDArray[np.uint16]:
        bits = generator.random_raw((trials + 3) // 4).view(np.uint16)[:trials]
        bits >>= 16 - self._cell_bits
        return bits

    def _settle(self, cell: Ints, generator: np.random.SFC64) -> Ints:
        more = generator.random_raw(len(cell)) >> np.uint64(64 - self._point_bits)
        point: Ints = (cell << self._point_bits) + more.view(np.int64)
        return np.searchsorted(self._ends, point, "right")
