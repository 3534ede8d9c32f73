"""A mechanic that a designer wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from numpy.typing import ArrayLike

from sims.language.compiler import CompiledRule, compile_rule
from sims.language.endings import ending_column, ends_in
from sims.language.moments import RULE
from sims.language.names import CHANCE, Given, Offered, values_of, variables
from sims.language.source import Source
from sims.language.tree import Block
from sims.language.written import WrittenRule
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import State
from sims.tables.table import Table
from sims.values import InputError, about, choose


@dataclass(frozen=True)
class WrittenMechanic(WrittenRule):
    """A `[mechanics.NAME]` table."""

    name: str
    rule: str
    inputs: Given = ()
    numbers: Given = ()
    metrics: tuple[tuple[str, str], ...] = ()
    goal: str | None = None
    question: str = ""
    tables: tuple[Table, ...] = ()

    def __post_init__(self) -> None:
        with about(self.place):
            if end := next((each for each in ends_in(self.block) if each.counts_as), None):
                raise end.line.mistake(f"here an ending takes no `as`. Write `end {end.name}`.")
            inputs, numbers = variables("inputs", dict(self.inputs)), dict(self.numbers)
            if both := next((n for n in variables("numbers", numbers) if n in inputs), None):
                raise InputError(f"'{both}' is in both `inputs` and `numbers`. Keep one.")
            if not self.units:
                raise InputError(
                    'metrics: name the variables to report, as in metrics = { won = "chance" }.'
                )
            self._check(self.inputs + self.numbers, Offered())

    @property
    def place(self) -> str:
        return f"mechanics.{self.name}"

    @property
    def block(self) -> Block:
        return self._parsed(self.rule)

    @property
    def units(self) -> dict[str, str]:
        """Its metrics: those that are listed, and then any other endings."""
        return dict(self.metrics) | dict.fromkeys(self.ending_metrics, CHANCE)

    @property
    def ending_metrics(self) -> tuple[str, ...]:
        """Its endings, with the capitals of any that are listed in `metrics`."""
        spelt = {name.casefold(): name for name, _ in self.metrics}
        return tuple(spelt.get(name, name) for name in self.endings)

    def process(self, /, **inputs: int | str) -> Process:
        """The rule with these inputs, and the usual values of any others."""
        values = dict(self.inputs)
        values |= {choose(name, values, "input"): value for name, value in inputs.items()}
        if any(isinstance(value, str) for value in inputs.values()):
            replace(self, inputs=tuple(values.items()))  # Checks that the rule does not set them.
        return _Written(self, tuple(values.items()))


@dataclass(frozen=True)
class _Written(Process):
    mechanic: WrittenMechanic
    inputs: Given

    @property
    def start(self) -> Mapping[str, int]:
        return _compiled(self).start

    @property
    def tallies(self) -> tuple[str, ...]:
        return _compiled(self).tallies

    @property
    def overflows(self) -> Mapping[str, str]:
        return _compiled(self).overflows

    @property
    def note(self) -> str:
        return _compiled(self).note

    @property
    def extremes(self) -> Mapping[str, tuple[int, int]]:
        return _compiled(self).extremes

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return () if self.mechanic.goal is None else ((self.mechanic.name, self.mechanic.goal),)

    @property
    def ending_names(self) -> tuple[str, ...]:
        return self.mechanic.ending_metrics

    @property
    def own_endings(self) -> Mapping[str, str]:
        return dict.fromkeys(self.ending_names, "")

    def run(self, builder: Builder) -> None:
        builder.add(*_compiled(self).parts[RULE])

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        endings = enumerate(self.mechanic.ending_metrics, 1)
        ended = {name: end[ending_column()] == number for number, name in endings}
        return {**_compiled(self).results(end), **ended}


@lru_cache(maxsize=256)
def _compiled(process: _Written) -> CompiledRule:
    mechanic = process.mechanic
    given = values_of(process.inputs + mechanic.numbers)
    units = mechanic._reported_variables(Offered())
    return compile_rule(
        Source(mechanic.place, mechanic.block, given, units, tables=mechanic.tables)
    )
