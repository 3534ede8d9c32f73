"""A table that a notebook shows as people read it."""

import pandas as pd

from analysis.display.showing import show


class ReadableTable(pd.DataFrame):
    """pandas would show NaN, and cut out the columns with the answer.

    Whatever pandas makes from it is a plain DataFrame again, and is shown as one.
    """

    def _repr_html_(self) -> str:
        return f'<div style="max-height:40em;overflow:auto">{show(self)._repr_html_()}</div>'


def readable(table: pd.DataFrame) -> pd.DataFrame:
    shown = ReadableTable(table)
    shown.attrs = table.attrs
    return shown
