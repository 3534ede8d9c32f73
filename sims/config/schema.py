"""The field types of rules, voyages and targets, and plain messages for what they refuse."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from sims import values
from sims.config.readers import YES_OR_NO, Reader, between, dice_or_between, ranging, tidy_dice
from sims.values import InputError


def listed(value: object) -> object:
    """Accept `"close, near"` and `"close"` where a list is due."""
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _text(value: object) -> str:
    if isinstance(value, list | dict) or not 0 < len(text := " ".join(str(value).split())) <= 200:
        raise InputError(f"must be text of 1 to 200 characters, not {values.quoted(value)}.")
    return "".join(letter for letter in text if letter.isprintable() or letter == "\u200d")


Bonus = Annotated[int, between(-100, 100)]
DiceBonus = Annotated[int | str, dice_or_between(-100, 100)]
Count = Annotated[int, between(0, 1_000)]
Crowns = Annotated[Fraction, ranging(0, 1_000_000)]
DC = Annotated[int, between(-100, 1_000)]
Dice = Annotated[str, Reader(tidy_dice)]
Share = Annotated[Fraction, Reader(values.share)]
Switch = Annotated[bool, YES_OR_NO]
Text = Annotated[str, Reader(_text)]
Names = Annotated[tuple[Text, ...], Reader(listed)]


class Section(BaseModel):
    """A table of a TOML file. Case, spaces and hyphens in its keys do not matter."""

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


# By the type of pydantic's error, whose context fills the braces.
_CAUSES = {
    "value_error": "{error}",
    "missing": "is missing.",
    "model_type": "must be a table of keys, under a [heading].",
    "dict_type": "must be a table of keys and values.",
    "tuple_type": "must be a list: [a, b], or one [[heading]] for each entry.",
    "too_long": "is past the limit of {max_length:,} entries.",
    "too_short": "needs at least {min_length}.",
}


def _message(fault: ErrorDetails) -> str:
    place = "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in fault["loc"])
    cause = _CAUSES.get(fault["type"], "{msg}.").format(msg=fault["msg"], **fault.get("ctx", {}))
    return f"{place.lstrip('.')}: {cause}" if place else cause
