"""Exact answers, read from the distribution in which a chain ends.

The mean of a linear metric is Σ P(e) base(e) + slope(e) E[tally; e], over the endings e. Any other
needs the joint distribution of the ending and the tallies.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from sims.arrays import Floats, Ints
from sims.explore.budget import NEGLIGIBLE, TooLarge
from sims.program.linear import Linear, largest
from sims.program.metrics import Values, measure_with_status
from sims.program.process import Process
from sims.program.variables import STATUS, Status
from sims.solve.endless import limits_of
from sims.solve.histogram import Histogram, mean_of
from sims.solve.stages import StagedChain
from sims.solve.totals import ends_with_totals

_NOISE, _PRECISION = 1e-14, 1e-10
_Ends = tuple[dict[str, Ints], Floats]


@dataclass(frozen=True)
class Solution:
    """Exact means and distributions as far as they could be had, and `why_not` the rest.

    `endings` has a metric's value at each ending, and the chances of those. The `unsettled` metrics
    have no value, since trials that never end keep changing them. The `unsure` ones are left out
    because the rare trials that were cut could change them. `work` is what its tables cost.
    If it `is_truncated`, a chance of 0 may stand for one that is too small to follow.
    """

    means: Mapping[str, float] = field(default_factory=dict)
    endings: Mapping[str, tuple[Values, Floats]] = field(default_factory=dict)
    endless: float = 0.0
    why_not: str = ""
    unsettled: frozenset[str] = frozenset()
    unsure: frozenset[str] = frozenset()
    is_truncated: bool = False
    work: int = field(default=0, compare=False)

    @cached_property
    def histograms(self) -> dict[str, Histogram]:
        return {name: Histogram.of(*ending) for name, ending in self.endings.items()}


def solve(process: Process, chain: StagedChain) -> Solution:
    (solution,) = solve_alike([process], chain)
    return solution


def solve_alike(processes: Iterable[Process], chain: StagedChain) -> list[Solution]:
    """For processes that run alike, and differ only in how their results are read at the end."""
    with_totals = cache(lambda *tallies: ends_with_totals(chain, list(tallies)))
    return [_solution(each, chain, with_totals) for each in processes]


def _solution(process: Process, chain: StagedChain, with_totals: Callable[..., _Ends]) -> Solution:
    if chain.ends is None or chain.chance_of(Status.CUT) > NEGLIGIBLE:
        return Solution(why_not=chain.why_inexact)
    chance = chain.ends.chance * (chain.ends.columns[STATUS] != Status.CUT)
    linear, why_not = Linear(process, chain.tallies, chain.ends.columns), ""
    totals = dict(zip(chain.tallies, chain.ends.totals, strict=True))
    means = {
        name: mean_of(linear.base[name], chance, float(linear.added(name, totals).sum()))
        for name, slopes in linear.slopes.items()
        if slopes
    }
    found = {name: (base, chance) for name, base in linear.base.items() if name not in means}
    if not linear.holds:
        try:
            end, weights = with_totals(*linear.read)
            metrics = measure_with_status(process, end)
            found = {name: (metrics[name], weights) for name in found}
        except TooLarge as refusal:
            found, why_not = {}, str(refusal)
    means |= {name: mean_of(*each) for name, each in found.items()}
    means |= dict.fromkeys(_cancelled(chain, linear, means, chance), 0.0)
    limits = limits_of(process, chain) if (endless := chain.chance_of(Status.ENDLESS)) else {}
    unsettled = frozenset(name for name in limits if math.isnan(limits[name]))
    if unsure := _unsure(chain, linear, means):
        why_not = "trials too rare or too large to follow could change its first nine digits"
    if chain.unknown:
        why_not = "keeping track of it would take too many states"
    lacking = {*unsettled, *chain.unknown}
    means = {name: mean for name, mean in (means | limits).items() if name not in lacking | unsure}
    found = {name: each for name, each in found.items() if name not in lacking}
    return Solution(means, found, endless, why_not, unsettled, unsure)


def distribution(process: Process, chain: StagedChain, name: str) -> Histogram | None:
    """Of a metric that depends on tallies, which costs more than its mean."""
    if chain.ends is None or chain.chance_of(Status.CUT) > NEGLIGIBLE:
        return None
    if not (tallies := Linear(process, chain.tallies, chain.ends.columns).slopes.get(name)):
        return None
    end, chance = ends_with_totals(chain, list(tallies))
    return Histogram.of(measure_with_status(process, end)[name], chance)


def _cancelled(
    chain: StagedChain, linear: Linear, means: Mapping[str, float], chance: Floats
) -> list[str]:
    """The means that are only what floating point leaves of gains and losses that cancel."""
    turnover = np.sum([stage.stops.turnover for stage in chain.stages if stage.stops], axis=0)
    return [
        name
        for name, mean in means.items()
        if mean and (linear.slopes[name] or linear.base[name].dtype != bool)
        if abs(mean) / _NOISE
        < linear.reach(name, turnover) + mean_of(np.abs(linear.base[name]), chance)
    ]


def _unsure(chain: StagedChain, linear: Linear, means: Mapping[str, float]) -> frozenset[str]:
    """The means that would move if the trials that were cut were as large as any that was seen."""
    if not (lost := chain.chance_of(Status.CUT)):
        return frozenset()
    rewards = [abs(stage.table.transitions.rewards).max(axis=1) for stage in chain.stages]
    most = np.max(rewards, axis=0) * (1 + chain.steps)
    return frozenset(
        name
        for name, mean in means.items()
        if 0 < abs(mean) * _PRECISION / lost < linear.reach(name, most) + largest(linear.base[name])
    )
