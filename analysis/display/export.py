"""A table as a CSV or an xlsx workbook, and a grid also as Markdown or HTML."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from analysis.catalogue.wording import cell_text
from analysis.display.grids import number_format, worded
from analysis.display.saving import check_name, write, writing
from analysis.running.crosstab import Grid
from analysis.running.table import AnyTable, PlainTable
from sims.config.files import FilePath
from sims.values import InputError, fraction

if TYPE_CHECKING:
    import pandas as pd

_EXCEL_ROWS, _EXCEL_CELL_LENGTH = 1_048_576, 32_767
_NO_DATE = datetime(1980, 1, 1)
_WITH_ITS_SIGN = "+0;-0;+0"
TABLE_ENDINGS = ".csv", ".xlsx"
GRID_ENDINGS = *TABLE_ENDINGS, ".md", ".html", ".htm"
# A workbook spells what XML cannot hold as _x0007_, and so must escape text that looks like that.
_NOT_FOR_XML = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def to_csv(table: pd.DataFrame, path: FilePath) -> Path:
    """Save a table as a CSV, or as a workbook if the name ends in .xlsx.

    A workbook is the safer for Excel, which takes the 1/3 in a CSV for a date. A grid can also
    be saved as .md or .html.
    """
    return write(path, table_bytes(table, path))


def table_bytes(table: AnyTable | Grid, path: FilePath) -> bytes:
    """The table in the format that the file's name asks for."""
    grid, ending = Grid.of(table), Path(path).suffix.lower()
    check_name(path, "a grid" if grid else "a table", GRID_ENDINGS if grid else TABLE_ENDINGS)
    if grid and ending in GRID_ENDINGS and ending not in TABLE_ENDINGS:
        return worded(grid).document(is_page=ending != ".md").encode()
    if ending != ".xlsx":
        return csv_bytes(table)
    rows = _text_rows(table)
    if len(rows) > _EXCEL_ROWS:
        raise InputError(
            f"{path}: a worksheet cannot hold {len(rows) - 1:,} rows. Name a .csv file."
        )
    with writing(path):  # openpyxl works in temporary files.
        return _workbook(rows, number_format(grid) if grid else None)


def csv_text(table: AnyTable | Grid) -> str:
    # LibreOffice also splits at semicolons and tabs. The csv module quotes a cell that has any
    # character of the line's end, so they are made part of that, and then taken off.
    lines, end = list[str](), ";\t\n"
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator=end)
    writer.writerows(_text_rows(table, _field))
    return "".join(f"{line.removesuffix(end)}\n" for line in lines)


def csv_bytes(table: AnyTable | Grid) -> bytes:
    """The CSV, with a byte-order mark only if it is not ASCII. Excel needs one to read accents."""
    text = csv_text(table)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _text_rows(table: AnyTable | Grid, spelled: Callable[[str], str] = str) -> list[Sequence[str]]:
    """The header, then each row. Equal cells are spelled once, since most columns have few."""
    if grid := Grid.of(table):
        words = worded(grid)
        body = (
            [name, *map(cell_text, row)] for name, row in zip(words.rows, grid.cells, strict=True)
        )
        return [list(map(spelled, row)) for row in [words.header, *body]]
    assert not isinstance(table, Grid)
    if isinstance(table, PlainTable):
        columns = ([name, *cells] for name, cells in table.items())
        return list(zip(*(_each_spelled(column, spelled) for column in columns), strict=True))
    from analysis.inputs.frames import text_rows

    once = cache(spelled)
    return [list(map(once, row)) for row in text_rows(table)]


def _each_spelled(cells: list[object], spelled: Callable[[str], str]) -> Iterator[str]:
    words = {cell: spelled(cell_text(cell)) for cell in set(cells)}
    return map(words.__getitem__, cells)


def _field(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers need none."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _is_figure(text):
        return f"'{text}"
    return text


def _is_figure(text: str) -> bool:
    return text == "-inf" or ("/" not in text and fraction(text) is not None)


def _workbook(rows: list[Sequence[str]], form: str | None) -> bytes:
    """`form` is how to show the numbers of a grid, which lie past its first row and column."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    book.properties.creator = "helmsim"
    book.properties.created = book.properties.modified = _NO_DATE
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(*rows[:100], strict=True), 1):
        width = min(max(map(len, column)), 40) + 2
        sheet.column_dimensions[get_column_letter(number)].width = width

    def cell(text: str) -> object:
        if not text or _is_number(text):
            return float(text) if text else None
        return words(text)

    def words(text: str) -> object:
        spelled = _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(spelled) > _EXCEL_CELL_LENGTH:
            message = f"A cell is cut at Excel's limit of {_EXCEL_CELL_LENGTH:,} characters."
            warnings.warn(message, stacklevel=1)
        written = WriteOnlyCell(sheet, spelled)
        written.data_type = "s"  # Or text that starts with = would be a formula.
        return written

    def in_form(text: str, form: str) -> object:
        written = WriteOnlyCell(sheet, float(text))
        written.number_format = form
        return written

    def headings(texts: Sequence[str]) -> list[object]:
        """All numbers or all text, so that a spreadsheet can sort them and look them up."""
        if all(re.fullmatch(r"[+-](0|[1-9]\d{0,9})", text) for text in texts):
            return [in_form(text, _WITH_ITS_SIGN) for text in texts]
        return [*map(cell if all(map(_is_number, texts)) else words, texts)]

    if form:
        (corner, *across), *body = rows
        sheet.append([words(corner), *headings(across)])
        for name, (_, *row) in zip(headings([row[0] for row in body]), body, strict=True):
            sheet.append([name, *(in_form(it, form) if _is_number(it) else cell(it) for it in row)])
    else:
        for each in rows:
            sheet.append([*map(cell, each)])
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(dated, "w")).save()
    # Without the time of day in it, the same table gives the same bytes.
    with zipfile.ZipFile(dated) as parts, zipfile.ZipFile(undated, "w") as archive:
        for name in parts.namelist():
            archive.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _is_number(text: str) -> bool:
    """Whether nothing is lost by storing it as one, as the zeros of 007 would be."""
    is_numeral = re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d+)?", text)
    return bool(is_numeral) and cell_text(float(text)) == text
