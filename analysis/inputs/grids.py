"""The cells of a CSV or xlsx file or a DataFrame, as text."""

from __future__ import annotations

import csv
import io
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sims.config.files import FilePath, decode, read_bytes
from sims.values import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = list[list[str]]


@dataclass(frozen=True)
class SheetGrid:
    """One way to read a file: by a separator, or one worksheet. It may have a `fault`."""

    rows: Rows
    separator: str = ""
    worksheet: str = ""
    fault: str = ""


def read_grids(sheet: FilePath | DataFrame) -> list[SheetGrid]:
    if isinstance(sheet, str | os.PathLike):
        return _in_file(sheet)
    from pandas import DataFrame

    from analysis.inputs.frames import text_rows

    if not isinstance(sheet, DataFrame):
        kind = type(sheet).__name__
        raise InputError(f"must be the path of a CSV or xlsx file, or a DataFrame, not a {kind}.")
    return [SheetGrid([[cell.strip() for cell in row] for row in text_rows(sheet)])]


def _in_file(path: FilePath) -> list[SheetGrid]:
    data = read_bytes(path)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("cannot be read in this format. Save it as xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        from analysis.inputs.workbooks import worksheets  # openpyxl is slow to import.

        return [SheetGrid(rows, worksheet=name) for name, rows in worksheets(data).items()]
    text = decode(data, path)
    try:
        return [_split(text, mark) for mark in ",;\t|" if mark in text or mark == ","]
    except csv.Error as error:
        raise InputError(f"cannot be read as CSV: {error}. Is a quote left open?") from None


def _split(text: str, separator: str) -> SheetGrid:
    lines = io.StringIO(text).readlines()
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, rows, fault, begun = parse(lines), list[list[str]](), "", 0
    for row in reader:
        rows.append([cell.strip() for cell in row])
        if "\n" in "".join(row):  # Either a cell of several lines, or swallowed rows.
            try:
                next(parse(lines[begun : reader.line_num], strict=True))
            except csv.Error:
                fault = fault or f'row {len(rows)}: a quote (") is opened and not closed.'
        begun = reader.line_num
    return SheetGrid(rows, separator, fault=fault)
