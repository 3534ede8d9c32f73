"""A study is declared once. Its command, function, sheet columns and widgets all come from this."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from sims import values
from sims.config import readers
from sims.values import InputError

if TYPE_CHECKING:
    from sims import Rules
    from sims.program.process import Process

Inputs = dict[str, Any]

# The options of every study, and the columns of its table.
TAKEN_NAMES = (
    *("rules", "set", "vary", "scenarios", "distribution", "trials", "precision", "seed"),
    *("workers", "executor", "study", "value", "metric", "unit", "estimate", "ci_low", "ci_high"),
    *("exact", "p05", "p50", "p95", "note"),
)
_function_named = cache(resolve_name)


@dataclass(frozen=True)
class Input:
    """Something that a study can be asked about.

    It is a switch if its default is True or False, a name if it has `options` (a list, or a
    function of the rules), and otherwise a number from `low` to `high`. A default of None means
    that it may be left out; `unset` says what that does. `usual` is the span of its slider.
    `words` are values of its own that would otherwise leave it out, such as "never".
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
    words: tuple[str, ...] = ()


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
    """An input that also takes dice, which are rolled each time that it is used."""


@dataclass(frozen=True)
class TextInput(Input):
    """An input with a notation of its own, which `parse` checks and tidies."""

    parse: Callable[[object, Rules], object] = lambda value, rules: value


@dataclass(frozen=True)
class FileInput(TextInput):
    """A path. It comes first in a command, with no flag, and its commas are not a list."""


PLAY = TextInput(
    "play",
    "How choices are made: best, random, random:NAME, always:NAME or never:NAME, with =OPTION for "
    "a `choose`. Join several with /.",
    None,
    unset="best",
    words=("never",),  # Whoever writes that wants a choice declined, which is not best play.
    parse=lambda text, rules: str(text).strip(),
)
GOAL = TextInput(
    "goal",
    "What best play wants the most of: a weighted sum of metrics.",
    None,
    unset="the rules' own",
    parse=PLAY.parse,
)


def _formulas(given: object, rules: Rules) -> str:
    """One text, from a text, a list of them, or a dictionary of names and formulas."""
    if isinstance(given, Mapping):
        given = [f"{name} = {formula}" for name, formula in given.items()]
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    parts = (part.strip() for text in texts for part in re.split(r"[;\n]", str(text)))
    return "; ".join(filter(None, parts))


def _one_text(given: object, rules: Rules) -> str:
    if not isinstance(given, str):
        raise InputError(f"must be one piece of text, not {values.quoted(given)}.")
    return given.strip()


# Questions about a study's outcomes. They are not swept, so their commas are not lists.
MEASURE = TextInput(
    "measure",
    'A further metric, worked out from each trial\'s own: "long = rounds > 5". Give any number.',
    None,
    parse=_formulas,
)
GIVEN = TextInput(
    "given", 'Count only the trials in which this holds: "rounds > 3".', None, parse=_one_text
)
PACING = TextInput(
    "pacing", "A chance, to see how its odds move from round to round.", None, parse=_one_text
)
OUTCOME_OPTIONS = MEASURE, GIVEN, PACING


@dataclass(frozen=True)
class Study:
    """A question, with the inputs that it takes and the metrics that answer it.

    `mechanic` builds the mechanic from the inputs, and from the `rules` if it takes them. A
    built-in study names it as "module:function", so that listing the commands need not import
    NumPy. `resolve` fills in inputs that follow from the others or from the rules. `remarks`
    gives a note for each input that is ignored or replaced. `round` is its word for a round.
    """

    name: str
    question: str
    mechanic: str | Callable[..., Process]
    inputs: tuple[Input, ...]
    metrics: tuple[Metric, ...]
    resolve: Callable[[Rules, Inputs], Inputs] = lambda rules, inputs: {}
    remarks: Callable[[Rules, Inputs], Iterable[str]] = lambda rules, inputs: ()
    game: str = ""
    round: str = "round"

    @cached_property
    def takes_voyage(self) -> bool:
        return any(isinstance(each, FileInput) for each in self.inputs)

    @cached_property
    def outcome_options(self) -> list[TextInput]:
        """An input of its own wins over an option of the same name."""
        return [each for each in OUTCOME_OPTIONS if self.input(each.name) is each]

    def input(self, name: object) -> Input:
        """The input of this name. Beside its own, every study takes `play`, `goal` and so on."""
        known = {each.name: each for each in self.inputs}
        common = {each.name: each for each in (PLAY, GOAL, *OUTCOME_OPTIONS)}
        if not values.find(name, known) and (found := values.find(name, common)):
            return common[found]
        if not known:
            raise InputError(f"{self.name} has no inputs, so it takes no {values.quoted(name)}.")
        return known[values.choose(name, known, f"input of {self.name}")]

    def build(self, rules: Rules, inputs: Inputs) -> Process:
        if isinstance(self.mechanic, str):
            process: Process = _function_named(self.mechanic)(rules, **inputs)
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
    if declared.default is None and _leaves_out(declared, value, options or []):
        if isinstance(declared, FileInput):
            raise InputError("needs the path of a file.")
        return None
    if value is None:
        value = declared.default
    if isinstance(declared, TextInput):
        return declared.parse(value, rules)
    return _reader_of(declared, options).read(value)


def describe(declared: Input) -> str:
    """The help of an input, with what it allows and its default."""
    if isinstance(declared, FileInput):
        return declared.help
    default = declared.unset if declared.default is None else declared.default
    if isinstance(default, bool):
        default = "yes" if default else "no"
    if isinstance(declared, TextInput) or callable(declared.options):
        return f"{declared.help} [default: {default}]"
    return f"{declared.help} [{_reader_of(declared, declared.options).allowed}; default: {default}]"


def _reader_of(declared: Input, options: Iterable[str] | None) -> readers.Reader:
    if isinstance(declared, DiceInput) and options is not None:
        return readers.dice_or_one_of("roll", *options)
    if isinstance(declared, DiceInput):
        return readers.dice_or_between(int(declared.low), int(declared.high))
    if options is not None:
        return readers.one_of(declared.unit or "choice", *options)
    if is_switch(declared):
        return readers.YES_OR_NO
    if declared.fractional:
        number = readers.ranging(declared.low, declared.high, any_decimals=True)
    else:
        number = readers.between(int(declared.low), int(declared.high))
    return readers.in_percent(number) if declared.unit == "%" else number


def _leaves_out(declared: Input, value: object, options: list[str]) -> bool:
    """Whether the value is a word such as "none", and is not also a number or an option."""
    is_own_word = isinstance(value, str) and values.find(value, [declared.unset]) is not None
    is_value = values.fraction(value) is not None or values.find(value, [*options, *declared.words])
    return (values.is_unset(value) or is_own_word) and not is_value
