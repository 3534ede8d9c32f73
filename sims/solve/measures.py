"""Exact answers for measures, and under a condition C:  E[m | C] = E[m; C] / P(C).

A measure that is linear in the tallies needs only their means at each ending, and so does every
metric under a condition that reads no tally. Any other needs the joint distribution of the ending
and the tallies that it reads, which costs far more, so each metric asks for just its own.
"""

from dataclasses import replace

import numpy as np

from sims.arrays import Floats
from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Name, Number, Operation
from sims.explore.budget import SHARE_FOR_NARROWING, Budget, TooLarge
from sims.program.linear import tallies_read
from sims.program.measured import GIVEN, Measured, lacking
from sims.program.metrics import Values, measure_with_status
from sims.program.tracing import dependencies
from sims.program.variables import STATUS, Status
from sims.solve.histogram import Histogram, mean_of
from sims.solve.narrowing import Ways, narrowed_ends
from sims.solve.solution import Solution
from sims.solve.stages import StagedChain, totals_by_ending
from sims.solve.totals import ends_with_totals

_NOISE = 1e-14
# Trials too rare to follow could change the first nine digits under a rarer condition than this.
_RAREST = 1e-6
_TOO_RARE = "the condition holds too seldom to work the rest out to nine digits"


class MeasureSolver:
    """`plain` is the solution of the process without its measures, from this chain."""

    def __init__(self, process: Measured, chain: StagedChain, plain: Solution) -> None:
        self._process, self._chain, self._plain = process, chain, plain
        found = dependencies(process.inner, chain.tallies)
        self._own = {name.casefold(): name for name in found}
        self._tallies_of = {name.casefold(): tallies for name, tallies in found.items()}
        self._results_are_linear = tallies_read(process.inner)[1]
        self._condition = Number(1) if process.given is None else process.given
        self._formulas: dict[str, Expression] = dict(process.measures)
        if process.given is not None:
            own = {name: Name(key) for key, name in self._own.items()}
            self._formulas = {GIVEN: Number(1), **self._formulas, **own}
        self._joint: dict[frozenset[str], Ways | TooLarge] = {}
        self._averaged: Ways | None = None
        self._budget = Budget(SHARE_FOR_NARROWING)

    def solution(self) -> Solution:
        plain = self._plain
        if not plain.means:
            return plain
        if self._process.given is None:
            return self._with_metrics(plain)
        if self._sources(self._condition) & plain.unsettled:
            return Solution(endless=plain.endless, unsettled=frozenset(self._formulas))
        try:
            metrics, chance = self._ways(GIVEN)
        except TooLarge as refusal:
            return Solution(why_not=str(refusal))
        holds = mean_of(metrics[GIVEN], chance)
        is_truncated = bool(self._tallies(self._condition) or self._chain.chance_of(Status.CUT))
        if is_truncated and 0 < holds < _RAREST:
            return Solution(why_not=_TOO_RARE)
        never_ends = metrics[GIVEN] & (metrics[STATUS] == Status.ENDLESS)
        endless = holds and mean_of(never_ends, chance) / holds
        unsettled = plain.unsettled if endless else frozenset()
        known = Solution(endless=endless, unsettled=unsettled, is_truncated=is_truncated)
        return self._with_metrics(known)

    def distribution(self, name: str) -> Histogram | None:
        if not self._plain.means or (self._process.given and not self.solution().means):
            return None
        metrics, chance = self._ways(name, is_whole=True)
        return Histogram.of(metrics[name], chance)

    def _with_metrics(self, known: Solution) -> Solution:
        means, endings, unsettled = dict(known.means), dict(known.endings), set(known.unsettled)
        why_not = known.why_not
        for name, formula in self._formulas.items():
            if self._sources(formula) & known.unsettled:
                unsettled.add(name)
                continue
            try:
                metrics, chance = self._ways(name)
            except TooLarge as refusal:
                why_not = str(refusal)
                continue
            means |= {n: _mean(metrics[n], chance) for n in (name, lacking(name)) if n in metrics}
            if not self._tallies(formula) or not self._needs_only_means(formula):
                endings[name] = metrics[name], chance
        return replace(
            known, means=means, endings=endings, why_not=why_not, unsettled=frozenset(unsettled)
        )

    def _ways(self, name: str, is_whole: bool = False) -> Ways:
        """Enough for the metric's mean, or for the `whole` of its distribution."""
        formula = self._formulas.get(name, Name(name.casefold()))
        sources = self._sources(formula) | self._sources(self._condition)
        if sources - self._plain.means.keys() - self._plain.unsettled:
            raise TooLarge(self._plain.why_not)
        if self._needs_only_means(formula) and not is_whole:
            self._averaged = self._averaged or self._with_mean_tallies()
            return self._averaged
        tallies = frozenset(self._tallies(formula) | self._tallies(self._condition))
        try:
            return self._with_totals(tallies)
        except TooLarge:
            if self._plain.endless:
                raise
        # Tables of its own can be far smaller, where a process has many metrics.
        names = [name, lacking(name)] if name in (GIVEN, *dict(self._process.measures)) else [name]
        return narrowed_ends(self._process, names, self._budget)

    def _with_totals(self, tallies: frozenset[str]) -> Ways:
        for fewer, found in self._joint.items():
            if isinstance(found, TooLarge) and fewer <= tallies:
                raise found
            if fewer == tallies and not isinstance(found, TooLarge):
                return found
        try:
            end, chance = ends_with_totals(self._chain, sorted(tallies))
        except TooLarge as refusal:
            self._joint[tallies] = refusal
            raise
        ways = self._joint[tallies] = measure_with_status(self._process, end), chance
        return ways

    def _with_mean_tallies(self) -> Ways:
        read = {tally for each in self._formulas.values() for tally in self._tallies(each)}
        ends = totals_by_ending(self._chain, read)
        means = ends.totals / np.where(ends.chance > 0, ends.chance, 1)
        end = ends.columns | dict(zip(self._chain.tallies, means, strict=True))
        return measure_with_status(self._process, end), ends.chance * (end[STATUS] != Status.CUT)

    def _sources(self, formula: Expression) -> set[str]:
        return {self._own[name] for name in self._process.sources(formula)}

    def _tallies(self, formula: Expression) -> set[str]:
        sources = self._process.sources(formula)
        return {tally for name in sources for tally in self._tallies_of[name]}

    def _needs_only_means(self, formula: Expression) -> bool:
        bent = set[str]()
        for name, each in self._process.measures:
            bent |= set() if self._is_linear(each, bent) else {name}
        return self._is_linear(formula, bent) and not self._tallies(self._condition)

    def _is_linear(self, formula: Expression, bent: set[str]) -> bool:
        """In the tallies, which the measures that are `bent` are not."""
        if not self._tallies(formula):
            return True
        match formula:
            case Name(name):
                return self._results_are_linear and name not in bent
            case Operation(Operator.ADD | Operator.SUBTRACT, operands):
                return all(self._is_linear(each, bent) for each in operands)
            case Operation(Operator.MULTIPLY, (left, right)) if not self._tallies(left):
                return self._is_linear(right, bent)
            case Operation(Operator.MULTIPLY | Operator.DIVIDE, (left, right)):
                return self._is_linear(left, bent) and not self._tallies(right)
        return False


def _mean(values: Values, chance: Floats) -> float:
    """0 if it is only what floating point leaves of gains and losses that cancel."""
    mean = mean_of(values, chance)
    return 0.0 if abs(mean) < _NOISE * mean_of(np.abs(values), chance) else mean
