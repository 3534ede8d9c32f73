"""Single values as designers type them: numbers, switches and names."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache

_NUMBER = re.compile(r"[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,2})?|\d{1,9}/\d{1,9}")
_SWITCHES = {"yes": True, "true": True, "y": True, "on": True, "1": True}
_SWITCHES |= {"no": False, "false": False, "n": False, "off": False, "0": False}


class InputError(ValueError):
    """Something a designer gave us cannot be used. The message says what, and what is allowed."""


def quoted(value: object) -> str:
    """A value for an error message, shortened if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def bare(name: object) -> str:
    """A name without what we ignore in names: case, spaces, hyphens and underscores."""
    return _bare(str(name))


@lru_cache(maxsize=1_024)
def _bare(text: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", text)).casefold()


def find(name: object, options: Iterable[str]) -> str | None:
    """The option that `name` spells, if any."""
    wanted = bare(name)
    return next((option for option in options if bare(option) == wanted), None)


def nearest(name: object, options: Iterable[str], likeness: float = 0.0) -> str | None:
    """The option spelled most like `name`, if one is at least that alike (0 to 1)."""
    spellings = {bare(option): option for option in options}
    close = get_close_matches(bare(name)[:100], spellings, n=1, cutoff=likeness)
    return spellings[close[0]] if close else None


def choose(name: object, options: Iterable[str], what: str) -> str:
    """The option that `name` spells, or a refusal that offers the nearest."""
    options = list(options)
    if (found := find(name, options)) is not None:
        return found
    start_alike = [option for option in options if bare(option)[:3] == bare(name)[:3]]
    closest = nearest(name, options, 0.6) or nearest(name, start_alike or options)
    listed = f" Choose from: {', '.join(options)}." if len(options) <= 20 else ""
    raise InputError(f"unknown {what} {quoted(name)}. Did you mean '{closest}'?{listed}")


def fraction(value: object) -> Fraction | None:
    """The exact number in `3`, `+3`, `2.5`, `1e6` or `1/3`; None for anything else."""
    if isinstance(value, float) and math.isfinite(value):
        return Fraction(str(value))
    text = re.sub(r"^([+-])\s+", r"\1", str(value).strip().lower().replace("−", "-"))
    if not _NUMBER.fullmatch(text) or re.search(r"/0+$", text):
        return None
    return Fraction(text)


def number(value: object, low: float, high: float) -> Fraction:
    found = fraction(value)
    if found is None or not low <= float(found) <= high:
        raise InputError(f"must be a number from {low:,} to {high:,}, not {quoted(value)}.")
    return found


def whole(value: object, low: int, high: int) -> int:
    found = fraction(value)
    if found is None or found.denominator != 1 or not low <= found <= high:
        raise InputError(f"must be a whole number from {low:,} to {high:,}, not {quoted(value)}.")
    return int(found)


def share(value: object) -> Fraction:
    """A chance, written as `0.25` or `25%`."""
    text = str(value).strip()
    found = fraction(text.removesuffix("%"))
    if found is not None and text.endswith("%"):
        found /= 100
    if found is None or not 0 <= found <= 1:
        raise InputError(f"must be from 0 to 1 (or 0% to 100%), not {quoted(value)}.")
    return found


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _SWITCHES:
        raise InputError(f"must be yes or no, not {quoted(value)}.")
    return _SWITCHES[word]


@contextmanager
def about(place: object) -> Iterator[None]:
    """Put the name of a field or file in front of any refusal raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def titled(name: str) -> str:
    """`dark_rim` as Dark Rim. A name that its author gave capitals keeps them."""
    spaced = name.replace("_", " ")
    return spaced.title() if re.fullmatch(r"[a-z_]+", name) else spaced
