"""Picking rows and values out of a table of results."""

from collections.abc import Mapping

import pandas as pd

from analysis.display.views import best


def where(table: pd.DataFrame, cells: Mapping[str, object]) -> pd.DataFrame:
    """The rows with these cells. A list allows any of its values, and None an empty cell."""
    for column, cell in cells.items():
        allowed = cell if isinstance(cell, list) else [cell]
        table = table[table[column].isna() if cell is None else table[column].isin(allowed)]
    return table


def value(table: pd.DataFrame, metric: str, **cells: object) -> float:
    return float(best(where(table, {"metric": metric, **cells})).iloc[0])
