"""Which of a table's inputs goes along the axis, and which tell its lines or bars apart."""

from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from analysis.display.naming import Names
from analysis.running.table import distinct, varying
from sims import InputError

MAX_LINES = 14
MAX_BARS = 60


class Marks(Enum):
    LINES = auto()
    BARS = auto()
    POINTS = auto()


@dataclass(frozen=True)
class Arrangement:
    """`series` are the columns that name each line, bar or point."""

    marks: Marks
    series: list[str]
    x: str = ""


def arrange(rows: pd.DataFrame, names: Names, x: str | None, panels: list[str]) -> Arrangement:
    """Curves if an input is swept over numbers, and otherwise bars. A sheet goes by its names."""
    swept = [name for name in varying(rows) if name not in panels]
    each = telling_apart(rows, names, panels, swept)
    scenarios = distinct(rows, each)
    if x and not is_axis(rows[x]):
        each = [x, *telling_apart(rows, names, [*panels, x], swept)]
    elif x:
        lines = telling_apart(rows, names, [*panels, x], swept)
        if (distinct(rows, lines) < scenarios and distinct(rows, lines) <= MAX_LINES) or not lines:
            return Arrangement(Marks.LINES, lines, x)
        if distinct(rows, lines) == scenarios <= MAX_BARS:
            return Arrangement(Marks.POINTS, lines, x)
        raise InputError(
            f"{distinct(rows, lines):,} lines are too many for one plot, which holds {MAX_LINES}. "
            "Sweep fewer."
        )
    elif numbers := [name for name in each if is_axis(rows[name]) and not names.is_carried(name)]:
        x = max(numbers, key=lambda name: rows[name].nunique())
        lines = telling_apart(rows, names, [*panels, x], swept)
        # Two points make a poor line.
        is_poor = scenarios <= 2 * distinct(rows, lines) and scenarios <= 12
        if not is_poor and distinct(rows, lines) <= min(MAX_LINES, scenarios / 2):
            return Arrangement(Marks.LINES, lines, x)
    if scenarios > MAX_BARS:
        raise InputError(
            f"{scenarios:,} scenarios are too many for one plot, which holds {MAX_LINES} lines or "
            f"{MAX_BARS} bars. Ask about fewer."
        )
    return Arrangement(Marks.BARS, each)


def is_axis(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and bool(column.notna().all())


def telling_apart(
    rows: pd.DataFrame, names: Names, taken: list[str], swept: list[str]
) -> list[str]:
    """The swept inputs that are needed, beside those taken, to tell the scenarios apart."""
    chosen = list(taken)
    # A sheet's own name for a row is its best label. The worst is the goal, which comes and goes
    # with the house rule that states it.
    for name in sorted(
        swept, key=lambda n: (not names.names_rows(n), not names.is_carried(n), n == "goal")
    ):
        if name not in chosen and distinct(rows, [*chosen, name]) > distinct(rows, chosen):
            chosen.append(name)
    return chosen[len(taken) :]


def groups(rows: pd.DataFrame, names: Names, by: list[str]) -> list[tuple[str, pd.DataFrame]]:
    """The rows that agree in these columns, each with its name."""
    if not by:
        return [("", rows)]
    return [
        (names.scenario(dict(zip(by, cells, strict=True))), group)
        for cells, group in rows.groupby(by, sort=False, dropna=False)
    ]
