"""The joint distribution of some metrics in one trial: solved within the budget, or sampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.catalogue.declaration import Metric
from analysis.inputs.cases import needs_an_end
from analysis.running.sampling import PILOT, Sampling
from sims.arrays import Bools, Floats, Ints
from sims.explore.budget import NEGLIGIBLE, TooLarge
from sims.program.linear import Linear
from sims.program.metrics import measure, metric_names
from sims.program.process import Process
from sims.program.variables import STATUS, Status
from sims.simulate.interpreter import BLOCK, Interpreter
from sims.simulate.model import Model, pieces
from sims.solve.histogram import Histogram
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
        self.absent = {each.name for each in metrics} - set(metric_names(process))
        self.cut = 0  # Trials that the work budget cut short.
        self._solved: dict[frozenset[str], Joint | None] = {}
        self._tallies: dict[str, frozenset[str]] = dict.fromkeys(self.absent, frozenset())
        self._unsettled = frozenset[str]()
        model = Model(process)
        self._chain = chain = model.chain
        if chain is None or chain.ends is None or chain.chance_of(Status.CUT) > NEGLIGIBLE:
            return
        if chain.chance_of(Status.ENDLESS):
            self._unsettled = model.solve().unsettled
        linear = Linear(process, chain.tallies, chain.ends.columns)
        for name in linear.slopes.keys() - set(chain.unknown):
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

    def _solve(self, tallies: frozenset[str]) -> Joint | None:
        if (chain := self._chain) is None or chain.ends is None:
            return None
        end, chance = chain.ends.columns, chain.ends.chance
        if tallies:
            try:
                end, chance = ends_with_totals(chain, sorted(tallies))
            except TooLarge:
                return None
        kept = (chance > 0) & (end[STATUS] != Status.CUT)
        end = dict.fromkeys(chain.tallies, np.zeros_like(end[STATUS])) | end
        columns = {
            name: column[kept]
            for name, column in self._columns(end).items()
            if name in self._tallies and self._tallies[name] <= tallies
        }
        is_whole = not tallies and not chain.chance_of(Status.CUT)
        return Joint(columns, chance[kept] / chance[kept].sum(), is_whole=is_whole)

    @cached_property
    def _sampled(self) -> Joint:
        trials, blocks = range(self._sampling.trials), []
        for block in [trials[:PILOT], *pieces(trials[PILOT:], BLOCK)]:
            end = Interpreter(self._process, self._sampling.seed, block).play()
            blocks.append(np.array([*self._columns(end).values()]).T)
            self.cut += int((end[STATUS] == Status.CUT).sum())
            if self.cut and not block.start:  # More would take far too long.
                break
        rows = np.nan_to_num(np.concatenate(blocks), nan=np.inf)  # NaN would equal no other.
        rows, counts = np.unique(rows, axis=0, return_counts=True)
        rows[np.isinf(rows)] = np.nan
        columns = dict(zip((each.name for each in self._metrics), rows.T, strict=True))
        return Joint(columns, counts / counts.sum(), int(counts.sum()))

    def _columns(self, end: Mapping[str, Ints]) -> dict[str, Floats]:
        found, columns = measure(self._process, end), {}
        unfinished = np.isin(end[STATUS], (Status.ENDLESS, Status.CUT))
        for metric in self._metrics:
            column = np.asarray(found.get(metric.name, 0 * unfinished), float).round(DECIMALS)
            if needs_an_end(metric) or metric.name in self._unsettled:
                column = np.where(unfinished, np.nan, column)
            columns[metric.name] = column + 0.0  # No negative zero.
        return columns
