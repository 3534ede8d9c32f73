"""What the cells of a complication's row do."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools
from sims.dice.die import Die
from sims.program.builder import Body, Builder
from sims.program.nodes import Varied
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden
from sims.tables.table import Amount
from sims.voidspace.complications import (
    EXTRA_DAYS,
    KNOWN_COLUMNS,
    NONE,
    ROLLS,
    TROUBLES,
    Complications,
)
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.hull import Hull, note_on_damage
from sims.voyage.moments import HULL_DAMAGE

TROUBLE = hidden("trouble")
FURTHER = hidden("further")  # Whether an earlier complication called for this roll.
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
        tell = partial(_tell_effect, self)
        builder.when(self.applies, lambda body: body.apply(self.step, {self.column: die}, tell))

    def _die_for(self, trouble: int) -> Die:
        return Die.parse(str(self.cells[trouble]))

    def step(self, state: State, roll: State) -> Changes:
        amount = roll[self.column] if self.dice else np.array(self.cells)[state[TROUBLE]]
        amount = np.maximum(amount, 0) if self.column in KNOWN_COLUMNS else amount
        if self.column == ROLLS:
            return {"owed": state.owed + amount}
        held = {HULL_DAMAGE: DEALT, EXTRA_DAYS: DELAY}.get(self.column)
        return {tally_of(self.column): amount} | ({held: amount} if held else {})


@dataclass(frozen=True)
class Effects:
    """All the columns of a table. On a voyage, damage strikes the `hull`."""

    table: Complications
    hull: Hull | None

    @property
    def tallies(self) -> tuple[str, ...]:
        return *TROUBLES, *map(tally_of, self.table.units)

    @cached_property
    def columns(self) -> list[Effect]:
        """Any further rolls come last."""
        return list(map(self.of, sorted(self.table.table.columns, key=lambda x: x == ROLLS)))

    def of(self, column: str) -> Effect:
        return Effect(column, self.table.cells(column), not self.table.is_the_books)

    def befall(self, builder: Builder, wait: Body) -> None:
        """The row that was rolled takes effect. If it adds days, `wait` lets them pass."""
        builder.apply(self._count, {}, partial(_tell_count, self))
        for effect in self.columns:
            if effect.dice:
                effect.roll(builder)
        builder.assign({}, lambda *_: f"{GOES_ON}.")
        if self.hull:
            builder.when(self.of(HULL_DAMAGE).applies, partial(self.hull.take, column=DEALT))
        if EXTRA_DAYS in self.table.units:
            builder.when(self.of(EXTRA_DAYS).applies, wait)

    def _count(self, state: State, roll: State) -> Changes:
        """One roll is paid, and the columns that have no dice take effect."""
        trouble, names = state[TROUBLE], {} if self.table.is_the_books else self.table.table.names
        paid = state | {"owed": state.owed - 1}
        changes: dict[str, ArrayLike] = {
            "owed": paid.owed,
            FURTHER: 1,
            **dict.fromkeys((DEALT, DELAY), 0),  # This row has dealt nothing yet.
            "complication": (state[FURTHER] == 0) & (trouble != NONE),
            **{tally_of(name): np.isin(trouble - 1, rows) for name, rows in names.items()},
        }
        for effect in self.columns:
            changes |= {} if effect.dice else effect.step(paid, roll)
        return changes


def note_on(effects: Effects) -> str:
    """What a reader should know of the table, and of any dice in it that can roll under 0."""
    damage, *others = (effects.of(column).dice for column in KNOWN_COLUMNS)
    negative = (dice for each in others for dice in each if Die.parse(dice).faces[0] < 0)
    clamped = (f"A roll of {dice} under 0 counts as 0." for dice in dict.fromkeys(negative))
    return " ".join(filter(None, (effects.table.note, note_on_damage(*damage), *clamped)))


def _tell_count(effects: Effects, before: State, roll: State, after: State) -> str:
    told = (_tell_effect(each, before, roll, after) for each in effects.columns if not each.dice)
    return GOES_ON + "".join(words.removeprefix(GOES_ON) for words in told)


def _tell_effect(effect: Effect, before: State, roll: State, after: State) -> str:
    cell = effect.cells[int(before[TROUBLE])]
    amount = int(roll[effect.column] if isinstance(cell, str) else cell)
    amount = max(amount, 0) if effect.column in KNOWN_COLUMNS else amount
    rolled = f" on {cell}" if isinstance(cell, str) else ""
    if cell and effect.column == ROLLS:
        times = {1: "once more", 2: "twice"}.get(amount, f"{amount} more times")
        return f"{GOES_ON}, so roll {times}{rolled and f' ({amount}{rolled})'}"
    if rolled or (cell and effect.tells_numbers):
        return f"{GOES_ON}, {effect.column.replace('_', ' ')} {amount:+}{rolled}"
    return ""
