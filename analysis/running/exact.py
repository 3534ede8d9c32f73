"""Exact values of metrics."""

import math
from collections.abc import Sequence
from dataclasses import replace

from analysis.catalogue.declaration import Metric, Percentile
from analysis.inputs.cases import needs_an_end
from sims.program.process import Process
from sims.repeats import Memo
from sims.simulate.model import Model
from sims.solve.solution import Solution, solve_alike

_ROUNDING = 1e-9


def size_of(solution: Solution) -> int:
    return sum(len(chances) for _, chances in solution.endings.values())


# They last, since most changes to the rules leave most mechanics equal.
_SOLUTIONS = Memo(4_096, size_of, lasts=True)


def rounded(value: float) -> float:
    """To 12 significant digits, which hides the last bits of floating-point error."""
    return float(f"{value:.12g}") + 0.0


def exact_in(solution: Solution, metric: Metric) -> float | None:
    """None if it was not solved, infinite if it grows for ever, and NaN if it has no value."""
    if solution.endless and needs_an_end(metric):
        return mean if math.isinf(mean := solution.means.get(metric.name, 0)) else math.nan
    if metric.name in solution.unsettled:
        return math.nan
    if metric.name not in solution.means:
        return None
    if isinstance(metric, Percentile):
        return solution.histograms[metric.name].quantile(metric.share)
    value = rounded(solution.means[metric.name])
    return 1.0 if metric.unit == "chance" and 1 < value < 1 + _ROUNDING else value


def solved(process: Process) -> Solution:
    return _SOLUTIONS.once(process, lambda: Model(process).solve())


def solution_of(model: Model) -> Solution:
    """From the tables that its trials will use. `solved` then has nothing left to do."""
    return _SOLUTIONS.afresh(model.process, model.solve)


def solved_alike(processes: Sequence[Process]) -> list[Solution]:
    """From one table, for processes with no choices that differ only in how their ends are read."""
    if processes[1:] and (chain := Model(processes[0]).chain):
        solutions = solve_alike(processes, chain)
        if not any(each.unsure for each in solutions):
            work = sum(stage.work for stage in chain.stages) // len(processes)
            return [replace(each, work=work) for each in solutions]
    return [*map(solved, processes)]
