"""Exact answers for a chain of mechanics, by following every way that the dice can fall."""

from collections.abc import Mapping

import numpy as np

from sims.arrays import Bools, Floats, Ints, merge_rows
from sims.dice.die import Die, count_rolls, every_roll
from sims.engine.crowd import Body
from sims.engine.mechanic import Process, starting_columns
from sims.engine.outcomes import histograms
from sims.engine.solve import NEGLIGIBLE, Solution
from sims.engine.state import Condition, State, Step, Tell, changed, take
from sims.engine.table import TooLarge

_MAX_BRANCHES = 1_000_000
_COST_OF_A_STEP = 500


class _Branches:
    """A crowd with a row for each distinct state, and its chance. A roll splits every row."""

    def __init__(self, process: Process) -> None:
        self.columns = starting_columns(process, 1)
        self.chances: Floats = np.ones(1)
        self._tallies = process.tallies
        self._work = 0

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        branches = len(self.chances) * count_rolls(dice)
        if not branches:
            return
        self._work += branches + _COST_OF_A_STEP
        if self._work > _MAX_BRANCHES:
            raise TooLarge
        faces, chances = every_roll(dice.values())
        row, which_roll = np.divmod(np.arange(branches), len(chances))
        before = take(self.columns, row)
        rolls = take(dict(zip(dice, faces, strict=True)), which_roll)
        after = before | changed(before, step(State(before), State(rolls)), self._tallies, branches)
        distinct, self.chances = merge_rows(
            list(after.values()), self.chances[row] * chances[which_roll]
        )
        self.columns = take(after, distinct)

    def when(self, condition: Condition, body: Body, label: str = "") -> None:
        self.repeat(condition, body, 1)

    def repeat(self, going: Condition, body: Body, most: int) -> None:
        aside = []
        for turn in range(most):
            still = going(State(self.columns))
            # What is left of a loop that could go on for ever is dropped once it cannot matter.
            if not still.any() or (turn and self.chances[still].sum() < NEGLIGIBLE / 1000):
                self.columns, self.chances = self._rows(~still)
                break
            aside.append(self._rows(~still))
            self.columns, self.chances = self._rows(still)
            body(self)
        parts = [*aside, (self.columns, self.chances)]
        self.columns = {name: np.concatenate([c[name] for c, _ in parts]) for name in self.columns}
        self.chances = np.concatenate([chances for _, chances in parts])

    def _rows(self, chosen: Bools) -> tuple[dict[str, Ints], Floats]:
        return take(self.columns, np.flatnonzero(chosen)), self.chances[chosen]


def branch(process: Process) -> Solution:
    crowd = _Branches(process)
    process.run(crowd)
    over = process.is_over(State(crowd.columns))
    if crowd.chances[~over].sum() > NEGLIGIBLE:
        raise TooLarge
    found = histograms(process, crowd.columns, crowd.chances * over)
    return Solution({name: histogram.mean for name, histogram in found.items()}, found)
