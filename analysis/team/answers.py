"""An explorer's answer: its table and its picture, on the screen and in files."""

import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd

from analysis.display.export import table_bytes
from analysis.display.plots import picture_of
from analysis.display.saving import check_writable, write
from analysis.display.showing import show
from analysis.display.style import Chart
from analysis.display.views import View, in_notebook
from analysis.team.calls import Call
from sims.config.files import FilePath
from sims.values import InputError, about, choose

Metrics = str | Sequence[str] | None
_ROWS_IN_THE_OPEN = 30


@dataclass(frozen=True)
class Answer:
    """`spread` is the table behind the picture, if that is of a distribution."""

    table: pd.DataFrame
    view: View
    chart: Chart | None
    spread: pd.DataFrame | None
    notes: list[str]

    def html(self) -> str:
        table = self.view._repr_html_()
        if self.chart and len(self.view.rows) > _ROWS_IN_THE_OPEN:
            table = f"<details><summary>The table</summary>{table}</details>"
        return (
            paragraphs(*dict.fromkeys(self.notes))
            + table
            + (_image(self.chart) if self.chart else "")
        )

    def save(self, path: FilePath) -> list[Path]:
        """A name that ends in .xlsx, .svg or .pdf changes the format of that part."""
        given = Path(path)
        kind = given.suffix.lower()[1:]
        stem = given.with_suffix("") if kind in ("csv", "xlsx", "png", "svg", "pdf") else given
        sheet, picture = (
            "xlsx" if kind == "xlsx" else "csv",
            kind if kind in ("svg", "pdf") else "png",
        )
        tables = {f"{stem}.{sheet}": self.table, f"{stem}-distribution.{sheet}": self.spread}
        files = {name: table_bytes(rows, name) for name, rows in tables.items() if rows is not None}
        if self.chart:
            files[f"{stem}.{picture}"] = self.chart.render(picture)
        for name in files:
            check_writable(name)
        return [write(name, data) for name, data in files.items()]


def answer(call: Call, metric: Metrics) -> Answer:
    """The table stands even if the picture cannot be made."""
    chart = spread = None
    with noting() as notes:
        table = call.run()
        units = dict(zip(table["metric"], table["unit"], strict=True))
        with about("metric"):
            named = [metric] if isinstance(metric, str) else metric or []
            drawn = [choose(name, units, "metric") for name in named]
        if len(drawn) == 1 and units[drawn[0]] != "chance" and table["metric"].is_unique:
            try:
                spread = call.with_(distribution=drawn[0]).run()
                chart = picture_of(spread)
            except InputError as refusal:
                drawn, spread = [], None
                notes.append(f"The spread cannot be drawn: {refusal}")
        try:
            chart = chart or picture_of(table, drawn or None)
        except InputError as refusal:
            notes.append(f"There is no picture: {refusal}")
    return Answer(table, show(table), chart, spread, notes)


@contextmanager
def noting() -> Iterator[list[str]]:
    """Collect warnings as sentences. Python would show each with a file name and a line of code."""
    notes: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: notes.append(str(message))
        yield notes


def paragraphs(*texts: str) -> str:
    return in_notebook("".join(f"<p>{escape(text)}</p>" for text in texts)) if texts else ""


def _image(chart: Chart) -> str:
    source = f"data:image/png;base64,{b64encode(chart.render('png', dpi=96)).decode()}"
    return f'<img src="{source}" alt="{escape(chart.alt)}" style="max-width:100%">'
