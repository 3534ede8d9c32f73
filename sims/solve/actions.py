"""The choices of a table as state-action arrays.

Every choice is a matrix of transitions, with a row for each of the player's actions and a column
for each of the opponent's. A side that has no say there has one action. A strategy gives each
action of a side a chance, so a transition's chance is that of its row times that of its column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints, rows_by, spread

Strategies = tuple[Floats, Floats]  # The player's, then the opponent's.


class Actions:
    """One side's actions at each choice in turn, `counts` of each, starting at `firsts`.

    `choice` says whose each action is, and `of` gives the action of each transition.
    """

    def __init__(self, counts: Ints, choice_of: Ints, offset: Ints) -> None:
        self.counts, self.firsts = counts, counts.cumsum() - counts
        self.choice: Ints = np.arange(len(counts)).repeat(counts)
        self.of: Ints = self.firsts[choice_of] + offset

    def most(self, values: Floats) -> Floats:
        """At each choice."""
        return np.maximum.reduceat(values, self.firsts)

    def total(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.choice, values).astype(float)

    def gathered(self, amounts: Floats) -> Floats:
        """For each action, the sum of an amount for each of its transitions."""
        is_one_each = len(amounts) == len(self.choice)
        return amounts if is_one_each else np.bincount(self.of, amounts).astype(float)

    def marginal(self, chance: Floats) -> Floats:
        """The strategy that gives the transitions these chances."""
        each = self.gathered(chance)
        return each / self.total(each)[self.choice]

    def first(self, marked: Bools, step: int = 1) -> Floats:
        """The strategy of taking the first marked action of each choice, or with -1, the last."""
        some, strategy = marked.nonzero()[0][::step], np.zeros(len(marked))
        choice = self.choice[some]
        strategy[some[:1]] = strategy[some[1:][choice[1:] != choice[:-1]]] = 1
        return strategy


@dataclass(frozen=True)
class Choices:
    """Some `states` of a table, with the `heights` and `widths` of their matrices."""

    states: Ints
    heights: Ints
    widths: Ints

    @cached_property
    def sides(self) -> tuple[Actions, Actions]:
        cell, choice = spread(0 * self.heights, self.heights * self.widths)
        row, column = np.divmod(cell, self.widths[choice])
        return Actions(self.heights, choice, row), Actions(self.widths, choice, column)

    @property
    def is_secret(self) -> Bools:
        return (self.heights > 1) & (self.widths > 1)

    def chances(self, strategies: Strategies) -> Floats:
        """Of each transition."""
        rows, columns = self.sides
        return strategies[0][rows.of] * strategies[1][columns.of]

    def against(self, side: int, strategies: Strategies, amounts: Floats) -> Floats:
        """For each action of a side, the mean of its transitions' amounts as the other plays."""
        other = 1 - side
        return self.sides[side].gathered(amounts * strategies[other][self.sides[other].of])

    def matrices(self, among: Bools) -> Iterator[tuple[Ints, Ints, Ints]]:
        """For the choices of each shape: their transitions, rows and columns, a line for each."""
        if not len(some := among.nonzero()[0]):
            return
        sizes = self.heights * self.widths
        firsts = sizes.cumsum() - sizes, self.sides[0].firsts, self.sides[1].firsts
        for (height, width), same in rows_by([self.heights[some], self.widths[some]], len(some)):
            cells, rows, columns = (
                np.add.outer(first[some[same]], np.arange(count))
                for first, count in zip(firsts, (height * width, height, width), strict=True)
            )
            yield cells.reshape(-1, height, width), rows, columns
