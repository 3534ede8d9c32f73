"""Drawing trials through one stage."""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Bools, Ints, merge_rows
from sims.explore.budget import MAX_SAMPLED_STEPS, MAX_TURN_TRANSITIONS, NEGLIGIBLE, TooLarge
from sims.explore.table import TransitionTable
from sims.explore.transitions import Transitions
from sims.simulate.sampler.guide_table import GuideTable
from sims.simulate.sampler.packing import MixedRadix
from sims.simulate.sampler.powers import product, renumbered, several_steps, whole_steps
from sims.solve.stages import Stage

_WORTH_SHARING = 3_000
_DRAWS_FORESEEN = 64


class _Stride:
    """A matrix of so many `steps`, with what each transition adds to a trial's words."""

    def __init__(
        self, transitions: Transitions, steps: int, rewards: Ints, at_rest: Bools, cells: int
    ) -> None:
        self.transitions, self.steps, self.rewards = transitions, steps, rewards
        self.guide = GuideTable(transitions, cells)
        self.goes_on = ~at_rest[transitions.target]


class StageSampler:
    """A trial's position is its state times the number of groups, plus its group.

    `finals` are the table's states in which a trial may be left. Here they are numbered first. A
    power of the matrix may have as many transitions as there is `room` for. A thrifty sampler finds
    out how few draws a trial can need, so that its digits leave room for those of other stages.
    """

    def __init__(self, stage: Stage, is_thrifty: bool, room: int) -> None:
        table, self.groups = stage.table, stage.groups
        transitions, self.steps, is_final = _by_steps(table, room)
        self.finals = is_final.nonzero()[0]
        is_used = np.zeros(table.size, bool)
        is_used[transitions.target] = is_used[table.starts.target] = True
        states = np.concatenate([self.finals, (is_used & ~is_final).nonzero()[0]])
        transitions, numbers = renumbered(transitions, states)
        self.size, self._at_rest = len(states) * stage.groups, table.at_rest[states]
        self.first_states = numbers[table.starts.target][stage.entry]
        self.first_positions = self.first_states * stage.groups + stage.group
        self.first_rewards = table.starts.rewards[:, stage.entry]
        power, steps = several_steps(transitions, room)
        if is_thrifty and (draws := _draws_enough(power, self._at_rest)):
            self.steps = min(self.steps, steps * draws)
        self._tables = [(power, steps), *[(transitions, 1)] * bool(self.steps % steps)]
        self._strides: list[_Stride] = []

    @property
    def rewards(self) -> list[tuple[Ints, int]]:
        """Each set of rewards, with the most times that a trial draws from it."""
        (power, steps), *rest = self._tables
        singles = [(transitions.rewards, self.steps % steps) for transitions, _ in rest]
        return [(self.first_rewards, 1), (power.rewards, self.steps // steps), *singles]

    def fit(self, packing: MixedRadix, cells: int) -> None:
        for transitions, steps in self._tables:
            rewards = packing.pack(
                (transitions.target - transitions.source) * self.groups, transitions.rewards
            )
            self._strides.append(_Stride(transitions, steps, rewards, self._at_rest, cells))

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
            transition, row = stride.transitions.out_of(states)
            drawn = [
                stride.guide.count(*group, generator) for group in zip(states, counts, strict=True)
            ]
            words = words[:, row] + stride.rewards[:, transition]
            distinct, totals = merge_rows(list(words), np.concatenate(drawn))
            words, transition, counts = words[:, distinct], transition[distinct], totals.astype(int)
            goes_on = stride.goes_on[transition] & (counts > 0)
            yield words[:, ~goes_on], counts[~goes_on]
            states = stride.transitions.target[transition[goes_on]]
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
            transition = stride.guide.draw(states, generator)
            words += stride.rewards.take(transition, axis=1)
            goes_on = stride.goes_on.take(transition)
            if not (going := np.count_nonzero(goes_on)):
                break
            # Stopped trials earn nothing more, so they ride along until removing them pays.
            if going < 0.7 * len(transition):
                finished.append(words.take(np.flatnonzero(~goes_on), axis=1))
                kept = np.flatnonzero(goes_on)
                words, transition = words.take(kept, axis=1), transition.take(kept)
            states = stride.transitions.target.take(transition)
        return np.concatenate([*finished, words], axis=1) if finished else words

    def _stride_within(self, steps: int) -> _Stride:
        return next(stride for stride in self._strides if stride.steps <= steps)


def _by_steps(table: TransitionTable, room: int) -> tuple[Transitions, int, Bools]:
    """A matrix of whole steps, the most of them that a trial takes, and where it may be left."""
    if table.again is None:
        begins = table.where(lambda location: location.begins_step) | table.absorbing
        return whole_steps(table.transitions, begins, room), MAX_SAMPLED_STEPS, table.absorbing
    # A counted loop's steps must be its turns exactly.
    within = whole_steps(table.transitions, table.absorbing, MAX_TURN_TRANSITIONS)
    turn = product(table.again, within, MAX_TURN_TRANSITIONS)
    if not (turn and table.absorbing[turn.target].all() and table.turns <= MAX_SAMPLED_STEPS):
        raise TooLarge("a turn can go too many ways")
    return turn, table.turns, table.absorbing


def _draws_enough(transitions: Transitions, at_rest: Bools) -> int | None:
    """After how many draws no trial has any chance worth counting of still going."""
    going = np.where(at_rest, 0.0, 1.0)
    for draws in range(1, _DRAWS_FORESEEN):
        going = np.add.reduceat(transitions.chance * going[transitions.target], transitions.firsts)
        if going.max() < NEGLIGIBLE / 1000:
            return draws
    return None
