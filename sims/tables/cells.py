"""What one cell of a table says: a number, a range, dice or words."""

import re

from sims.dice.die import Die
from sims.dice.grammar import plain_signs
from sims.dice.notation import tidy
from sims.tables.table import Amount, Totals
from sims.values import MAX_VALUE, InputError, quoted

_NUMBER = r"[-+]?\s?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.0+)?"
_END = rf"({_NUMBER})(?:st|nd|rd|th)?"
_MORE = r"(?:or|and|&)\s*(?:more|higher|above|greater|over|up|better)"
_LESS = r"(?:or|and|&)\s*(?:less|lower|below|fewer|under|worse)"
_RANGE = rf"{_END}\s*(?:-|--\s|\.\.\.?|\u2026|~|to)\s*{_END}"
_FROM = rf"{_END}\s*(?:\+|{_MORE})|>=\s*{_END}"
_UP_TO = rf"{_END}\s*(?:-|{_LESS})|(?:<=|up to)\s*{_END}"
_PAST = rf"(>|over|above|more than|<|under|below|less than)\s*{_END}"
# Among single spaces, `3 -2` and `3 - 2` are separate cells unless words follow.
LEADING_TOTALS = re.compile(
    rf"[\s|]*(?:{_END}(?:-|\.\.|\sto\s){_END}|{_END}\s-\s{_END}(?=\s[^\W\d])|{_END}\s(?:{_MORE}|{_LESS})"
    rf"|(?:[<>]=?\s?|up to )?{_END}[-+]?)(?=[\s|]|$)",
    re.IGNORECASE,
)
_DIE = r"(?<![^\W\dx])d\s?(?:\d|%|\{|f\b)"
_DATE = re.compile(
    r"\d+[-/. ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b.*"
    r"|[a-z]{3}-\d+|\d+([-/.])\d+\2\d+",
    re.IGNORECASE,
)


def is_blank(cell: str) -> bool:
    return not plain_signs(cell).strip("- \u2015")


def is_words(cell: str) -> bool:
    """Whether it is neither blank, a whole number, nor dice. `1d6 wolves` is words."""
    text = re.sub(r"\[[^\[\]]*\]", "", plain_signs(cell)).casefold().strip()
    if is_blank(cell) or re.fullmatch(_NUMBER, text):
        return False
    is_dice = re.search(_DIE, text[:1_000]) and re.match(r"[-+({\d]|d|m(in|ax)\(", text)
    words = set(re.findall(r"[^\W\d_]+", text))
    return not is_dice or not all(
        re.fullmatch(r"(d|f|x|r|ro|cs|k|[kd][hl]|min|max){1,4}", x) for x in words
    )


def amount_in(cell: str) -> Amount:
    """The number or dice in a cell that is not words."""
    text = re.sub(r"\[[^\[\]]*\]", "", plain_signs(cell)).strip()
    if is_blank(cell):
        return 0
    if re.fullmatch(_NUMBER, text):
        return _whole(text)
    Die.parse(dice := tidy(cell))  # Refuses a spelling with two meanings.
    return dice


def totals_in(cell: str) -> Totals | None:
    """The number or range in a row's first cell, if it has one."""
    text = plain_signs(cell).casefold().strip()
    if found := re.fullmatch(rf"{_END}[.:%]?", text):
        return Totals(_top(found[1]), _top(found[1]))
    if found := re.fullmatch(rf"{_RANGE}%?", text):
        low, high = _whole(found[1]), _top(found[2])
        if low > high and not (found[2] == "0" and low < 10):
            raise InputError(f"the range {cell} runs backward. Write `{high} to {low}`.")
        return Totals(low, high if low <= high else 10)
    if found := re.fullmatch(_FROM, text):
        return Totals(low=_top(found[1] or found[2]))
    if found := re.fullmatch(_UP_TO, text):
        return Totals(high=_top(found[1] or found[2]))
    if found := re.fullmatch(_PAST, text):
        is_above = found[1] in (">", "over", "above", "more than")
        return Totals(low=_top(found[2]) + 1) if is_above else Totals(high=_top(found[2]) - 1)
    if re.fullmatch(r"\d+(\s*(,|or|&)\s*\d+)+", text):
        listed = [_top(number) for number in re.findall(r"\d+", text)]
        if listed != list(range(listed[0], listed[0] + len(listed))):
            raise InputError(f"{quoted(cell)} is not one range. Give each number a row of its own.")
        return Totals(listed[0], listed[-1])
    if _DATE.fullmatch(text):
        raise InputError(
            f"{quoted(cell)} looks like a range that a spreadsheet has turned into a date. Type "
            "the range again, as in `2 to 4`."
        )
    return None


def _top(digits: str) -> int:
    """Percentile dice show 100 as 00."""
    return 10 ** len(digits) if digits in ("00", "000") else _whole(digits)


def _whole(text: str) -> int:
    if re.search(r"(?<![\d,])[1-9]\d{0,2}\.000$", text):
        raise InputError(
            f"{text} could be {text.removesuffix('.000')} or {text.replace('.', '')}. Write the "
            "one that you mean."
        )
    digits = re.sub(r"[\s,]|\.0+$", "", text)
    if len(digits) > 30 or abs(int(digits)) > MAX_VALUE:
        raise InputError(f"{quoted(text)} is past the limit on values, which is ±{MAX_VALUE:,}.")
    return int(digits)
