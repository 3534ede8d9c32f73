"""The cells of any pandas table, as text."""

from typing import Any

import pandas as pd

from analysis.catalogue.wording import cell_text


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    """The header, then each row. An index that says something, as a pivot table's does, is kept."""
    table = pd.DataFrame(table)  # A Series is a table too.
    index = table.index
    has_labels = any(index.names) or (len(index) and index.dtype.kind != "i")
    labels = [(name, pd.Series(index.get_level_values(n))) for n, name in enumerate(index.names)]
    columns = [*(labels if has_labels else []), *table.items()]
    header = [_heading(name) for name, _ in columns]
    return [header, *map(list, zip(*(_texts(column) for _, column in columns), strict=True))]


def _heading(name: object) -> str:
    levels = name if isinstance(name, tuple) else [name]
    return " ".join(filter(None, map(cell_text, levels)))


def _texts(column: "pd.Series[Any]") -> list[str]:
    if column.dtype == object:  # Its cells may be lists, or True and 1, which compare equal.
        return list(map(cell_text, column.where(column.notna(), None)))
    # Each distinct cell is worded once. An empty one has the code -1.
    codes, distinct = column.factorize()
    words = [*map(cell_text, distinct.tolist()), ""]
    return [words[code] for code in codes.tolist()]
