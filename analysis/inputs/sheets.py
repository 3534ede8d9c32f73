"""A designer's own spreadsheet: one scenario a row, with a study's inputs as headers."""

from __future__ import annotations

import os
import re
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from analysis.catalogue.declaration import GOAL, PLAY, Input, Study, flag, read
from analysis.catalogue.limits import MAX_SCENARIOS
from analysis.catalogue.wording import first_few, joined
from analysis.inputs.grids import SheetGrid, read_grids
from sims import Rules
from sims.config.files import FilePath
from sims.values import InputError, about, bare, nearest, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_ABOVE_HEADER = 50
_MAX_COLUMNS = 16_384
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_DASHES = ("-", "–", "—")
_DRAWING = re.compile(r"|(```|~~~)\w*|:?-{2}[-:+]+")
SUMMARIES = ("total", "totals", "subtotal", "grandtotal", "sum")


@dataclass(frozen=True)
class SheetRow:
    """The inputs that a row sets, and its other cells, which are carried to the results."""

    inputs: dict[str, Any] = field(default_factory=dict)
    carried: dict[str, str] = field(default_factory=dict)
    place: str = ""


@dataclass(frozen=True)
class Sheet:
    """The headings, and the rows under them by their numbers. Only text has a `separator`."""

    headings: list[str]
    rows: dict[int, list[str]]
    separator: str
    empty_rows: list[int]

    def cells(self, column: int) -> list[str]:
        return [_cell(row, column) for row in self.rows.values()]


def read_sheet(sheet: FilePath | DataFrame, study: Study, rules: Rules) -> list[SheetRow]:
    known = {bare(each.name): each for each in study.inputs}
    source = sheet if isinstance(sheet, str | os.PathLike) else "scenarios"
    with about(source):
        found = open_sheet(sheet, known)
        _leave_out_footers(found.rows, _columns_of(found.headings, known))
        if not 0 < len(found.rows) <= MAX_SCENARIOS:
            raise InputError(
                f"needs 1 to {MAX_SCENARIOS:,} rows under its header, not {len(found.rows)}."
            )
        fate = "The column is copied to the results, and not used."
        return read_rows(found, known, rules, f"{source}: row", "an input", fate)


def open_sheet(sheet: FilePath | DataFrame, known: dict[str, Input]) -> Sheet:
    """Find the table in a file. `known` has what each header may stand for, by its bare name."""
    grid, top = _find_header(read_grids(sheet), known)
    if grid.fault:
        raise InputError(grid.fault)
    headings = list(grid.rows[top])
    below = list(enumerate(grid.rows[top + 1 :], top + 2))
    rows = {n: row for n, row in below if row != headings and not _is_drawing(row)}
    if grid.worksheet:
        _join_merged_columns(headings, rows)
    _empty_dashes(rows, _columns_of(headings, known))
    return Sheet(headings, rows, grid.separator, [n for n, row in below if not any(row)])


def read_rows(
    sheet: Sheet, known: dict[str, Input], rules: Rules, row_name: str, kind: str, fate: str
) -> list[SheetRow]:
    """A header that is nearly known is told that it is not of this `kind`, and then its `fate`."""
    header = _column_names(sheet.headings, sheet.rows, known, is_text=bool(sheet.separator))
    inputs = {column: known[bare(name)] for column, name in header.items() if bare(name) in known}
    others = {column: name for column, name in header.items() if column not in inputs}
    for column, name in others.items():
        _check_spelling(name, set(sheet.cells(column)) - {""}, header, known, rules, kind, fate)
    found, values = [], dict[tuple[int, str], Any]()
    for number, row in sheet.rows.items():
        given = [(column, cell) for column in inputs if (cell := _cell(row, column))]
        for column, cell in given:
            if (column, cell) not in values:
                try:
                    values[column, cell] = _read(inputs[column], cell, sheet.separator, rules)
                except InputError as fault:
                    place = f"row {number}, column {_letters(column)} ({header[column]})"
                    raise InputError(f"{place}: {fault}") from None
        found.append(
            SheetRow(
                {inputs[column].name: values[column, cell] for column, cell in given},
                {name: _cell(row, column) for column, name in others.items()},
                f"{row_name} {number}",
            )
        )
    return found


def _columns_of(headings: list[str], known: dict[str, Input]) -> list[int]:
    return [column for column, name in enumerate(headings) if bare(name) in known]


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _is_drawing(row: list[str]) -> bool:
    """Whether a row is empty, or is the fence or ruled line of a table pasted from Markdown."""
    return bool(_DRAWING.fullmatch("".join(row)))


def opening_word(row: list[str]) -> str:
    return bare(next(filter(None, row), "")).rstrip(":")


def _join_merged_columns(headings: list[str], rows: dict[int, list[str]]) -> None:
    """Columns under one merged header are one column, unless they disagree."""
    for right in range(len(headings) - 1, 0, -1):
        left = right - 1
        if not headings[left] or headings[left] != headings[right]:
            continue
        if all(len({*row[left : right + 1]} - {""}) < 2 for row in rows.values()):
            headings[right] = ""
            for row in rows.values():
                if _cell(row, right):
                    row[left : right + 1] = row[right], ""


def _empty_dashes(rows: dict[int, list[str]], inputs: list[int]) -> None:
    """Treat a cell that holds only a dash as empty, as printed tables do."""
    for row in rows.values():
        for column in inputs:
            if _cell(row, column) in _DASHES:
                row[column] = ""


def _leave_out_footers(rows: dict[int, list[str]], inputs: list[int]) -> None:
    """Drop a total and any notes under the table. Say what becomes of each row with no input."""
    blank = [n for n, row in rows.items() if not any(_cell(row, column) for column in inputs)]
    notes: list[int] = []
    while len(rows) > len(blank):
        last = next(reversed(rows))
        if blank and blank[-1] == last:
            notes.insert(0, blank.pop())
        elif opening_word(rows[last]) in SUMMARIES:
            warnings.warn(f"Row {last} sums up the sheet, so it is left out.", stacklevel=2)
        else:
            break
        del rows[last]
    if notes:
        warnings.warn(
            f"Left out as a footer, having no input: {numbered(notes)}. To make a scenario of "
            "a last row, fill in one of its inputs.",
            stacklevel=2,
        )
    if blank:
        warnings.warn(f"Run with the defaults, having no input: {numbered(blank)}.", stacklevel=2)


def numbered(rows: list[int]) -> str:
    return f"{'rows' if len(rows) > 1 else 'row'} {joined(first_few([*map(str, rows)], 5))}"


def _read(declared: Input, cell: str, separator: str, rules: Rules) -> Any:
    if re.fullmatch(r"\d{4}-\d\d-\d\d 00:00:00", cell):
        raise InputError(
            f"holds the date {cell[:10]}. If you typed a fraction, format the cell as text."
        )
    # Our own CSVs put an apostrophe before dice with a sign, to keep them from being formulas.
    return read(declared, _plain(re.sub("^'(?=[+-])", "", cell), separator), rules)


def _find_header(grids: list[SheetGrid], known: dict[str, Input]) -> tuple[SheetGrid, int]:
    """The reading and the row that name the most inputs; or the first worksheet to name any."""

    def merit(place: tuple[SheetGrid, int]) -> tuple[int, int, bool]:
        header, *below = place[0].rows[place[1] : place[1] + _ROWS_ABOVE_HEADER]
        named = len(known.keys() & set(map(bare, header)))
        return named, len(set(header) - {""}), all(not any(row[len(header) :]) for row in below)

    places = [(grid, top) for grid in grids for top in range(len(grid.rows[:_ROWS_ABOVE_HEADER]))]
    if not (headers := [place for place in places if merit(place)[0]]):
        names = list(dict.fromkeys(flag(each.name) for each in known.values()))
        cells = (cell for grid, top in places for cell in grid.rows[top][:100])
        slips = (
            f" Is {quoted(c)} meant to be '{n}'?" for c in cells if (n := nearest(c, names, 0.7))
        )
        raise InputError(f"no row has any of the headers {', '.join(names)}.{next(slips, '')}")
    first, *others = dict.fromkeys(grid.worksheet for grid, _ in headers)
    if others:
        warnings.warn(
            f"Only the worksheet {quoted(first)} is read, not {', '.join(map(quoted, others))}. "
            "To read another, save the workbook with that one open.",
            stacklevel=2,
        )
    return max((place for place in headers if place[0].worksheet == first), key=merit)


def _column_names(
    header: list[str], rows: dict[int, list[str]], known: dict[str, Input], is_text: bool
) -> dict[int, str]:
    names: dict[int, str] = {}
    for column in range(max(len(header), *map(len, rows.values()))):
        used = next((number for number, row in rows.items() if _cell(row, column)), 0)
        if is_text and used and column >= len(header):
            raise InputError(
                f"row {used} has more cells than the header. Put quotes around a cell that "
                "contains the separator, such as a decimal comma."
            )
        name = " ".join(header[column].split()) if header[column:] else ""
        if (meant := known.get(bare(name))) and any(
            known.get(bare(earlier)) is meant for earlier in names.values()
        ):
            raise InputError(
                f"column {_letters(column)}: the header {quoted(name)} is there twice."
            )
        if name in names.values() or (used and not name):
            name = f"{name} (column {_letters(column)})".strip()
        if name:
            names[column] = name
    return names


def _check_spelling(
    name: str,
    cells: set[str],
    header: dict[int, str],
    known: dict[str, Input],
    rules: Rules,
    kind: str,
    fate: str,
) -> None:
    """Refuse a header that is surely a mistyped input, and point out one that may be."""
    # Player and Gold are no slips for the play and the goal, which few sheets set.
    present = {known[key].name for key in map(bare, header.values()) if key in known}
    missing = [key for key in known if known[key].name not in {*present, PLAY.name, GOAL.name}]
    slip = nearest(name, missing, 0.75)
    partly = (key for key in missing if _is_akin(bare(name), known[key].name))
    if not (meant := slip or next(partly, None)):
        return
    message = f"the header {quoted(name)} is not {kind}. Did you mean '{flag(known[meant].name)}'?"
    if slip and cells and all(_fits(known[meant], cell, rules) for cell in cells):
        raise InputError(f"{message} If not, give the column a name less like it.")
    warnings.warn(f"{message} {fate}", stacklevel=2)


def _is_akin(header: str, name: str) -> bool:
    """One is a longer form of the other, as Constitution Save is of con_save."""
    is_part = len(header) > 2 and header in bare(name)
    return is_part or all(word in header for word in name.split("_"))


def _fits(declared: Input, cell: str, rules: Rules) -> bool:
    try:
        _read(declared, cell, "", rules)
    except InputError:
        return False
    return True


def _plain(cell: str, separator: str) -> str:
    """A number in ASCII digits, with a decimal point and no spaces, however it was typed."""
    cell = cell.translate(_FULL_WIDTH)
    ambiguous = ",." if separator == ";" else ","
    if re.fullmatch(rf"[+-]?[1-9]\d?\d?[{ambiguous}]\d{{3}}", cell):
        raise InputError(
            f"{quoted(cell)} could be thousands or a decimal. Write it with no thousands "
            "separator, or with fewer or more decimal places."
        )
    if re.fullmatch(r"[+−-]?\d+(\s\d{3})*([.,]\d+)?\s?%?", cell):
        return "".join(cell.split()).replace(",", ".")
    return cell


def _letters(column: int) -> str:
    from openpyxl.utils import get_column_letter  # Slow to import, and a clean CSV needs none.

    if column >= _MAX_COLUMNS:
        raise InputError(f"has more than the {_MAX_COLUMNS:,} columns of a spreadsheet.")
    return get_column_letter(column + 1)
