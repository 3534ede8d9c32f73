"""Best play as a look-up from a choice's variables to its actions, for trials with real dice."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints, narrow, spread
from sims.explore.index import RowIndex
from sims.explore.table import Location
from sims.explore.transitions import Transitions
from sims.program.nodes import Choose
from sims.program.state import State, take


@dataclass(frozen=True)
class Mixes:
    """The actions that best play may take at one choice of a program, and the chance of each.

    `block` has a column for each state, holding the variables in `names`. There are `counts` of
    actions for each state, and `values` has what they set.
    """

    names: tuple[str, ...]
    block: Ints
    counts: Ints
    values: dict[str, Ints]
    chance: Floats

    @staticmethod
    def at(location: Location, is_solved: Bools, played: Transitions) -> "Mixes":
        """In a state that was cut before it was solved, each side takes its first action."""
        assert location.choice
        values, counts = location.choice.actions(State(location.columns), len(location.states))
        action, state = spread(0 * counts, counts)
        is_solved = is_solved[location.states][state]
        own = played.firsts[location.states][state] + action * is_solved
        chance = np.where(is_solved, played.chance[own], action == 0)
        used = chance.nonzero()[0]
        counts = narrow(np.bincount(state[used]))
        return Mixes(location.names, location.block, counts, take(values, used), chance[used])

    def __getstate__(self) -> dict[str, object]:
        """The index is quicker to make again than to send."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def find(self, state: State, rows: int) -> Ints:
        """Which of the states each row is in, or -1 if the search never came there."""
        index, states = self._index
        block = np.array([state[name] for name in self.names], np.int64)
        return states[index.find(block.reshape(len(self.names), rows))]

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.counts, dtype=np.int64) - self.counts

    @cached_property
    def _index(self) -> tuple[RowIndex, Ints]:
        index = RowIndex(len(self.names))
        return index, np.append(index.add(self.block).argsort(), -1)


@dataclass(frozen=True)
class Playbook:
    """The mixes of each choice, by its number. It is far smaller than the table that gave it."""

    choices: Mapping[int, Mixes]

    def reads(self, choice: Choose) -> tuple[str, ...]:
        return mixes.names if (mixes := self.choices.get(choice.number)) else ()

    def mix(self, choice: Choose, state: State, rows: int) -> tuple[Ints, dict[str, Ints], Floats]:
        """How many actions each row may take, then what each of those sets, and its chance.

        In a state too unlikely to have been searched, each side takes its first action.
        """
        mixes = self.choices.get(choice.number)
        found = mixes.find(state, rows) if mixes else np.full(rows, -1)
        counts, values, chance = np.ones(rows, np.int64), {}, np.ones(rows)
        if mixes and (found >= 0).any():
            counts[found >= 0] = mixes.counts[found[found >= 0]]
            actions, _ = spread(mixes.firsts[found], counts)
            values, chance = take(mixes.values, actions), mixes.chance[actions]
        if (is_lost := (found < 0).repeat(counts)).any():
            chance[is_lost] = 1
            for pick in choice.picks:
                first = pick.span(state, rows)[0].repeat(counts)
                values[pick.variable] = np.where(is_lost, first, values.get(pick.variable, 0))
        return counts, values, chance
