"""Dice: finite distributions that remember the real dice they are made of."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Floats, Ints, merge_rows
from sims.values import InputError, quoted

MAX_DICE = 100
MAX_TOTAL = 2_000

_NOTATION = re.compile(r"(\d{0,9})d(\d{1,9}|%)([+-]\d{1,9})?|(\d{1,9})")
Rule = Callable[..., ArrayLike]


@dataclass(frozen=True, eq=False)
class Die:
    """Anything rolled that gives a whole number: `Die.parse("2d10+1")`, `Die.coin(0.3)`.

    `faces` and `chances` are its distribution. A die made by `combine` also keeps its `parts`, so
    playing it rolls each real die.
    """

    faces: Ints
    chances: Floats
    _parts: tuple["Die", ...] = ()
    _rule: Rule | None = None

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> "Die":
        """The die for notation such as `d20`, `3d6`, `1d20+1`, or a fixed number."""
        match = _NOTATION.fullmatch(re.sub(r"\s*([+-])\s*", r"\1", text.strip().lower()))
        if not match:
            raise InputError(f"must be dice such as 1d20, 2d10 or 3d6+1, not {quoted(text)}.")
        if match[4]:
            count, sides, modifier = 1, 1, int(match[4]) - 1
        else:
            count, modifier = int(match[1] or 1), int(match[3] or 0)
            sides = 100 if match[2] == "%" else int(match[2])
        if count > MAX_DICE or not 1 <= count * sides <= MAX_TOTAL or abs(modifier) > MAX_TOTAL:
            raise InputError(
                f"{quoted(text)} is past the limit on dice: 1 to {MAX_DICE} dice, with dice × "
                f"sides and the modifier each at most {MAX_TOTAL:,}."
            )
        pool = Die(np.arange(1, sides + 1), np.full(sides, 1 / sides)).pool(count, np.add)
        return Die.combine(partial(np.add, modifier), pool) if modifier else pool

    @staticmethod
    def coin(chance: float) -> "Die":
        """1 with the given chance, otherwise 0."""
        if not 0 <= chance <= 1:
            raise InputError(f"a chance must be from 0 to 1, not {chance}.")
        chances = np.array([1.0 - chance, chance])
        return Die(np.flatnonzero(chances), chances[chances > 0])

    @staticmethod
    def combine(rule: Rule, *parts: "Die") -> "Die":
        """The die that rolls all the parts and gives `rule(*their results)`."""
        faces, chances = every_roll(parts)
        results = np.asarray(rule(*faces), dtype=np.int64)
        distinct, chances = merge_rows([results], chances)
        return Die(results[distinct], chances, parts, rule)

    @cached_property
    def _is_fair(self) -> bool:
        return bool((self.chances == self.chances[0]).all())

    def pool(self, count: int, rule: Rule) -> "Die":
        """`count` of this die, combined in pairs by a rule such as `np.add` or `np.maximum`."""
        if count < 1:
            raise InputError(f"a pool needs at least 1 die, not {count}.")
        if count == 1:
            return self
        half = self.pool(count // 2, rule)
        even = Die.combine(rule, half, half)
        return Die.combine(rule, even, self) if count % 2 else even


def roll(die: Die, uniform: Callable[[], Floats], shown: list[int] | None = None) -> Ints:
    """Roll each real die with one call of `uniform`, noting the first trial's faces in `shown`."""
    if die._rule is not None:
        parts = [roll(part, uniform, shown) for part in die._parts]
        return np.asarray(die._rule(*parts), dtype=np.int64)
    if len(die.faces) == 2:
        side = (uniform() >= die.chances[0]).astype(np.int64)
    elif die._is_fair:
        side = (uniform() * len(die.faces)).astype(np.int64)
    else:
        side = np.searchsorted(die.chances.cumsum()[:-1], uniform(), side="right")
    faces: Ints = die.faces.take(side)
    if shown is not None:
        shown.append(int(faces[0]))
    return faces


def count_rolls(dice: Mapping[str, Die]) -> int:
    return math.prod(len(die.faces) for die in dice.values())


def every_roll(dice: Iterable[Die]) -> tuple[list[Ints], Floats]:
    """All the ways that the dice can fall together, and the chance of each."""
    faces: list[Ints] = []
    chances: Floats = np.ones(1)
    for die in dice:
        faces = [column.repeat(len(die.faces)) for column in faces]
        faces.append(np.tile(die.faces, len(chances)))
        chances = np.outer(chances, die.chances).ravel()
    return faces, chances
