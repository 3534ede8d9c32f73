"""Drawing one of a state's transitions in constant time, by Walker's alias method (1977).

A state with n transitions has n columns of equal height. Each column is its own transition's up to
a threshold, and one other's above that: its alias. A draw is one point in those columns.
"""

import numpy as np

from sims.arrays import Floats, Ints

_BITS = 36
_HEIGHT = 1 << _BITS


class AliasTable:
    """For states with `counts` of transitions each, which are drawn in proportion to `weights`."""

    def __init__(self, counts: Ints, weights: Floats) -> None:
        self._firsts, self._points = counts.cumsum() - counts, counts * float(_HEIGHT)
        heights = _heights(self._firsts, counts, weights)
        short, tall = (heights < _HEIGHT).nonzero()[0], (heights >= _HEIGHT).nonzero()[0]
        # Short columns are filled in turn from the tall ones. A state's gaps equal its surplus, so
        # one sweep serves every state.
        gaps = np.append(0, (_HEIGHT - heights[short]).cumsum())
        surplus = (heights[tall] - _HEIGHT).cumsum()
        self._alias, self._threshold = np.empty_like(heights), heights
        self._alias[short] = tall[surplus.searchsorted(gaps[:-1], "right")]
        # A tall column that gave more than its surplus is filled from the next.
        self._alias[tall] = np.roll(tall, -1)
        self._threshold[tall] = _HEIGHT - (gaps[gaps.searchsorted(surplus)] - surplus)

    def draw(self, states: Ints, generator: np.random.Generator) -> Ints:
        """The number of a transition, for a trial in each of these states."""
        point = (generator.random(len(states)) * self._points[states]).astype(np.int64)
        column = self._firsts[states] + (point >> _BITS)
        is_own = (point & (_HEIGHT - 1)) < self._threshold[column]
        drawn: Ints = np.where(is_own, column, self._alias[column])
        return drawn


def _heights(firsts: Ints, counts: Ints, weights: Floats) -> Ints:
    """Whole numbers that exactly fill each state's columns. The tallest takes up the rounding."""
    totals = np.add.reduceat(weights, firsts).repeat(counts)
    shares = weights / np.where(totals > 0, totals, 1)
    heights = np.round(shares * (counts * _HEIGHT).repeat(counts)).astype(np.int64)
    tied = np.flatnonzero(heights == np.maximum.reduceat(heights, firsts).repeat(counts))
    heights[tied[tied.searchsorted(firsts)]] += counts * _HEIGHT - np.add.reduceat(heights, firsts)
    return heights
