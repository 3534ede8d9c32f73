"""The table of complications, as data: the book's own, or a variant's in its place."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.dice.die import Die
from sims.tables.table import Amount, Row, Table, TableKind, Totals
from sims.values import find, nearest
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rules import D100, VoidspaceRules
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.moments import HULL_DAMAGE

TROUBLES = HULL_DAMAGE, "encounters", "sail_breaks", "rigging_breaks"
EXTRA_DAYS, ROLLS = "extra_days", "rolls"
# The columns that mean something to the game. None of them counts below 0.
KNOWN_COLUMNS = *TROUBLES, EXTRA_DAYS, ROLLS
NONE = 0


@dataclass(frozen=True)
class Complications:
    """A trouble is a row's number, counted from 1 in the order of the dice.

    Only a house rule can give the trouble NONE, or leave the rows `replaced`.
    """

    table: Table
    is_the_books: bool
    note: str = ""

    @cached_property
    def die(self) -> Die:
        return Die.parse(self.table.dice)

    @property
    def replaced(self) -> int:
        return len(self.table.rows) + 1

    @cached_property
    def words(self) -> tuple[str, ...]:
        """For each trouble."""
        rows = (row.title or f"the row {row.key}" for row in self.table.rows)
        return "no complication", *rows, "a complication"

    def trouble_at(self, totals: Ints) -> Ints:
        """The last row goes on upward. Below the first there is none.

        Nor is there at 0, even under `3 or less`, unless the table's own dice can roll it.
        """
        troubles = np.searchsorted(self._ranges[0], totals, "right")
        lowest = self.die.faces[0]
        return np.where(totals < min(lowest, 1), NONE, troubles)

    def has_no_row(self, totals: Ints) -> Bools:
        """Whether each falls between two rows."""
        highs = np.array([np.inf, *self._ranges[1][:-1], np.inf])
        return totals > highs[self.trouble_at(totals)]

    @property
    def has_gaps(self) -> bool:
        lows, highs = self._ranges
        return bool((lows[1:] > highs[:-1] + 1).any())

    def cells(self, column: str) -> tuple[Amount, ...]:
        """For each trouble. A column that the table lacks is all 0."""
        if column not in self.table.columns:
            return (0,) * len(self.words)
        at = self.table.columns.index(column)
        return 0, *(row.cells[at] for row in self.table.rows), 0

    @cached_property
    def units(self) -> dict[str, str]:
        """The metrics that it adds to the game's: further columns, and then the rows."""
        if self.is_the_books:
            return {}
        columns = (name for name in self.table.columns if name not in (*TROUBLES, ROLLS))
        units = {name: {EXTRA_DAYS: "days", "crowns": "Crowns"}.get(name, "") for name in columns}
        return units | dict.fromkeys(self.table.names, "times")

    @cached_property
    def final(self) -> list[int]:
        """The troubles that call for no further roll."""
        return [n for n, cell in enumerate(self.cells(ROLLS)[1:-1], 1) if not cell]

    @cached_property
    def rerolling_mishaps(self) -> Die:
        """The table's die, rolled until it gives a row that calls for no further roll."""
        is_kept = np.isin(self.trouble_at(self.die.faces), self.final)
        chances = self.die.chances[is_kept]
        return Die(self.die.faces[is_kept], chances / chances.sum())

    @cached_property
    def further_rolls(self) -> Floats:
        """The chance that one roll calls for 0, 1, 2 ... further rolls."""
        cells = self.cells(ROLLS)
        shares = np.bincount(self.trouble_at(self.die.faces), self.die.chances, len(cells))
        dice = [Die.parse(str(cell)) for cell in cells]
        rolls = np.concatenate([np.maximum(die.faces, 0) for die in dice])
        chances = [share * die.chances for share, die in zip(shares, dice, strict=True)]
        return np.bincount(rolls, np.concatenate(chances)).astype(float)

    @cached_property
    def _ranges(self) -> Ints:
        return np.array([row.totals for row in self.table.rows]).T


def own_complications(rules: VoidspaceRules) -> Table | None:
    """The variant's table, if it has one to replace the book's."""
    return rules.tables.get(find(COMPLICATIONS, rules.tables) or "")


def complications_of(rules: VoidspaceRules) -> Complications:
    if own := own_complications(rules):
        has_house_rule = any(CHALLENGE in rule.moments for rule in rules.house_rules)
        return Complications(_in_order(own), False, _note_on(own, has_house_rule))
    unused = nearest(COMPLICATIONS, rules.tables, 0.7)
    note = f"Only a table called {COMPLICATIONS} replaces the book's, so {unused} does not."
    return Complications(_the_books(rules), True, note if unused else "")


def _the_books(rules: VoidspaceRules) -> Table:
    effects: dict[str, dict[str, Amount]] = {
        "a random encounter": {"encounters": 1},
        "debris": {HULL_DAMAGE: rules.challenge.debris_damage},
        "the sails break": {"sail_breaks": 1},
        "the rigging breaks": {"rigging_breaks": 1},
        "a major mishap": {ROLLS: 2},
    }
    columns, tops = (*TROUBLES, ROLLS), [*rules.challenge.table.tops, D100]
    rows = (
        Row("", title, tuple(cells.get(name, 0) for name in columns), Totals(below + 1, top))
        for (title, cells), below, top in zip(effects.items(), [0, *tops], tops, strict=False)
    )
    return Table(COMPLICATIONS, TableKind.ROLLED, columns, tuple(rows), f"1d{D100}")


def _in_order(table: Table) -> Table:
    rolled = table.as_rolled()
    return replace(rolled, rows=tuple(sorted(rolled.rows, key=lambda row: row.totals or Totals())))


def _note_on(table: Table, has_house_rule: bool) -> str:
    notes = []
    if table.kind is TableKind.DECK:
        notes.append(f"Each card of {table.name} goes back before the next is drawn.")
    if table.dice and (lowest := Die.parse(table.dice).faces[0]) < 1 and has_house_rule:
        notes.append(
            f"{table.dice} can roll {lowest}, so for no complication a house rule must set `die` "
            "below that."
        )
    if words := table.notes[1:]:
        notes.append(f"In {table.name}, the words under {' and '.join(words)} have no effect.")
    return " ".join(notes)
