"""A study is declared once. Its command, function, sheet columns and widgets all come from this."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from sims import values
from sims.values import InputError

if TYPE_CHECKING:
    from sims import Rules
    from sims.engine.mechanic import Process

Inputs = dict[str, Any]

# The options of every study, and the columns of its table.
TAKEN_NAMES = (
    *("rules", "set", "vary", "scenarios", "distribution", "trials", "precision", "seed"),
    *("workers", "executor", "study", "value", "metric", "unit", "estimate", "ci_low", "ci_high"),
    *("exact", "p05", "p50", "p95", "note"),
)
_found = cache(resolve_name)


@dataclass(frozen=True)
class Input:
    """Something that a study can be asked about.

    It is a switch if its default is True or False, a name if it has `options` (a list, or a
    function of the rules), and otherwise a number from `low` to `high`. A default of None means
    that it may be left out; `unset` says what that does. `usual` is the span of its slider.
    """

    name: str
    help: str
    default: Any = 0
    _: KW_ONLY
    low: float = -100
    high: float = 100
    fractional: bool = False
    options: Iterable[str] | Callable[[Rules], Iterable[str]] | None = None
    unset: str = "none"
    usual: tuple[int, int] | None = None
    unit: str = ""


@dataclass(frozen=True)
class Metric:
    """Something that a study measures. With the unit "chance" it is the share of trials."""

    name: str
    help: str
    unit: str = "chance"


@dataclass(frozen=True)
class Percentile(Metric):
    """A metric that reports this quantile of its values instead of their mean."""

    share: float = 0.95


@dataclass(frozen=True)
class DiceInput(Input):
    """A whole number from `low` to `high`, or dice, which are rolled each time that it is used."""


@dataclass(frozen=True)
class RollInput(Input):
    """How a check is rolled: one of its `options`, or other dice."""


@dataclass(frozen=True)
class TextInput(Input):
    """An input with a notation of its own, which `parse` checks and tidies."""

    parse: Callable[[object, Rules], object] = lambda value, rules: value


@dataclass(frozen=True)
class FileInput(TextInput):
    """A path. It comes first in a command, with no flag, and its commas are not a list."""


PLAY = TextInput(
    "play",
    "How choices are made: best, random, always:NAME or never:NAME. Join several with /.",
    None,
    unset="best",
    parse=lambda text, rules: str(text).strip(),
)
GOAL = TextInput(
    "goal",
    "What best play wants the most of: a weighted sum of metrics.",
    None,
    unset="the rules' own",
    parse=PLAY.parse,
)


@dataclass(frozen=True)
class Study:
    """`mechanic` builds a scenario's mechanic from its inputs, and the `rules` if it takes them.

    Ours are named as "module:function", so that listing the commands need not import NumPy.
    `resolve` fills in inputs that follow from the others or from the rules, and `remarks` says
    which of them will not count as their giver may expect.
    """

    name: str
    question: str
    mechanic: str | Callable[..., Process]
    inputs: tuple[Input, ...]
    metrics: tuple[Metric, ...]
    resolve: Callable[[Rules, Inputs], Inputs] = lambda rules, inputs: {}
    remarks: Callable[[Rules, Inputs], Iterable[str]] = lambda rules, inputs: ()
    game: str = ""

    @cached_property
    def takes_voyage(self) -> bool:
        return any(isinstance(each, FileInput) for each in self.inputs)

    def input(self, name: object) -> Input:
        """One of its inputs; or `play` or `goal`, which any study has where there is a choice."""
        known = {each.name: each for each in self.inputs}
        if not values.find(name, known) and (found := values.find(name, ("play", "goal"))):
            return PLAY if found == PLAY.name else GOAL
        if not known:
            raise InputError(f"{self.name} has no inputs, so it takes no {values.quoted(name)}.")
        return known[values.choose(name, known, f"input of {self.name}")]

    def build(self, rules: Rules, inputs: Inputs) -> Process:
        if isinstance(self.mechanic, str):
            process: Process = _found(self.mechanic)(rules, **inputs)
            return process
        takes_rules = "rules" in inspect.signature(self.mechanic).parameters
        return self.mechanic(**inputs, **({"rules": rules} if takes_rules else {}))


def flag(name: str) -> str:
    return name.replace("_", "-")


def options_of(declared: Input, rules: Rules) -> list[str] | None:
    options = declared.options
    return None if options is None else list(options(rules) if callable(options) else options)


def is_switch(declared: Input) -> bool:
    return isinstance(declared.default, bool) or declared.unset == "auto"


def read(declared: Input, value: object, rules: Rules) -> Any:
    """One value of an input, checked and in the form that the mechanic takes."""
    options = options_of(declared, rules)
    if value is None and declared.default is not None:
        value = declared.default
    is_word = values.is_unset(value) or (
        isinstance(value, str) and values.bare(value) == values.bare(declared.unset)
    )
    is_value = values.fraction(value) is not None or values.find(value, options or ())
    if declared.default is None and is_word and not is_value:
        if isinstance(declared, FileInput):
            raise InputError("needs the path of a file.")
        return None
    if isinstance(declared, TextInput):
        return declared.parse(value, rules)
    if isinstance(declared, DiceInput | RollInput):
        return _read_dice(declared, value, options)
    if options is not None:
        return values.choose(value, options, declared.unit or "choice")
    if is_switch(declared):
        return values.switch(value)
    if declared.unit == "%" and isinstance(value, str):
        value = value.strip().removesuffix("%")
    if declared.fractional:
        return values.number(value, declared.low, declared.high)
    return values.whole(value, int(declared.low), int(declared.high))


def _read_dice(declared: Input, value: object, options: list[str] | None) -> int | str:
    from sims.config.schema import number_or_dice, tidy_dice

    if options is None:
        return number_or_dice(value, int(declared.low), int(declared.high))
    if re.search(r"(?i)\d|^\s*d[%f]", str(value)):
        number = values.fraction(value)
        return tidy_dice(value if number is None else values.plain(number))
    try:
        return values.choose(value, options, "roll")
    except InputError as refusal:
        raise InputError(f"{refusal} Or give dice, such as 2d10.") from None


def describe(declared: Input) -> str:
    """The help of an input, with what it allows and its default."""
    default = declared.unset if declared.default is None else declared.default
    if isinstance(declared, FileInput):
        return declared.help
    if is_switch(declared):
        allowed = "yes or no; "
        if declared.default is not None:
            default = "yes" if default else "no"
    elif isinstance(declared, TextInput) or callable(declared.options):
        allowed = ""
    elif declared.options is not None:
        ending = " or dice; " if isinstance(declared, RollInput) else "; "
        allowed = ", ".join(declared.options) + ending
    elif isinstance(declared, DiceInput):
        is_wide = declared.high >= 1_000_000
        allowed = f"{'a number' if is_wide else f'{declared.low} to {declared.high},'} or dice; "
    else:
        allowed = f"{declared.low:,} to {declared.high:,}; "
    return f"{declared.help} [{allowed}default: {default}]"
