"""A study's results as people read them: percentages, units, and only the supported digits."""

import math
from collections import defaultdict
from functools import cache
from typing import Any

from analysis.catalogue.wording import amount, cell_text, figure, in_words, percent, supported
from analysis.display.naming import Names, rules_of
from analysis.display.views import View
from analysis.running.table import PlainTable, distinct, input_columns, texts, varying
from analysis.running.ties import IF_TAKEN

_RARE = 0.00005
_MAX_FILES = 4
_MAX_NAMED = 3


def results_view(table: PlainTable, most: int | None = None) -> View:
    """A study's results, or the first `most` rows of them."""
    if not table["metric"]:
        return View(["metric"], [])
    names = Names(table)
    changing = _changing(table, names)
    notes, shown = notes_of(table), _worth_showing(table, names)
    if hidden := len(table["metric"]) - len(shown):
        notes.append(f"The CSV also has {figure(hidden, 'rows')} with a chance under {_RARE:.3%}.")
    if carried := table.attrs.get("carried"):
        notes.append(f"Copied from the sheet, and not used as inputs: {', '.join(carried)}.")
    if most is not None and len(shown) > most:
        notes.insert(0, f"... and {len(shown) - most:,} more rows. Use --csv to get them all.")
    caption, rows = _asked(table, names, changing), table.take(shown[:most]).records()
    is_of_files = "file" in changing and "value" not in table
    if is_of_files and distinct(table, changing) == distinct(table, ["file"]) <= _MAX_FILES:
        own = [name for name in changing if name != "file"]
        for file, part in _by_file(rows).items():
            caption += f" {file}: {said}" if (said := names.given(part[0], own).strip()) else ""
        return View(*_side_by_side(rows, names), caption, notes)
    figures = [_figures(row) for row in rows]
    used = [name for name in figures[0] if any(each[name] for each in figures)]
    body, last = [], None
    for row, each in zip(rows, figures, strict=True):
        scenario = [names.cell(name, row[name]) for name in changing]
        cells = [""] * len(scenario) if scenario == last else scenario
        body.append(cells + [each[name] for name in used])
        last = scenario
    return View([*map(names.heading, changing), *used], body, caption, notes)


def notes_of(table: PlainTable) -> list[str]:
    """Each note once. One that is only about some scenarios names them, if they are few."""
    names, notes = Names(table), list(filter(None, texts(table, "note")))
    whose: dict[str, str] = {}
    for column in _changing(table, names) if notes else ():
        cells, everyone = defaultdict(list), distinct(table, [column])
        for note, cell in dict.fromkeys(zip(table["note"], table[column], strict=True)):
            cells[note].append(cell)
        for note, few in cells.items():
            if len(few) <= min(everyone - 1, _MAX_NAMED):
                whose.setdefault(note, "; ".join(names.scenario({column: c}) for c in few))
    # A row's own note comes before that of its whole scenario, which need not be said again.
    general = min((note for note in notes if note not in whose), key=len, default="")
    return [
        note.removesuffix(f" {general}") + (f" ({whose[note]})" if note in whose else "")
        for note in notes
    ]


def _changing(table: PlainTable, names: Names) -> list[str]:
    return sorted(varying(table), key=lambda name: not names.names_rows(name))


def _worth_showing(table: PlainTable, names: Names) -> list[int]:
    """All rows but a distribution's far tail, and mishaps that a leg never saw."""
    is_detail = cache(lambda metric: "value" in table or names.is_numbered(metric))
    rows = zip(table["metric"], table["exact"], table["estimate"], strict=True)
    kept = [
        place
        for place, (metric, exact, estimate) in enumerate(rows)
        if not (is_detail(metric) and (estimate if math.isnan(exact) else exact) < _RARE)
        or (IF_TAKEN in table and table[IF_TAKEN][place] >= _RARE)
    ]
    return kept or list(range(len(table["metric"])))


def _by_file(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    files = dict.fromkeys(row["file"] for row in rows)
    return {file: [row for row in rows if row["file"] == file] for file in files}


def _side_by_side(rows: list[dict[str, Any]], names: Names) -> tuple[list[str], list[list[str]]]:
    """A row for each metric, with each file's estimate beside its exact value or its interval."""
    header, columns = ["metric"], []
    for file, part in _by_file(rows).items():
        figures = {each["metric"]: each for each in map(_figures, part)}
        is_solved = all(each["exact"] or not each["estimate"] for each in figures.values())
        beside = "exact" if is_solved else "95% interval"
        header += [names.cell("file", file), beside]
        columns += [
            {name: each[key] for name, each in figures.items()} for key in ("estimate", beside)
        ]
    ordered = sorted(rows, key=lambda row: names.number_of(row["metric"]))
    metrics = dict.fromkeys(_figures(row)["metric"] for row in ordered)
    return header, [[name, *(column.get(name, "") for column in columns)] for name in metrics]


def _asked(table: PlainTable, names: Names, changing: list[str]) -> str:
    """What all the rows have in common."""
    (first,) = table.take([0]).records()
    inputs = names.given(first, [name for name in input_columns(table) if name not in changing])
    trials = " to ".join(f"{n:,}" for n in sorted({min(table["trials"]), max(table["trials"])}))
    seed = "" if "seed" in changing else f", seed {first['seed']}"
    return f"{inputs}{trials} trials{seed}. {rules_of(table)}"


def _figures(row: dict[str, Any]) -> dict[str, str]:
    unit, half = cell_text(row["unit"]), (row["ci_high"] - row["ci_low"]) / 2
    name = in_words(row["metric"])
    if unit not in ("", "chance") and f" {unit.lower()} " not in f" {name.lower()} ":
        name += f" ({unit})"
    if not math.isnan(row.get("value", math.nan)):
        name += f" = {amount(row['value'], 5)}"
    low, high = (supported(row[end], half, unit) for end in ("ci_low", "ci_high"))
    exacts = [
        value for value in (row["exact"], row.get(IF_TAKEN, math.nan)) if not math.isnan(value)
    ]
    return {
        "metric": name,
        "estimate": supported(row["estimate"], half, unit),
        "95% interval": f"{low} to {high}" if half > 0 else "",
        "exact": " or ".join(percent(v, 2) if unit == "chance" else amount(v, 5) for v in exacts),
        "5% / 50% / 95%": " / ".join(
            amount(row[p], 4) for p in ("p05", "p50", "p95") if row["p05"] < row["p95"]
        ),
    }
