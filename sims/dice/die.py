"""Dice: finite distributions that remember the real dice they are made of."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Floats, Ints, merge_rows
from sims.dice.notation import read_dice
from sims.dice.odds import Odds, check_pool, kept_ranks, one_die, pool_odds, scores, sum_odds
from sims.dice.pool import Pool
from sims.values import InputError

Rule = Callable[..., ArrayLike]


@dataclass(frozen=True, eq=False)
class Die:
    """Anything rolled that gives a whole number: `Die.parse("2d20kh1+5")`, `Die.coin(0.3)`.

    `faces` and `chances` are its distribution, and dice with the same distribution are equal. A die
    made by `combine` also keeps its `parts`, so playing it rolls each real die.
    """

    faces: Ints
    chances: Floats
    _parts: tuple["Die", ...] = ()
    _rule: Rule | None = None

    def __post_init__(self) -> None:
        for name, kind in ("faces", np.int64), ("chances", np.float64):
            column = np.array(getattr(self, name), dtype=kind)
            column.flags.writeable = False
            object.__setattr__(self, name, column)

    def __eq__(self, other: object) -> bool:
        return self._value == other._value if isinstance(other, Die) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._value)

    @cached_property
    def _value(self) -> tuple[bytes, bytes]:
        return self.faces.tobytes(), self.chances.tobytes()

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> "Die":
        """The die for notation such as `d20`, `4d6dl1`, `1d20+1d4-1`, or a fixed number."""
        terms = read_dice(text)
        added = sum(sign * term for sign, term in terms if isinstance(term, int))
        signs = tuple(sign for sign, term in terms if isinstance(term, Pool))
        parts = tuple(pool_die(term) for _, term in terms if isinstance(term, Pool))
        if not parts:
            return _fixed(added)
        if signs == (1,) and not added:
            return parts[0]
        faces, chances = sum_odds(
            Odds(sign * part.faces[::sign], part.chances[::sign])
            for sign, part in zip(signs, parts, strict=True)
        )
        return Die(faces + added, chances, parts, partial(_signed_sum, signs, added))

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


@lru_cache(maxsize=1_024)
def pool_die(pool: Pool[int]) -> Die:
    """The die for one pool. Each of its real dice shows its face after any reroll or explosion."""
    check_pool(pool)
    if not kept_ranks(pool):
        return _fixed(0)
    single = Die(*one_die(pool))
    if pool.count == 1 and not pool.counting:
        return single
    return Die(*pool_odds(pool), (single,) * pool.count, partial(_pool_total, pool))


def _fixed(number: int) -> Die:
    return Die(np.array([number]), np.ones(1))


def _signed_sum(signs: tuple[int, ...], added: int, *rolls: Ints) -> ArrayLike:
    return sum((sign * each for sign, each in zip(signs, rolls, strict=True)), added)


def _pool_total(pool: Pool[int], *rolls: Ints) -> ArrayLike:
    ranks = kept_ranks(pool)
    kept = np.sort(rolls, axis=0)[ranks.start : ranks.stop] if pool.keeping else rolls
    return sum(scores(pool, each) for each in kept)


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
