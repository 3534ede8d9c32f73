"""Dice notation as a tree: a pool of like dice, and what is done to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any, Generic, TypeVar

from sims.values import InputError

MAX_DICE = 100
MAX_TOTAL = 2_000
# The most that dice with faces of their own may show together, and that arithmetic may give.
MAX_ROLL = MAX_DICE * MAX_TOTAL
MAX_RESULT = 1_000_000
STATUS = (-1, 0, 1)
LIMITS = f"at most {MAX_DICE} dice, with dice × sides at most {MAX_TOTAL:,}"

# A whole number, or in a rule the expression that will give one.
Amount = TypeVar("Amount")
Other = TypeVar("Other")


class Action(StrEnum):
    EXPLODE = "!"
    REROLL_ONCE = "ro"
    REROLL = "rr"
    FLOOR = "min"
    CEILING = "max"
    KEEP_HIGHEST = "kh"
    KEEP_LOWEST = "kl"
    DROP_HIGHEST = "dh"
    DROP_LOWEST = "dl"
    COUNT = "cs"


KEEPING = Action.KEEP_HIGHEST, Action.KEEP_LOWEST, Action.DROP_HIGHEST, Action.DROP_LOWEST


class Match(StrEnum):
    EQUAL = ""
    AT_MOST = "<="
    AT_LEAST = ">="


@dataclass(frozen=True)
class Modifier(Generic[Amount]):
    action: Action
    amount: Amount
    match: Match = Match.EQUAL

    def __str__(self) -> str:
        sign = self.match or ("=" if str(self.amount).isidentifier() else "")
        return "!" if self.action is Action.EXPLODE else f"{self.action}{sign}{self.amount}"

    def map(self, change: Callable[[Amount], Other]) -> "Modifier[Other]":
        return Modifier(self.action, change(self.amount), self.match)

    def matches(self, faces: Any) -> Any:
        """Whether a face meets its test, or which of an array of faces do."""
        if self.match is Match.EQUAL:
            return faces == self.amount
        return faces <= self.amount if self.match is Match.AT_MOST else faces >= self.amount


@dataclass(frozen=True)
class Pool(Generic[Amount]):
    """`count` like dice. `each` acts on every die, then comes `keeping`, then `counting`.

    `faces` are in rising order. If there are none, a die shows 1 to `sides`.
    """

    count: Amount
    sides: Amount
    faces: tuple[int, ...] = ()
    each: tuple[Modifier[Amount], ...] = ()
    keeping: tuple[Modifier[Amount], ...] = ()
    counting: tuple[Modifier[Amount], ...] = ()

    def __str__(self) -> str:
        each, later = (
            "".join(map(str, some)) for some in (self.each, self.keeping + self.counting)
        )
        each = each.replace("!", "!!") if later else each
        return f"{self.count}d{_spelled(self.faces) if self.faces else self.sides}{each}{later}"

    @property
    def explodes(self) -> bool:
        return any(modifier.action is Action.EXPLODE for modifier in self.each)

    def amounts(self) -> Iterator[Amount]:
        yield from (self.count, self.sides)
        yield from (modifier.amount for modifier in self.each + self.keeping + self.counting)

    def map(self, change: Callable[[Amount], Other]) -> "Pool[Other]":
        """The same pool with every amount changed, in the order of `amounts`."""
        count, sides = change(self.count), change(self.sides)
        each, keeping, counting = (
            tuple(one.map(change) for one in some)
            for some in (self.each, self.keeping, self.counting)
        )
        return Pool(count, sides, self.faces, each, keeping, counting)


def _spelled(faces: tuple[int, ...]) -> str:
    """With each run of four numbers or more as a range."""
    if faces == STATUS:
        return "F"
    words = []
    for _, places in groupby(enumerate(faces), lambda place: place[1] - place[0]):
        run = [str(face) for _, face in places]
        words += [f"{run[0]}..{run[-1]}"] if len(run) > 3 else run
    return f"{{{','.join(words)}}}"


def check_size(pool: Pool[int]) -> None:
    """Refuse a pool that cannot be picked up, before any work is spent on it."""
    if pool.count < 0 or any(keep.amount < 0 for keep in pool.keeping):
        raise InputError(f"{pool} is impossible: a number of dice cannot be negative.")
    if pool.count and pool.sides < 1:
        raise InputError(f"{pool} is impossible: a die needs at least 1 side.")
    if pool.count > MAX_DICE or pool.count * pool.sides > MAX_TOTAL:
        raise InputError(f"{pool} is past the limit on dice: {LIMITS}.")
    largest = max(map(abs, pool.faces), default=0)
    if pool.count * largest > MAX_ROLL:
        raise InputError(
            f"{pool} is past the limit on dice: dice × largest face at most {MAX_ROLL:,}."
        )
    if any(abs(modifier.amount) > max(MAX_TOTAL, largest) for modifier in pool.each):
        raise InputError(f"{pool} is past the limit on dice: no face is over {MAX_TOTAL:,}.")
