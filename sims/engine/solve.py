"""Exact answers, read from where a course ends."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sims.arrays import Floats, Ints, distinct_rows
from sims.engine.budget import TooLarge
from sims.engine.choices import GOAL, Playing
from sims.engine.course import Course, is_cut
from sims.engine.mechanic import Process
from sims.engine.outcomes import Histogram, Values, measure
from sims.engine.state import FATE, Fate, Watched
from sims.engine.totals import ends_with_totals

_NOISE, _PRECISION = 1e-14, 1e-10


@dataclass(frozen=True)
class Solution:
    """Exact means and distributions as far as they could be had, and `why_not` the rest.

    `endings` has a metric's value at each ending, and the chances of those. The `unsettled` metrics
    have no value, since trials that never end keep changing them. The `unsure` ones are left out
    because the rare trials that were not followed could change them.
    """

    means: Mapping[str, float] = field(default_factory=dict)
    endings: Mapping[str, tuple[Values, Floats]] = field(default_factory=dict)
    endless: float = 0.0
    why_not: str = ""
    unsettled: frozenset[str] = frozenset()
    unsure: frozenset[str] = frozenset()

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
    means = _without_noise(course, linear, means)
    limits = _limits(process, course) if endless else {}
    unsettled = frozenset(name for name in limits if math.isnan(limits[name]))
    if unsure := _unsure(course, linear, means):
        why_not = "trials too rare or too large to follow could change its first nine digits"
    means = {n: mean for n, mean in (means | limits).items() if n not in unsure | unsettled}
    found = {name: each for name, each in found.items() if name not in unsettled}
    return Solution(means, found, endless, why_not, unsettled, unsure)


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


def _without_noise(course: Course, linear: Linear, means: dict[str, float]) -> dict[str, float]:
    """Where gains and losses cancel, what floating point leaves of them is 0."""
    assert course.ends
    turnover = sum(stage.turnover for stage in course.stages if stage.turnover is not None)
    sizes = _sizes(linear, dict(zip(course.tallies, np.atleast_1d(turnover), strict=False)))

    def is_noise(name: str, mean: float) -> bool:
        assert course.ends
        if not 0 < abs(mean) < _NOISE * (sizes[name] + _largest(linear.base[name])):
            return False
        return abs(mean) < _NOISE * (
            sizes[name] + np.nansum(np.abs(linear.base[name] * course.ends.chance))
        )

    return {name: 0.0 if is_noise(name, mean) else mean for name, mean in means.items()}


def _unsure(course: Course, linear: Linear, means: Mapping[str, float]) -> frozenset[str]:
    """The means that would move if the trials that were cut were as large as any that was seen."""
    assert course.ends
    if not (lost := course.ends.chance[course.ends.columns[FATE] == Fate.CUT].sum()):
        return frozenset()
    gains = np.max([abs(stage.table.moves.gains).max(axis=1) for stage in course.stages], axis=0)
    sizes = _sizes(linear, dict(zip(course.tallies, gains * (1 + course.steps), strict=True)))
    return frozenset(
        name
        for name, mean in means.items()
        if 0 < abs(mean) * _PRECISION < lost * (sizes[name] + _largest(linear.base[name]))
    )


def _sizes(linear: Linear, tallies: Mapping[str, float]) -> dict[str, float]:
    """How much tallies of these sizes can add to each metric."""
    return {
        name: sum(_largest(slope) * tallies[tally] for tally, slope in slopes.items())
        for name, slopes in linear.slopes.items()
    }


def _largest(values: Values) -> float:
    return float(np.fmax.reduce(np.abs(values, dtype=float), axis=None, initial=0))


def _limits(process: Process, course: Course) -> dict[str, float]:
    """The metrics that never-ending trials keep changing: to an infinity, or NaN if to no limit."""
    limits: dict[str, float] = {}
    for stage in course.stages:
        assert stage.stops
        for recurrent in stage.table.recurrent:
            # Each class that is reached, whole, with each group that reaches it.
            classes = np.full(stage.table.size, -1)
            classes[recurrent.states] = recurrent.classes
            reached = np.zeros((classes.max() + 2, stage.groups), bool)
            reached[classes[stage.stops[0]], stage.stops[1]] = True
            member, groups = reached[recurrent.classes].nonzero()
            if not len(member):
                continue
            end = stage.ends_at(recurrent.states[member], groups, course.read)
            firsts, which = distinct_rows([recurrent.classes[member], groups], len(member))
            linear = Linear(process, course.tallies, end)
            gains = dict(zip(course.tallies, recurrent.gains[:, member], strict=True))
            is_bent = not linear.holds and any(gains[tally].any() for tally in linear.read)
            for name, base in linear.base.items():
                drift = sum(slope * gains[tally] for tally, slope in linear.slopes[name].items())
                if np.any(drift):
                    rises, falls = (math.inf if np.any(s * drift > 0) else 0 for s in (1, -1))
                    limits[name] = limits.get(name, 0) + rises - falls
                elif not np.array_equal(base, base[firsts][which], equal_nan=True) or (
                    is_bent and name not in (*course.tallies, "unresolved")
                ):
                    limits[name] = math.nan
    if isinstance(process, Playing) and not isinstance(process.goal, str):
        limits.pop(GOAL, None)
        limits |= {GOAL: process.worst} if math.isinf(process.worst) else {}
    return limits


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
