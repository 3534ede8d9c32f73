"""From finished trials to the distribution of each metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sims.arrays import Floats, Ints
from sims.engine.mechanic import Process, starting_columns
from sims.engine.state import FATE, Fate, State, Watched

Values = NDArray[Any]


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
        if len(self.values) < 2:
            return float(self.values[0]) if len(self.values) else np.nan
        return float((self.values * self.weights).sum() / self.total)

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


@dataclass(frozen=True)
class Sample:
    """Sampled trials. `endless` of them can never end, and the work budget `cut` others short."""

    histograms: Mapping[str, Histogram]
    trials: int
    endless: int = 0
    cut: int = 0

    def __add__(self, other: "Sample") -> "Sample":
        merged = {name: mine + other.histograms[name] for name, mine in self.histograms.items()}
        return Sample(
            merged, self.trials + other.trials, self.endless + other.endless, self.cut + other.cut
        )


def metrics_at(process: Process, end: State) -> dict[str, ArrayLike]:
    return {**_counts(process, end), **process.results(end)}


def _counts(process: Process, end: State) -> dict[str, ArrayLike]:
    divisors = process.divisors
    return {
        **{
            name: end[name] / divisors[name] if name in divisors else end[name]
            for name in process.tallies
            if not name.startswith("#") and "." not in name
        },
        "unresolved": ~process.is_over(end) | (end[FATE] != Fate.FINISHED),
    }


def measure(
    process: Process, end: Mapping[str, Ints], watched: Watched | None = None
) -> dict[str, Values]:
    """Each metric's value for each row. Results read the columns through `watched`, if given."""
    rows, state = end[FATE].shape, State(end)
    metrics = _counts(process, state) | dict(process.results(watched or state))
    found = {name: np.asarray(value) for name, value in metrics.items()}
    return {
        name: values if values.shape == rows else np.broadcast_to(values, rows)
        for name, values in found.items()
    }


def tallies_read(process: Process) -> list[str]:
    """The tallies that the results depend on, found by watching them be read."""
    if not process.tallies:
        return []
    end = Watched(starting_columns(process, 1) | dict.fromkeys(process.tallies, np.ones(1, int)))
    process.results(end)
    return [name for name in process.tallies if name in end.read]


def sample_of(process: Process, end: Mapping[str, Ints], counts: Ints | None = None) -> Sample:
    """Finished trials, a row for each or for so many alike."""
    weights = None if counts is None else counts.astype(float)
    fates = np.bincount(end[FATE], weights, len(Fate.ALL)).astype(int).tolist()
    return Sample(
        histograms(process, end, weights), sum(fates), fates[Fate.ENDLESS], fates[Fate.CUT]
    )


def histograms(
    process: Process, end: Mapping[str, Ints], weights: Floats | None = None
) -> dict[str, Histogram]:
    return {name: Histogram.of(values, weights) for name, values in measure(process, end).items()}


def metric_names(process: Process) -> list[str]:
    return list(measure(process, starting_columns(process, 1)))
