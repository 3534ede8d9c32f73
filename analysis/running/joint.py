"""The joint distribution of some metrics in one trial: solved within the budget, or sampled."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.catalogue.declaration import Metric
from analysis.inputs.cases import needs_an_end
from analysis.running.sampling import PILOT, Sampling
from sims.arrays import Bools, Floats
from sims.explore.budget import NEGLIGIBLE, SHARE_FOR_NARROWING, Budget, TooLarge
from sims.program.linear import Linear
from sims.program.measured import Measured
from sims.program.metrics import Values, measure_with_status, metric_names
from sims.program.process import Process
from sims.program.variables import STATUS, Status
from sims.simulate.interpreter import BLOCK, Interpreter
from sims.simulate.model import Model, pieces
from sims.solve.histogram import Histogram
from sims.solve.narrowing import Ways, narrowed_ends
from sims.solve.solution import Solution
from sims.solve.stages import StagedChain
from sims.solve.totals import ends_with_totals

DECIMALS = 9
# Next to an outcome this rare, the solver may have left out others that are possible.
_FADED = 1_000 * NEGLIGIBLE
Cells = Mapping[str, float]


@dataclass(frozen=True)
class Joint:
    """Ways to end, each with its chance. A metric is NaN where it has no value.

    `trials` is 0 if the chances are exact. It `is_whole` if not even the rarest way was left out.
    """

    columns: dict[str, Floats]
    chance: Floats
    trials: int = 0
    is_whole: bool = False

    def marginal(self, name: str) -> Histogram:
        """Among the trials in which it has a value."""
        return Histogram.of(self.columns[name], self.chance)

    def chance_of(self, cells: Cells, having: Sequence[str] = ()) -> float:
        """That a trial shows all these cells, and has some value for each metric in `having`."""
        rows: Bools = np.ones(len(self.chance), bool)
        for name, value in cells.items():
            rows &= self.columns[name] == value
        for name in having:
            rows &= ~np.isnan(self.columns[name])
        return float(self.chance[rows].sum())

    def may_lack(self, name: str) -> bool:
        return bool(np.isnan(self.columns[name]).any())

    def rules_out(self, cells: Cells) -> bool:
        """Whether no trial can show these cells. Far out in a tail, that cannot be told."""
        if self.trials or self.chance_of(cells):
            return False
        if self.is_whole:
            return True
        distance = np.zeros(len(self.chance))
        for name, value in cells.items():
            column = self.columns[name]
            span = np.fmax.reduce(column) - np.fmin.reduce(column)
            distance += np.abs(column - value) / (span or 1)
        if np.isnan(distance).all():
            return True
        nearest = int(np.nanargmin(distance))
        return self.chance_of({name: self.columns[name][nearest] for name in cells}) > _FADED


class PlayOdds:
    """What one scenario says of these metrics. One that it does not have is always 0."""

    def __init__(self, process: Process, metrics: Sequence[Metric], sampling: Sampling) -> None:
        self._process, self._metrics, self._sampling = process, metrics, sampling
        names = {each.name for each in metrics}
        self.absent = names - set(metric_names(process))
        self.cut = 0  # Trials that the work budget cut short.
        self._solved: dict[frozenset[str], Joint | None] = {}
        self._tallies: dict[str, frozenset[str]] = dict.fromkeys(self.absent, frozenset())
        self._too_many: list[frozenset[str]] = []
        self._budget, self._solution = Budget(SHARE_FOR_NARROWING), Solution()
        model = Model(process)
        self._chain, chain = None, model.chain
        if chain is None or chain.ends is None or chain.chance_of(Status.CUT) > NEGLIGIBLE:
            return
        self._chain, self._solution = chain, model.solve()
        linear = Linear(process, chain.tallies, chain.ends.columns)
        for name in sorted(names - self.absent - set(chain.unknown)):
            self._tallies[name] = frozenset(
                linear.slopes[name] or (() if linear.holds else linear.read)
            )

    def of(self, names: Sequence[str]) -> Joint:
        return self.exact(names) or self._sampled

    def exact(self, names: Sequence[str]) -> Joint | None:
        """Only the tallies behind these metrics are followed, since each multiplies the work."""
        if not self._tallies.keys() >= set(names):
            return None
        needed = frozenset[str]().union(*(self._tallies[name] for name in names))
        if needed not in self._solved:
            is_hopeless = any(it is None and fewer < needed for fewer, it in self._solved.items())
            self._solved[needed] = None if is_hopeless else self._solve(needed)
        return self._solved[needed]

    def is_cheap(self, name: str) -> bool:
        """Whether it can be read from the last state, with no tally to follow."""
        return self._tallies.get(name) == frozenset()

    def mean(self, name: str) -> float:
        """It is often exact even where its distribution is too large to solve."""
        if not self._solution.endless and name in self._solution.means:
            return self._solution.means[name]
        return self.of([name]).marginal(name).mean

    def _solve(self, tallies: frozenset[str]) -> Joint | None:
        if (chain := self._chain) is None:
            return None
        known = [name for name, needed in self._tallies.items() if needed <= tallies]
        try:
            found, chance = self._ways(chain, tallies, known)
        except TooLarge:
            return None
        kept = (chance > 0) & (found[STATUS] != Status.CUT)
        columns = {name: it[kept] for name, it in self._columns(found).items() if name in known}
        is_whole = not tallies and not chain.chance_of(Status.CUT)
        return Joint(columns, chance[kept] / chance[kept].sum(), is_whole=is_whole)

    def _ways(self, chain: StagedChain, tallies: frozenset[str], names: list[str]) -> Ways:
        """From the process's own tables if they allow it, and else from tables for these names."""
        assert chain.ends is not None
        if not tallies:
            return measure_with_status(self._process, chain.ends.columns), chain.ends.chance
        if not any(fewer <= tallies for fewer in self._too_many):
            with suppress(TooLarge):
                end, chance = ends_with_totals(chain, sorted(tallies))
                return measure_with_status(self._process, end), chance
            self._too_many.append(tallies)
        if self._solution.endless:  # Its tallies would be variables that grow for ever.
            raise TooLarge
        names = [name for name in names if name not in self.absent]
        return narrowed_ends(Measured(self._process), names, self._budget)

    @cached_property
    def _sampled(self) -> Joint:
        trials, blocks = range(self._sampling.trials), []
        for block in [trials[:PILOT], *pieces(trials[PILOT:], BLOCK)]:
            end = Interpreter(self._process, self._sampling.seed, block).play()
            found = measure_with_status(self._process, end)
            blocks.append(np.array([*self._columns(found).values()]).T)
            self.cut += int((end[STATUS] == Status.CUT).sum())
            if self.cut and not block.start:  # More would take far too long.
                break
        rows = np.nan_to_num(np.concatenate(blocks), nan=np.inf)  # NaN would equal no other.
        rows, counts = np.unique(rows, axis=0, return_counts=True)
        rows[np.isinf(rows)] = np.nan
        columns = dict(zip((each.name for each in self._metrics), rows.T, strict=True))
        return Joint(columns, counts / counts.sum(), int(counts.sum()))

    def _columns(self, found: Mapping[str, Values]) -> dict[str, Floats]:
        unfinished, columns = np.isin(found[STATUS], (Status.ENDLESS, Status.CUT)), {}
        for metric in self._metrics:
            column = np.asarray(found.get(metric.name, 0 * unfinished), float).round(DECIMALS)
            if needs_an_end(metric) or metric.name in self._solution.unsettled:
                column = np.where(unfinished, np.nan, column)
            columns[metric.name] = column + 0.0  # No negative zero.
        return columns
