"""Tables for just some metrics of a measured process, in which their tallies are variables."""

from collections.abc import Collection

from sims.program.liveness import Analysis
from sims.program.measured import Measured
from sims.program.narrowed import Narrowed
from sims.program.process import program_of
from sims.program.tracing import dependencies
from sims.solve.policy import policy_of


def narrowed(process: Measured, metrics: Collection[str], counts_rounds: bool = False) -> Analysis:
    """Choices are made as they are in the whole process, so what they look at is kept too."""
    inner = process.inner
    policy = policy_of(inner) if program_of(inner).choices else None
    sources = {source for metric in metrics for source in process.sources_of(metric)}
    read = set(policy.analysis.kept if policy else ())
    for metric, columns in dependencies(inner, [*inner.start, *inner.tallies]).items():
        read |= columns if metric.casefold() in sources else set()
    narrow = Narrowed(process, tuple(metrics), frozenset(read), counts_rounds)
    return Analysis(narrow, program_of(narrow), kept=narrow.kept, strategy=policy)
