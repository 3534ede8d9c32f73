"""The fast path: sampling trials from a transition table, up to eight steps to a draw."""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Bools, Ints, merge_rows
from sims.engine.guide import CHUNK, Guide
from sims.engine.mechanic import Mechanic
from sims.engine.odometer import Odometer
from sims.engine.outcomes import Sample, histograms
from sims.engine.state import take
from sims.engine.table import Moves, Table

BLOCK = 524_288
MAX_SAMPLED_STEPS = 50_000
MAX_STEPS_PER_DRAW = 8
_MAX_FOLDED_MOVES = 500_000
_WORTH_SHARING = 3_000


class _Stride:
    """A table whose moves each cover `steps` steps."""

    def __init__(self, moves: Moves, steps: int, odometer: Odometer, stopped: Bools) -> None:
        self.moves, self.steps = moves, steps
        self.guide = Guide(moves)
        self.gains = odometer.pack(moves)
        self.goes_on = ~stopped[moves.target]


class Sampler:
    def __init__(self, mechanic: Mechanic, table: Table) -> None:
        self._mechanic, self._table = mechanic, table
        self._steps = MAX_SAMPLED_STEPS if mechanic.limit is None else mechanic.limit
        self._odometer = Odometer(table, self._steps)
        moves, steps = table.moves, 1
        while steps < MAX_STEPS_PER_DRAW and moves.counts[moves.target].sum() < _MAX_FOLDED_MOVES:
            moves, steps = moves.twice(), steps * 2
        self._strides = [_Stride(moves, steps, self._odometer, table.stopped)]
        if self._steps % steps:
            self._strides.append(_Stride(table.moves, 1, self._odometer, table.stopped))

    def sample(self, seed: int, block: range) -> Sample:
        parts = list(self._endings(seed, block))
        words, counts = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        state, *tallies = self._odometer.unpack(words)
        table, mechanic = self._table, self._mechanic
        end = take(table.states, state) | dict(zip(mechanic.tallies, tallies, strict=True))
        cut = table.remote | (~table.stopped & (mechanic.limit is None))
        return Sample(
            histograms(mechanic, end, counts.astype(float)),
            len(block),
            endless=int(counts[table.endless[state]].sum()),
            cut=int(counts[cut[state]].sum()),
        )

    def _endings(self, seed: int, block: range) -> Iterator[tuple[Ints, Ints]]:
        """The packed endings of a block's trials, and how many trials have each.

        Every trial draws for itself. While many trials are in the same position they share one
        row, and only their draws are counted; once they have scattered, each gets its own.
        """
        generator = np.random.SFC64([seed, block.start // BLOCK])
        states, words, counts = np.zeros(1, int), self._odometer.zero, np.array([len(block)])
        steps_left = self._steps
        while steps_left and counts.sum() > _WORTH_SHARING * len(states):
            stride = self._stride_within(steps_left)
            steps_left -= stride.steps
            move, row = stride.moves.out_of(states)
            drawn = [
                stride.guide.count(*group, generator) for group in zip(states, counts, strict=True)
            ]
            words = words[:, row] + stride.gains[:, move]
            distinct, totals = merge_rows(list(words), np.concatenate(drawn))
            words, move, counts = words[:, distinct], move[distinct], totals.astype(int)
            goes_on = stride.goes_on[move] & (counts > 0)
            yield words[:, ~goes_on], counts[~goes_on]
            states, words, counts = (
                stride.moves.target[move[goes_on]],
                words[:, goes_on],
                counts[goes_on],
            )
        rows = np.arange(len(states)).repeat(counts)
        for first in range(0, len(rows), CHUNK):
            chunk = rows[first : first + CHUNK]
            yield _counted(
                self._one_by_one(states[chunk], words.take(chunk, 1), steps_left, generator)
            )

    def _one_by_one(
        self, states: Ints, words: Ints, steps_left: int, generator: np.random.SFC64
    ) -> Ints:
        finished = []
        while steps_left and len(states):
            stride = self._stride_within(steps_left)
            steps_left -= stride.steps
            move = stride.guide.draw(states, generator)
            words += stride.gains.take(move, axis=1)
            goes_on = stride.goes_on.take(move)
            # Stopped trials gain nothing more, so they ride along until removing them pays.
            if np.count_nonzero(goes_on) < 0.7 * len(move):
                finished.append(words.take(np.flatnonzero(~goes_on), axis=1))
                kept = np.flatnonzero(goes_on)
                words, move = words.take(kept, axis=1), move.take(kept)
            states = stride.moves.target.take(move)
        return np.concatenate([*finished, words], axis=1)

    def _stride_within(self, steps: int) -> _Stride:
        return next(stride for stride in self._strides if stride.steps <= steps)


def _counted(words: Ints) -> tuple[Ints, Ints]:
    if len(words) > 1:
        return words, np.ones(words.shape[1], int)
    distinct, counts = np.unique(words[0], return_counts=True)
    return distinct[np.newaxis], counts
