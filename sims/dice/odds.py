"""The exact odds of a pool, without listing its rolls."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from sims.arrays import Floats, Ints, merge_rows
from sims.dice.pool import MAX_RESULT, MAX_ROLL, Action, Modifier, Pool, check_size
from sims.values import InputError

# An exploding die is followed until less than this is left, which no 53-bit draw can tell from 0.
_UNSEEN = 1e-17
# Counted in about tenths of a microsecond, so that every machine agrees on what is too much.
_WORK_OF_ANY_POOL, _WORK_OF_A_FACE = 25_000, 1_000
MAX_KINDS = 2_000
MAX_WORK = MAX_KINDS * _WORK_OF_ANY_POOL
TOO_MUCH = f"at most {MAX_KINDS:,} different kinds, and fewer if they keep or drop from many faces"

# Limits on arithmetic: the ways in which one operation's rolls can fall, and its distinct results.
_MAX_WAYS, _MAX_RESULTS = 2_000_000, 20_000
# One of those ways takes about as long as this many products of a convolution.
_WORK_OF_A_WAY = 100


class Odds(NamedTuple):
    """Faces in rising order, and the chance of each."""

    faces: Ints
    chances: Floats


def scores(pool: Pool[int], faces: Ints) -> Ints:
    """What each face adds to the pool's result, if it is kept."""
    return np.asarray(pool.counting[0].matches(faces), np.int64) if pool.counting else faces


def kept_ranks(count: int, keeping: Iterable[Modifier[int]]) -> range:
    """Which of the dice count, once they are sorted from the lowest."""
    ranks = range(count)
    for keep in keeping:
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
        raise InputError(f"{pool} is past the limit on dice: keep fewer dice, or smaller ones.")


@lru_cache(maxsize=2 * MAX_KINDS)
def work_of(pool: Pool[int]) -> int:
    """What its odds take to work out. All the dice of a rule may take `MAX_WORK`."""
    if not pool.count:
        return 0
    faces, ranks = one_die(pool).faces, kept_ranks(pool.count, pool.keeping)
    if len(ranks) in (0, pool.count):
        return _WORK_OF_ANY_POOL
    rows = min(ranks.stop, pool.count - ranks.start) + 1
    columns = len(ranks) * int(np.ptp(scores(pool, faces))) + pool.count
    return _WORK_OF_ANY_POOL + len(faces) * (_WORK_OF_A_FACE + rows * columns)


@lru_cache(maxsize=64)
def one_die(pool: Pool[int]) -> Odds:
    """One of the pool's dice, after all that acts on each die."""
    faces, copies = np.unique(pool.faces or np.arange(1, pool.sides + 1), return_counts=True)
    fresh = odds = Odds(faces, copies / pool.sides)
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
    (faces, chances), ranks = one_die(pool), kept_ranks(pool.count, pool.keeping)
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


def group_odds(entries: Sequence[Odds], ranks: range) -> Odds:
    """The total of these ranks among unlike rolls, counted from the lowest.

    The rolls are taken in one at a time. Each row of `held` is one way for those so far to fall,
    sorted, and without the rolls that are already too high to be kept.
    """
    if ranks.stop > len(entries) - ranks.start:  # Fewer are held when counting from the top.
        from_top = range(len(entries) - ranks.stop, len(entries) - ranks.start)
        return negated(group_odds([negated(entry) for entry in entries], from_top))
    held, chances = np.zeros((1, 0), np.int64), np.ones(1)
    for entry in entries:
        check_work(ways=max(held.size, len(held)) * len(entry.faces))
        rolls = held.repeat(len(entry.faces), axis=0), np.tile(entry.faces, len(held))
        held = np.sort(np.column_stack(rolls), axis=1)[:, : max(ranks.stop, 1)]
        distinct, chances = merge_rows(list(held.T), np.outer(chances, entry.chances).ravel())
        held = held[distinct]
    return _gathered(held[:, ranks.start : ranks.stop].sum(axis=1), chances)


def negated(odds: Odds) -> Odds:
    return Odds(-odds.faces[::-1], odds.chances[::-1])


def check_work(*, ways: int = 0, results: int = 0) -> None:
    if ways > _MAX_WAYS or results > _MAX_RESULTS:
        raise InputError(
            f"it is past the limit on dice: at most {_MAX_RESULTS:,} different results, and "
            f"{_MAX_WAYS:,} ways for the rolls of one operation to fall."
        )


def check_range(faces: Ints, most: int = MAX_RESULT) -> None:
    if np.abs(faces).max() > most:
        raise InputError(f"it is past the limit on dice: no result is beyond ±{MAX_RESULT:,}.")


def _gathered(faces: Ints, chances: Floats) -> Odds:
    check_range(faces - faces.min(), 2 * MAX_RESULT)
    lowest = int(faces.min())
    return _from_lowest(lowest, np.bincount(faces - lowest, chances).astype(float))


def _from_lowest(lowest: int, chances: Floats) -> Odds:
    possible = np.flatnonzero(chances)
    return Odds(possible + lowest, chances[possible])


def _added(one: Odds, other: Odds) -> Odds:
    ways = len(one.faces) * len(other.faces)
    dense_ways = math.prod(int(np.ptp(odds.faces)) + 1 for odds in (one, other)) // _WORK_OF_A_WAY
    check_work(ways=min(ways, dense_ways))
    if ways < dense_ways:  # The faces are far apart, as those of 1d6*1000 are.
        faces = np.add.outer(one.faces, other.faces)
        return _gathered(faces.ravel(), np.outer(one.chances, other.chances).ravel())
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
    if len(fresh.faces) == 1:
        raise InputError(f"{pool} is impossible: a die with one side would explode for ever.")
    top, again = fresh.faces[-1], fresh.chances[-1]
    explosions = np.arange(math.ceil(math.log(_UNSEEN, again)))
    if pool.count * len(explosions) * max(abs(top), len(fresh.faces)) > MAX_ROLL:
        raise InputError(f"{pool} is past the limit on dice: it could explode past {MAX_ROLL:,}.")
    faces = np.add.outer(explosions * top, fresh.faces[:-1])
    chances = np.outer(again**explosions, fresh.chances[:-1]).ravel()
    return _gathered(faces.ravel(), chances)


def _rerolled(pool: Pool[int], test: Modifier[int], odds: Odds, fresh: Odds) -> Odds:
    again = test.matches(odds.faces)
    if not again.any():
        return odds
    second = fresh.chances
    if test.action is Action.REROLL:
        second = second * ~test.matches(fresh.faces)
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
