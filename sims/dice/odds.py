"""The exact odds of a pool, without listing its rolls."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.dice.pool import Action, Match, Modifier, Pool, check_size
from sims.values import InputError

# An exploding die is followed until less than this is left, which no 53-bit draw can tell from 0.
_UNSEEN = 1e-17
# Counted in about tenths of a microsecond, so that every machine agrees on what is too much.
_WORK_OF_ANY_POOL, _WORK_OF_A_FACE = 25_000, 1_000
MAX_KINDS = 2_000
MAX_WORK = MAX_KINDS * _WORK_OF_ANY_POOL
TOO_MUCH = f"at most {MAX_KINDS:,} different kinds, and fewer if they keep or drop from many faces"


class Odds(NamedTuple):
    """Faces in rising order, and the chance of each."""

    faces: Ints
    chances: Floats


def matches(test: Modifier[int], faces: Ints) -> Bools:
    compare = {
        Match.EQUAL: np.equal,
        Match.AT_MOST: np.less_equal,
        Match.AT_LEAST: np.greater_equal,
    }
    met: Bools = compare[test.match](faces, test.amount)
    return met


def scores(pool: Pool[int], faces: Ints) -> Ints:
    """What each face adds to the pool's result, if it is kept."""
    return matches(pool.counting[0], faces).astype(np.int64) if pool.counting else faces


def kept_ranks(pool: Pool[int]) -> range:
    """Which of the dice count, once they are sorted from the lowest."""
    ranks = range(pool.count)
    for keep in pool.keeping:
        rest = max(len(ranks) - keep.amount, 0)
        ranks = {
            Action.KEEP_HIGHEST: ranks[rest:],
            Action.KEEP_LOWEST: ranks[: keep.amount],
            Action.DROP_HIGHEST: ranks[:rest],
            Action.DROP_LOWEST: ranks[keep.amount :],
        }[keep.action]
    return ranks


def check_pool(pool: Pool[int]) -> None:
    """Refuse a pool that is impossible, would never stop rolling, or is too large to work out."""
    check_size(pool)
    if work_of(pool) > MAX_WORK:
        raise InputError(f"{pool} is past the limit on dice: keep fewer exploding dice.")


@lru_cache(maxsize=2 * MAX_KINDS)
def work_of(pool: Pool[int]) -> int:
    """What its odds take to work out. All the dice of a rule may take `MAX_WORK`."""
    if not pool.count:
        return 0
    faces, ranks = one_die(pool).faces, kept_ranks(pool)
    if len(ranks) in (0, pool.count):
        return _WORK_OF_ANY_POOL
    rows = min(ranks.stop, pool.count - ranks.start) + 1
    columns = len(ranks) * int(np.ptp(scores(pool, faces))) + pool.count
    return _WORK_OF_ANY_POOL + len(faces) * (_WORK_OF_A_FACE + rows * columns)


@lru_cache(maxsize=64)
def one_die(pool: Pool[int]) -> Odds:
    """One of the pool's dice, after all that acts on each die."""
    faces = np.arange(1, pool.sides + 1) - 2 * pool.is_fate
    fresh = odds = Odds(faces, np.full(pool.sides, 1 / pool.sides))
    for modifier in pool.each:
        if modifier.action is Action.EXPLODE:
            odds = _exploded(pool, fresh)
        elif modifier.action is Action.FLOOR:
            odds = _gathered(np.maximum(odds.faces, modifier.amount), odds.chances)
        elif modifier.action is Action.CEILING:
            odds = _gathered(np.minimum(odds.faces, modifier.amount), odds.chances)
        else:
            odds = _rerolled(pool, modifier, odds, fresh)
    return odds


def pool_odds(pool: Pool[int]) -> Odds:
    (faces, chances), ranks = one_die(pool), kept_ranks(pool)
    if len(ranks) == pool.count:
        odds = _repeated(_gathered(scores(pool, faces), chances), pool.count, pool.explodes)
    elif ranks.stop <= pool.count - ranks.start:
        odds = _sum_of_ranks(scores(pool, faces), chances, pool.count, ranks)
    else:  # Dealing from the top reaches the last kept die sooner.
        from_top = range(pool.count - ranks.stop, pool.count - ranks.start)
        odds = _sum_of_ranks(scores(pool, faces)[::-1], chances[::-1], pool.count, from_top)
    return _trimmed(odds) if pool.explodes else odds


def sum_odds(terms: Iterable[Odds]) -> Odds:
    """The odds of a sum. The order of its terms makes no difference, even to the last bit."""
    ordered = sorted(terms, key=lambda term: (term.faces.tobytes(), term.chances.tobytes()))
    return reduce(_added, ordered)


def _gathered(faces: Ints, chances: Floats) -> Odds:
    lowest = int(faces.min())
    return _from_lowest(lowest, np.bincount(faces - lowest, chances).astype(float))


def _from_lowest(lowest: int, chances: Floats) -> Odds:
    possible = np.flatnonzero(chances)
    return Odds(possible + lowest, chances[possible])


def _added(one: Odds, other: Odds) -> Odds:
    first, second = (np.bincount(odds.faces - odds.faces[0], odds.chances) for odds in (one, other))
    return _from_lowest(one.faces[0] + other.faces[0], np.convolve(first, second).astype(float))


def _repeated(odds: Odds, count: int, has_tail: bool) -> Odds:
    if count == 1:
        return odds
    half = _repeated(odds, count // 2, has_tail)
    total = _added(_added(half, half), odds) if count % 2 else _added(half, half)
    return _trimmed(total) if has_tail else total


def _trimmed(odds: Odds) -> Odds:
    seen = odds.chances[::-1].cumsum()[::-1] >= _UNSEEN
    return Odds(odds.faces[seen], odds.chances[seen])


def _exploded(pool: Pool[int], fresh: Odds) -> Odds:
    if pool.sides == 1:
        raise InputError(f"{pool} is impossible: a die with one side would explode for ever.")
    explosions = np.arange(math.ceil(math.log(_UNSEEN, 1 / pool.sides)))
    faces = np.add.outer(explosions * fresh.faces[-1], fresh.faces[:-1])
    chances = np.float_power(pool.sides, -1 - explosions).repeat(pool.sides - 1)
    return _gathered(faces.ravel(), chances)


def _rerolled(pool: Pool[int], test: Modifier[int], odds: Odds, fresh: Odds) -> Odds:
    again = matches(test, odds.faces)
    if not again.any():
        return odds
    second = fresh.chances
    if test.action is Action.REROLL:
        second = second * ~matches(test, fresh.faces)
        if not second.any():
            raise InputError(f"{pool} is impossible: every face would be rerolled, for ever.")
        second = second / second.sum()
    return _gathered(
        np.concatenate([odds.faces, fresh.faces]),
        np.concatenate([odds.chances * ~again, second * odds.chances[again].sum()]),
    )


def _sum_of_ranks(worths: Ints, chances: Floats, count: int, ranks: range) -> Odds:
    """Deal out the faces in order, asking of each how many of the dice that are left show it.

    `totals[n, t]` is the chance that n dice are dealt and the kept ones among them make t. The
    last row stands for every n that is past the kept dice.
    """
    lowest = int(worths.min())
    width = len(ranks) * (int(worths.max()) - lowest) + 1
    dealt = np.arange(ranks.stop + 1)[:, None]
    kept = np.maximum(dealt - ranks.start, 0)
    showing = np.arange(count + 1) - dealt
    ways = np.array(
        [[math.comb(count - n, k) if k >= 0 else 0 for k in row] for n, row in enumerate(showing)],
        dtype=float,
    )
    totals = np.zeros((len(dealt), width))
    totals[0, 0] = 1
    for worth, share in zip(worths - lowest, chances / chances[::-1].cumsum()[::-1], strict=True):
        moves = ways * share ** np.maximum(showing, 0) * (1 - share) ** np.arange(count, -1, -1)
        moves = np.column_stack([moves[:, : ranks.stop], moves[:, ranks.stop :].sum(axis=1)])
        # Counted from this face's worth, a die that shows it adds nothing, so one product does.
        shift = kept * worth
        totals = moves.T @ totals[dealt, (np.arange(width) + shift) % width]
        totals = totals[dealt, (np.arange(width) - shift) % width]
    return _from_lowest(lowest * len(ranks), totals[-1])
