"""A grid as people read it, and as a book would print it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from analysis.catalogue.wording import (
    amount,
    cell_text,
    give_or_take,
    mid_sentence,
    percent,
    supported,
)
from analysis.display.documents import Block, Paragraph, Tabular, markdown, page
from analysis.display.naming import MAX_CHANGES, Names, rules_used
from analysis.display.views import View
from analysis.running.crosstab import Grid
from analysis.running.table import PlainTable
from sims.values import titled

EMPTY = "–"


@dataclass(frozen=True)
class Worded:
    """A grid in words. `down` and `across` name its ways, and `label` what its cells measure."""

    label: str
    down: str
    across: str
    rows: list[str]
    columns: list[str]
    cells: list[list[str]]
    title: str
    nearest: str
    method: str
    given: str
    notes: list[str]

    @property
    def header(self) -> list[str]:
        return [" / ".join(filter(None, [self.down, self.across])), *self.columns]

    @property
    def body(self) -> list[list[str]]:
        return [[name, *cells] for name, cells in zip(self.rows, self.cells, strict=True)]

    def view(self) -> View:
        return View(
            self.header, self.body, f"{self.title} {self.method}", [self.given, *self.notes]
        )

    def document(self, is_page: bool) -> str:
        """The table under its title, and then how it was made, in HTML or else Markdown."""
        remarks = [Paragraph(aside=text) for text in [f"{self.method} {self.given}", *self.notes]]
        blocks: list[Block] = [
            Paragraph(lead=self.title),
            Tabular([self.header, *self.body]),
            *remarks,
        ]
        return page(self.title, blocks) if is_page else markdown(blocks)


def worded(grid: Grid) -> Worded:
    facts = grid.facts
    names, unit = Names(PlainTable({"study": [facts["study"]]}, facts)), facts["unit"]
    measured = names.metric(facts["metric"])
    label = _with_unit(measured, names.unit(facts["metric"]))
    down, across = (
        mid_sentence(label) if axis == "value" else names.heading(axis)
        for axis in (grid.down, grid.across)
    )
    label = "Chance" if facts["is_distribution"] else label
    label += ", on average" if facts["is_average"] else ""

    def labels(axis: str, cells: list[object]) -> list[str]:
        return [_label(names, axis, cell) if axis else label for cell in cells]

    by = f"{down} down the side and {across} across the top" if down and across else down or across
    step = facts["step"]
    nearest = f", to the nearest {_rounded(step, unit)(step)}" if step else ""
    text = _rounded(step, unit) if step else partial(_as_found, unit, facts["margin"])
    return Worded(
        label,
        _capitalised(down),
        _capitalised(across),
        labels(grid.down, grid.rows),
        labels(grid.across, grid.columns),
        [[EMPTY if math.isnan(value) else text(value) for value in row] for row in grid.cells],
        f"{label}, by {by}{nearest}.",
        nearest,
        _method(grid),
        _capitalised(names.given(facts["given"], facts["given"]))
        + rules_used(facts["rules"], MAX_CHANGES, [facts["study"]]),
        list(facts["notes"]),
    )


def _with_unit(label: str, unit: str) -> str:
    is_said = unit in ("", "chance") or f" {unit} ".lower() in f" {label} ".lower()
    return label if is_said else f"{label} ({unit})"


def _label(names: Names, axis: str, cell: object) -> str:
    text = names.cell(axis, cell)
    is_ours = (
        not names.is_carried(axis) and cell_text(cell).isidentifier() and not text[1:2].isdigit()
    )
    return titled(text.replace(" ", "_")) if is_ours else text


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number_format(grid: Grid) -> str:
    """How a spreadsheet should show the cells."""
    step, unit = grid.facts["step"], grid.facts["unit"]
    if not step:
        return "0.0%" if unit == "chance" else "0.00"
    return f"{0:.{_decimals(step, unit)}f}" + ("%" if unit == "chance" else "")


def _decimals(step: float, unit: str) -> int:
    """As many as the step has, as a percentage if it is a chance."""
    return min(
        4, len(f"{step * (100 if unit == 'chance' else 1):.9f}".rstrip("0").partition(".")[2])
    )


def _rounded(step: float, unit: str) -> Callable[[float], str]:
    form = f"z,.{_decimals(step, unit)}{'%' if unit == 'chance' else 'f'}"
    return lambda value: format(value, form) if math.isfinite(value) else amount(value)


def _as_found(unit: str, margin: float, value: float) -> str:
    if margin and math.isfinite(value):
        return supported(value, margin, unit)
    if unit == "chance":
        return percent(value)
    return amount(value, 12 if round(value, 2) == value else 3)  # 10.25 days are not 10.2.


def _method(grid: Grid) -> str:
    facts = grid.facts
    if facts["sampled"]:
        which = "The" if facts["sampled"] == facts["scenarios"] else "Some"
        margin = f", {give_or_take(facts['margin'], facts['unit'])}" if facts["margin"] else ""
        said = [f"{which} figures are sampled from {facts['trials']:,} trials{margin}."]
    else:
        said = [f"The figures are exact{' before rounding' if facts['step'] else ''}."]
    if facts["rounds_to_certain"]:
        said.append("A rounded 0% or 100% is not always a certainty.")
    if any(math.isnan(value) for row in grid.cells for value in row):
        said.append("A dash has no figure.")
    return " ".join(said)
