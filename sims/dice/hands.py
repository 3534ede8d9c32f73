"""A hand: dice that are rolled once and looked at several times, and the joint odds of the answers.

This is dynamic programming over the faces, from the highest down. Of n like dice that show no
higher face, the number that show face f is Binomial(n, p(f) / p(f or lower)). Ways that agree on
the dice left and on every statistic so far are merged, so the work follows what is asked, and not
the number of rolls.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic

import numpy as np

from sims.arrays import Floats, Ints, merge_rows, spread
from sims.dice.odds import kept_ranks, one_die
from sims.dice.pool import LIMITS, MAX_DICE, MAX_TOTAL, Amount, Modifier, Other, Pool, check_size
from sims.dice.statistics import SortedDice, Statistic, Turn, overlap
from sims.values import InputError

# Numbers held at one face, and at all of them together. The second is a few seconds' work.
_MAX_CELLS, _MAX_WORK = 12_000_000, 100_000_000


@dataclass(frozen=True)
class Handful(Generic[Amount]):
    """Dice of one or more `kinds`. `keeping` chooses among all that the kinds themselves keep."""

    kinds: tuple[Pool[Amount], ...]
    keeping: tuple[Modifier[Amount], ...] = ()

    def __str__(self) -> str:
        kinds = ", ".join(map(str, self.kinds))
        return f"{{{kinds}}}{''.join(map(str, self.keeping))}" if self.kinds[1:] else kinds

    def map(self, change: Callable[[Amount], Other]) -> "Handful[Other]":
        kinds = tuple(kind.map(change) for kind in self.kinds)
        return Handful(kinds, tuple(keep.map(change) for keep in self.keeping))

    @property
    def size(self: "Handful[int]") -> int:
        return len(self.ranks)

    @property
    def ranks(self: "Handful[int]") -> range:
        """Which are kept, from the lowest, of the dice that the kinds keep."""
        return kept_ranks(sum(len(_ranks(kind)) for kind in self.kinds), self.keeping)

    def check(self: "Handful[int]") -> None:
        for kind in self.kinds:
            check_size(kind)
            if kind.count:
                one_die(kind)
        if any(keep.amount < 0 for keep in self.keeping):
            raise InputError(f"{self} is impossible: a number of dice cannot be negative.")
        if (
            sum(kind.count for kind in self.kinds) > MAX_DICE
            or sum(kind.count * kind.sides for kind in self.kinds) > MAX_TOTAL
        ):
            raise InputError(f"{self} is past the limit on dice: {LIMITS}.")

    def shown(self: "Handful[int]", dice: Ints) -> SortedDice:
        """The kept dice, from a row for each real die in the order of the kinds."""
        parts = np.split(dice, np.cumsum([kind.count for kind in self.kinds]))
        kept = [_kept(part, _ranks(kind)) for part, kind in zip(parts, self.kinds, strict=False)]
        every = _kept(np.concatenate(kept), self.ranks) if self.kinds[1:] else kept[0]
        return SortedDice(every[::-1], self.size)


def _ranks(kind: Pool[int]) -> range:
    return kept_ranks(kind.count, kind.keeping)


def _kept(dice: Ints, ranks: range) -> Ints:
    return np.sort(dice, axis=0)[ranks.start : ranks.stop]


def joint_odds(hand: Handful[int], statistics: Sequence[Statistic]) -> tuple[Ints, Floats] | None:
    """A row of the statistics for each way that they can come out, and its chance.

    None if that is too much work.
    """
    kinds = _like_dice_together(hand.kinds)
    shares = [_shares(kind) for kind in kinds]
    left = [np.array([kind.count]) for kind in kinds]
    values, chances = [np.zeros(1, np.int64) for _ in statistics], np.ones(1)
    faces, work = sorted({face for each in shares for face in each}, reverse=True), 0
    for before, face in zip([None, *faces], faces, strict=False):
        odds = [each.get(face, 0.0) for each in shares]
        options = [n + 1 if 0 < p < 1 else np.ones_like(n) for n, p in zip(left, odds, strict=True)]
        cells = np.prod(options, axis=0, dtype=float).sum() * (len(left) + len(values) + 1)
        if cells > _MAX_CELLS or (work := work + cells) > _MAX_WORK:
            return None
        row, showing = np.arange(len(chances)), list[Ints]()
        for n, p, ways in zip(left, odds, options, strict=True):
            count, parent = spread(n[row] * (p == 1), ways[row])
            row, showing = row[parent], [*(each[parent] for each in showing), count]
            chances = chances[parent] * _binomial(p, int(n.max()))[n[row], count]
        left = [n[row] for n in left]
        above, kept = _kept_at_a_face(hand, kinds, left, showing)
        turn = Turn(face, above, kept, hand.size, before == face + 1)
        values = [each.deal(was[row], turn) for each, was in zip(statistics, values, strict=True)]
        left = [n - count for n, count in zip(left, showing, strict=True)]
        distinct, chances = merge_rows([*left, *values], chances)
        distinct, chances = distinct[chances > 0], chances[chances > 0]
        left, values = [n[distinct] for n in left], [each[distinct] for each in values]
    return np.column_stack(values), chances


def _like_dice_together(kinds: Sequence[Pool[int]]) -> list[Pool[int]]:
    """`{d6,d6,d8}` is dealt as `{2d6,d8}`."""
    plain = Counter[Pool[int]]()
    for kind in kinds:
        plain[replace(kind, count=1)] += 0 if kind.keeping else kind.count
    together = [replace(kind, count=count) for kind, count in plain.items() if count]
    return together + [kind for kind in kinds if kind.keeping and kind.count]


def _shares(kind: Pool[int]) -> dict[int, float]:
    """The chance of each face, given that the die shows none higher. The lowest has exactly 1."""
    faces, chances = one_die(kind)
    return dict(zip(faces.tolist(), (chances / chances.cumsum()).tolist(), strict=True))


def _binomial(chance: float, most: int) -> Floats:
    """The chance that k of n dice show a face, at [n, k]."""
    n, k = np.ogrid[: most + 1, : most + 1]
    odds: Floats = _choices()[n, k] * chance**k * (1 - chance) ** np.maximum(n - k, 0)
    return odds


@cache
def _choices() -> Floats:
    counts = range(MAX_DICE + 1)
    return np.array([[math.comb(n, k) for k in counts] for n in counts], float)


def _kept_at_a_face(
    hand: Handful[int], kinds: Sequence[Pool[int]], left: Sequence[Ints], showing: Sequence[Ints]
) -> tuple[Any, Any]:
    """How many of the kept dice show a higher face, and how many this one."""
    lower: Any = 0
    here: Any = 0
    for kind, n, count in zip(kinds, left, showing, strict=True):
        ranks = _ranks(kind)
        lower += overlap(0, n - count, ranks.start, ranks.stop)
        here += overlap(n - count, count, ranks.start, ranks.stop)
    start, stop = hand.ranks.start, hand.ranks.stop
    return hand.size - overlap(0, lower + here, start, stop), overlap(lower, here, start, stop)
