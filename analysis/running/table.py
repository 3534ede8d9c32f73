"""A table of results as plain columns.

A study's command uses this in place of a DataFrame, because importing pandas would slow every quick
question. docs/performance.md has the measurement.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from analysis.catalogue.wording import cell_text

if TYPE_CHECKING:
    from pandas import DataFrame

AnyTable: TypeAlias = "PlainTable | DataFrame"


class PlainTable(dict[str, list[Any]]):
    """Columns by name, read as a DataFrame's are: `table[name]`, `name in table`, `table.attrs`."""

    def __init__(self, columns: Mapping[str, list[Any]], attrs: Mapping[Any, Any]) -> None:
        super().__init__(columns)
        self.attrs = dict(attrs)

    @staticmethod
    def of(frame: DataFrame) -> PlainTable:
        columns = frame.to_numpy(object, na_value=math.nan).T.tolist()
        return PlainTable(dict(zip(map(str, frame), columns, strict=True)), frame.attrs)

    def frame(self) -> DataFrame:
        import pandas as pd

        table = pd.DataFrame(dict(self))
        table.attrs.update(self.attrs)
        return table

    def take(self, rows: Sequence[int]) -> PlainTable:
        taken = {name: [column[row] for row in rows] for name, column in self.items()}
        return PlainTable(taken, self.attrs)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self, row, strict=True)) for row in zip(*self.values(), strict=True)]


def texts(table: AnyTable, column: str) -> list[str]:
    """The different cells of a column as text, in their order. A missing column has none."""
    cells = dict.fromkeys(table[column]) if column in table else ()
    return list(dict.fromkeys(map(cell_text, cells)))


def distinct(table: AnyTable, columns: Sequence[str]) -> int:
    """How many combinations of these columns' cells there are."""
    rows = set(zip(*(table[name] for name in columns), strict=True))
    return len({tuple(map(cell_text, row)) for row in rows}) if columns else 1


def input_columns(table: AnyTable) -> list[str]:
    columns: list[Any] = list(table)
    return [name for name in columns[: columns.index("metric")] if name not in ("study", "value")]


def varying(table: AnyTable) -> list[str]:
    """The columns in which the scenarios differ."""
    inputs = [name for name in input_columns(table) if texts(table, name)[1:]]
    # Tables that were joined may differ in nothing else.
    for name in ("study", "seed", "rules"):
        if texts(table, name)[1:] and distinct(table, [*inputs, name]) > distinct(table, inputs):
            inputs.append(name)
    return inputs
