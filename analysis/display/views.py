"""Results as people read them: percentages, units, and only the digits that are supported."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from html import escape
from typing import Any

import pandas as pd

from analysis.catalogue.limits import SHORTLIST
from analysis.catalogue.wording import (
    amount,
    captioned,
    cell_text,
    figure,
    in_words,
    percent,
    spaced,
    supported,
)
from analysis.display.naming import Names, rules_in_words, rules_of
from analysis.inputs.frames import text_rows
from analysis.running.results import COLUMNS, input_columns

_RARE = 0.00005
_MAX_TARGET_COLUMNS = 6
_MAX_FILES = 4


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


def markdown_paragraph(text: str) -> str:
    """A paragraph, with any further lines, such as a rule's, kept as they were typed."""
    first, *rest = text.splitlines() or [""]
    # A fence must be longer than any run of backticks inside it.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([as_markdown(first), *(["", fence, *rest, fence] if rest else [])])


def show(table: pd.DataFrame) -> View:
    """Any table in readable form, for a notebook: helmsim's own, or one made or read from them."""
    columns = set(pd.DataFrame(table).columns)
    for needed, view in _VIEWS:
        if columns >= set(needed):
            return view(as_made(table))
    header, *rows = text_rows(table)
    return View(header, rows)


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


def best(table: pd.DataFrame) -> "pd.Series[float]":
    """The exact values, or the estimates where there are none."""
    return table["exact"].fillna(table["estimate"])


def varying(table: pd.DataFrame) -> list[str]:
    """The columns in which the scenarios differ."""
    inputs = [name for name in input_columns(table) if table[name].nunique(dropna=False) > 1]
    # Tables that were joined may differ in nothing else.
    for name in table.columns.intersection(["study", "rules", "seed"]):
        if table[name].nunique() > 1 and distinct(table, [*inputs, name]) > distinct(table, inputs):
            inputs.append(name)
    return inputs


def distinct(table: pd.DataFrame, columns: list[str]) -> int:
    """How many combinations of these columns' cells there are."""
    return int((~table.duplicated(columns)).sum()) if columns else 1


def _texts(table: pd.DataFrame) -> list[dict[str, str]]:
    return [{name: cell_text(cell) for name, cell in row.items()} for row in records(table)]


def _columns(names: Sequence[str], table: pd.DataFrame) -> View:
    rows = [[row[name] for name in names] for row in _texts(table)]
    return View([*map(captioned, names)], rows, _caption(table), table.attrs.get("notes", ()))


def _caption(table: pd.DataFrame) -> str:
    facts = table.attrs if table.empty else records(table[:1])[0]
    if "rules_after" in facts:
        before, after = (
            rules_in_words([facts[side]], asked=table.get("study", ()))
            for side in ("rules_before", "rules_after")
        )
        return f"Before: {before}. After: {after}."
    return rules_of(table)


def _changes(table: pd.DataFrame) -> View:
    sentences = [*table["sentence"]] or [table.attrs.get("stillness", "No change was found.")]
    rows, notes = [[text] for text in sentences], table.attrs.get("notes", ())
    return View(["What moves, largest change first"], rows, _caption(table), notes)


def _settings(table: pd.DataFrame) -> View:
    return _columns([name for name in table.columns if name not in ("default", "game")], table)


def _rulings(table: pd.DataFrame) -> View:
    rows = [
        [r["rank"], captioned(r["key"]), spaced(r["current"]), spaced(r["reading"]), r["sentence"]]
        for r in _texts(table)
    ]
    keys = [
        f'In a variant, the first of these is written {row["key"]} = "{row["reading"]}".'
        for row in _texts(table.head(1))
    ]
    header = ["Rank", "Ruling", "Read now as", "If read as", "The biggest change"]
    return View(header, rows, _caption(table), [*keys, *table.attrs.get("notes", ())])


def _shortlist(table: pd.DataFrame) -> View:
    """The best rule sets that were tried, with a column for each target on which they differ."""
    rows = _texts(table.head(SHORTLIST))
    found = [dict(line.rpartition(": ")[::2] for line in r["results"].splitlines()) for r in rows]
    targets = list(dict.fromkeys(name for each in found for name in each))
    differing = [name for name in targets if len({each.get(name) for each in found}) > 1]
    shown = (targets if len(targets) <= _MAX_TARGET_COLUMNS else differing)[:_MAX_TARGET_COLUMNS]
    body = [
        [row["rank"], row["verdict"], row["edit"], *(each.get(name, "") for name in shown)]
        for row, each in zip(rows, found, strict=True)
    ]
    hidden = len(targets) - len(shown)
    notes = [f"The CSV has the results of {figure(hidden, 'more targets')}."] * bool(hidden)
    notes += table.attrs.get("notes", ())
    return View(["Rank", "Verdict", "Edit", *shown], body, _caption(table), notes)


def _choices(table: pd.DataFrame) -> View:
    names, asked = Names(table), list(table.columns)[1 : list(table.columns).index("choice")]
    inputs = [name for name in asked if table[name].nunique(dropna=False) > 1]
    rows = [
        [
            *(names.cell(name, row[name]) for name in inputs),
            spaced(row["choice"]),
            *(amount(row[name], 4) for name in ("best", "always", "never", "worth")),
            "" if math.isnan(row["taken"]) else percent(row["taken"]),
            cell_text(row["verdict"]),
            cell_text(row["advice"]),
        ]
        for row in records(table)
    ]
    figures = ["Best play", "Always", "Never", "Worth", "Taken"]
    header = [*map(captioned, inputs), "Choice", *figures, "Verdict", "Advice"]
    caption = _fixed(table, names, [name for name in asked if name not in inputs]) + _caption(table)
    return View(header, rows, caption, table.attrs.get("notes", ()))


def results_view(table: pd.DataFrame, most: int | None = None) -> View:
    """A study's results, or the first `most` rows of them."""
    if table.empty:
        return View(["metric"], [])
    names = Names(table)
    changing = sorted(varying(table), key=lambda name: not names.names_rows(name))
    notes = list(filter(None, map(cell_text, table["note"].unique().tolist())))
    # A distribution's far tail, and mishaps that a leg never saw, are for the CSV.
    is_detail = table["metric"].map(cache(names.is_numbered)) | ("value" in table)
    is_slight = is_detail & (best(table) < _RARE)
    shown = table if is_slight.all() else table[~is_slight]
    if hidden := len(table) - len(shown):
        notes.append(f"The CSV also has {figure(hidden, 'rows')} with a chance under {_RARE:.3%}.")
    if carried := table.attrs.get("carried"):
        notes.append(f"Copied from the sheet, and not used as inputs: {', '.join(carried)}.")
    if most is not None and len(shown) > most:
        notes.insert(0, f"... and {len(shown) - most:,} more rows. Use --csv to get them all.")
    caption = _asked(table, names, changing)
    is_of_files = "file" in changing and "value" not in table
    if is_of_files and distinct(table, changing) == table["file"].nunique() <= _MAX_FILES:
        own = [name for name in changing if name != "file"]
        for file, part in table.groupby("file", sort=False):
            caption += f" {file}: {said}" if (said := _fixed(part, names, own).strip()) else ""
        return View(*_side_by_side(shown, names), caption, notes)
    rows = records(shown[:most])
    figures = [_figures(row) for row in rows]
    used = [name for name in figures[0] if any(each[name] for each in figures)]
    body, last = [], None
    for row, each in zip(rows, figures, strict=True):
        scenario = [names.cell(name, row[name]) for name in changing]
        body.append([text * (scenario != last) for text in scenario] + [each[n] for n in used])
        last = scenario
    return View([*map(names.heading, changing), *used], body, caption, notes)


def _side_by_side(table: pd.DataFrame, names: Names) -> tuple[list[str], list[list[str]]]:
    """A row for each metric, with each file's estimate beside its exact value or its interval."""
    header, columns = ["metric"], []
    for file, part in table.groupby("file", sort=False):
        figures = {each["metric"]: each for each in map(_figures, records(part))}
        has_exact = part["exact"].notna() | part["estimate"].isna()
        beside = "exact" if has_exact.all() else "95% interval"
        header += [names.cell("file", file), beside]
        columns += [
            {name: each[key] for name, each in figures.items()} for key in ("estimate", beside)
        ]
    ordered = sorted(records(table), key=lambda row: names.number_of(row["metric"]))
    metrics = dict.fromkeys(_figures(row)["metric"] for row in ordered)
    return header, [[name, *(column.get(name, "") for column in columns)] for name in metrics]


def _asked(table: pd.DataFrame, names: Names, changing: list[str]) -> str:
    """What all the rows have in common."""
    inputs = _fixed(table, names, [name for name in input_columns(table) if name not in changing])
    trials = " to ".join(f"{n:,}" for n in sorted({table["trials"].min(), table["trials"].max()}))
    seed = "" if "seed" in changing else f", seed {table['seed'].iloc[0]}"
    return f"{inputs}{trials} trials{seed}. {rules_of(table)}"


def _fixed(table: pd.DataFrame, names: Names, columns: list[str]) -> str:
    """A sentence of the inputs that were given, or nothing."""
    given = {name: row[name] for row in _texts(table[:1]) for name in columns if row[name]}
    return f"{names.scenario(given)}. " if given else ""


def _figures(row: dict[str, Any]) -> dict[str, str]:
    unit, half = cell_text(row["unit"]), (row["ci_high"] - row["ci_low"]) / 2
    name = in_words(row["metric"])
    if unit not in ("", "chance") and f" {unit.lower()} " not in f" {name.lower()} ":
        name += f" ({unit})"
    if not math.isnan(row.get("value", math.nan)):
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


# A table is known by its columns, which is all that is left of it in a CSV.
_VIEWS: list[tuple[Sequence[str], Callable[[pd.DataFrame], View]]] = [
    (COLUMNS, results_view),
    (("choice", "best", "always", "never", "worth", "taken", "verdict", "advice"), _choices),
    (("rank", "verdict", "edit", "results"), _shortlist),
    (verdicts := ("verdict", "target", "inputs", "wanted", "found"), partial(_columns, verdicts)),
    (("rank", "key", "current", "reading", "sentence"), _rulings),
    (("sentence",), _changes),
    (("key", "value", "kind"), _settings),
    (("name", "question", "metrics"), _settings),
    (("section", "finding"), _settings),
]
