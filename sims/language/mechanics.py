"""A mechanic that a designer wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from numpy.typing import ArrayLike

from sims.language.compiler import CompiledRule, compile_rule
from sims.language.goals import parse_goal
from sims.language.names import Given, Offered, check_names, values_of, variables
from sims.language.parsing import parse_rule
from sims.language.source import Source
from sims.language.usage import choices_in
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import State
from sims.values import InputError, about, choose


@dataclass(frozen=True)
class WrittenMechanic:
    """A `[mechanics.NAME]` table. `metrics` pairs each variable with its unit."""

    name: str
    text: str
    inputs: Given = ()
    numbers: Given = ()
    metrics: tuple[tuple[str, str], ...] = ()
    goal: str | None = None
    question: str = ""

    def __post_init__(self) -> None:
        with about(self.place):
            block = parse_rule(self.text)
            inputs, numbers = variables("inputs", dict(self.inputs)), dict(self.numbers)
            if both := next((n for n in variables("numbers", numbers) if n in inputs), None):
                raise InputError(f"'{both}' is in both `inputs` and `numbers`. Keep one.")
            if not self.metrics:
                raise InputError(
                    'metrics: name the variables to report, as in metrics = { won = "chance" }.'
                )
            metrics = variables("metrics", dict(self.metrics))
            check_names(block, values_of(self.inputs + self.numbers), metrics, Offered())
            if self.goal is not None:
                with about("goal"):
                    parse_goal(self.goal)

    @property
    def place(self) -> str:
        return f"mechanics.{self.name}"

    @property
    def choices(self) -> tuple[str, ...]:
        return choices_in(parse_rule(self.text))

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
    def extremes(self) -> Mapping[str, tuple[int, int]]:
        return _compiled(self).extremes

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return () if self.mechanic.goal is None else ((self.mechanic.name, self.mechanic.goal),)

    def run(self, builder: Builder) -> None:
        builder.add(*_compiled(self).nodes)

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        return _compiled(self).results(end)


@lru_cache(maxsize=256)
def _compiled(process: _Written) -> CompiledRule:
    mechanic = process.mechanic
    given = values_of(process.inputs + mechanic.numbers)
    source = Source(mechanic.place, parse_rule(mechanic.text), given, dict(mechanic.metrics))
    return compile_rule(source)
