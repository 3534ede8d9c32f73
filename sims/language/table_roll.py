"""One roll on a table, or one card of a deck: the chance of each row, and each column's average."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sims.dice.die import Die
from sims.language.names import RESERVED_METRICS
from sims.program.builder import Builder
from sims.program.nodes import Varied
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.program.variables import hidden
from sims.tables.cells import totals_in
from sims.tables.table import Table, TableKind, Totals, rule_name

_ROW = hidden("row")


@dataclass(frozen=True)
class TableRoll(Process):
    table: Table

    @cached_property
    def rows(self) -> dict[str, list[int]]:
        """The positions of the rows behind each chance. One with no name goes by its first cell."""
        is_deck, found = self.table.kind is TableKind.DECK, dict[str, list[int]]()
        for at, row in enumerate(self.table.rows):
            name = row.name or f"row_{at + 1 if is_deck else _in_words(row.key)}"
            found.setdefault(_unlike(name, "row_", ()), []).append(at)
        return found

    @cached_property
    def columns(self) -> dict[str, int]:
        """The place of the column behind each average."""
        found: dict[str, int] = {}
        for at, heading in enumerate(self.table.headings):
            name = (
                self.table.columns[at] if heading[0].isalpha() else f"column_{_in_words(heading)}"
            )
            found[_unlike(name, "average_", [*self.rows, *found])] = at
        return found

    @property
    def start(self) -> dict[str, int]:
        return {_ROW: 0}

    @property
    def tallies(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @property
    def note(self) -> str:
        notes = " or ".join(each for each in self.table.notes[1:] if rule_name(each) != "notes")
        return notes and f"There is no average for {notes}, whose cells are not numbers or dice."

    @property
    def ending_names(self) -> tuple[str, ...]:
        return tuple(self.rows)

    @property
    def own_endings(self) -> dict[str, str]:
        return dict.fromkeys(self.rows, "")

    def run(self, builder: Builder) -> None:
        rolled = self.table.as_rolled()
        ranges = sorted((row.totals, at) for at, row in enumerate(rolled.rows) if row.totals)
        lows, places = [totals.low for totals, _ in ranges], np.array([at for _, at in ranges])
        builder.apply(
            lambda state, roll: {_ROW: places[np.searchsorted(lows, roll.total, "right") - 1]},
            {"total": Die.parse(rolled.dice)},
            self._tell_row,
        )
        for name, at in self.columns.items():
            self._read(builder, name, at)

    def _read(self, builder: Builder, name: str, at: int) -> None:
        cells = [row.cells[at] for row in self.table.rows]
        tell = partial(self._tell_cell, name, at)
        if any(isinstance(cell, str) for cell in cells):
            die = Varied((_ROW,), lambda row: Die.parse(str(cells[row])))
            builder.apply(lambda state, roll: {name: roll.cell}, {"cell": die}, tell)
        else:
            builder.apply(lambda state, roll: {name: np.take(cells, state[_ROW])}, {}, tell)

    def results(self, end: State) -> Changes:
        row = end[_ROW]
        return {
            name: np.isin(row, rows) if rows[1:] else row == rows[0]
            for name, rows in self.rows.items()
        }

    def _tell_row(self, before: State, roll: State, after: State) -> str:
        table, at = self.table, int(after[_ROW])
        title = table.rows[at].title or f"row {at + 1}"
        is_deck = table.kind is TableKind.DECK
        return f"Drew {title}." if is_deck else f"Rolled {roll.total} on {table.dice}: {title}."

    def _tell_cell(self, name: str, at: int, before: State, roll: State, after: State) -> str:
        cell = self.table.rows[int(after[_ROW])].cells[at]
        rolled = f" on {cell}" if isinstance(cell, str) else ""
        return f"{self.table.headings[at]}: {after[name]}{rolled}."


def _in_words(cell: str) -> str:
    """`12+` as `12_or_more`, so that different cells keep different names."""
    if (totals := totals_in(cell)) is None:
        return rule_name(cell)
    low, high = (str(end).replace("-", "minus_") for end in totals)
    if totals.low == Totals().low or totals.high == Totals().high:
        return f"{high}_or_less" if totals.low == Totals().low else f"{low}_or_more"
    return low if low == high else f"{low}_to_{high}"


def _unlike(name: str, prefix: str, taken: Iterable[str]) -> str:
    while name in (*RESERVED_METRICS, "given", *taken):
        name = prefix + name
    return name
