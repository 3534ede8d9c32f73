"""The table of `choices` as people read it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.catalogue.wording import captioned, spaced
from analysis.display.goal_terms import GoalTerms
from analysis.display.naming import Names, rules_of
from analysis.display.views import View, records
from analysis.running.ties import WITH_TIES, both_ways

Record = Mapping[str, Any]
_GOALS = "best", "always", "never"


def option_of(row: Record) -> str:
    """Empty for a yes-or-no choice. A table that was read from a CSV may have numbers here."""
    option = row.get("option")
    return "" if pd.isna(option) else f"{option:g}" if isinstance(option, float) else str(option)


def choice_of(row: Record) -> str:
    whose = " (the opponent's)" if row.get("side") == "opponent" else ""
    return spaced(row["choice"]) + whose


def figures_of(table: pd.DataFrame) -> list[list[str]]:
    """For each row: best, always, never, worth and taken. Goals that differ never look alike."""
    rows = records(table)
    terms = [table.attrs.get("terms", {}).get(row.get("goal"), GoalTerms()) for row in rows]

    def goals(finer: int) -> list[list[str]]:
        pairs = zip(rows, terms, strict=True)
        return [[it.value(row[name], finer) for name in _GOALS] for row, it in pairs]

    def blurs(finer: int) -> int:
        pairs = zip(rows, goals(finer), strict=True)
        return sum(best in fixed for row, (best, *fixed) in pairs if row["verdict"] == "depends")

    return [
        [*shown, it.gain(row["worth"]), _how_often(row)]
        for row, it, shown in zip(rows, terms, goals(min(range(4), key=blurs)), strict=True)
    ]


def advice_on(rows: Sequence[Record]) -> str:
    """All that the rows of one choice say, once each, with the verdicts first."""
    said: dict[str, None] = {}
    plays: dict[str, None] = {}
    for row in rows:
        has_verdict = option_of(row) and row["verdict"] != "depends"
        verdict, _, play = row["advice"].partition(". ") if has_verdict else ("", "", row["advice"])
        said[f"{verdict}." if play and verdict else verdict] = plays[play] = None
    return " ".join(filter(None, [*said, *plays]))


def by_choice(table: pd.DataFrame) -> Iterator[list[dict[str, Any]]]:
    """The rows of each choice in each scenario."""
    groups: dict[object, list[dict[str, Any]]] = {}
    for row in records(table):
        key = tuple(str(row[name]) for name in table.loc[:, :"choice"].columns)
        groups.setdefault(key, []).append(row)
    return iter(groups.values())


def choices_view(table: pd.DataFrame) -> View:
    """Advice on a choice among options is too long for a cell, so it comes under the table."""
    names, asked = Names(table), list(table.loc[:, :"choice"].columns[1:-1])
    inputs = [name for name in asked if table[name].nunique(dropna=False) > 1]
    rows = records(table)
    columns = {captioned(name): [names.cell(name, row[name]) for row in rows] for name in inputs}
    cells = [*columns.items(), ("Choice", [*map(choice_of, rows)])]
    if any(map(option_of, rows)):
        cells.append(("Option", [spaced(option_of(row)) for row in rows]))
    figures = figures_of(table)
    for place, heading in enumerate(["Best play", "Always", "Never", "Worth", "Taken"]):
        cells.append((heading, [each[place] for each in figures]))
    cells.append(("Verdict", [row["verdict"] for row in rows]))
    if not all(map(option_of, rows)):
        cells.append(("Advice", ["" if option_of(row) else row["advice"] for row in rows]))
    advice = []
    for own in (each for each in by_choice(table) if option_of(each[0])):
        where = "".join(f", {spaced(name)} {names.cell(name, own[0][name])}" for name in inputs)
        advice.append(f"{captioned(choice_of(own[0]))}{where}: {advice_on(own)}")
    fixed = [name for name in asked if name not in inputs]
    caption = "".join(names.given(row, fixed) for row in rows[:1]) + rules_of(table)
    body = list(zip(*(column for _, column in cells), strict=True))
    return View([it for it, _ in cells], body, caption, [*advice, *table.attrs.get("notes", ())])


def _how_often(row: Record) -> str:
    if math.isnan(row["taken"]):
        return ""
    return both_ways(row["taken"], row.get(WITH_TIES, math.nan), "chance")
