"""Single values as designers type them: numbers, switches and names."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

MAX_VALUE = 1_000_000_000

_MAX_LISTED = 30
_NUMBER = re.compile(r"[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,2})?|\d{1,9}/\d{1,9}")
_SWITCHES = {"yes": True, "true": True, "y": True, "on": True, "1": True}
_SWITCHES |= {"no": False, "false": False, "n": False, "off": False, "0": False}
_UNSET_WORDS = ("", "none", "never", "unlimited", "auto")
_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """Something a designer gave us cannot be used. The message says what, and what is allowed."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [f"Error: {self}"]


class Unplayable(InputError):
    """Best play is needed and cannot be had: there is no goal, no bound, or too many states."""


@contextmanager
def holding(variable: ContextVar[Any], value: object) -> Iterator[None]:
    """Give a context variable this value inside the block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


# Words the refusals raised inside its block for someone who typed a command.
on_command_line = partial(holding, _ON_COMMAND_LINE, True)


def worded(command_line: str, python: str) -> str:
    """One of two wordings of a message. Keep it out of tables, which must be the same for both."""
    return command_line if _ON_COMMAND_LINE.get() else python


def as_typed(name: str) -> str:
    """An input's name in a message: `round-limit` after a command, `round_limit` in Python."""
    return worded(name.replace("_", "-"), name)


def option(name: str) -> str:
    """An option in a piece of advice: `--vary` after a command, `vary=` in Python."""
    return worded(f"--{as_typed(name)}", f"{name}=")


def command(name: str, switch: str = "") -> str:
    """A command in a piece of advice: `helmsim rules`, or `analysis.rules()` in Python."""
    typed, called = (f" --{switch}", f"{switch}=True") if switch else ("", "")
    return worded(f"`helmsim {name}{typed}`", f"`analysis.{name}({called})`")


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
    """The option that `name` spells, or a refusal that offers one that is near."""
    options = list(options)
    if isinstance(name, str) and name in options:
        return options[options.index(name)]
    if (found := find(name, options)) is not None:
        return found
    start_alike = [option for option in options if bare(option)[:3] == bare(name)[:3]]
    closest = nearest(name, options, 0.6) or nearest(name, start_alike)
    guess = f" Did you mean '{closest}'?" if closest else ""
    shown = [*options[:_MAX_LISTED], "..."] if len(options) > _MAX_LISTED else options
    listed = "" if closest and len(options) > _MAX_LISTED else f" Choose from: {', '.join(shown)}."
    raise InputError(f"unknown {what} {quoted(name)}.{guess}{listed}")


def fraction(value: object) -> Fraction | None:
    """The exact number in `3`, `+3`, `2.5`, `1e6` or `1/3`; None for anything else."""
    if type(value) is int and abs(value) <= MAX_VALUE:
        return Fraction(value)
    if isinstance(value, float) and math.isfinite(value):
        # The last digits are the noise of sums such as 3 * 0.1, or of a third written as a float.
        simple = Fraction(value).limit_denominator(1_000)
        return simple if math.isclose(simple, value, rel_tol=1e-14) else Fraction(f"{value:.15g}")
    text = re.sub(r"^([+-])\s+", r"\1", str(value).strip().lower().replace("−", "-"))
    if not _NUMBER.fullmatch(text) or re.search(r"/0+$", text):
        return None
    return Fraction(text)


def plain(value: object) -> object:
    """A checked value as a TOML file would hold it."""
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if isinstance(value, Fraction):
        if value.denominator == 1:
            return int(value)
        return float(value) if Fraction(f"{float(value):.15g}") == value else str(value)
    return value


def number(value: object, low: float, high: float) -> Fraction:
    found = fraction(value)
    if found is None or not low <= float(found) <= high:
        raise InputError(f"must be a number from {low:,} to {high:,}, not {quoted(value)}.")
    return found


def whole(value: object, low: int, high: int) -> int:
    found = value if type(value) is int else fraction(value)
    if found is None or found.denominator != 1 or not low <= found <= high:
        raise InputError(f"must be a whole number from {low:,} to {high:,}, not {quoted(value)}.")
    return int(found)


def share(value: object) -> Fraction:
    """A chance, written as `0.25` or `25%`."""
    text = str(value).strip()
    found = fraction(text[:-1] if text.endswith("%") else value)
    if found is not None and text.endswith("%"):
        found /= 100
    if found is None or not 0 <= found <= 1:
        raise InputError(f"must be from 0 to 1 (or 0% to 100%), not {quoted(value)}.")
    return found


def is_switch_word(value: object) -> bool:
    return str(value).strip().lower() in _SWITCHES and fraction(value) is None


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _SWITCHES:
        raise InputError(f"must be yes or no, not {quoted(value)}.")
    return _SWITCHES[word]


def keyed(texts: Iterable[object], what: str, must: str) -> dict[str, object]:
    """The mapping that texts like "KEY=VALUE" spell. `must` words the refusal of another."""
    found: dict[str, object] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in str(text).partition("="))
        if not key or not equals:
            raise InputError(f"{what}: must {must}, not {quoted(text)}.")
        if key in found:
            raise InputError(f"{what}: {key} is given twice.")
        found[key] = value
    return found


def is_unset(value: object) -> bool:
    """Whether it is an empty cell, or a word such as "none" that leaves an optional value out."""
    if isinstance(value, float):
        return math.isnan(value)  # An empty cell, to pandas.
    return isinstance(value, str | None) and bare(value) in _UNSET_WORDS


@contextmanager
def about(place: object) -> Iterator[None]:
    """Put the name of a field or file in front of any refusal raised inside the block."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def titled(name: str) -> str:
    """`old_port` as Old Port. A name that its author gave capitals keeps them."""
    spaced = name.replace("_", " ")
    return spaced.title() if re.fullmatch(r"[a-z_]+", name) else spaced
