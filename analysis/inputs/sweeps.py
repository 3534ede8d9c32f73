"""Lists and ranges of values: `fast,slow`, `-2..8`, `10..90:10`."""

import math
import re
from collections.abc import Iterable, Mapping, Sized
from itertools import islice
from typing import TypeGuard

from analysis.catalogue.limits import MAX_VALUES
from sims.values import InputError, fraction, quoted

_TOO_MANY = f"is past the limit of {MAX_VALUES:,} values in a list or range."
# 1,500 by itself. A longer list has no doubt about it, and neither has 1,100 or 30,365.
_THOUSANDS = re.compile(r"(?:^|(?<=\s)|(?<=\.\.))-?[1-9],(?!100)\d{3}(?=$|,\s|\.\.|:)")


def expand(given: object) -> list[object]:
    """Each value that was asked for. Text may hold commas and ranges; so may items of a list."""
    if isinstance(given, str):
        _refuse_misread(given)
        items: Iterable[object] = _split(given)
    elif _is_several(given):
        items = islice(given, MAX_VALUES + 1)
    else:
        return [given]
    values: list[object] = []
    for item in items:
        values += _range(item.strip()) if isinstance(item, str) else [item]
        if len(values) > MAX_VALUES:
            raise InputError(_TOO_MANY)
    if not values:
        raise InputError("needs at least one value.")
    return values


def _refuse_misread(text: str) -> None:
    """Numbers as people write them. What is in brackets is for the reader of dice to judge."""
    outside = ",".join(item for item in _split(text) if not re.search(r"[\[({]", item))
    if re.search(r"\d,0\d+(?![\d.])", outside) or re.search(r"\d,000\.\.", outside):
        raise InputError(
            f"a comma separates the values of a list, so write {quoted(text)} as in 1000 or 0.05."
        )
    if found := _THOUSANDS.search(outside):
        raise InputError(
            f"{found[0]} could be one number or two. Write `{found[0].replace(',', '')}` for one, "
            f"or `{found[0].replace(',', ', ')}`, with a space, for two."
        )
    if re.search(r"(?:^|[,\s]|\.\.)00\s*(?:,|$)", outside):
        raise InputError("on percentile dice 00 is 100. Write `100` for that, or `0` for nothing.")


def _is_several(given: object) -> TypeGuard[Iterable[object]]:
    """NumPy's array of no dimensions is one value, though it passes for an iterable."""
    is_single = isinstance(given, str | bytes | Mapping) or getattr(given, "ndim", 1) == 0
    return isinstance(given, Iterable) and not is_single


def _split(text: str) -> list[str]:
    """A comma inside brackets or braces is part of one value, as in `max(1, d{0,2,4})`."""
    items, depth = [""], 0
    for piece in re.split(r"([][(){},])", text):
        depth = max(0, depth + (piece in ("[", "(", "{")) - (piece in ("]", ")", "}")))
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return items


def paths(given: object) -> list[object]:
    """One file or several. Commas and dots in a path are part of it."""
    found = list(islice(given, MAX_VALUES + 1)) if _is_several(given) else [given]
    if len(found) > MAX_VALUES:
        raise InputError(_TOO_MANY)
    return found or [None]


def likeness(value: object) -> object:
    """Something that is equal for two spellings of the same value."""
    number = fraction(value)
    return str(value).strip().lower() if number is None else number


def _range(text: str) -> list[object]:
    if ".." not in re.sub(r"[\[({].*[\])}]", "", text):  # Not the faces of d{1..66}.
        return [text] if text else []
    start, _, rest = text.partition("..")
    stop, colon, stride = rest.partition(":")
    first, last, step = fraction(start), fraction(stop), fraction(stride if colon else 1)
    if first is None or last is None or step is None or step <= 0 or "..." in text:
        raise InputError(f"a range is written like -2..8 or 10..90:10, not {quoted(text)}.")
    if last < first:
        raise InputError(f"the range {quoted(text)} runs backward. Write {stop}..{start}.")
    count = (last - first) // step + 1
    if count > MAX_VALUES:
        raise InputError(f"{quoted(text)} {_TOO_MANY}")
    return [str(first + n * step) for n in range(count)]


def check_size(axes: Iterable[Sized], limit: int, what: str) -> None:
    if (size := math.prod(map(len, axes))) > limit:
        raise InputError(f"a sweep of {size:,} {what} is past the limit of {limit:,}.")
