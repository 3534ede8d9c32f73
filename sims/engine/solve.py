"""Exact answers, read from where a course ends."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sims.arrays import Floats, Ints
from sims.engine.budget import TooLarge
from sims.engine.course import Course, is_cut
from sims.engine.mechanic import Process
from sims.engine.outcomes import Histogram, Values, measure
from sims.engine.state import FATE, Fate, Watched
from sims.engine.totals import ends_with_totals


@dataclass(frozen=True)
class Solution:
    """Exact means and distributions as far as they could be had, and `why_not` the rest.

    `endings` has a metric's value at each ending, and the chances of those.
    """

    means: Mapping[str, float] = field(default_factory=dict)
    endings: Mapping[str, tuple[Values, Floats]] = field(default_factory=dict)
    endless: float = 0.0
    why_not: str = ""

    @cached_property
    def histograms(self) -> dict[str, Histogram]:
        return {name: Histogram.of(*ending) for name, ending in self.endings.items()}


class Linear:
    """Each metric at some endings: its `base` with no tallies, and its `slopes` in each tally."""

    def __init__(self, process: Process, tallies: tuple[str, ...], end: dict[str, Ints]) -> None:
        zeros = dict.fromkeys(tallies, np.zeros(len(end[FATE]), np.int64))
        self.base = measure(process, end | zeros, watched := Watched(end | zeros))
        self.read = [name for name in tallies if name in watched.read]
        self.slopes: dict[str, dict[str, Values]] = {name: {} for name in self.base}
        for tally in tallies:
            if tally in self.read and process.results_are_linear:
                moved = measure(process, end | zeros | {tally: zeros[tally] + 1})
                for name, values in moved.items():
                    slope = np.nan_to_num(np.subtract(values, self.base[name], dtype=float))
                    if slope.any():
                        self.slopes[name][tally] = slope
            elif tally in self.base:
                self.slopes[tally][tally] = np.array(1 / process.divisors.get(tally, 1))
        self.holds = process.results_are_linear or not self.read


def solve(process: Process, course: Course) -> Solution:
    if course.ends is None or is_cut(course.ends):
        return Solution(why_not=course.why_not or "some trials stray too far to be followed")
    fate = course.ends.columns[FATE]
    chance = course.ends.chance * (fate != Fate.CUT)
    linear = Linear(process, course.tallies, course.ends.columns)
    totals = dict(zip(course.tallies, course.ends.totals, strict=True))
    endless, why_not = float(chance[fate == Fate.ENDLESS].sum()), ""
    gained = {
        name: sum(float((slope * totals[tally]).sum()) for tally, slope in slopes.items())
        + (_drift(course, slopes) if endless else 0)
        for name, slopes in linear.slopes.items()
        if slopes
    }
    known = {name: base for name, base in linear.base.items() if linear.holds or name in gained}
    means = _means(known, chance, gained)
    found = {name: (base, chance) for name, base in known.items() if name not in gained}
    if not linear.holds:
        try:
            metrics, chance = _endings(process, course, linear.read)
        except TooLarge as refusal:
            why_not = str(refusal)
        else:
            metrics = {name: values for name, values in metrics.items() if name not in gained}
            means |= _means(metrics, chance, {})
            found = {name: (values, chance) for name, values in metrics.items()}
    for name in course.unknown:
        del means[name], found[name]
        why_not = "keeping track of it would take too many states"
    return Solution(means, found, endless, why_not)


def distribution(process: Process, course: Course, name: str) -> Histogram | None:
    """Of a metric that depends on tallies, which costs more than its mean."""
    if course.ends is None or is_cut(course.ends):
        return None
    linear = Linear(process, course.tallies, course.ends.columns)
    if not (tallies := list(linear.slopes.get(name, ()))):
        return None
    metrics, chance = _endings(process, course, tallies)
    return Histogram.of(metrics[name], chance)


def _endings(
    process: Process, course: Course, tallies: list[str]
) -> tuple[dict[str, Values], Floats]:
    end, chance = ends_with_totals(course, tallies)
    metrics = measure(process, dict.fromkeys(course.tallies, np.zeros_like(end[FATE])) | end)
    return metrics, chance


def _drift(course: Course, slopes: Mapping[str, Values]) -> float:
    """Where trials that never end take a mean: infinitely far either way, or nowhere."""
    lingering = np.hstack([stage.table.lingering for stage in course.stages])
    gains = sum(slope.mean() * lingering[course.tallies.index(t)] for t, slope in slopes.items())
    return (math.inf if np.any(gains > 0) else 0) - (math.inf if np.any(gains < 0) else 0)


def _means(
    metrics: Mapping[str, Values], chance: Floats, gained: Mapping[str, float]
) -> dict[str, float]:
    """Each over the endings at which it has a value."""
    values = np.array(list(metrics.values()), float).reshape(len(metrics), len(chance))
    is_lacking = np.isnan(values)
    values[is_lacking] = 0
    sums, shares = ((each * chance).sum(axis=1).tolist() for each in (values, ~is_lacking))
    means = {
        name: (total + gained.get(name, 0)) / share if share else math.nan
        for name, total, share in zip(metrics, sums, shares, strict=True)
    }
    for name, each in metrics.items():  # Weighing would blur the last digit of a constant.
        if name not in gained and each.dtype != bool and len(each) and each.min() == each.max():
            means[name] = float(each[0])
    return means
