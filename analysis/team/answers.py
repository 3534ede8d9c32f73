"""An explorer's answer: its table and its picture, on the screen and in files."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd

from analysis.display.export import table_bytes
from analysis.display.plots import picture_of
from analysis.display.saving import check_writable, write
from analysis.display.style import Chart
from analysis.display.views import View
from analysis.running.question import Question
from analysis.team.notes import noting, paragraphs
from sims import Rules
from sims.config.files import FilePath
from sims.values import InputError, about, choose, quoted

Metrics = str | Sequence[str] | None
_ROWS_IN_THE_OPEN = 30
_SHEETS, _PICTURES = ("csv", "xlsx"), ("png", "svg", "pdf")


@dataclass(frozen=True)
class Shown:
    """A table with its picture. `spread` is the distribution that was drawn, if one was."""

    table: pd.DataFrame
    chart: Chart | None
    spread: pd.DataFrame | None
    notes: list[str]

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
        tables = {f"{stem}.{sheet}": self.table, f"{stem}-distribution.{sheet}": self.spread}
        files = {name: table_bytes(rows, name) for name, rows in tables.items() if rows is not None}
        if self.chart:
            files[f"{stem}.{picture}"] = self.chart.render(picture)
        for name in files:
            check_writable(name)
        return [write(name, data) for name, data in files.items()]


def table_html(view: View) -> str:
    """A long table is folded away, so that its picture stays in sight of the controls."""
    table = view._repr_html_()
    is_long = len(view.rows) > _ROWS_IN_THE_OPEN
    return f"<details><summary>Show the table</summary>{table}</details>" if is_long else table


def pictured(question: Question, rules: Rules, table: pd.DataFrame, metric: Metrics) -> Shown:
    """The table with its picture, or with a note on why there is none."""
    units = dict(zip(table["metric"], table["unit"], strict=True))
    with about("metric"):
        named = [metric] if isinstance(metric, str) else metric or []
        drawn = [choose(name, units, "metric") for name in named]
    with noting() as notes:
        if len(drawn) == 1 and units[drawn[0]] != "chance" and table["metric"].is_unique:
            try:
                spread = question.with_(distribution=drawn[0]).run(rules)
                return Shown(table, picture_of(spread), spread, notes)
            except InputError as refusal:
                drawn = []
                notes.append(f"The spread cannot be drawn: {refusal}")
        try:
            return Shown(table, picture_of(table, drawn or None), None, notes)
        except InputError as refusal:
            return Shown(table, None, None, [*notes, f"There is no picture: {refusal}"])
