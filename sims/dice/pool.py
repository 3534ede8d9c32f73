"""Dice notation as a tree: a pool of like dice, and what is done to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from sims.values import InputError

MAX_DICE = 100
MAX_TOTAL = 2_000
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
        return "!" if self.action is Action.EXPLODE else f"{self.action}{self.match}{self.amount}"


@dataclass(frozen=True)
class Pool(Generic[Amount]):
    """`count` like dice. `each` acts on every die, then comes `keeping`, then `counting`."""

    count: Amount
    sides: Amount
    is_fate: bool = False
    each: tuple[Modifier[Amount], ...] = ()
    keeping: tuple[Modifier[Amount], ...] = ()
    counting: tuple[Modifier[Amount], ...] = ()

    def __str__(self) -> str:
        each, later = (
            "".join(map(str, some)) for some in (self.each, self.keeping + self.counting)
        )
        each = each.replace("!", "!!") if later else each
        return f"{self.count}d{'F' if self.is_fate else self.sides}{each}{later}"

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
            tuple(Modifier(one.action, change(one.amount), one.match) for one in some)
            for some in (self.each, self.keeping, self.counting)
        )
        return Pool(count, sides, self.is_fate, each, keeping, counting)


# The terms of a sum in the order written, each with its sign: 1 or -1.
Terms = tuple[tuple[int, Pool[int] | int], ...]


def check_size(pool: Pool[int]) -> None:
    """Refuse a pool that cannot be picked up, before any work is spent on it."""
    if pool.count < 0 or any(keep.amount < 0 for keep in pool.keeping):
        raise InputError(f"{pool} is impossible: a number of dice cannot be negative.")
    if pool.count and pool.sides < 1:
        raise InputError(f"{pool} is impossible: a die needs at least 1 side.")
    if pool.count > MAX_DICE or pool.count * pool.sides > MAX_TOTAL:
        raise InputError(f"{pool} is past the limit on dice: {LIMITS}.")
    if any(abs(modifier.amount) > MAX_TOTAL for modifier in pool.each):
        raise InputError(f"{pool} is past the limit on dice: no face is over {MAX_TOTAL:,}.")
