"""A log of what happened at the table: one play a row, with metrics and inputs as headers."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import PLAY, Input, Metric, Percentile, TextInput, flag
from analysis.catalogue.limits import MAX_PLAYS
from analysis.catalogue.wording import joined, one_line
from analysis.inputs.sheets import (
    SUMMARIES,
    Sheet,
    SheetRow,
    numbered,
    open_sheet,
    opening_word,
    read_rows,
)
from sims import Rules
from sims.config.files import FilePath
from sims.rules import values_of
from sims.values import (
    InputError,
    about,
    bare,
    choose,
    find,
    fraction,
    is_switch_word,
    option,
    quoted,
    switch,
)

if TYPE_CHECKING:
    from pandas import DataFrame

_TICKS, _CROSSES, _LETTER_X = {*"✓✔☑☒✅√"}, {*"✗✘❌☐"}, {"x", "×"}
_UNKNOWN = ("?", "??", "n/a", "na", "#n/a", "nan", "unknown")
_SUMMARIES = (*SUMMARIES, "average", "averages", "avg", "mean", "median")
_ENDINGS = ("outcome", "result", "ending", "end", "howitended")
_WAY_TO_PLAY = re.compile(r"(?i)(best|random|always|never)\b")
_LARGEST = 10**15


@dataclass(frozen=True)
class MetricColumn(TextInput):
    """A metric, declared to the sheet's reader as an input is."""

    metric: str = ""


@dataclass(frozen=True)
class LoggedPlay:
    """The inputs of one play, and the metrics that were `seen` in it."""

    row: SheetRow
    seen: dict[str, float]

    @property
    def name(self) -> str:
        """Its row, with the first of its own cells: as a rule, the date and who played."""
        own = [one_line(cell)[:30].removesuffix(" 00:00:00") for cell in self.row.carried.values()]
        place, hint = self.row.place.rpartition(": ")[2], ", ".join(filter(None, own[:2]))
        return f"{place} ({hint})" if hint else place


@dataclass(frozen=True)
class Log:
    """`metrics` are those recorded, in the order of their columns."""

    plays: list[LoggedPlay]
    metrics: list[Metric]
    notes: list[str]


def read_log(
    log: FilePath | DataFrame,
    metrics: Sequence[Metric],
    inputs: Sequence[Input],
    given: Collection[str],
    rules: Rules,
) -> Log:
    """`given` names the inputs that the question sets for every play."""
    source = log if isinstance(log, str | os.PathLike) else "log"
    by_name, known = {each.name: each for each in metrics}, dict(_headers(metrics, inputs))
    with about(source):
        sheet = open_sheet(log, known)
        _settle_headers(sheet, known, given)
        _refuse_settings(sheet, rules)
        _keep_plays(sheet)
        notes = _spread_endings(sheet, known, [it.name for it in metrics if it.unit == "chance"])
        columns = {
            column: by_name[meant.metric]
            for column, name in enumerate(sheet.headings)
            if isinstance(meant := known.get(bare(name)), MetricColumn)
        }
        fate = "The column is not used."
        rows = read_rows(sheet, known, rules, f"{source}: row", "a metric or an input", fate)
        if not columns:
            names = ", ".join(flag(name) for name in by_name)
            raise InputError(f"no header says what happened. Give it one or more of {names}.")
        plays = {n: _play(row, known) for n, row in zip(sheet.rows, rows, strict=True)}
        recorded = {n: play for n, play in plays.items() if play.seen}
        if not recorded:
            raise InputError("has no play with a result yet. Fill in a row for each play.")
        for column, metric in columns.items():
            with about(f"the column {quoted(sheet.headings[column])}"):
                values = {play.seen.get(metric.name) for play in plays.values()} - {None}
                _check_marks(metric, _marks_in(sheet, column), is_all_yes=values == {1})
    used = [each for each in columns.values() if any(each.name in p.seen for p in plays.values())]
    if blank := [n for n in plays if n not in recorded]:
        notes.append(f"No result is recorded in {numbered(blank)}.")
    if empty := [each.name for each in columns.values() if each not in used]:
        notes.append(f"Recorded in no play: {', '.join(empty)}.")
    if rows[0].carried:
        notes.append(f"Not used, being no metric or input: {one_line(', '.join(rows[0].carried))}.")
    return Log(list(recorded.values()), used, notes)


def _headers(metrics: Sequence[Metric], inputs: Sequence[Input]) -> Iterator[tuple[str, Input]]:
    """Each spelling of a header. A written rule may have one name for an input and a metric."""
    taken = {bare(each.name) for each in inputs}
    for metric in metrics:
        name = f"seen_{metric.name}" if bare(metric.name) in taken else metric.name
        column = MetricColumn(name, metric.help, parse=partial(_value, metric), metric=metric.name)
        for spelling in name, f"{name}?", f"{name} ({metric.unit})", f"{name} (y/n)":
            yield bare(spelling), column
    for each in inputs:
        yield bare(each.name), each
        if any(bare(metric.name) == bare(each.name) for metric in metrics):
            yield bare(f"input {each.name}"), each


def _settle_headers(sheet: Sheet, known: dict[str, Input], given: Collection[str]) -> None:
    """Decide what the headers with two meanings mean."""
    present = set(map(bare, sheet.headings))
    for column, heading in enumerate(sheet.headings):
        key = bare(heading)
        if known.get(key) is PLAY and not any(map(_WAY_TO_PLAY.match, sheet.cells(column))):
            del known[key]  # It numbers the plays.
        elif f"input{key}" in known and f"seen{key}" in known and f"seen{key}" not in present:
            if f"input{key}" not in present and key not in map(bare, given):
                raise InputError(
                    f"{quoted(heading)} is both an input and a metric. Head the column "
                    f"'input {heading}' for how the play began, or 'seen {heading}' for how it "
                    "ended."
                )
            sheet.headings[column] = f"seen {heading}"


def _refuse_settings(sheet: Sheet, rules: Rules) -> None:
    for heading in sheet.headings:
        if "." in heading and find(heading, map(".".join, values_of(rules))):
            raise InputError(
                f"the header {quoted(heading)} is a setting of the rules, which all of a log's "
                f"plays share. Keep a log for each value, and give that with {option('set')}."
            )


def _spread_endings(sheet: Sheet, known: dict[str, Input], chances: list[str]) -> list[str]:
    """A column such as Outcome, whose cells name chances, becomes a column for each. Say so."""
    notes, width = [], max(map(len, [sheet.headings, *sheet.rows.values()]))
    for column, heading in enumerate(list(sheet.headings)):
        cells = ["" if _mark(cell) in _UNKNOWN else cell for cell in sheet.cells(column)]
        if bare(heading) in known or bare(heading) not in _ENDINGS or width > len(sheet.headings):
            continue
        present = {known[key] for key in map(bare, sheet.headings) if key in known}
        named = dict.fromkeys(filter(None, (find(cell, chances) for cell in cells)))
        if not (new := [name for name in named if known[bare(name)] not in present]):
            continue
        for (number, row), cell in zip(sheet.rows.items(), cells, strict=True):
            with about(f"row {number} ({heading})"):
                ending = cell and choose(cell, chances, "outcome")
            row += [""] * (len(sheet.headings) - len(row))
            row += [ending and ("yes" if ending == name else "no") for name in new]
            row[column] = ""
        sheet.headings[column] = ""
        sheet.headings.extend(new)
        notes.append(f"{heading} is read as a yes or no for {joined(new)}.")
    return notes


def _keep_plays(sheet: Sheet) -> None:
    for number, row in list(sheet.rows.items()):
        # No total says yes or no, so this is the play of someone who is called Mean.
        if opening_word(row) in _SUMMARIES and not any(map(_says_yes_or_no, row)):
            warnings.warn(f"Row {number} sums up the log, so it is left out.", stacklevel=2)
            del sheet.rows[number]
    if not sheet.rows:
        raise InputError("has no plays yet. Add a row for each play, under its header.")
    if len(sheet.rows) > MAX_PLAYS:
        raise InputError(f"has {len(sheet.rows):,} plays, past the limit of {MAX_PLAYS:,}.")


def _play(row: SheetRow, known: dict[str, Input]) -> LoggedPlay:
    metrics = {each.name: each.metric for each in known.values() if isinstance(each, MetricColumn)}
    inputs = {name: value for name, value in row.inputs.items() if name not in metrics}
    seen = {metrics[name]: value for name, value in row.inputs.items() if name in metrics}
    seen = {name: value for name, value in seen.items() if not math.isnan(value)}
    return LoggedPlay(replace(row, inputs=inputs), seen)


def _mark(cell: object) -> str:
    """Without the invisible sign that makes an emoji of a tick."""
    return str(cell).replace("\ufe0f", "").lower()


def _says_yes_or_no(cell: str) -> bool:
    return _mark(cell) in _TICKS | _LETTER_X | _CROSSES or (cell.isalpha() and is_switch_word(cell))


def _value(metric: Metric, cell: object, rules: Rules) -> float:
    text = _mark(cell)
    if text in _UNKNOWN:
        return math.nan
    if isinstance(metric, Percentile):
        raise InputError(
            f"{metric.name} is a figure about many plays, which no one play has. To see it, "
            "ask the study. To keep the column, give it another name."
        )
    if metric.unit == "chance":
        if text in _TICKS | _LETTER_X | _CROSSES:
            return float(text not in _CROSSES)
        return float(number) if (number := fraction(text)) in (0, 1) else float(switch(cell))
    unit = re.escape(metric.unit.lower().removesuffix("s"))
    number = fraction(0 if text == "none" else re.sub(rf"\s*{unit}s?$", "", text))
    if number is None or abs(number) > _LARGEST:
        raise InputError(f"must be a number, or empty if it was not recorded, not {quoted(cell)}.")
    return float(number)


def _marks_in(sheet: Sheet, column: int) -> dict[int, str]:
    """By row. Where a play leaves no other trace, an empty row may be one."""
    marks = dict(zip(sheet.rows, map(_mark, sheet.cells(column)), strict=True))
    if all(not any(row[:column] + row[column + 1 :]) for row in sheet.rows.values()):
        marks |= dict.fromkeys(sheet.empty_rows, "")
    return marks


def _check_marks(metric: Metric, cells: dict[int, str], is_all_yes: bool) -> None:
    """Refuse a column of marks that has two readings."""
    marks = set(cells.values()) - {""}
    if metric.unit != "chance" or not marks:
        return
    if marks & _LETTER_X and marks & _TICKS:
        raise InputError("has both ticks and x, and x could mean yes or no. Write yes and no.")
    if is_all_yes and (blanks := sorted(row for row, cell in cells.items() if not cell)):
        ticks = sum(cell not in ("", *_UNKNOWN) for cell in cells.values())
        plays = ticks + len(blanks)
        raise InputError(
            f"has only ticks and blanks, so it could mean {ticks:,} of {plays:,} (a blank is no) "
            f"or {ticks:,} of {ticks:,} (a blank was not recorded). For the first, write no in "
            f"{numbered(blanks)}. For the second, write ? there."
        )
