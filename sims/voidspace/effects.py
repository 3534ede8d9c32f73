"""What the cells of a complication's row do."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sims.arrays import Bools
from sims.dice.die import Die
from sims.program.builder import Builder
from sims.program.nodes import Varied
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden
from sims.tables.table import Amount
from sims.voidspace.complications import EXTRA_DAYS, KNOWN_COLUMNS, ROLLS, TROUBLES
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.moments import HULL_DAMAGE

TROUBLE = hidden("trouble")
# The damage that a complication has just dealt, and the days that it has just added to the trip.
DEALT, DELAY = hidden("dealt"), hidden("delay")


@cache
def tally_of(metric: str) -> str:
    """A designer's names are kept apart from the game's variables."""
    return metric if metric in TROUBLES else hidden(metric, COMPLICATIONS)


@dataclass(frozen=True)
class Effect:
    """One column, with a cell for each trouble. A replay may leave its plain numbers untold."""

    column: str
    cells: tuple[Amount, ...]
    tells_numbers: bool = True

    @property
    def dice(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if isinstance(cell, str)]

    def applies(self, state: State) -> Bools:
        return np.array([bool(cell) for cell in self.cells])[state[TROUBLE]]

    def roll(self, builder: Builder) -> None:
        """For a column with dice in it."""
        first, *others = filter(None, dict.fromkeys(self.cells))
        die = Varied((TROUBLE,), self._die_for) if others else Die.parse(str(first))
        builder.when(
            self.applies, lambda body: body.apply(self.step, {self.column: die}, self.tell)
        )

    def _die_for(self, trouble: int) -> Die:
        return Die.parse(str(self.cells[trouble]))

    def step(self, state: State, roll: State) -> Changes:
        amount = roll[self.column] if self.dice else np.array(self.cells)[state[TROUBLE]]
        amount = np.maximum(amount, 0) if self.column in KNOWN_COLUMNS else amount
        if self.column == ROLLS:
            return {"owed": state.owed + amount}
        held = {HULL_DAMAGE: DEALT, EXTRA_DAYS: DELAY}.get(self.column)
        return {tally_of(self.column): amount} | ({held: amount} if held else {})

    def tell(self, before: State, roll: State, after: State) -> str:
        cell = self.cells[int(before[TROUBLE])]
        amount = int(roll[self.column] if isinstance(cell, str) else cell)
        amount = max(amount, 0) if self.column in KNOWN_COLUMNS else amount
        rolled = f" on {cell}" if isinstance(cell, str) else ""
        if cell and self.column == ROLLS:
            times = {1: "once more", 2: "twice"}.get(amount, f"{amount} more times")
            return f"{GOES_ON}, so roll {times}{rolled and f' ({amount}{rolled})'}"
        if rolled or (cell and self.tells_numbers):
            return f"{GOES_ON}, {self.column.replace('_', ' ')} {amount:+}{rolled}"
        return ""
