"""The field types of rules, voyages and targets, and plain messages for what they refuse."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from sims import values
from sims.dice.die import Die
from sims.dice.notation import tidy
from sims.values import InputError


def between(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(partial(values.whole, low=low, high=high))


def ranging(low: float, high: float) -> BeforeValidator:
    """A number with an optional fraction, kept to thousandths or a simple ratio such as 1/3."""

    def read(value: object) -> Fraction:
        exact = values.number(value, low, high)
        if exact.denominator > 1000:
            raise InputError('must have at most 3 decimal places, or be a ratio such as "1/3".')
        return exact

    return BeforeValidator(read)


def one_of(what: str, *options: str) -> BeforeValidator:
    return BeforeValidator(partial(values.choose, options=options, what=what))


def listed(value: object) -> object:
    """Accept `"close, near"` and `"close"` where a list is due."""
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def number_or_dice(value: object, low: int, high: int) -> int | str:
    """A whole number if it reads as a number, and otherwise dice in their tidy spelling."""
    if values.fraction(value) is not None:
        return values.whole(value, low, high)
    if not re.search(r"(?i)d\s*[\d%f(]|\d\s*[-+−]", str(value)):
        raise InputError(
            f"must be a whole number from {low:,} to {high:,}, or dice such as 2+1d4, "
            f"not {values.quoted(value)}."
        )
    dice = tidy_dice(value)
    return dice if "d" in dice else values.whole(int(Die.parse(dice).faces[0]), low, high)


def tidy_dice(value: object) -> str:
    return tidy(str(value))


def _text(value: object) -> str:
    if isinstance(value, list | dict) or not 0 < len(text := " ".join(str(value).split())) <= 200:
        raise InputError(f"must be text of 1 to 200 characters, not {values.quoted(value)}.")
    return "".join(letter for letter in text if letter.isprintable() or letter == "\u200d")


Bonus = Annotated[int, between(-100, 100)]
DiceBonus = Annotated[int | str, BeforeValidator(partial(number_or_dice, low=-100, high=100))]
Count = Annotated[int, between(0, 1_000)]
Crowns = Annotated[Fraction, ranging(0, 1_000_000)]
DC = Annotated[int, between(-100, 1_000)]
Dice = Annotated[str, BeforeValidator(tidy_dice)]
Share = Annotated[Fraction, BeforeValidator(values.share)]
Switch = Annotated[bool, BeforeValidator(values.switch)]
Text = Annotated[str, BeforeValidator(_text)]
Names = Annotated[tuple[Text, ...], BeforeValidator(listed)]


class Section(BaseModel):
    """A table of a TOML file. Its keys are names, so case, spaces and hyphens do not matter."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        spelled: dict[str, Any] = {}
        for key, value in given.items():
            name = key if key in cls.model_fields else cls._key(key)
            if name in spelled:
                raise InputError(f"{name} is given twice.")
            spelled[name] = value
        return spelled

    @classmethod
    def _key(cls, typed: str) -> str:
        try:
            return values.choose(typed, cls.model_fields, "key")
        except InputError as refusal:
            raise InputError(f"{refusal} A key belongs to the [heading] above it.") from None

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """Validate, or refuse with the place and cause of the first fault."""
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            raise InputError(_message(error.errors()[0])) from None


_CAUSES: dict[str, Callable[[ErrorDetails], str]] = {
    "value_error": lambda fault: str(fault["ctx"]["error"]),
    "missing": lambda fault: "is missing.",
    "model_type": lambda fault: "must be a table of keys, under a [heading].",
    "dict_type": lambda fault: "must be a table of keys and values.",
    "tuple_type": lambda fault: "must be a list: [a, b], or one [[heading]] for each entry.",
    "too_long": lambda fault: f"is past the limit of {fault['ctx']['max_length']:,} entries.",
    "too_short": lambda fault: f"needs at least {fault['ctx']['min_length']}.",
}


def _message(fault: ErrorDetails) -> str:
    place = "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in fault["loc"])
    cause = _CAUSES[fault["type"]](fault) if fault["type"] in _CAUSES else f"{fault['msg']}."
    return f"{place.lstrip('.')}: {cause}" if place else cause
