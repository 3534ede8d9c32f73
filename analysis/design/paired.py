"""Two rule sets played with the same dice, for an interval on their difference."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.running.intervals import CONFIDENCE, z_score
from sims.arrays import Floats
from sims.program.process import Process
from sims.simulate.interpreter import play_each


@dataclass(frozen=True)
class Pairs:
    """For each metric, the sums of products of 1, each side's value, and whether it counts.

    A metric may leave trials out (a voyage's days count only if it arrives), so each side's mean is
    a ratio of two sums.
    """

    products: dict[str, Floats]
    trials: int
    cut: int

    def __add__(self, other: "Pairs") -> "Pairs":
        products = {name: mine + other.products[name] for name, mine in self.products.items()}
        return Pairs(products, self.trials + other.trials, self.cut + other.cut)

    def means(self, metric: str) -> tuple[float, float]:
        _, before, in_before, after, in_after = self.products[metric][0].tolist()
        return before / (in_before or math.nan), after / (in_after or math.nan)

    def half_width(self, metric: str, weights: tuple[int, int] = (-1, 1)) -> float:
        """Of the difference between the means, or another weighted sum, by the delta method."""
        products, (before, after) = self.products[metric], self.means(metric)
        if math.isnan(before + after):
            return math.nan
        old, new = weights[0] / products[0, 2], weights[1] / products[0, 4]
        slope = np.array([0, old, -old * before, new, -new * after])
        return z_score(CONFIDENCE) * math.sqrt(max(0, np.einsum("i,ij,j", slope, products, slope)))


def play_pairs(
    before: Process | None, after: Process | None, metrics: list[str], seed: int, trials: range
) -> Pairs:
    """A side may lack a metric, or be missing altogether. Its mean is then NaN."""
    sides = [play_each(process, seed, trials) if process else {} for process in (before, after)]
    products = {}
    for metric in metrics:
        columns = [np.ones(len(trials))]
        for side in sides:
            values = side[metric].astype(float) if metric in side else np.full(len(trials), np.nan)
            columns += [np.nan_to_num(values), ~np.isnan(values)]
        stacked = np.array(columns)
        # Not `@`: BLAS adds in an order that depends on its threads, and so would the last bits.
        products[metric] = np.einsum("in,jn->ij", stacked, stacked)
    cut = sum(
        int(side["unresolved"].sum())
        for side, process in zip(sides, (before, after), strict=True)
        if process and process.limit is None
    )
    return Pairs(products, len(trials), cut)
