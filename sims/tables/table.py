"""A table once it has been read: its kind, its columns and its rows."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sims.values import MAX_VALUE

# What a cell holds: a whole number, or dice as text.
Amount = int | str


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

    key: str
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

    A table whose headings are all numbers or ranges has them in `heading_totals`.
    """

    name: str
    kind: TableKind
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    dice: str = ""
    notes: tuple[str, ...] = ()
    heading_totals: tuple[Totals, ...] = ()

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


def rule_name(title: str) -> str:
    """`Dragon's lair` as a rule spells it: `dragons_lair`."""
    plain = re.sub(r"['\u2019\u00ad]", "", unicodedata.normalize("NFKC", title).casefold())
    return "_".join(re.findall(r"[^\W_]+", plain))
