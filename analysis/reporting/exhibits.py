"""The figures and tables that the report's sections are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

import analysis
from analysis.catalogue.wording import figure
from analysis.display.style import Chart
from analysis.display.views import View, show
from analysis.reporting.findings import Finding
from analysis.reporting.lookup import value, where


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A figure or a table, with the name of the CSV behind it. `caption` says what was asked."""

    csv: str
    caption: str
    draw: Callable[[], Chart] | None = None
    view: View | None = None


@dataclass(frozen=True)
class Source:
    """Rows of one of the report's CSVs, to make exhibits from."""

    csv: str
    rows: pd.DataFrame

    def only(self, rules: dict[str, str] | None = None, **cells: object) -> "Source":
        return Source(self.csv, where(self.rows, {**(rules or {}), **cells}))

    def says(self, metric: str, **cells: object) -> str:
        rows = where(self.rows, {"metric": metric, **cells})
        return figure(value(rows, metric), rows["unit"].iloc[0])

    def curves(
        self, caption: str, point: str | Finding | None, *metrics: str, **layout: Any
    ) -> Exhibit:
        title = point.headline if isinstance(point, Finding) else point
        draw = partial(analysis.plot, self.rows, metrics, title=title, **layout)
        return Exhibit(self.csv, caption, draw)

    def picture(self, caption: str, draw: Callable[[pd.DataFrame], Chart]) -> Exhibit:
        return Exhibit(self.csv, caption, partial(draw, self.rows))

    def table(self, caption: str) -> Exhibit:
        view = show(self.rows)
        return Exhibit(self.csv, caption, view=View(view.header, view.rows, notes=view.notes))
