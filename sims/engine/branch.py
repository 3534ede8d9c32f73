"""Exact answers for a chain of mechanics, by following every way that the dice can fall."""

from collections.abc import Mapping

import numpy as np

from sims.engine.arrays import Floats, merge_rows
from sims.engine.crowd import Crowd
from sims.engine.dice import Die, count_rolls, every_roll
from sims.engine.mechanic import Process, starting_columns
from sims.engine.outcomes import histograms
from sims.engine.solve import NEGLIGIBLE, Solution
from sims.engine.state import State, Step, Tell, take
from sims.engine.table import TooLarge

_MAX_BRANCHES = 2_000_000
_COST_OF_A_STEP = 500


class _Branches(Crowd):
    """A row for each distinct state, with its chance. A roll splits each row by the die's faces."""

    def __init__(self, process: Process) -> None:
        super().__init__(starting_columns(process, 1), process.tallies)
        self.chances = np.ones(1)
        self._work = [0]  # In a list, so that every part of the crowd draws on one budget.

    @property
    def chances(self) -> Floats:
        return self.columns["#"].view(np.float64)

    @chances.setter
    def chances(self, chances: Floats) -> None:
        self.columns["#"] = chances.view(np.int64)  # As a column, it travels with its row.

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        branches = len(self) * count_rolls(dice)
        self._work[0] += branches + _COST_OF_A_STEP
        if self._work[0] > _MAX_BRANCHES:
            raise TooLarge
        faces, chances = every_roll(dice.values())
        row, which_roll = np.divmod(np.arange(branches), len(chances))
        self.columns = take(self.columns, row)
        self._change(step, take(dict(zip(dice, faces, strict=True)), which_roll))
        state = [column for name, column in self.columns.items() if name != "#"]
        distinct, merged = merge_rows(state, self.chances * chances[which_roll])
        self.columns = take(self.columns, distinct)
        self.chances = merged

    def _is_spent(self) -> bool:
        return bool(self.chances.sum() < NEGLIGIBLE / 1000)


def branch(process: Process) -> Solution:
    crowd = _Branches(process)
    process.run(crowd)
    over = process.is_over(State(crowd.columns))
    if crowd.chances[~over].sum() > NEGLIGIBLE:
        raise TooLarge
    found = histograms(process, crowd.columns, crowd.chances * over)
    return Solution({name: histogram.mean for name, histogram in found.items()}, found)
