"""An explorer's answer: its table and its picture, on the screen and in files."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd

from analysis.display.export import table_bytes
from analysis.display.grids import worded
from analysis.display.plots import picture_of, plot
from analysis.display.saving import check_writable, write
from analysis.display.style import Chart
from analysis.display.views import View
from analysis.running.question import Question
from analysis.team.notes import noting, paragraphs
from analysis.team.two_ways import grids_of
from sims import Rules
from sims.config.files import FilePath
from sims.values import InputError, about, choose, quoted

Metrics = str | Sequence[str] | None
_ROWS_IN_THE_OPEN = 30
_SHEETS, _PICTURES = ("csv", "xlsx"), ("png", "svg", "pdf")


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

    def save(self, path: FilePath) -> list[Path]:
        """Save the table and the picture. A path ending in .xlsx, .svg or .pdf sets that format."""
        given = Path(str(path).strip())
        if given.name in ("", "..") or str(path).strip().endswith(("/", "\\")):
            raise InputError(f"needs a file's name to save as, not {quoted(path)}.")
        kind = given.suffix.lower()[1:]
        stem = given.with_suffix("") if kind in _SHEETS + _PICTURES else given
        sheet, picture = (kind if kind in kinds else kinds[0] for kinds in (_SHEETS, _PICTURES))
        beside = {"": self.table, "-distribution": self.spread, "-grid": self.grid}
        tables = {f"{stem}{what}.{sheet}": rows for what, rows in beside.items()}
        files = {name: table_bytes(rows, name) for name, rows in tables.items() if rows is not None}
        if self.chart:
            files[f"{stem}.{picture}"] = self.chart.render(picture)
        for name in files:
            check_writable(name)
        return [write(name, data) for name, data in files.items()]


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
        named = [metric] if isinstance(metric, str) else metric or []
        return [choose(name, dict.fromkeys(table["metric"]), "metric") for name in named]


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
