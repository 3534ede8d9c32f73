"""A table once it has been read: its kind, its columns and its rows."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from sims.values import MAX_VALUE

# What a cell holds: a whole number, or dice as text.
Amount = int | str
COUNT = "count"


class TableKind(Enum):
    ROLLED = auto()  # Its first heading is dice.
    DECK = auto()  # Its first heading is Count.
    LOOKUP = auto()


class Totals(NamedTuple):
    """A range with both its ends. An open end, as in `12+`, lies just past the limit on values."""

    low: int = -MAX_VALUE - 1
    high: int = MAX_VALUE + 1


@dataclass(frozen=True)
class Row:
    """`title` is its name as written, if the table names its rows. `key` is its first cell."""

    key: str = field(compare=False)
    title: str
    cells: tuple[Amount, ...]
    totals: Totals | None = None
    count: int = 1

    @cached_property
    def name(self) -> str:
        return rule_name(self.title)


@dataclass(frozen=True)
class Table:
    """`headings` are those of the columns of numbers, and `notes` those of the columns of words.

    A table whose headings are all numbers or ranges has them in `heading_totals`. `places` says
    where each column of numbers stood among all those that were pasted.
    """

    name: str
    kind: TableKind
    headings: tuple[str, ...]
    rows: tuple[Row, ...] = field(hash=False)
    dice: str = ""
    notes: tuple[str, ...] = ()
    heading_totals: tuple[Totals, ...] = ()
    places: tuple[int, ...] = ()

    @property
    def cards(self) -> int:
        return sum(row.count for row in self.rows)

    @property
    def has_chances(self) -> bool:
        return self.kind is not TableKind.LOOKUP

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(map(rule_name, self.headings))

    @cached_property
    def names(self) -> dict[str, list[int]]:
        """The positions of the rows that have each name."""
        found: dict[str, list[int]] = {}
        for position, row in enumerate(self.rows):
            if row.name:
                found.setdefault(row.name, []).append(position)
        return found

    @cached_property
    def settings(self) -> dict[tuple[str, str], Amount]:
        """The cells of named rows, by row and column. Rows with one name must agree on a cell."""
        found: dict[tuple[str, str], Amount] = {}
        for name, positions in self.names.items():
            rows = [self.rows[position] for position in positions]
            if self.kind is TableKind.DECK and not rows[1:]:
                found[name, COUNT] = rows[0].count
            for at, column in enumerate(self.columns):
                is_clear = column and self.columns.count(column) == 1
                if is_clear and len({row.cells[at] for row in rows}) == 1:
                    found[name, column] = rows[0].cells[at]
        return found

    def as_rolled(self) -> "Table":
        """A deck as a die with a face for each card. Any other table is as it was."""
        if self.kind is not TableKind.DECK:
            return self
        tops = accumulate(row.count for row in self.rows)
        rows = (
            replace(row, totals=Totals(top - row.count + 1, top))
            for row, top in zip(self.rows, tops, strict=True)
        )
        return replace(self, kind=TableKind.ROLLED, dice=f"1d{self.cards}", rows=tuple(rows))

    def with_settings(self, values: Mapping[tuple[str, str], Amount]) -> "Table":
        def changed(row: Row) -> Row:
            pairs = zip(self.columns, row.cells, strict=True)
            cells = tuple(values.get((row.name, column), cell) for column, cell in pairs)
            count = values.get((row.name, COUNT), row.count) if self.kind is TableKind.DECK else 1
            return replace(row, cells=cells, count=int(count))

        return replace(self, rows=tuple(map(changed, self.rows))) if values else self


def rule_name(title: str) -> str:
    """`Dragon's lair` as a rule spells it: `dragons_lair`."""
    plain = re.sub(r"['\u2019\u00ad]", "", unicodedata.normalize("NFKC", title).casefold())
    return "_".join(re.findall(r"[^\W_]+", plain))
