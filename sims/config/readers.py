"""What a typed value may be. Files, commands, sheets and controls all use these readers.

A study's `Input` calls its reader. A key of a file carries one in its type, as in
`Annotated[int, between(0, 10)]`. `helmsim --help` uses them too, so heavy imports come late.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from sims import values
from sims.values import InputError


@dataclass(frozen=True)
class Reader:
    """`read` returns a value in its proper form, or refuses it. `allowed` is shown in help."""

    read: Callable[[object], Any]
    allowed: str = ""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(self.read, handler(source))


YES_OR_NO = Reader(values.switch, "yes or no")


def between(low: int, high: int) -> Reader:
    return Reader(partial(values.whole, low=low, high=high), f"{low:,} to {high:,}")


def ranging(low: float, high: float, *, any_decimals: bool = False) -> Reader:
    """A number. A rule's is kept to thousandths or a simple ratio, since states count in those."""

    def read(value: object) -> Fraction:
        exact = values.number(value, low, high)
        if exact.denominator > 1000 and not any_decimals:
            raise InputError('must have at most 3 decimal places, or be a ratio such as "1/3".')
        return exact

    return Reader(read, f"{low:,} to {high:,}")


def in_percent(number: Reader) -> Reader:
    """The same number, with or without a percent sign after it."""

    def read(value: object) -> Any:
        return number.read(value.strip().removesuffix("%") if isinstance(value, str) else value)

    return Reader(read, number.allowed)


def one_of(what: str, *options: str) -> Reader:
    return Reader(partial(values.choose, options=options, what=what), ", ".join(options))


def lines_of(what: str) -> Reader:
    def read(value: object) -> str:
        if not isinstance(value, str):
            raise InputError(f"must be the lines of the {what}, between ''' and '''.")
        return value

    return Reader(read)


def dice_or_between(low: int, high: int) -> Reader:
    """A whole number if it reads as a number, and otherwise dice in their tidy spelling."""

    def read(value: object) -> int | str:
        from sims.dice.notation import looks_like_dice

        is_double_zero = re.fullmatch(r"00+", str(value).strip())  # Which may mean 100.
        if values.fraction(value) is not None and not is_double_zero:
            return values.whole(value, low, high)
        if not (is_double_zero or looks_like_dice(str(value))):
            raise InputError(
                f"must be a whole number from {low:,} to {high:,}, or dice such as 2+1d4, "
                f"not {values.quoted(value)}."
            )
        dice = tidy_dice(value)
        is_number = dice.lstrip("-").isdecimal()
        return values.whole(dice, low, high) if is_number and not is_double_zero else dice

    return Reader(read, "a number or dice" if high >= 1_000_000 else f"{low} to {high}, or dice")


def dice_or_one_of(what: str, *options: str) -> Reader:
    def read(value: object) -> str:
        if re.search(r"(?i)\d|^\s*d[%f]", str(value)):
            number = values.fraction(value)
            return tidy_dice(value if number is None else values.plain(number))
        try:
            return values.choose(value, options, what)
        except InputError as refusal:
            raise InputError(f"{refusal} Or give dice, such as 2d10.") from None

    return Reader(read, f"{', '.join(options)} or dice")


def tidy_dice(value: object) -> str:
    from sims.dice.notation import tidy

    return tidy(str(value))
