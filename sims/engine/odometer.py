"""A trial's state and tallies as the digits of one number."""

import numpy as np

from sims.arrays import Ints
from sims.engine.table import Moves, Table


class Odometer:
    """Packs a trial's state and tallies into the digits of as few integers as will hold them.

    A move then updates them all with one addition.
    Each digit has room for the most that its tally could gain, so none can overflow.
    """

    def __init__(self, table: Table, steps: int) -> None:
        gains = table.moves.gains
        self._units = [1, *(max(1, int(np.gcd.reduce(row))) for row in gains)]
        ranges = [(0, len(table.over) - 1)] + [
            (steps * int(row.min()) // unit, steps * int(row.max()) // unit)
            for row, unit in zip(gains, self._units[1:], strict=True)
        ]
        self._digits: list[tuple[int, int, int, int]] = []
        word, scale = 0, 1
        for low, high in ranges:
            if scale * (high - low + 1) >= 2**63:
                word, scale = word + 1, 1
            self._digits.append((word, scale, low, high - low + 1))
            scale *= high - low + 1
        self.zero = np.zeros((word + 1, 1), np.int64)
        for word, scale, low, _ in self._digits:
            self.zero[word] -= low * scale

    def pack(self, moves: Moves) -> Ints:
        """What each move adds to each word."""
        words = np.zeros((len(self.zero), len(moves.source)), np.int64)
        gains = [moves.target - moves.source, *moves.gains]
        for (word, scale, _, _), unit, gain in zip(self._digits, self._units, gains, strict=True):
            words[word] += gain // unit * scale
        return words

    def unpack(self, words: Ints) -> list[Ints]:
        """The state, then each tally."""
        return [
            (words[word] // scale % size + low) * unit
            for (word, scale, low, size), unit in zip(self._digits, self._units, strict=True)
        ]
