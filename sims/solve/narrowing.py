"""Tables for just some metrics of a measured process, in which their tallies are variables."""

from collections.abc import Collection

from sims.arrays import Floats
from sims.explore.budget import NEGLIGIBLE, Budget, TooLarge
from sims.program.liveness import Analysis
from sims.program.measured import Measured
from sims.program.metrics import Values, measure_with_status
from sims.program.narrowed import Narrowed
from sims.program.process import program_of
from sims.program.tracing import dependencies
from sims.program.variables import STATUS, Status
from sims.solve.policy import policy_of
from sims.solve.stages import solve_stages

# Each metric's value in each way to end, with the status among them, and the chance of each way.
Ways = tuple[dict[str, Values], Floats]


def narrowed(process: Measured, metrics: Collection[str], counts_rounds: bool = False) -> Analysis:
    """Choices are made as they are in the whole process, so what they look at is kept too."""
    inner = process.inner
    policy = policy_of(inner) if program_of(inner).choices else None
    sources = {source for metric in metrics for source in process.sources_of(metric)}
    read = set(policy.analysis.kept if policy else ())
    for metric, columns in dependencies(inner, [*inner.start, *inner.tallies]).items():
        read |= columns if metric.casefold() in sources else set()
    narrow = Narrowed(process, tuple(metrics), frozenset(read), counts_rounds)
    return Analysis(
        narrow, program_of(narrow), kept=narrow.kept, strategy=policy.playbook if policy else None
    )


def narrowed_ends(process: Measured, metrics: Collection[str], budget: Budget) -> Ways:
    """The joint distribution of these metrics, from tables of their own."""
    chain = solve_stages(analysis := narrowed(process, metrics), budget)
    if chain.ends is None or chain.chance_of(Status.CUT) > NEGLIGIBLE:
        raise TooLarge(chain.why_inexact)
    end = chain.ends.columns
    found = measure_with_status(analysis.process, end)
    return found, chain.ends.chance * (end[STATUS] != Status.CUT)
