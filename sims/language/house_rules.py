"""A sentence that a designer adds to one of a game's own mechanics."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from numpy.typing import ArrayLike

from sims.dice.doubt import Ambiguous
from sims.language.compiler import CompiledRule, compile_rule
from sims.language.moments import Moment
from sims.language.names import (
    Given,
    Offered,
    values_of,
    variables,
)
from sims.language.parsing import parse_rule
from sims.language.source import Source
from sims.language.tree import RULE, Block
from sims.language.usage import usage_in
from sims.language.written import WrittenRule
from sims.program.builder import Builder
from sims.program.state import State
from sims.values import InputError, about


@dataclass(frozen=True)
class HouseRule(WrittenRule):
    """A `[house_rules.NAME]` table."""

    name: str
    rule: str
    moments: tuple[Moment, ...]
    numbers: Given = ()
    metrics: tuple[tuple[str, str], ...] = ()
    goal: str | None = None

    def __post_init__(self) -> None:
        offered = self._offered
        with about(self.place):
            numbers = variables("numbers", dict(self.numbers))
            metrics = variables("metrics", self.units)
            for name in (*numbers, *metrics):
                if name in (*offered.names, *offered.unshared):
                    raise InputError(
                        f"'{name}' belongs to the moment, so it cannot be in `numbers` or "
                        "`metrics`. Use a name of your own."
                    )
            self._check(self.numbers, offered)
        with suppress(Ambiguous):
            _compiled(self)

    @property
    def place(self) -> str:
        return f"house_rules.{self.name}"

    @property
    def block(self) -> Block:
        return parse_rule(self.rule)

    @property
    def units(self) -> dict[str, str]:
        return self._reported_variables(self._offered)

    @property
    def adds(self) -> tuple[str, ...]:
        changed = usage_in(self.block).changed
        return tuple(name for name in self._offered.adds if name in changed)

    @property
    def changes(self) -> tuple[str, ...]:
        changed = usage_in(self.block).changed
        return tuple(name for name in self._offered.changes if name in changed)

    @property
    def start(self) -> Mapping[str, int]:
        return _compiled(self).start

    @property
    def tallies(self) -> tuple[str, ...]:
        return _compiled(self).tallies

    @property
    def overflows(self) -> Mapping[str, str]:
        return _compiled(self).overflows

    def run(self, builder: Builder) -> None:
        builder.add(*_compiled(self).parts[RULE])

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        program = _compiled(self)
        return program.results(end) | {
            metric: end[column]
            for metric, column in program.metrics.items()
            if column in program.tallies
        }

    @property
    def _offered(self) -> Offered:
        def shared(lists: list[tuple[str, ...]]) -> tuple[str, ...]:
            return tuple(name for name in lists[0] if all(name in each for each in lists))

        seen = [(*moment.reads, *moment.changes) for moment in self.moments]
        changes = shared([moment.changes for moment in self.moments])
        return Offered(
            tuple(moment.name for moment in self.moments),
            tuple(name for name in shared(seen) if name not in changes),
            changes,
            shared([moment.adds for moment in self.moments]),
            tuple(name for names in seen for name in names if name not in shared(seen)),
        )


@lru_cache(maxsize=256)
def _compiled(rule: HouseRule) -> CompiledRule:
    block, given = rule.block, values_of(rule.numbers)
    return compile_rule(Source(rule.place, block, given, rule.units, rule.name, rule._offered))
