"""The fast path: sampling trials from a transition table, up to eight steps to a draw."""

from dataclasses import dataclass

import numpy as np

from sims.engine.arrays import Bools, Floats, Ints
from sims.engine.guide import Guide
from sims.engine.mechanic import Mechanic
from sims.engine.outcomes import Sample, histograms
from sims.engine.play import BLOCK, blocks
from sims.engine.state import take
from sims.engine.table import Moves, Table

MAX_SAMPLED_STEPS = 50_000
MAX_STEPS_PER_DRAW = 8
_MAX_FOLDED_MOVES = 500_000


class _Odometer:
    """Packs a trial's state and tallies into the digits of as few integers as will hold them.

    A move then updates them all with one addition, and equal trials are counted with one sort.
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


@dataclass(frozen=True)
class _Stride:
    """A table whose moves each cover `steps` steps."""

    steps: int
    guide: Guide
    gains: Ints
    next_row: Ints
    goes_on: Bools


class Sampler:
    def __init__(self, mechanic: Mechanic, table: Table) -> None:
        self._mechanic, self._table = mechanic, table
        self._steps = MAX_SAMPLED_STEPS if mechanic.limit is None else mechanic.limit
        self._odometer = _Odometer(table, self._steps)
        moves, steps = table.moves, 1
        while steps < MAX_STEPS_PER_DRAW and moves.counts[moves.target].sum() < _MAX_FOLDED_MOVES:
            moves, steps = moves.twice(), steps * 2
        self._long = self._stride(moves, steps)
        self._single = self._stride(table.moves, 1) if self._steps % steps else self._long

    def _stride(self, moves: Moves, steps: int) -> _Stride:
        guide = Guide(moves)
        gains, goes_on = self._odometer.pack(moves), ~self._table.stopped[moves.target]
        return _Stride(steps, guide, gains, moves.target << guide.cell_bits, goes_on)

    def sample(self, seed: int, trials: range) -> Sample:
        """These trials, which must begin at the start of a block."""
        counted = [_count(self._block(seed, block)) for block in blocks(trials)]
        words, weights = (np.concatenate(parts, axis=-1) for parts in zip(*counted, strict=True))
        state, *tallies = self._odometer.unpack(words)
        table, mechanic = self._table, self._mechanic
        end = take(table.states, state) | dict(zip(mechanic.tallies, tallies, strict=True))
        cut = table.remote | (~table.stopped & (mechanic.limit is None))
        return Sample(
            histograms(mechanic, end, weights),
            len(trials),
            endless=int(weights[table.endless[state]].sum()),
            cut=int(weights[cut[state]].sum()),
        )

    def _block(self, seed: int, block: range) -> Ints:
        generator = np.random.SFC64([seed, block.start // BLOCK])
        words = self._odometer.zero.repeat(len(block), axis=1)
        rows = np.zeros(len(block), np.int64)
        finished = []
        stride, steps_left = self._long, self._steps
        while steps_left and len(rows):
            if steps_left < stride.steps:
                rows = rows >> stride.guide.cell_bits << self._single.guide.cell_bits
                stride = self._single
            steps_left -= stride.steps
            move = stride.guide.draw(rows, generator)
            words += stride.gains.take(move, axis=1)
            goes_on = stride.goes_on.take(move)
            going = np.count_nonzero(goes_on)
            if not going:
                break
            # Stopped trials gain nothing more, so they ride along until removing them pays.
            if going < 0.7 * len(move):
                finished.append(words.take(np.flatnonzero(~goes_on), axis=1))
                kept = np.flatnonzero(goes_on)
                words, move = words.take(kept, axis=1), move.take(kept)
            rows = stride.next_row.take(move)
        return np.concatenate([*finished, words], axis=1)


def _count(words: Ints) -> tuple[Ints, Floats]:
    if len(words) > 1:
        return words, np.ones(words.shape[1])
    distinct, counts = np.unique(words[0], return_counts=True)
    return distinct[np.newaxis], counts.astype(float)
