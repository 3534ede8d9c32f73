"""A study without a house rule and with it, side by side."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.catalogue.wording import change, supported
from analysis.display.naming import Names
from analysis.display.showing import show
from analysis.display.views import View, records
from analysis.reporting.facts import Answer
from analysis.running.ties import IF_TAKEN, both_ways

_HEADER = "Metric", "Without the rule", "With it", "Change"
_IDLE = "The rule changes nothing here. Try other inputs, or name another study after %%rule."


def side_by_side(switch: str, table: pd.DataFrame) -> View:
    """For a table in which `switch` is off and then on. If more is varied, the usual view."""
    usual = show(table)
    if table.duplicated([switch, "metric"]).any():
        return usual
    without, with_ = (
        {row["metric"]: row for row in records(side)}
        for _, side in table.groupby(switch, sort=False)
    )
    names = Names(table)
    rows = [
        [names.metric(name), _words(before), _words(after), _difference(before, after)]
        for name, after in with_.items()
        if _value(before := without.get(name)) or _value(after) or _if_taken(after) > 0
    ]
    idle = [_IDLE] if all(row[-1] == "none" for row in rows) else []
    return replace(usual, header=_HEADER, rows=rows, notes=[*idle, *usual.notes])


def _difference(before: Mapping[str, Any] | None, after: Mapping[str, Any]) -> str:
    """The change in words, or nothing if a value is sampled, since it could then be all noise."""
    if before is None or math.isnan(after["exact"] - before["exact"]):
        return ""
    ways = (_step(value(before), value(after), after["unit"]) for value in (_value, _if_taken))
    return " or ".join(dict.fromkeys(ways))


def _step(before: float, after: float, unit: str) -> str:
    if math.isclose(before, after, rel_tol=1e-9):
        return "none"
    return f"{'up' if after > before else 'down'} {change(after - before, unit)}"


def _if_taken(row: Mapping[str, Any]) -> float:
    """The value with tied choices taken."""
    return answer.if_taken if (answer := Answer.of(row)).is_tied else answer.value


def _value(row: Mapping[str, Any] | None) -> float:
    return Answer.of(row).value if row else 0


def _words(row: Mapping[str, Any] | None) -> str:
    if row is None:
        return ""
    if math.isnan(row["exact"]) and math.isfinite(row["estimate"]):
        half = (row["ci_high"] - row["ci_low"]) / 2
        return f"about {supported(row['estimate'], half, row['unit'])}"
    return both_ways(_value(row), row.get(IF_TAKEN, math.nan), row["unit"])
