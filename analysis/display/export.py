"""Writing results, whole or not at all."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.catalogue.wording import cell_text
from sims.config.files import FilePath
from sims.values import InputError, fraction

if TYPE_CHECKING:
    import pandas as pd


def to_csv(table: pd.DataFrame, path: FilePath) -> Path:
    """Save any of helmsim's tables as a CSV that spreadsheets open correctly."""
    return write(path, csv_bytes(table))


def csv_text(table: pd.DataFrame) -> str:
    rows = [tuple(table.columns), *table.itertuples(index=False, name=None)]
    return "".join(",".join(map(_field, row)) + "\n" for row in rows)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Excel needs a byte-order mark to read accents, and other programs are happier without."""
    text = csv_text(table)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _field(cell: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers need none."""
    text = cell_text(cell).replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip()[:1] in tuple("=+-@") and ("/" in text or fraction(text) is None):
        text = f"'{text}"
    # LibreOffice also splits at semicolons and tabs, which the csv module would leave unquoted.
    return '"{}"'.format(text.replace('"', '""')) if re.search('[",;\t\n]', text) else text


def write(path: FilePath, data: bytes) -> Path:
    """Write beside the file, then swap it in, so that a failure leaves the old one whole."""
    given = Path(path)
    with writing(given):
        if given.exists() and not given.is_file():  # A pipe or device cannot be swapped.
            given.write_bytes(data)
            return given
        target = given.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".helmsim-{secrets.token_hex(4)}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    return given


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Nothing was changed."
        ) from None
