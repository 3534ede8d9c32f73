"""The distribution of a metric's total over independent plays.

That is the convolution of their distributions. Equal plays are convolved by repeated squaring, on
the lattice that holds all their values. Where that lattice is too long, totals are sampled.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from sims.arrays import Floats
from sims.solve.histogram import Histogram

TAIL, POWER = 0.005, 0.8
_MAX_LATTICE, _MAX_DIRECT = 2**21, 10**8
_MAX_DENOMINATOR = 10_000
_NOISE, _TOO_SMALL = 1e-15, 1e-100
_MAX_DRAWS, _FEWEST_TOTALS, _MOST_TOTALS = 10**8, 20_000, 200_000
# One play's distribution, and how many plays have it.
Plays = Sequence[tuple[Histogram, int]]


@dataclass(frozen=True)
class Total:
    """The chance of each total. `draws` is 0 if it was convolved, and not sampled."""

    odds: Histogram
    plays: int
    draws: int = 0

    @property
    def low(self) -> float:
        return self.odds.quantile(TAIL)

    @property
    def high(self) -> float:
        return self.odds.quantile(1 - TAIL)

    def p_value(self, seen: float) -> float:
        """Twice the smaller tail. Among sampled totals, the one seen counts as one more."""
        values, chances = self.odds.values, self.odds.weights / self.odds.total
        slack = 1e-8 * self.plays + 1e-13 * abs(seen)
        tail = min(chances[values <= seen + slack].sum(), chances[values >= seen - slack].sum())
        if self.draws:
            tail = (tail * self.draws + 1) / (self.draws + 1)
        return min(2 * float(tail), 1.0)

    def detectable(self, side: int, is_chance: bool) -> float:
        """How far up (1) or down (-1) the true total must be to pass `high` or `low` with POWER.

        The answer is that total's mean, or NaN if no total passes. A chance is moved by changing
        the odds of every play by one factor (exponential tilting), and an average by adding one
        amount to every play.
        """
        values, chances = self.odds.values, self.odds.weights
        bound = self.high if side > 0 else self.low
        if not (passes := side * (values - bound) > 0).any():
            return math.nan
        if not is_chance:
            return self.odds.mean + bound - self.odds.quantile(0.5 - side * (POWER - 0.5))
        least, most = 0.0, 300.0
        for _ in range(50):
            logs = np.log(chances) + side * (tilt := (least + most) / 2) * values
            tilted = np.exp(logs - logs.max())
            is_enough = tilted[passes].sum() >= POWER * tilted.sum()
            least, most = (least, tilt) if is_enough else (tilt, most)
        return Histogram(values, tilted).mean


def total_of(plays: Plays, seed: int) -> Total:
    count = sum(times for _, times in plays)
    try:
        return Total(_convolved(plays), count)
    except OverflowError:
        draws = int(np.clip(_MAX_DRAWS // count, _FEWEST_TOTALS, _MOST_TOTALS))
        generator, totals = np.random.default_rng(seed), np.zeros(draws)
        for each, times in plays:
            edges = each.weights.cumsum()[:-1] / each.total
            for _ in range(times):
                totals += each.values[edges.searchsorted(generator.random(draws), "right")]
        return Total(Histogram.of(totals, None), count, draws)


def _convolved(plays: Plays) -> Histogram:
    step = _step(np.unique(np.concatenate([each.values - each.values[0] for each, _ in plays])))
    total, least = (0, np.ones(1)), 0.0
    for each, times in plays:
        places = np.rint((each.values - each.values[0]) / step).astype(np.int64)
        _check_length(int(places[-1]))
        power = 0, np.bincount(places, each.weights) / each.total
        least += times * each.values[0]
        while times:
            times, is_odd = divmod(times, 2)
            total = _sum(total, power) if is_odd else total
            power = _sum(power, power) if times else power
    first, chances = total
    (places,) = chances.nonzero()
    return Histogram(least + (first + places) * step, chances[places])


def _step(gaps: Floats) -> float:
    """The largest number that divides them all."""
    parts = np.unique((gaps % 1).round(9))
    scale = 1
    for part in parts:
        scale = math.lcm(scale, Fraction(part).limit_denominator(_MAX_DENOMINATOR).denominator)
        _check_length(scale)
    if np.abs(parts * scale - np.rint(parts * scale)).max() > 1e-8 * scale:
        raise OverflowError
    return (math.gcd(*(round(gap * scale) for gap in gaps.tolist())) or scale) / scale


def _sum(one: tuple[int, Floats], other: tuple[int, Floats]) -> tuple[int, Floats]:
    """Each is its first place on the lattice, and the chances from there on."""
    (first, left), (second, right) = one, other
    _check_length(length := len(left) + len(right) - 1)
    if len(left) * len(right) <= _MAX_DIRECT:
        chances, floor = np.convolve(left, right).astype(float), _TOO_SMALL
    else:
        size = 1 << length.bit_length()
        chances = np.fft.irfft(np.fft.rfft(left, size) * np.fft.rfft(right, size), size)[:length]
        floor = _NOISE * chances.max()
    chances[chances < floor] = 0
    (kept,) = chances.nonzero()
    return first + second + int(kept[0]), chances[kept[0] : kept[-1] + 1]


def _check_length(length: int) -> None:
    if length > _MAX_LATTICE:
        raise OverflowError
