"""One stage of a course, made ready for drawing trials through it."""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Bools, Ints, merge_rows
from sims.engine.budget import NEGLIGIBLE
from sims.engine.course import Stage
from sims.engine.folding import renumbered, several_steps, whole_steps
from sims.engine.guide import Guide
from sims.engine.moves import Moves
from sims.engine.odometer import Odometer

MAX_SAMPLED_STEPS = 50_000
_WORTH_SHARING = 3_000
_DRAWS_FORESEEN = 64


class _Stride:
    """A table whose moves each cover `steps` steps."""

    def __init__(self, moves: Moves, steps: int, gains: Ints, stopped: Bools, cells: int) -> None:
        self.moves, self.steps, self.gains = moves, steps, gains
        self.guide = Guide(moves, cells)
        self.goes_on = ~stopped[moves.target]


class Track:
    """A trial's position is its state times the number of groups, plus its group.

    `finals` are the table's states in which a trial may be left. Here they are numbered first.
    Folding may make as many moves as there is `room` for. A thrifty track finds out how few
    draws a trial can need, so that its digits leave room for those of other tracks.
    """

    def __init__(self, stage: Stage, horizon: int | None, is_thrifty: bool, room: int) -> None:
        table, self.groups = stage.table, stage.groups
        moves, is_final = table.moves, np.ones(table.size, bool)
        if horizon is None:
            moves, is_final = (
                whole_steps(moves, table.begins_step | table.stopped, room),
                table.stopped,
            )
        self.finals = is_final.nonzero()[0]
        is_used = np.zeros(table.size, bool)
        is_used[moves.target] = is_used[table.starts.target] = True
        states = np.concatenate([self.finals, (is_used & ~is_final).nonzero()[0]])
        moves, numbers = renumbered(moves, states)
        self.size, self._stopped = len(states) * stage.groups, table.stopped[states]
        self.first_states = numbers[table.starts.target][stage.entry]
        self.first_positions = self.first_states * stage.groups + stage.group
        self.first_gains = table.starts.gains[:, stage.entry]
        folded, steps = several_steps(moves, room)
        self.steps = MAX_SAMPLED_STEPS if horizon is None else horizon
        if is_thrifty:
            self.steps = steps * _draws_enough(folded, self._stopped, MAX_SAMPLED_STEPS // steps)
        self._tables = [(folded, steps), *[(moves, 1)] * bool(self.steps % steps)]
        self._strides: list[_Stride] = []

    @property
    def gains(self) -> list[tuple[Ints, int]]:
        """Each set of gains, with the most times that a trial draws from it."""
        (folded, steps), *rest = self._tables
        singles = [(moves.gains, self.steps % steps) for moves, _ in rest]
        return [(self.first_gains, 1), (folded.gains, self.steps // steps), *singles]

    def fit(self, odometer: Odometer, cells: int) -> None:
        for moves, steps in self._tables:
            gains = odometer.pack((moves.target - moves.source) * self.groups, moves.gains)
            self._strides.append(_Stride(moves, steps, gains, self._stopped, cells))

    def together(
        self, words: Ints, trials: int, generator: np.random.SFC64, chunk: int
    ) -> Iterator[tuple[Ints, Ints | None]]:
        """Where trials that all start alike stop: words, with counts where they are shared.

        Every trial draws for itself. While many trials are in the same position they share one
        row, and only their draws are counted; once they have scattered, each gets its own.
        """
        states, counts, steps_left = self.first_states, np.array([trials]), self.steps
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
            states = stride.moves.target[move[goes_on]]
            words, counts = words[:, goes_on], counts[goes_on]
        rows = np.arange(len(states)).repeat(counts)
        for first in range(0, len(rows), chunk):
            some = rows[first : first + chunk]
            yield self.one_by_one(states[some], words.take(some, 1), generator, steps_left), None

    def one_by_one(
        self, states: Ints, words: Ints, generator: np.random.SFC64, steps_left: int
    ) -> Ints:
        finished = []
        while steps_left and len(states):
            stride = self._stride_within(steps_left)
            steps_left -= stride.steps
            move = stride.guide.draw(states, generator)
            words += stride.gains.take(move, axis=1)
            goes_on = stride.goes_on.take(move)
            if not (going := np.count_nonzero(goes_on)):
                break
            # Stopped trials gain nothing more, so they ride along until removing them pays.
            if going < 0.7 * len(move):
                finished.append(words.take(np.flatnonzero(~goes_on), axis=1))
                kept = np.flatnonzero(goes_on)
                words, move = words.take(kept, axis=1), move.take(kept)
            states = stride.moves.target.take(move)
        return np.concatenate([*finished, words], axis=1) if finished else words

    def _stride_within(self, steps: int) -> _Stride:
        return next(stride for stride in self._strides if stride.steps <= steps)


def _draws_enough(moves: Moves, stopped: Bools, otherwise: int) -> int:
    """After how many draws no trial has any chance worth counting of still going."""
    going = np.where(stopped, 0.0, 1.0)
    for draws in range(1, _DRAWS_FORESEEN):
        going = np.add.reduceat(moves.chance * going[moves.target], moves.firsts)
        if going.max() < NEGLIGIBLE / 1000:
            return draws
    return otherwise
