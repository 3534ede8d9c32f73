"""The cells of an xlsx workbook, as the text that its author sees."""

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, partial
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHARED_STRINGS

from analysis.catalogue.limits import MAX_SCENARIOS
from sims.config.files import MAX_FILE_BYTES
from sims.values import InputError, fraction

Rows = list[list[str]]
Cells = Iterable[Sequence[Any]]
_MAX_COLUMNS = 1_000
_MAX_ROWS = 2 * MAX_SCENARIOS
_MAX_UNZIPPED_BYTES = 20 * MAX_FILE_BYTES
# In a number format: quoted or escaped text, a spacer, a filler, and a colour or condition.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FORMULA = re.compile(rb"[<:]f[\s>/]")
# openpyxl's quick reader skips merges, and its full one stalls on a large merge.
_MERGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=.([A-Z\d:]+)")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class _WorkbookReader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own drops the escape from _x005F_x2024_, which then reads as one letter."""
        for part in self.package.Override:
            if part.ContentType == SHARED_STRINGS:
                nodes: Any = iterparse(self.archive.open(part.PartName[1:]))
                for _, node in nodes:
                    if node.tag.endswith("}si") and (text := Text.from_tree(node)):
                        self.shared_strings.append(text.content)
                        node.clear()


def worksheets(data: bytes) -> dict[str, Rows]:
    """The worksheets that are not hidden, by name, starting with the one that was open."""
    try:
        archive = ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNZIPPED_BYTES:
            raise InputError(f"unpacks past the limit of {_MAX_UNZIPPED_BYTES // 10**6} MB.")
        data = _transitional(archive) or data
        with warnings.catch_warnings(action="ignore"):  # About styles and validations that we skip.
            reader = _WorkbookReader(io.BytesIO(data), read_only=True, data_only=True)
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            book = reader.wb
            formulas = cache(partial(load_workbook, io.BytesIO(data), read_only=True))
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found = {}
            for sheet in sorted(shown, key=lambda sheet: sheet is not book.active):
                xml = archive.read(parts[sheet.title])
                # openpyxl gives values or formulas, and a second reading takes as long again.
                written = _cells(formulas()[sheet.title]) if _FORMULA.search(xml) else None
                found[sheet.title] = _rows(_cells(sheet), written)
                for span in _MERGE.findall(xml):
                    _fill(found[sheet.title], CellRange(span.decode()))
            return found
    except InputError:
        raise
    except Exception:  # A damaged workbook can fail anywhere in the zip and XML readers.
        raise InputError("is not an xlsx workbook that can be read.") from None


def _transitional(archive: ZipFile) -> bytes | None:
    """A Strict Open XML workbook under the usual namespaces, the only ones that openpyxl knows."""
    if not _STRICT.search(archive.read("_rels/.rels")):
        return None
    usual = rb"http://schemas.openxmlformats.org/\1/2006/"
    with ZipFile(data := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _STRICT.sub(usual, archive.read(name)))
    return data.getvalue()


def _cells(sheet: Any) -> Cells:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    return islice(sheet, _MAX_ROWS)


def _rows(values: Cells, formulas: Cells | None) -> Rows:
    if formulas is None:
        return [list(map(_text, row[:_MAX_COLUMNS])) for row in values]
    rows, arrays = Rows(), list[CellRange]()
    for computed, written in zip(values, formulas, strict=True):
        rows.append(row := [])
        for cell, formula in zip(computed[:_MAX_COLUMNS], written, strict=False):
            if cell.value is not None or cell.data_type == "str" or formula.value is None:
                row.append(_text(cell))
            elif isinstance(formula.value, str):
                # A formula that was never worked out must not pass for an empty cell, the default.
                row.append(formula.value)
            else:  # Nor must the other cells of an array formula.
                row.append(f"{{{getattr(formula.value, 'text', '=TABLE()')}}}")
                arrays.append(CellRange(formula.value.ref))
    for array in arrays:
        _fill(rows, array)
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if type(value) is date:  # Only a Strict workbook's dates come with no time of day.
        return f"{value} 00:00:00"
    if type(value) not in (int, float):
        # An emoji may be escaped as two halves, which UTF-16 joins.
        text = unescape(str(value)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return re.sub("\r\n?", "\n", text).strip()
    return f"{value * 100:.15g}%" if _is_percent(cell.number_format) else f"{value:.15g}"


@cache
def _is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _fill(rows: Rows, span: CellRange) -> None:
    """Give each cell of the span the text that is stored only at its top left."""
    left, right = span.min_col - 1, min(span.max_col, _MAX_COLUMNS)
    covered = rows[span.min_row - 1 : span.max_row]
    if not covered or not (text := "".join(covered[0][left : left + 1])):
        return
    is_alone = sum(map(bool, covered[0])) == 1
    if is_alone and right > left + 1 and fraction(text) is None and not text.startswith("{="):
        return  # A title or a footer across the table is no value of each column.
    for row in covered:
        row += [""] * (left - len(row))
        row[left:right] = [text] * (right - left)
