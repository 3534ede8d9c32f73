"""An explorer's answer: its table and its picture."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from analysis.display.grids import worded
from analysis.display.plots import metrics_in, picture_of, plot
from analysis.display.style import Chart
from analysis.display.views import View
from analysis.running.question import Question
from analysis.team.notes import noting, paragraphs
from analysis.team.two_ways import grids_of
from sims import Rules
from sims.values import InputError, about, choose

Metrics = str | Sequence[str] | None
_ROWS_IN_THE_OPEN = 25


@dataclass(frozen=True)
class Shown:
    """A table with its picture. `spread` or `grid` is what was drawn, if either was."""

    table: pd.DataFrame
    chart: Chart | None
    spread: pd.DataFrame | None
    notes: list[str]
    grid: pd.DataFrame | None = None

    def picture_html(self) -> str:
        if self.chart is None:
            return paragraphs(*self.notes)
        # An SVG takes half as long as a PNG, whose letters would have to be drawn here.
        source = f"data:image/svg+xml;base64,{b64encode(self.chart.render('svg')).decode()}"
        image = f'<img src="{source}" alt="{escape(self.chart.alt)}" style="max-width:100%">'
        return paragraphs(*self.notes) + image


def tabled(question: Question, table: pd.DataFrame, view: View, metric: Metrics) -> str:
    """The view of the table, in HTML. With two ranges, grids come before it."""
    grids = [worded(grid).view() for grid in grids_of(question, table, _named(table, metric))]
    shown = [_folded(each, "Show the grid") for each in grids]
    return "".join([*shown, _folded(view, "Show the table", is_extra=bool(grids))])


def _folded(view: View, summary: str, is_extra: bool = False) -> str:
    """A long table is folded away, so that its picture stays in sight of the controls."""
    table = view._repr_html_()
    is_folded = is_extra or len(view.rows) > _ROWS_IN_THE_OPEN
    return f"<details><summary>{summary}</summary>{table}</details>" if is_folded else table


def _named(table: pd.DataFrame, metric: Metrics) -> list[str]:
    with about("metric"):
        return [
            choose(name, dict.fromkeys(table["metric"]), "metric") for name in metrics_in(metric)
        ]


def pictured(question: Question, rules: Rules, table: pd.DataFrame, metric: Metrics) -> Shown:
    """The table with its picture, or with a note on why there is none."""
    units, drawn = dict(zip(table["metric"], table["unit"], strict=True)), _named(table, metric)
    grids = grids_of(question, table, drawn)
    grid = grids[0].frame() if len(grids) == 1 else None
    with noting() as notes:
        if len(drawn) == 1 and units[drawn[0]] != "chance" and table["metric"].is_unique:
            try:
                spread = question.with_(distribution=drawn[0]).run(rules)
                return Shown(table, picture_of(spread), spread, notes)
            except InputError as refusal:
                drawn = []
                notes.append(f"The spread cannot be drawn: {refusal}")
        try:
            chart = picture_of(table, drawn or None) if grid is None else plot(grid)
            return Shown(table, chart, None, notes, grid)
        except InputError as refusal:
            return Shown(table, None, None, [*notes, f"There is no picture: {refusal}"], grid)
