"""Results as people read them: percentages, units, and only the digits that are supported."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from analysis.catalogue.limits import SHORTLIST
from analysis.catalogue.wording import (
    amount,
    captioned,
    cell_text,
    figure,
    listing,
    percent,
    spaced,
    supported,
)
from analysis.running.results import input_columns

_RARE = 0.00005


@dataclass(frozen=True)
class View:
    """A table of text, for the terminal, a notebook, Markdown or a page."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    notes: Sequence[str] = ()

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column]]
        return bool(cells) and all(
            re.match(r"[+-]?\d|under|over", c) and len(c) < 32 for c in cells
        )

    def markdown(self) -> str:
        rule = ["--:" if self.is_numeric(n) else "---" for n in range(len(self.header))]
        header, *rows = ([as_markdown(cell) for cell in row] for row in [self.header, *self.rows])
        table = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        return "\n\n".join(
            filter(None, [as_markdown(self.caption), table, *map(as_markdown, self.notes)])
        )

    def _repr_html_(self) -> str:
        sides = ["right" if self.is_numeric(n) else "left" for n in range(len(self.header))]

        def row(tag: str, cells: Sequence[str]) -> str:
            return "".join(
                f'<{tag} style="text-align:{side};padding:.3em .8em">{escape(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )

        body = "".join(f"<tr>{row('td', cells)}</tr>\n" for cells in self.rows)
        head = f"<thead><tr>{row('th', self.header)}</tr></thead>"
        table = f"<table>{head}\n<tbody>{body}</tbody></table>"
        words = (
            f"<p><small>{escape(text)}</small></p>" for text in [self.caption, *self.notes] if text
        )
        return in_notebook(table + "".join(words))

    def __repr__(self) -> str:
        return self.markdown()


def in_notebook(html: str) -> str:
    """The class keeps Jupyter from reading dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.4">{html}</div>'


def as_markdown(text: str) -> str:
    """Text that stays text in Markdown."""
    escaped = re.sub(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def show(table: pd.DataFrame) -> View:
    """Any of helmsim's tables in readable form, for a notebook."""
    if "estimate" in table:
        return _results(table)
    if "edit" in table:
        values = table["results"].str.replace(r".*: ", "", regex=True).str.replace("\n", "; ")
        shortlist = table.assign(on_each_target=values).head(SHORTLIST)
        return _columns(shortlist, ["rank", "verdict", "edit", "on_each_target"])
    if "verdict" in table:
        return _columns(table, ["verdict", "target", "inputs", "wanted", "found"])
    if "reading" in table:
        view = _columns(table, ["rank", "key", "current", "reading", "sentence"])
        return View(
            ["Rank", "Ruling", "Read now as", "If read as", "The biggest change"], view.rows
        )
    if "sentence" in table:
        rows = [[text] for text in table["sentence"]]
        return View(["What moves, largest change first"], rows, notes=table.attrs.get("notes", ()))
    return _columns(table, [name for name in table.columns if name not in ("default", "game")])


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        dict(zip(table.columns, row, strict=True))
        for row in table.itertuples(index=False, name=None)
    ]


def best(table: pd.DataFrame) -> "pd.Series[float]":
    """The exact values, or the estimates where there are none."""
    return table["exact"].fillna(table["estimate"])


def varying(table: pd.DataFrame) -> list[str]:
    return [name for name in input_columns(table) if table[name].nunique(dropna=False) > 1]


def _columns(table: pd.DataFrame, names: Iterable[str]) -> View:
    rows = [[cell_text(row[name]) for name in names] for row in records(table)]
    return View([captioned(name) for name in names], rows)


def _results(table: pd.DataFrame) -> View:
    rows, notes = records(table), list(dict.fromkeys(filter(None, table["note"])))
    if not rows:
        return View(["Metric"], [])
    # A distribution's far tail, and mishaps that a leg never saw, are for the CSV.
    shown = [row for row in rows if not _is_slight(row)] or rows
    if hidden := len(rows) - len(shown):
        notes.append(f"The CSV also has {figure(hidden, 'rows')} with a chance under {_RARE:.3%}.")
    if carried := table.attrs.get("carried"):
        notes.append(f"Copied from the sheet, and not used as inputs: {', '.join(carried)}.")
    changing = varying(table)
    cells = [_figures(row) for row in shown]
    names = [name for name in cells[0] if any(each[name] for each in cells)]
    body, last = [], None
    for row, figures in zip(shown, cells, strict=True):
        scenario = [cell_text(row[name]) or "-" for name in changing]
        body.append([text * (scenario != last) for text in scenario] + [figures[n] for n in names])
        last = scenario
    fixed = listing({name: rows[0][name] for name in input_columns(table) if name not in changing})
    trials = " to ".join(f"{n:,}" for n in sorted({table["trials"].min(), table["trials"].max()}))
    rules = "" if table["rules"].nunique() > 1 else f" Rules: {rows[0]['rules']}."
    caption = f"{fixed}{'. ' * bool(fixed)}{trials} trials, seed {rows[0]['seed']}.{rules}"
    return View(
        [*(name if "." in name else spaced(name) for name in changing), *names],
        body,
        caption,
        notes,
    )


def _is_slight(row: dict[str, Any]) -> bool:
    return ("value" in row or "_on_leg_" in row["metric"]) and row["estimate"] < _RARE


def _figures(row: dict[str, Any]) -> dict[str, str]:
    unit, half = row["unit"], (row["ci_high"] - row["ci_low"]) / 2
    name = spaced(row["metric"])
    name += "" if unit == "chance" or unit.lower() in name.split() else f" ({unit})"
    if "value" in row:
        name += f" = {amount(row['value'], 5)}"
    low, high = (supported(row[end], half, unit) for end in ("ci_low", "ci_high"))
    exact = "" if math.isnan(row["exact"]) else amount(row["exact"], 5)
    return {
        "metric": name,
        "estimate": supported(row["estimate"], half, unit),
        "95% interval": f"{low} to {high}" if half > 0 else "",
        "exact": percent(row["exact"], 2) if exact and unit == "chance" else exact,
        "5% / 50% / 95%": " / ".join(
            amount(row[p], 4) for p in ("p05", "p50", "p95") if row["p05"] < row["p95"]
        ),
    }
