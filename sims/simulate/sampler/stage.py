"""Drawing trials through one stage."""

import numpy as np

from sims.arrays import Bools, Ints, merge_rows
from sims.explore.budget import MAX_SAMPLED_STEPS, MAX_TURN_TRANSITIONS, NEGLIGIBLE, TooLarge
from sims.explore.table import TransitionTable
from sims.explore.transitions import Transitions
from sims.simulate.sampler.cell_table import CellTable
from sims.simulate.sampler.packing import MixedRadix
from sims.simulate.sampler.powers import product, renumbered, several_steps, whole_steps
from sims.solve.stages import Stage

_DRAWS_FORESEEN = 64


class StageSampler:
    """A trial's position has its group in the low `bits`, and its state above them.

    `finals` are the table's states in which a trial may be left. Here they are numbered first,
    after those that are at rest. A power of the matrix may have as many transitions as there is
    `room` for. A thrifty sampler finds out how few draws a trial can need, so that its digits leave
    room for others in the same word.
    """

    def __init__(self, stage: Stage, is_thrifty: bool, room: int) -> None:
        table = stage.table
        transitions, self.steps, is_final = _by_steps(table, room)
        self.finals = np.concatenate(
            [table.at_rest.nonzero()[0], (is_final & ~table.at_rest).nonzero()[0]]
        )
        is_used = np.zeros(table.size, bool)
        is_used[transitions.target] = is_used[table.starts.target] = True
        states = np.concatenate([self.finals, (is_used & ~is_final).nonzero()[0]])
        transitions, numbers = renumbered(transitions, states)
        self._resting = np.count_nonzero(table.at_rest)
        self.bits, self._mask = (stage.groups - 1).bit_length(), (1 << len(states).bit_length()) - 1
        self.size = (self._mask + 1 << self.bits) - 1
        self.first_positions = (
            numbers[table.starts.target][stage.entry] << self.bits
        ) + stage.group
        self.first_rewards = table.starts.rewards[:, stage.entry]
        power, steps = several_steps(transitions, room)
        if is_thrifty and (draws := _draws_enough(power, table.at_rest[states])):
            self.steps = min(self.steps, steps * draws)
        # Each set of rewards, with the most times that a trial draws from it.
        self.rewards = [(self.first_rewards, 1), (power.rewards, self.steps // steps)]
        self._powers = {steps: power}
        if left_over := self.steps % steps:
            self.rewards.append((transitions.rewards, left_over))
            self._powers[1] = transitions
        self._lookups: dict[int, CellTable] = {}

    def fit(self, packing: MixedRadix, cells: int) -> None:
        for steps, transitions in self._powers.items():
            adds = packing.pack(
                transitions.target - transitions.source << self.bits, transitions.rewards
            )
            self._lookups[steps] = CellTable(transitions, adds, cells)

    def together(
        self, words: Ints, counts: Ints, generator: np.random.Generator, steps_left: int
    ) -> tuple[Ints, Ints, int]:
        """One draw for rows that are each shared by so many trials, and the steps then left.

        Every trial draws for itself, but only the draws are counted.
        """
        lookup, steps_left = self._lookup_within(steps_left)
        states = self._states(words[0])
        transition, row = lookup.transitions.out_of(states)
        taken = (drawn := lookup.count(states, counts, generator)).nonzero()[0]
        words = words[:, row[taken]] + lookup.adds[:, transition[taken]]
        distinct, totals = merge_rows(list(words), drawn[taken].astype(float))
        return words[:, distinct], totals.astype(int), steps_left

    def rests(self, words: Ints) -> Bools:
        return self._states(words[0]) < self._resting

    def one_by_one(self, words: Ints, generator: np.random.Generator, steps_left: int) -> Ints:
        finished = []
        while steps_left:
            states = self._states(words[0])
            if not (going := np.count_nonzero(goes_on := states >= self._resting)):
                break
            # Trials at rest earn nothing more, so they ride along until removing them pays.
            if going < 0.5 * len(states):
                finished.append(words.compress(~goes_on, axis=1))
                states = self._states((words := words.compress(goes_on, axis=1))[0])
            lookup, steps_left = self._lookup_within(steps_left)
            words += lookup.draw(states, generator)
        return np.concatenate([*finished, words], axis=1) if finished else words

    def _states(self, positions: Ints) -> Ints:
        states = positions & (self._mask << self.bits)
        return np.right_shift(states, self.bits, out=states) if self.bits else states

    def _lookup_within(self, steps_left: int) -> tuple[CellTable, int]:
        """The table of the most steps that fit, and how many are then left."""
        steps = next(steps for steps in self._lookups if steps <= steps_left)
        return self._lookups[steps], steps_left - steps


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
