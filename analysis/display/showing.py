"""Any of helmsim's tables as people read it."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from analysis.catalogue.limits import SHORTLIST
from analysis.catalogue.wording import (
    captioned,
    cell_text,
    figure,
    spaced,
)
from analysis.display import playtests
from analysis.display.choices import choices_view
from analysis.display.grids import worded
from analysis.display.naming import rules_in_words, rules_of
from analysis.display.results import results_view
from analysis.display.views import View, as_made, records
from analysis.inputs.frames import text_rows
from analysis.running.crosstab import Grid
from analysis.running.results import COLUMNS
from analysis.running.table import PlainTable

_MAX_TARGET_COLUMNS = 6


def show(table: pd.DataFrame) -> View:
    """Any table in readable form, for a notebook: helmsim's own, or one made or read from them."""
    if grid := Grid.of(table):
        return worded(grid).view()
    columns = set(pd.DataFrame(table).columns)
    for needed, view in _VIEWS:
        if columns >= set(needed):
            return view(as_made(table))
    header, *rows = text_rows(table)
    return View(header, rows)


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


def _results(table: pd.DataFrame) -> View:
    is_indexed_by_inputs = all(table.index.names)
    return results_view(PlainTable.of(table.reset_index(drop=not is_indexed_by_inputs)))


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
    notes = [f"The CSV has the results of {figure(hidden, 'more targets')}."] if hidden else []
    notes += table.attrs.get("notes", ())
    return View(["Rank", "Verdict", "Edit", *shown], body, _caption(table), notes)


# A table is known by its columns, which is all that is left of it in a CSV.
_VIEWS: list[tuple[Sequence[str], Callable[[pd.DataFrame], View]]] = [
    (
        COLUMNS,
        _results,
    ),
    (("choice", "best", "always", "never", "worth", "taken", "verdict", "advice"), choices_view),
    (playtests.COLUMNS, playtests.playtest_view),
    (("rank", "verdict", "edit", "results"), _shortlist),
    (verdicts := ("verdict", "target", "inputs", "wanted", "found"), partial(_columns, verdicts)),
    (("rank", "key", "current", "reading", "sentence"), _rulings),
    (("sentence",), _changes),
    (("key", "value", "kind"), _settings),
    (("name", "question", "metrics"), _settings),
    (("section", "finding"), _settings),
]
