"""Dice: finite distributions that remember the real dice they are made of."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Floats, Ints, merge_rows
from sims.dice.arithmetic import FUNCTIONS, Operator
from sims.dice.expression import Dice, Expression, Group, Number, Operation, has_dice, parts_of
from sims.dice.odds import (
    Odds,
    check_pool,
    check_range,
    check_work,
    group_odds,
    kept_ranks,
    negated,
    one_die,
    pool_odds,
    scores,
    sum_odds,
)
from sims.dice.pool import LIMITS, MAX_DICE, MAX_TOTAL, Pool
from sims.dice.reading import read_dice
from sims.values import MAX_VALUE, InputError, about, quoted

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
    def _value(self) -> tuple[object, ...]:
        return self.faces.tobytes(), self.chances.tobytes()

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> "Die":
        """The die for notation such as `d20`, `4d6dl1`, `(2d6+3)/2`, or a fixed number."""
        expression = read_dice(text)
        with about(quoted(text)):
            return die_of(expression)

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
    if not kept_ranks(pool.count, pool.keeping):
        return _fixed(0)
    single = Die(*one_die(pool))
    if pool.count == 1 and not pool.counting:
        return single
    return Die(*pool_odds(pool), (single,) * pool.count, partial(_pool_total, pool))


def die_of(expression: Expression) -> Die:
    """The die for dice and arithmetic that read no variable."""
    pools = pools_in(expression)
    if (
        not all(pool.count for pool in pools)
        or sum(pool.count for pool in pools) > MAX_DICE
        or sum(pool.count * pool.sides for pool in pools) > MAX_TOTAL
    ):
        raise InputError(f"it is past the limit on dice: at least 1 and {LIMITS}.")
    return _die(expression)


def pools_in(expression: Expression) -> list[Pool[int]]:
    return [part.pool.map(_amount) for part in parts_of(expression) if isinstance(part, Dice)]


def _amount(expression: Expression) -> int:
    if has_dice(expression):
        raise InputError("only a rule can roll for a number within dice, as (1d4)d6 does.")
    return int(_die(expression).faces[0])


def _die(expression: Expression) -> Die:
    match expression:
        case Number(value):
            return _fixed(value)
        case Dice(pool):
            die = pool_die(pool.map(_amount))
        case Group():
            die = _kept_die(expression)
        case Operation(Operator.ADD | Operator.SUBTRACT):
            die = _sum_die(expression)
        case Operation(operator, operands):
            first, *others = map(_die, operands)
            die = first if others else _operated(operator, first)
            for other in others:
                die = _operated(operator, die, other)
        case _:
            raise InputError(f"only a rule can work out {quoted(expression.typed)}.")
    if has_dice(expression):
        check_range(die.faces)
    elif abs(die.faces[0]) > MAX_VALUE:
        raise InputError(f"it is past the limit on values, which is ±{MAX_VALUE:,}.")
    check_work(results=len(die.faces))
    return die


def _operated(operator: Operator, *operands: Die) -> Die:
    if operator in (Operator.DIVIDE, Operator.REMAINDER) and 0 in operands[1].faces:
        raise InputError("it could divide by zero.")
    check_work(ways=math.prod(len(die.faces) for die in operands))
    # A plain number stays within the rule, so that a replay does not show it as a die.
    numbers = tuple(_number_on(die) for die in operands)
    parts = [die for die, number in zip(operands, numbers, strict=True) if number is None]
    rule = partial(_with_numbers, operator, numbers)
    return Die.combine(rule, *parts) if parts else _fixed(int(rule()))


def _number_on(die: Die) -> int | None:
    return int(die.faces[0]) if len(die.faces) == 1 and not die._parts else None


def _with_numbers(operator: Operator, numbers: tuple[int | None, ...], *rolls: Ints) -> Ints:
    """The operation on these numbers, with the rolls in place of each None."""
    waiting = iter(rolls)
    values = [next(waiting) if number is None else np.int64(number) for number in numbers]
    return np.asarray(FUNCTIONS[operator](*values), dtype=np.int64)


def _terms(expression: Expression, sign: int = 1) -> Iterator[tuple[int, Expression]]:
    match expression:
        case Operation(Operator.ADD | Operator.SUBTRACT as operator, (left, right)):
            yield from _terms(left, sign)
            yield from _terms(right, sign if operator is Operator.ADD else -sign)
        case _:
            yield sign, expression


def _sum_die(total: Expression) -> Die:
    terms = list(_terms(total))
    added = sum(sign * _amount(term) for sign, term in terms if not has_dice(term))
    signs = tuple(sign for sign, term in terms if has_dice(term))
    parts = tuple(_die(term) for _, term in terms if has_dice(term))
    if not parts:
        return _fixed(added)
    if signs == (1,) and not added:
        return parts[0]
    return summed(signs, parts, added)


def summed(signs: tuple[int, ...], parts: tuple[Die, ...], added: int = 0) -> Die:
    """The die that adds or subtracts each of the parts, as its sign is 1 or -1."""
    odds = (Odds(part.faces, part.chances) for part in parts)
    faces, chances = sum_odds(
        each if sign > 0 else negated(each) for sign, each in zip(signs, odds, strict=True)
    )
    return Die(faces + added, chances, parts, partial(_signed_sum, signs, added))


def _kept_die(group: Group) -> Die:
    keeping = [keep.map(_amount) for keep in group.keeping]
    if any(keep.amount < 0 for keep in keeping):
        raise InputError("a number of rolls to keep or drop cannot be negative.")
    entries, ranks = list(map(_die, group.entries)), kept_ranks(len(group.entries), keeping)
    faces, chances = group_odds([Odds(die.faces, die.chances) for die in entries], ranks)
    if not (parts := tuple(die for die in entries if _number_on(die) is None)):
        return _fixed(int(faces[0]))
    numbers = (ranks.start, ranks.stop, *map(_number_on, entries))
    return Die(faces, chances, parts, partial(_with_numbers, Operator.KEPT, numbers))


def _fixed(number: int) -> Die:
    return Die(np.array([number]), np.ones(1))


def _signed_sum(signs: tuple[int, ...], added: int, *rolls: Ints) -> ArrayLike:
    return sum((sign * each for sign, each in zip(signs, rolls, strict=True)), added)


def _pool_total(pool: Pool[int], *rolls: Ints) -> ArrayLike:
    ranks = kept_ranks(pool.count, pool.keeping)
    kept = np.sort(rolls, axis=0)[ranks.start : ranks.stop] if pool.keeping else rolls
    return sum(scores(pool, each) for each in kept)


def roll(die: Die, uniform: Callable[[], Floats], shown: list[int] | None = None) -> Ints:
    """Roll each real die with one call of `uniform`, noting the first trial's faces in `shown`.

    A die may give several numbers for each trial, packed as one record of bytes.
    """
    if die._rule is not None:
        parts = [roll(part, uniform, shown) for part in die._parts]
        made: Ints = np.asarray(die._rule(*parts))
        return made if made.dtype.kind == "V" else made.astype(np.int64, copy=False)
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
