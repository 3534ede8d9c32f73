"""Which numbers of a stored report no longer match the rules."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analysis.catalogue.wording import listing
from analysis.display.export import csv_text
from analysis.reporting.runs import Tables
from analysis.running.results import frame
from sims import InputError
from sims.config.files import decode, read_bytes

Row = dict[str, str]
# These change with the dice or with how the run was asked for, not with the rules alone.
_NOT_COMPARED = {"ci_low", "ci_high", "p05", "p50", "p95", "trials", "seed", "note", "found"}
_NOT_COMPARED |= {"rules", "rules_before", "rules_after", "sentence", "meaning", "readings"}
# In summed half-widths: over 8 standard errors of the difference, which noise never reaches.
_NOISE = 3
_RARE = 1e-4


def drift(folder: Path, tables: Tables) -> pd.DataFrame:
    rows = []
    for name, table in tables.items():
        file = f"{name}.csv"
        try:
            stored = _rows(decode(read_bytes(folder / file)))
        except (InputError, csv.Error) as fault:
            rows.append({"file": file, "sentence": f"{file}: {fault}"})
            continue
        for place, column, was, now in _differences(stored, _rows(csv_text(table))):
            sentence = f"{file}: {place}: {column} was {was or 'empty'}, is now {now or 'empty'}"
            rows.append(
                {"file": file, "row": place, "column": column, "was": was, "now": now}
                | {"sentence": sentence}
            )
    return frame(rows, ["file", "row", "column", "was", "now", "sentence"])


def _rows(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text, newline=""), restkey="more", restval=""))


def _differences(stored: list[Row], fresh: list[Row]) -> Iterator[tuple[str, str, str, str]]:
    if not fresh:
        yield from (("every row", "count", str(len(stored)), "0"),) * bool(stored)
        return
    columns = list(fresh[0])
    if "estimate" in columns:  # A study's rows are known by their metric and the inputs that vary.
        inputs = columns[1 : columns.index("metric")]
        keys = ["metric", *(name for name in inputs if len({row[name] for row in fresh}) > 1)]
    else:
        keys = [name for name in ("key", "reading", "step") if name in columns] or columns[:1]
    old, new = _by_place(stored, keys), _by_place(fresh, keys)
    for place in new | old:
        if place not in old or place not in new:
            if not _is_rare_value(old.get(place) or new[place]):
                yield (
                    place,
                    "the row",
                    *(("missing", "there") if place in new else ("there", "gone")),
                )
        elif moved := [name for name in columns if _moved(name, old[place], new[place])]:
            column = "exact" if "exact" in moved else moved[0]
            yield place, column, old[place].get(column, ""), new[place][column]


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
    return "value" in row and _number(row.get("estimate", "")) < _RARE


def _moved(column: str, old: Row, new: Row) -> bool:
    if column in _NOT_COMPARED or old.get(column) == new[column]:
        return False
    was, now = _number(old.get(column, "")), _number(new[column])
    noise = 0.0
    if column == ("estimate" if "estimate" in new else "value") and "ci_low" in new:
        widths = (
            _number(row.get("ci_high", "")) - _number(row.get("ci_low", "")) for row in (old, new)
        )
        noise = _NOISE * sum(width / 2 for width in widths if width > 0)
    return not math.isclose(was, now, rel_tol=1e-9, abs_tol=max(noise, 1e-13))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
