"""A first guess at best play in a cycle, from the cycles that were solved before it.

A rule such as Pig has a cycle for each score, and plays much the same in all of them. So choices
are alike if they differ only in variables that no cycle changes. Policy iteration ends at the same
values from any guess, but a good one saves it rounds.
"""

import numpy as np

from sims.arrays import Floats, Ints, distinct_rows, spread
from sims.explore.table import TransitionTable
from sims.solve.actions import Choices, Strategies


class WarmStart:
    """For one solve of a table's `choices`, which fills in the `solved` strategies as it goes."""

    def __init__(self, table: TransitionTable, choices: Choices, solved: Strategies) -> None:
        self._sides, self._solved = choices.sides, solved
        kind, component = np.zeros(table.size, np.int32), table.transitions.components
        for at in table.locations:
            if at.choice:
                own = component[at.states]
                cycling = [column for column in at.block if _varies_within(own, column)]
                columns = [column.astype(np.int64) for column in cycling]
                kind[at.states] = kind.max() + 1 + distinct_rows(columns, len(own))[1]
        self._kind = kind[choices.states]
        self._latest = np.full(kind.max() + 1, -1)

    def guess(self, choices: Ints, side: int) -> Floats:
        """For each action of these choices, its chance at the last choice like it, or else 0."""
        actions = self._sides[side]
        like, counts = self._latest[self._kind[choices]], actions.counts[choices]
        is_known = (like >= 0) & (actions.counts[like] == counts)
        theirs, choice = spread(actions.firsts[np.where(is_known, like, choices)], counts)
        return np.where(is_known[choice], self._solved[side][theirs], 0)

    def learn(self, choices: Ints) -> None:
        self._latest[self._kind[choices]] = choices


def _varies_within(groups: Ints, column: Ints) -> bool:
    one_of_each = np.empty(groups.max() + 1, column.dtype)
    one_of_each[groups] = column
    return bool((one_of_each[groups] != column).any())
