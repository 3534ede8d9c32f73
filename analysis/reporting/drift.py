"""Which numbers of a stored report no longer match the rules.

Only what is stored is held to account. Files, rows and columns that it lacks, and its empty cells,
may be filled by a later release.
"""

import csv
import io
import math
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from analysis.catalogue.wording import joined, listing
from analysis.display.export import csv_text
from analysis.reporting.folder import listed, was_interrupted
from analysis.running.results import frame
from sims import InputError
from sims.config.files import read_text

Row = dict[str, str]
# These change with the dice, or with how the run was asked for and answered.
_OF_THE_RUN = {"ci_low", "ci_high", "p05", "p50", "p95", "trials", "seed", "method"}
_WORDS = {"rules", "rules_before", "rules_after", "note", "sentence", "meaning", "readings", "kind"}
_WORDS |= {"found", "wanted", "errata", "advice", "query"}
_ONLY_WORDS = "sentences.csv"
# A row's interval is that of the first of these that it has.
_SAMPLED = ("estimate", "difference", "value")
_SAMPLED_WITHOUT_INTERVAL = {"before", "after", "effect"}
# What tells the rows apart in tables that are not a study's, most particular first.
_KEYS = (("key", "reading"), ("key", "step"), ("target", "inputs"), ("study", "inputs", "metric"))
# In summed half-widths: over 8 standard errors of the difference, which noise never reaches.
_NOISE = 3
_RARE, _FEW_TRIALS = 1e-4, 20


def drift(folder: Path, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    columns = ["file", "row", "column", "was", "now", "sentence"]
    if was_interrupted(folder):
        return frame([{"sentence": "It was stopped while it was being replaced."}], columns)
    fresh, claimed = {f"{name}.csv": table for name, table in tables.items()}, listed(folder)
    files = [file for file in fresh if file in claimed or (folder / file).exists()]
    if not files:
        return frame([{"sentence": f"There is no report in {folder}."}], columns)
    rows = [row | {"file": file} for file in files for row in _moves(folder / file, fresh[file])]
    numbers = [name for name in claimed if name.endswith(".csv") and name != _ONLY_WORDS]
    if others := [name for name in numbers if name not in fresh]:
        warnings.warn(
            f"Not checked: {joined(others)}. Give the options that the report was made with.",
            stacklevel=2,
        )
    return frame(rows, columns)


def _moves(path: Path, table: pd.DataFrame) -> list[Row]:
    try:
        header, stored = _read(read_text(path))
    except (InputError, csv.Error) as fault:
        return [{"sentence": f"{path.name}: {fault}"}]
    if not len(table.columns):
        return [{"sentence": f"{path.name}: these rules cannot answer its questions."}]
    if not set(header) & set(table.columns):
        return [{"sentence": f"{path.name}: is not the report's table of that name."}]
    return [
        {"row": place, "column": column, "was": was, "now": now}
        | {"sentence": f"{path.name}: {place}: {column} was {was}, is now {now or 'empty'}"}
        for place, column, was, now in _differences(header, stored, _read(csv_text(table))[1])
    ]


def _read(text: str) -> tuple[list[str], list[Row]]:
    reader = csv.DictReader(io.StringIO(text, newline=""), restkey="more", restval="")
    return list(reader.fieldnames or ()), list(reader)


def _differences(
    header: list[str], stored: list[Row], fresh: list[Row]
) -> Iterator[tuple[str, str, str, str]]:
    keys = _keys(header, [*stored, *fresh])
    now = _by_place(fresh, keys)
    for place, old in _by_place(stored, keys).items():
        if place not in now:
            if not _is_rare_value(old):
                yield place, "the row", "there", "gone"
        elif moved := [name for name in header if _moved(name, old, now[place])]:
            column = "exact" if "exact" in moved else moved[0]
            yield place, column, old[column], now[place].get(column, "")


def _keys(header: list[str], rows: list[Row]) -> list[str]:
    if {"estimate", "metric"} <= set(header):
        inputs = header[1 : header.index("metric")]
        return ["metric", *(name for name in inputs if len({row.get(name) for row in rows}) > 1)]
    return next((list(keys) for keys in _KEYS if set(keys) <= set(header)), header[:1])


def _by_place(rows: list[Row], keys: list[str]) -> dict[str, Row]:
    seen: Counter[str] = Counter()
    places = {}
    for row in rows:
        place = listing({key: row.get(key, "") for key in keys})
        seen[place] += 1
        places[place if seen[place] == 1 else f"{place} ({seen[place]})"] = row
    return places


def _is_rare_value(row: Row) -> bool:
    """The far tail of a distribution comes and goes with the dice."""
    share = _number(row, "estimate")
    return "value" in row and (share < _RARE or share * _number(row, "trials") < _FEW_TRIALS)


def _moved(column: str, old: Row, new: Row) -> bool:
    if column in _OF_THE_RUN | _WORDS or old[column] in ("", new.get(column)):
        return False
    if column in _SAMPLED_WITHOUT_INTERVAL and any(_number(r, "trials") > 0 for r in (old, new)):
        return False
    noise = 0.0
    if column == next((name for name in _SAMPLED if name in old), None):
        widths = (_number(row, "ci_high") - _number(row, "ci_low") for row in (old, new))
        noise = _NOISE * sum(width / 2 for width in widths if width > 0)
    was, now = _number(old, column), _number(new, column)
    return not math.isclose(was, now, rel_tol=1e-9, abs_tol=max(noise, 1e-13))


def _number(row: Row, column: str) -> float:
    try:
        return float(row.get(column, ""))
    except ValueError:
        return math.nan
