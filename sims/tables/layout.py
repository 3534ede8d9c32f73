"""Cutting pasted text into cells, whether it came from a book, a spreadsheet or Markdown."""

import csv
import re
import unicodedata
from dataclasses import dataclass, replace

from sims.dice.grammar import plain_signs
from sims.tables.cells import LEADING_TOTALS, is_words
from sims.values import InputError

MAX_ROWS = 1_000
MAX_COLUMNS = 50
MAX_LENGTH = 500_000

_BAR = re.compile(r"(?<!\\)[|\u2502\u2503\u2551\uff5c\u00a6]")
_GAP = re.compile(r"\s{2,}|\t")
_RULE_LINE = re.compile(r"[-=_+:|,;\s\u2010-\u2015\u2212\u2500-\u257f]*|\s*```\w*\s*")
_UNSEEN = re.compile("[\u200b\u2060\ufeff\u00ad]")
_EMPHASIS = re.compile(r"(\*\*|__|[*`])(.+)\1")


@dataclass(frozen=True)
class Pasted:
    """One line, numbered within the table. One cut at spaces may have lost an empty cell."""

    number: int
    text: str
    cells: tuple[str, ...] = ()
    is_spaced: bool = False

    def mistake(self, cause: object) -> InputError:
        text = "".join(filter(str.isprintable, " ".join(self.text.split())))
        return InputError(f"line {self.number}, `{text[:80]}{'...' if text[80:] else ''}`: {cause}")


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|[\n\r\u2028\u2029\v\f]", text)


def cut(text: str) -> list[Pasted]:
    """The line of headings, and then the rows. None has more cells than there are headings."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"it is past the limit of {MAX_LENGTH:,} characters.")
    every = (Pasted(n, _UNSEEN.sub("", line)) for n, line in enumerate(split_lines(text), 1))
    lines = _without_titles([line for line in every if not _RULE_LINE.fullmatch(line.text)])
    if not lines[1:]:
        raise InputError("it needs a line of headings, such as `2d6 | Weather`, and then its rows.")
    # A table that runs over a page repeats its headings.
    lines = [lines[0], *(line for line in lines[1:] if line.text.split() != lines[0].text.split())]
    if len(lines) > MAX_ROWS + 1:
        raise lines[MAX_ROWS + 1].mistake(f"it is past the limit of {MAX_ROWS:,} rows.")
    heading, *rows = _trimmed(_separated(lines))
    if len(heading.cells) > MAX_COLUMNS:
        raise heading.mistake(f"it is past the limit of {MAX_COLUMNS} columns.")
    for row in rows:
        if len(row.cells) > len(heading.cells):
            raise row.mistake(
                f"it has {len(row.cells)} cells, but line {heading.number}, the headings, has "
                f"{len(heading.cells)}. Put "
                "a bar (|) between each cell and the next, and nowhere else. Take out any title "
                "above the headings."
            )
    return [heading, *rows]


def _without_titles(lines: list[Pasted]) -> list[Pasted]:
    """Without comments, or a title above the headings."""
    lines = [
        x for x in lines if not re.match(r"\s*#[^|\t]*$", x.text) or _GAP.search(x.text.strip())
    ]
    for separator in (_BAR, re.compile("\t")):
        is_cut = [len([*filter(str.strip, separator.split(x.text))]) > 1 for x in lines[:3]]
        if is_cut[1:] and not is_cut[0] and all(is_cut[1:]) and separator.search(lines[-1].text):
            return lines if LEADING_TOTALS.match(plain_signs(lines[1].text)) else lines[1:]
    return lines


def _separated(lines: list[Pasted]) -> list[Pasted]:
    """The line of headings shows what separates the cells."""
    heading = lines[0].text.strip()
    if _BAR.search(heading):
        is_framed = all(_BAR.match(line.text.strip()) for line in lines[:2])
        is_framed |= bool(_BAR.match(heading) and _BAR.match(heading[-1]))
        return [_with_cells(line, _between_bars(line, is_framed)) for line in lines]
    for sign in "\t;,":
        if sign in heading or (sign == "\t" and all(sign in x.text.strip() for x in lines[1:])):
            return [_with_cells(line, _delimited(line, sign)) for line in lines]
    if all(_GAP.search(line.text.strip()) for line in lines):
        spaced = [_with_cells(line, _GAP.split(line.text.strip())) for line in lines]
    else:
        headings = heading.split()
        rows = (_with_cells(line, _by_sense(line.text, len(headings))) for line in lines[1:])
        spaced = [_with_cells(lines[0], headings), *rows]
    return [replace(line, is_spaced=True) for line in spaced]


def _between_bars(line: Pasted, is_framed: bool) -> list[str]:
    cells = _BAR.split(line.text)
    if len(cells) == 1:
        raise line.mistake(
            "it has no bar (|) between its cells, as the headings have. If it carries on the row "
            "above, join it to that line."
        )
    return cells[1:] if is_framed and not cells[0].strip() else cells


def _delimited(line: Pasted, sign: str) -> list[str]:
    try:
        return next(
            csv.reader([line.text.replace("\0", "")], delimiter=sign, skipinitialspace=True)
        )
    except csv.Error:
        raise line.mistake("one of its cells is too long.") from None


def _by_sense(text: str, columns: int) -> list[str]:
    """Cells with single spaces between them. Each number is one, and so is each run of words."""
    text = re.sub(r"(?<=\d) \+ (?=\d)", "+", plain_signs(text).strip())
    first = found[0] if (found := LEADING_TOTALS.match(text)) else ""
    cells, rest = [first] if first else [], text[len(first) :].split()
    if first and columns == 2:
        return [first, " ".join(rest)]
    for before, word in zip(["0", *rest], rest, strict=False):
        if is_words(before) and is_words(word):
            cells[-1] += f" {word}"
        else:
            cells.append(word)
    return cells


def _with_cells(line: Pasted, cells: list[str]) -> Pasted:
    return replace(line, cells=tuple(map(_tidy, cells)))


def _tidy(cell: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", cell).split()).replace("\\|", "|")
    words = (
        found[2].strip()
        if (found := _EMPHASIS.fullmatch(words[:200])) and not words[200:]
        else words
    )
    return "".join(filter(str.isprintable, words))


def _trimmed(lines: list[Pasted]) -> list[Pasted]:
    """Without any column that is empty from its heading down, or empty cells at a line's end."""
    used = sorted({at for line in lines for at, cell in enumerate(line.cells) if cell})
    trimmed = []
    for line in lines:
        cells = [line.cells[at] for at in used if at < len(line.cells)]
        while cells and not cells[-1]:
            cells.pop()
        trimmed.append(replace(line, cells=tuple(cells)))
    return trimmed


def with_cells(text: str, changes: dict[tuple[int, int], str]) -> str:
    """The text with new cells, each given by its row and column. Bars stay where they were."""
    lines, pasted = split_lines(text), cut(text)
    has_bars = bool(_BAR.search(pasted[0].text))
    for row, line in enumerate(pasted, -1):
        cells = [*line.cells, *[""] * (len(pasted[0].cells) - len(line.cells))]
        new = [changes.get((row, at), cell).replace("|", "\\|") for at, cell in enumerate(cells)]
        if not has_bars:
            lines[line.number - 1] = " | ".join(new)
        elif any((row, at) in changes for at in range(len(cells))):
            lines[line.number - 1] = _lined_up(new, pasted[0])
    repeated = [] if has_bars else pasted[0].text.split()
    return "\n".join(x for x in lines if not repeated or _UNSEEN.sub("", x).split() != repeated)


def _lined_up(cells: list[str], heading: Pasted) -> str:
    """A row with its bars under those of the headings."""
    slots, waiting = _BAR.split(heading.text), iter(cells)
    is_corner = not heading.cells[0]
    corner = next(at for at, slot in enumerate(slots) if slot.strip()) - 1 if is_corner else None
    for at, slot in enumerate(slots):
        if _tidy(slot) or at == corner:
            indent = slot[: len(slot) - len(slot.lstrip())] if slot.strip() else " " * bool(at)
            slots[at] = f"{indent}{next(waiting)} ".ljust(len(slot))
    return "|".join(slots).rstrip()
