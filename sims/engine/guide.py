"""Drawing one move for each trial from a transition table, without bias."""

import numpy as np

from sims.engine.arrays import Ints
from sims.engine.table import Moves

_BITS = 44
_MAX_CELLS = 2**22
_CELLS_PER_MOVE = 256


class Guide:
    """A lookup from a state and a few random bits to a move.

    Each state owns a stretch of 2**44 points, shared among its moves by chance. The stretch is cut
    into cells. Most cells lie within one move, so the first bits settle the draw; a cell that
    straddles two moves holds -1, and more bits pick the point within it.
    """

    def __init__(self, moves: Moves) -> None:
        states = len(moves.counts)
        wanted = int(moves.counts.max() * _CELLS_PER_MOVE).bit_length()
        self.cell_bits = min(16, wanted, (_MAX_CELLS // states).bit_length() - 1)
        self._point_bits = _BITS - self.cell_bits
        widths = np.round(moves.chance * 2.0**_BITS).astype(np.int64)
        # The likeliest move of each state takes up the rounding.
        likeliest = np.lexsort((-moves.chance, moves.source))[moves.firsts]
        widths[likeliest] += 2**_BITS - np.add.reduceat(widths, moves.firsts)
        self._ends = widths.cumsum()
        last_cells = self._ends >> self._point_bits
        self._cells = np.arange(len(widths)).repeat(np.diff(last_cells, prepend=0))
        self._cells[last_cells[last_cells << self._point_bits != self._ends]] = -1

    def draw(self, rows: Ints, generator: np.random.SFC64) -> Ints:
        """A move for each trial. `rows` holds its state, shifted left by `cell_bits`."""
        bits = generator.random_raw((len(rows) + 3) // 4).view(np.uint16)[: len(rows)]
        bits >>= 16 - self.cell_bits
        cell = rows + bits
        move = self._cells.take(cell)
        unsure = np.flatnonzero(move < 0)
        if len(unsure):
            more = generator.random_raw(len(unsure)) >> np.uint64(64 - self._point_bits)
            point = (cell[unsure] << self._point_bits) + more.view(np.int64)
            move[unsure] = self._ends.searchsorted(point, side="right")
        return move
