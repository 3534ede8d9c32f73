"""The distribution of a metric, sampled or exact."""

from dataclasses import dataclass

import numpy as np

from sims.arrays import Floats
from sims.program.metrics import Values


@dataclass(frozen=True)
class Histogram:
    """Distinct values in order, each with a count of trials or a chance.

    Counts are floats, which hold whole numbers exactly up to 9e15. So merging never overflows, and
    gives the same bytes in any order.
    """

    values: Floats
    weights: Floats

    @staticmethod
    def of(values: Values, weights: Floats | None) -> "Histogram":
        if weights is None and values.dtype == bool:
            yes = np.count_nonzero(values)
            distinct, counts = np.arange(2), np.array([len(values) - yes, yes])
        elif values.dtype.kind in "bi" and len(values) and _is_compact(values):
            counts = np.bincount(values - int(values.min()), weights)
            distinct = np.arange(len(counts)) + int(values.min())
        elif weights is None:
            distinct, counts = np.unique(values, return_counts=True)
        else:
            distinct, which = np.unique(values, return_inverse=True)
            counts = np.bincount(which, weights, len(distinct))
        counted = ~np.isnan(distinct) & (counts > 0)
        return Histogram(distinct[counted].astype(float), counts[counted].astype(float))

    def __add__(self, other: "Histogram") -> "Histogram":
        if np.array_equal(self.values, other.values):
            return Histogram(self.values, self.weights + other.weights)
        values = np.concatenate([self.values, other.values])
        return Histogram.of(values, np.concatenate([self.weights, other.weights]))

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def mean(self) -> float:
        return mean_of(self.values, self.weights)

    def quantile(self, share: float) -> float:
        """The smallest value that at least this share of the weight does not exceed."""
        if not len(self.values):
            return np.nan
        # The slack keeps rounding from skipping a value that holds exactly that share.
        at = np.searchsorted(self.weights.cumsum(), share * self.total * (1 - 1e-13))
        return float(self.values[min(int(at), len(self.values) - 1)])


def _is_compact(values: Values) -> bool:
    """Whether counting into slots will be quicker than sorting."""
    return int(values.max()) - int(values.min()) < len(values)


def mean_of(values: Values, weights: Floats, extra: float = 0) -> float:
    """Of the values that are not NaN, with something `extra` added to their weighted sum."""
    if values.dtype.kind == "f" and (is_lacking := np.isnan(values)).any():
        values, weights = values[~is_lacking], weights[~is_lacking]
    if not (total := weights.sum()):
        return np.nan
    if not extra and values.dtype != bool and values.min() == values.max():
        return float(values[0])  # Weighing would blur the last digit of a constant.
    return float(((values * weights).sum() + extra) / total)
