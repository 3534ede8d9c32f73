"""A table of text, for Markdown and notebooks, and what views and plots read from a DataFrame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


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
    # At the start of a line, these would open a heading, a quotation, a list or a rule.
    escaped = re.sub(r"^(\d*(?=[.)]( |$))|(?=[#>]|[-+=]+( |$)))", r"\1\\", escaped)
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def fenced(code: str) -> str:
    """Code in Markdown, between more backticks than any run of them inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}text\n{code}\n{fence}"


def as_made(table: pd.DataFrame) -> pd.DataFrame:
    """A table without the apostrophes that its CSV added, if that is where it was read from."""
    if table.attrs:
        return table
    return table.replace(r"^'(?=\s*[-=+@])", "", regex=True)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        dict(zip(table.columns, row, strict=True))
        for row in table.itertuples(index=False, name=None)
    ]


def best(table: pd.DataFrame) -> pd.Series[float]:
    """The exact values, or the estimates where there are none."""
    return table["exact"].fillna(table["estimate"])
