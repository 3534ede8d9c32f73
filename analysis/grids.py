"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path

from analysis.limits import MAX_SCENARIOS
from sims.files import MAX_FILE_BYTES, FilePath, decode, read_bytes
from sims.values import InputError

Grid = list[list[str]]
_MAX_COLUMNS = 1_000
_MAX_UNZIPPED_BYTES = 20 * MAX_FILE_BYTES


def read_grids(path: FilePath) -> dict[str, Grid]:
    """Each way to read the file: by worksheet of a workbook, or by separator of a text file."""
    data = read_bytes(path)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("cannot be read in this format. Save it as xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        return _worksheets(data)
    text = decode(data)
    try:
        return {mark: _split(text, mark) for mark in ",;\t|" if mark in text or mark == ","}
    except csv.Error as error:
        raise InputError(f"cannot be read as CSV: {error}.") from None


def _split(text: str, separator: str) -> Grid:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _worksheets(data: bytes) -> dict[str, Grid]:
    try:
        unzipped = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unzipped > _MAX_UNZIPPED_BYTES:
            raise InputError(f"unpacks past the limit of {_MAX_UNZIPPED_BYTES // 10**6} MB.")
        values, formulas = _cells(data, computed=True), _cells(data, computed=False)
    except InputError:
        raise
    except Exception:  # A damaged workbook can fail anywhere in the zip and XML readers.
        raise InputError("is not an xlsx workbook that can be read.") from None
    # A formula that was never computed must not pass for an empty cell, which means the default.
    return {
        name: [
            [
                _text(formula if value is None else value)
                for value, formula in zip(*pair, strict=False)
            ]
            for pair in zip(values[name], formulas[name], strict=False)
        ]
        for name in values
    }


def _cells(data: bytes, computed: bool) -> dict[str, list[list[object]]]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # About styles and validations that we skip.
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        sheets: dict[str, list[list[object]]] = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            sheets[sheet.title] = [
                # Text whose formula gave "" is stored with no value, and is rightly empty.
                [
                    c.value if c.value is not None or c.data_type != "str" else ""
                    for c in row[:_MAX_COLUMNS]
                ]
                for row in islice(sheet.iter_rows(), 2 * MAX_SCENARIOS)
            ]
        return sheets


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()
