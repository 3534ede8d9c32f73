"""Which variables a house rule carries from one run to the next."""

from collections.abc import Mapping
from dataclasses import dataclass

from sims.language.compiler import CompiledRule
from sims.program.builder import Builder
from sims.program.liveness import Analysis
from sims.program.process import Process, program_of
from sims.program.variables import offered


@dataclass(frozen=True)
class _OneRun(Process):
    rule: CompiledRule
    offered_names: tuple[str, ...]

    @property
    def start(self) -> Mapping[str, int]:
        return {**self.rule.start, **dict.fromkeys(map(offered, self.offered_names), 0)}

    @property
    def tallies(self) -> tuple[str, ...]:
        return self.rule.tallies

    def run(self, builder: Builder) -> None:
        for nodes in self.rule.parts.values():
            builder.add(*nodes)


def carried(rule: CompiledRule, offered_names: tuple[str, ...]) -> list[str]:
    """The rule's columns that it changes, and may read before it has set them."""
    process = _OneRun(rule, offered_names)
    analysis = Analysis(process, program_of(process))
    changed = {column for point in analysis.points for column in point.writes}
    return [column for column in rule.start if column in changed and _is_exposed(column, analysis)]


def _is_exposed(column: str, analysis: Analysis) -> bool:
    seen, waiting = set(), [analysis.entry]
    while waiting:
        if (number := waiting.pop()) not in seen:
            seen.add(number)
            point = analysis.points[number]
            if column in point.reads:
                return True
            waiting += [] if column in point.writes else point.successors
    return False
