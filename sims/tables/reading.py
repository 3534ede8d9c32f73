"""From pasted text to a table. A slip is refused by its line."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from sims.dice.die import Die
from sims.dice.grammar import plain_signs
from sims.dice.notation import tidy
from sims.tables.cells import LEADING_TOTALS, amount_in, is_blank, is_words, totals_in
from sims.tables.layout import Pasted, cut
from sims.tables.table import COUNT, Row, Table, TableKind, Totals, rule_name
from sims.values import InputError, quoted

MAX_CARDS = 1_000
MAX_CELLS = 20_000
MAX_DIFFERENT_DICE = 200

_Read = TypeVar("_Read")
_WORDS_BESIDE_DICE = re.compile(r"\b(rolls?|die|dice|result|total|on|of)\b|:", re.IGNORECASE)


@lru_cache(maxsize=256)
def read_table(text: str) -> Table:
    """It has no name yet."""
    heading, *lines = cut(text)
    kind, dice = _kind(heading)
    _check_headings(heading, len(lines))
    width = len(heading.cells)
    wordy = [at for at in range(1, width) if _has_words(heading, lines, at)]
    # A column such as 10%, 25% is only notes, so the names come from a later one.
    wordy.sort(key=lambda at: not any(re.search(r"[^\W\d]", _cell(x, at)) for x in lines))
    numeric = [at for at in range(1, width) if at not in wordy]
    _check_cells(lines, width, numeric)
    is_named = kind is TableKind.LOOKUP and _is_keyed_by_name(heading, lines)
    title = 0 if is_named else next(iter(wordy), None)
    rows = tuple(_row(line, kind, title, numeric) for line in lines)
    if kind is TableKind.DECK:
        check_cards(sum(row.count for row in rows))
    elif is_named:
        _check_names(lines, rows)
    else:
        _check_ranges(heading, lines, rows, dice)
    headings, notes = (tuple(heading.cells[at] for at in each) for each in (numeric, wordy))
    return Table("", kind, headings, rows, dice, notes, _totals_of(heading, numeric), (*numeric,))


def check_cards(cards: int) -> None:
    if not 1 <= cards <= MAX_CARDS:
        raise InputError(f"its counts add up to {cards:,}, and must come to 1 to {MAX_CARDS:,}.")


def _cell(line: Pasted, at: int) -> str:
    return line.cells[at] if at < len(line.cells) else ""


def _read(line: Pasted, reader: Callable[[str], _Read], cell: str) -> _Read:
    try:
        return reader(cell)
    except InputError as cause:
        raise line.mistake(cause) from None


def _kind(heading: Pasted) -> tuple[TableKind, str]:
    first = plain_signs(_cell(heading, 0))
    if rule_name(first) == COUNT:
        return TableKind.DECK, ""
    if LEADING_TOTALS.fullmatch(first):
        raise heading.mistake(
            "the first line must be the headings. Add one above it, such as `1d6 | Result`."
        )
    dice = _WORDS_BESIDE_DICE.sub("", first).strip()
    if is_words(dice) or not re.search("(?i)d", dice):
        return TableKind.LOOKUP, ""
    dice = re.sub(r"^\(([^()]*)\)$", r"\1", dice)
    return TableKind.ROLLED, _read(heading, tidy, re.sub(r"(?i)d00\b", "d100", dice))


def _check_headings(heading: Pasted, rows: int) -> None:
    if len(heading.cells) < 2:
        raise heading.mistake("a table needs two columns or more, with a bar (|) between them.")
    if not rows:
        raise heading.mistake("there are no rows under these headings.")
    if rows * len(heading.cells) > MAX_CELLS:
        raise InputError(f"it is past the limit of {MAX_CELLS:,} cells.")
    seen = set()
    for at, cell in enumerate(heading.cells):
        if at and not cell:
            raise heading.mistake(f"column {at + 1} has cells but no heading. Give it one.")
        if (
            name := cell if LEADING_TOTALS.fullmatch(plain_signs(cell)) else rule_name(cell) or cell
        ) in seen:
            raise heading.mistake(
                f"two columns are called {quoted(cell)}. Rename one. If the table is printed in "
                "two halves, put the second under the first."
            )
        seen.add(name)


def _has_words(heading: Pasted, lines: Sequence[Pasted], at: int) -> bool:
    filled = [line for line in lines if not is_blank(_cell(line, at))]
    words = [line for line in filled if is_words(line.cells[at])]
    if 0 < len(words) < len(filled):
        wordy = {line.number for line in words}
        numbers = [line for line in filled if line.number not in wordy]
        odd, usual = (words, numbers) if len(words) <= len(numbers) else (numbers, words)
        mend = _mend(words[0].cells[at]) if odd is words else "Write it in words."
        raise odd[0].mistake(
            f"the column {quoted(heading.cells[at])} mixes numbers and words: it has "
            f"{quoted(odd[0].cells[at])} here, and {quoted(usual[0].cells[at])} on line "
            f"{usual[0].number}. {mend}"
        )
    return bool(words)


def _mend(cell: str) -> str:
    text = plain_signs(cell)
    if found := re.fullmatch(r"(\d+)\s*(?:-|to)\s*(\d+)", text):
        return f"For any of those numbers, write `d{{{found[1]}..{found[2]}}}`."
    if re.fullmatch(r"[-+]?\d*[.,/]\d+", text):
        return "Numbers are whole, so count in a smaller unit."
    return (
        "Write a whole number, dice or a dash, and keep any words in a column of their own. If "
        "these are the rows' names, spell them all in words, as in Two and Jack."
    )


def _check_cells(lines: Sequence[Pasted], width: int, numeric: Sequence[int]) -> None:
    dice = set()
    for line in lines:
        if line.is_spaced and len(line.cells) <= max([1, *numeric]):
            raise line.mistake(
                f"with only spaces between its cells, it is not clear how they go under the "
                f"{width} headings. Put a bar (|) between the cells on every line."
            )
        dice |= {cell for at in numeric if "d" in (cell := _cell(line, at).casefold())}
        if len(dice) > MAX_DIFFERENT_DICE:
            raise line.mistake(f"it is past the limit of {MAX_DIFFERENT_DICE} different dice.")


def _is_keyed_by_name(heading: Pasted, lines: Sequence[Pasted]) -> bool:
    names = [line for line in lines if _read(line, totals_in, _cell(line, 0)) is None]
    if len(lines) / 2 < len(names) < len(lines):
        named = {line.number for line in names}
        raise next(line for line in lines if line.number not in named).mistake(
            f"the first column mixes numbers and words: line {names[0].number} has "
            f"{quoted(_cell(names[0], 0))}. Write this one in words too."
        )
    return len(names) == len(lines)


def _row(line: Pasted, kind: TableKind, title: int | None, numeric: Sequence[int]) -> Row:
    key = _cell(line, 0)
    name = "" if title is None or is_blank(_cell(line, title)) else _cell(line, title)
    cells = tuple(_read(line, amount_in, _cell(line, at)) for at in numeric)
    if kind is TableKind.DECK:
        if not (count := re.fullmatch(r"[x×]?\s?(\d{1,9})(?:\.0+|\s?[x×])?", key.casefold())):
            raise line.mistake(f"its Count must be a whole number, 0 or more, not {quoted(key)}.")
        return Row(key, name, cells, count=int(count[1]))
    if title == 0:
        return Row(key, name, cells)
    if (totals := _read(line, totals_in, key)) is None:
        raise line.mistake(
            f"its first cell must be a number or a range, such as `7`, `2-4`, `12+` or "
            f"`3 or less`, not {quoted(key)}. If it carries on the row above, join it to that line."
        )
    return Row(key, name, cells, totals)


def _check_names(lines: Sequence[Pasted], rows: Sequence[Row]) -> None:
    firsts: dict[str, Pasted] = {}
    for line, row in zip(lines, rows, strict=True):
        if not row.name:
            raise line.mistake("its first cell must be the row's name.")
        if (first := firsts.setdefault(row.name, line)) is not line:
            raise line.mistake(
                f"line {first.number} is also called {quoted(row.title)}. Rename one. For a deck, "
                "make the first column its Count."
            )


def _check_ranges(heading: Pasted, lines: Sequence[Pasted], rows: Sequence[Row], dice: str) -> None:
    ranges = sorted(
        (row.totals, line.number, line) for row, line in zip(rows, lines, strict=True) if row.totals
    )
    for (lower, _, one), (upper, _, other) in pairwise(ranges):
        if upper.low <= lower.high:
            first, second = (one, other) if one.number < other.number else (other, one)
            shared = min(upper.low, min(upper.high, lower.high), key=abs)
            hint = "" if dice else " For a deck, make the first heading Count."
            raise second.mistake(f"it overlaps line {first.number}: both have {shared}.{hint}")
    if not dice:
        return
    faces = _read(heading, Die.parse, dice).faces
    lows, highs = np.array([totals for totals, *_ in ranges]).T
    below = lows.searchsorted(faces, "right") - 1
    if (is_lacking := (below < 0) | (faces > highs[below])).any():
        total, line = faces[is_lacking][0], ranges[min(below[is_lacking][0] + 1, len(rows) - 1)][2]
        raise line.mistake(
            f"{heading.cells[0]} can give {total}, which has no row. {_gap_advice(dice, lows[0])}"
        )


def _gap_advice(dice: str, lowest: int) -> str:
    if re.fullmatch(r"1?d([2-9])\1", dice) and lowest == 11:
        die = f"1d{dice[-1]}"
        return f"For one die as tens and one as units, make the heading `{die}*10+{die}`."
    if lowest == 0 and (found := re.fullmatch(r"1?d(10+)", dice)):
        return f"For a die that counts from 0, make the heading `1d{found[1]}-1`."
    return "Add a row for it, or widen a range."


def _totals_of(heading: Pasted, numeric: Sequence[int]) -> tuple[Totals, ...]:
    """The headings as numbers or ranges, if they all are."""
    cells = [heading.cells[at] for at in numeric]
    if not all(LEADING_TOTALS.match(plain_signs(cell)) for cell in cells):
        return ()
    totals = tuple(filter(None, (_read(heading, totals_in, cell) for cell in cells)))
    if any(upper.low <= lower.high for lower, upper in pairwise(sorted(totals))):
        raise heading.mistake("two of its ranges overlap.")
    return totals if len(totals) == len(cells) else ()
