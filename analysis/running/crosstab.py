"""A two-way sweep of one metric as rows and columns: a grid."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING, Any

from analysis.catalogue.wording import cell_text, joined
from analysis.running.table import PlainTable, distinct, input_columns, varying
from sims.values import InputError, about, as_typed, bare, choose, find, fraction, option, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

GRID = "grid"
# The options that a study has unless one of its own inputs takes the name.
GRID_OPTIONS: dict[str, tuple[object, object, str]] = {
    GRID: (None, str | None, "A metric, to get a two-way sweep as rows and columns."),
    "nearest": (None, float | str | None, 'What to round a grid to, such as "5%" or 0.5.'),
}


@dataclass(frozen=True)
class Grid:
    """`cells[r][c]` is the metric where `down` is `rows[r]` and `across` is `columns[c]`.

    A sweep of one input has no `across`, and one column. `facts` say how the cells were made:
    `margin` is the widest half-interval of any that were sampled, and `step` is what they were
    rounded to.
    """

    down: str
    across: str
    rows: list[Any]
    columns: list[Any]
    cells: list[list[float]]
    facts: Mapping[str, Any]

    def frame(self) -> DataFrame:
        import pandas as pd

        index = pd.Index(self.rows, name=self.down or None)
        table = pd.DataFrame(self.cells, index, pd.Index(self.columns, name=self.across or None))
        table.attrs[GRID] = {**self.facts, "figures": sorted(_figures(self.cells))}
        return table

    @staticmethod
    def of(table: object) -> Grid | None:
        """The grid that a DataFrame holds, if it does. It may have been turned or cut down."""
        if isinstance(table, Grid):
            return table
        frame: Any = table
        if GRID not in getattr(frame, "attrs", ()) or getattr(frame, "ndim", 0) != 2:
            return None
        names = {frame.index.name, frame.columns.name} - {None}
        if names != set(frame.attrs[GRID]["axes"]) or any(t.kind != "f" for t in frame.dtypes):
            return None
        down, across = frame.index.name or "", frame.columns.name or ""
        cells = frame.to_numpy().tolist()
        if not _figures(cells) <= set(frame.attrs[GRID]["figures"]):
            return None  # It was reworked, as by `grid * 100`, so our words for it no longer hold.
        rows, columns = frame.index.tolist(), frame.columns.tolist()
        return Grid(down, across, rows, columns, cells, frame.attrs[GRID])


def _figures(cells: list[list[float]]) -> set[float]:
    return {value for row in cells for value in row if not math.isnan(value)}


def check_options(metric: object, nearest: object) -> None:
    """What can be refused before any work."""
    if nearest is not None and metric is None:
        raise InputError(f"{option('nearest')} rounds a grid, so add {option(GRID)}.")
    if nearest is not None:
        _number(nearest)


def grid_of(table: PlainTable, metric: object, nearest: object, order: Sequence[str]) -> Grid:
    """Of the two things that are swept, the earlier in `order` goes down the side."""
    with about(GRID):
        name = choose(metric, dict.fromkeys(table["metric"]), "metric")
        table = table.take([row for row, each in enumerate(table["metric"]) if each == name])
        axes = _axes(table, order)
    step = None if nearest is None else _step(nearest, name, table["unit"][0] == "chance")
    records, found = table.records(), dict[tuple[str, ...], float]()
    for row in records:
        found[tuple(cell_text(row[axis]) for axis in axes)] = _rounded(_best(row), step)
    rows, *rest = ({cell_text(cell): cell for cell in table[axis]} for axis in axes)
    columns = rest[0] if rest else {name: name}
    absent = dict.fromkeys(rows, math.nan)
    if axes[1:] == ["value"]:  # A distribution leaves out the values that cannot come up.
        columns = dict(sorted(((k, v) for k, v in columns.items() if k), key=lambda it: it[1]))
        absent = {row: math.nan if (row, "") in found else 0.0 for row in rows}
    cells = [[found.get((r, c)[: len(axes)], absent[r]) for c in columns] for r in rows]
    sampled = [
        row for row in records if math.isnan(row["exact"]) and row["ci_low"] < row["ci_high"]
    ]
    typed = input_columns(table) if "scenarios" in order else ["file", *order]
    fixed = [n for n in input_columns(table) if find(n, typed) and n not in varying(table)]
    facts = table.attrs | {
        "axes": axes,
        "metric": name,
        "unit": table["unit"][0],
        "is_average": any(r["unit"] != "chance" and r["p05"] < r["p95"] for r in records),
        "is_distribution": "value" in table,
        "step": step and float(step),
        "rounds_to_certain": step is not None and any(_looks_certain(row, step) for row in records),
        "margin": max(((row["ci_high"] - row["ci_low"]) / 2 for row in sampled), default=0.0),
        "sampled": sum(math.isnan(r["exact"]) and not math.isnan(r["estimate"]) for r in records),
        "scenarios": len(records),
        "trials": min(table["trials"]),
        "study": table["study"][0],
        "given": {name: records[0][name] for name in fixed},
        "rules": list(dict.fromkeys(table["rules"])),
        "notes": _notes(records),
    }
    return Grid(axes[0], "".join(axes[1:]), [*rows.values()], [*columns.values()], cells, facts)


def _notes(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """A cell has room for one figure, so it cannot give a tie both ways."""
    from analysis.running.ties import BOTH_WAYS, FIRST_WAY_ONLY, IF_TAKEN  # It loads the engine.

    notes = [cell_text(row["note"]).replace(BOTH_WAYS, "").strip() for row in records]
    notes += [FIRST_WAY_ONLY for row in records if cell_text(row.get(IF_TAKEN))]
    return list(dict.fromkeys(filter(None, notes)))


def _axes(table: PlainTable, order: Sequence[str]) -> list[str]:
    """The one or two columns that tell the rows apart with the fewest empty cells.

    More may vary, such as an input that follows from the others, or a sheet's own columns.
    """
    # A file's name, or a sheet's own name for a row, is its best label.
    asked = list(map(bare, ["file", *table.attrs.get("carried", ()), *order]))
    swept = sorted(
        varying(table), key=lambda n: asked.index(bare(n)) if bare(n) in asked else len(asked)
    )
    values = ["value"] if "value" in table else []
    if not swept and not values:
        raise InputError(
            "there is nothing to lay out. Give two inputs a list or a range of values."
        )
    scenarios = distinct(table, swept)
    fitting = [
        list(names)
        for count in (2 - len(values), 1 - len(values))
        for names in combinations(swept, count)
        if distinct(table, names) == scenarios
    ]
    if not fitting:
        named = [as_typed(n) if "." not in n else n for n in swept if bare(n) in asked] or swept
        named += ["the distribution"] if values else []
        raise InputError(
            f"has two ways, and this sweeps {joined(named)}. Give all but two of them one value."
        )
    return min(fitting, key=lambda it: math.prod(distinct(table, [name]) for name in it)) + values


def _best(row: Mapping[str, Any]) -> float:
    return float(row["estimate"] if math.isnan(row["exact"]) else row["exact"])


def _number(nearest: object) -> tuple[Fraction, bool]:
    text = str(nearest).strip()
    found = fraction(text.removesuffix("%") if isinstance(nearest, str) else nearest)
    if found is None or not 1e-9 <= found <= 1e9:
        raise InputError(f"nearest: must be above 0, such as 5% or 0.5, not {quoted(nearest)}.")
    return (found / 100, True) if text.endswith("%") else (found, False)


def _step(nearest: object, metric: str, is_chance: bool) -> Fraction:
    step, is_percent = _number(nearest)
    if is_percent and not is_chance:
        raise InputError(f"nearest: {metric} is not a chance, so give a number, such as 1 or 0.5.")
    if is_chance and not is_percent and step >= Fraction(1, 2):
        raise InputError(f"nearest: {metric} is a chance, so give a percentage, such as 5%.")
    if is_chance and (1 / step).denominator > 1:
        raise InputError(f"nearest: must go evenly into 100%, as 5% does, not {quoted(nearest)}.")
    return step


def _rounded(value: float, step: Fraction | None) -> float:
    """Halves go up, where `round` would take them to even."""
    if step is None or not math.isfinite(value):
        return value
    return float(math.floor(Fraction(f"{value:.11g}") / step + Fraction(1, 2)) * step)


def _looks_certain(row: Mapping[str, Any], step: Fraction) -> bool:
    return row["unit"] == "chance" and 0 < _best(row) < 1 and _rounded(_best(row), step) in (0, 1)
