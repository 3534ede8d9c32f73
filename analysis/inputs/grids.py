"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from analysis.catalogue.limits import MAX_SCENARIOS
from sims.config.files import MAX_FILE_BYTES, FilePath, decode, read_bytes
from sims.values import InputError

Rows = list[list[str]]
_MAX_COLUMNS = 1_000
_MAX_UNZIPPED_BYTES = 20 * MAX_FILE_BYTES


@dataclass(frozen=True)
class Grid:
    """One way to read a file: by a separator, or one worksheet. It may have a `fault`."""

    rows: Rows
    separator: str = ""
    worksheet: str = ""
    fault: str = ""


def read_grids(path: FilePath) -> list[Grid]:
    data = read_bytes(path)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("cannot be read in this format. Save it as xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        return _worksheets(data)
    text = decode(data)
    try:
        return [_split(text, mark) for mark in ",;\t|" if mark in text or mark == ","]
    except csv.Error as error:
        raise InputError(f"cannot be read as CSV: {error}. Is a quote left open?") from None


def _split(text: str, separator: str) -> Grid:
    lines = io.StringIO(text).readlines()
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, rows, fault, begun = parse(lines), list[list[str]](), "", 0
    for row in reader:
        rows.append([cell.strip() for cell in row])
        if any("\n" in cell for cell in row):  # Either a cell of several lines, or swallowed rows.
            try:
                next(parse(lines[begun : reader.line_num], strict=True))
            except csv.Error:
                fault = fault or f'row {len(rows)}: a quote (") is opened and not closed.'
        begun = reader.line_num
    return Grid(rows, separator, fault=fault)


def _worksheets(data: bytes) -> list[Grid]:
    """The worksheets that are not hidden, starting with the one that was open."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNZIPPED_BYTES:
            raise InputError(f"unpacks past the limit of {_MAX_UNZIPPED_BYTES // 10**6} MB.")
        with warnings.catch_warnings(action="ignore"):  # About styles and validations that we skip.
            book, formulas = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
                for computed in (True, False)
            )
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [
                Grid(_rows(sheet, formulas[sheet.title], archive), worksheet=sheet.title)
                for sheet in sorted(shown, key=lambda sheet: sheet is not book.active)
            ]
    except InputError:
        raise
    except Exception:  # A damaged workbook can fail anywhere in the zip and XML readers.
        raise InputError("is not an xlsx workbook that can be read.") from None


def _rows(values: Any, formulas: Any, archive: zipfile.ZipFile) -> Rows:
    from openpyxl.worksheet.cell_range import CellRange

    for sheet in values, formulas:
        sheet.reset_dimensions()
    rows = [
        list(map(_text, row[:_MAX_COLUMNS], unworked))
        for row, unworked in islice(zip(values, formulas, strict=True), 2 * MAX_SCENARIOS)
    ]
    # A merged cell is stored only at its top left, and openpyxl's quick reader does not say where.
    for span in re.findall(rb'mergeCell ref="([\w:]+)"', archive.read(values._worksheet_path)):
        merged = CellRange(span.decode())
        left, right = merged.min_col - 1, min(merged.max_col, _MAX_COLUMNS)
        covered = rows[merged.min_row - 1 : merged.max_row]
        if covered and (text := covered[0][left : left + 1]):
            for row in covered:
                row += [""] * (left - len(row))
                row[left:right] = text * (right - left)
    return rows


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        # A formula that was never worked out must not pass for an empty cell, the default.
        return "" if cell.data_type == "str" or formula.value is None else str(formula.value)
    if type(value) not in (int, float):
        return str(value).strip()
    return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
