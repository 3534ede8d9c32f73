"""A scenario, and each place that it takes in a sweep or a sheet."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.catalogue.declaration import (
    Inputs,
    Metric,
)
from analysis.inputs.sheets import SheetRow
from sims.program.habits import option_of, refuse_bare_option
from sims.program.playing import picks_of
from sims.program.process import Process
from sims.values import InputError, about, bare, choose, find

Cell = str | float | None
TAKEN = "taken"
UNRESOLVED = Metric("unresolved", "Chance of no ending")


class Score(Metric):
    """A goal of chances. Unlike other averages, it has a value in a trial that never ends."""


@dataclass(frozen=True)
class Taken(Metric):
    """How often a `choice` is taken, or an `option` of it. Only a question that names it has it."""

    choice: str = ""
    option: str = ""


def needs_an_end(metric: Metric) -> bool:
    return metric.unit != "chance" and not isinstance(metric, Score)


@dataclass(frozen=True)
class Scenario:
    """One question under one rule set.

    `cells` are its columns in the table of results: what was `asked`, and what follows from that.
    `inputs` would ask it again. `notes` say what was not used as it was given. The `briefing`
    says who makes its `choices`, and when.
    """

    process: Process
    metrics: tuple[Metric, ...]
    asked: dict[str, Cell]
    cells: dict[str, Cell]
    rules: str
    inputs: Inputs = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    early_endings: tuple[str, ...] = ()  # With which house rules cut a study's trials short.
    choices: tuple[str, ...] = ()

    briefing: str = ""

    def metric(self, name: object) -> Metric:
        if self.is_a_share(name):
            return self._share(str(name).partition(":")[2])
        known = {metric.name: metric for metric in (UNRESOLVED, *self.metrics)}
        return known[choose(name, known, "metric")]

    def is_a_share(self, name: object) -> bool:
        """Such as `taken:move=jink`. A plain `taken` may be a metric of the rule's own."""
        word, colon, _ = str(name).partition(":")
        return bare(word) == TAKEN and bool(colon or not find(word, (m.name for m in self.metrics)))

    def _share(self, wanted: str) -> Taken:
        if not self.choices:
            raise InputError(f"{TAKEN} is the share of a choice, and no choice comes up here.")
        name, _, option = (part.strip() for part in wanted.partition("="))
        if not name and self.choices[1:]:
            raise InputError(
                f"say which choice is {TAKEN}: {', '.join(self.choices)}. In a target that is "
                f'option = "NAME" or "NAME=OPTION", and elsewhere the metric {TAKEN}:NAME=OPTION.'
            )
        refuse_bare_option(picks_of(self.process), name)
        choice = choose(name or self.choices[0], self.choices, "choice")
        option = option_of(picks_of(self.process), choice, option, f"{TAKEN}:")
        told = f"{choice}={option}" if option else choice
        label = f"Share of {choice} that is {option}" if option else f"Share of {choice} taken"
        return Taken(f"{TAKEN}:{told}", label.replace("_", " "), choice=choice, option=option)


class Case(NamedTuple):
    """Equal cases share one scenario, so that it is built once. `how` is its play and goal."""

    scenario: Scenario
    how: Inputs
    row: SheetRow


def about_row(row: SheetRow, inputs: Iterable[str]) -> AbstractContextManager[None]:
    """A refusal that turns on these inputs names the row only if the row gives one of them."""
    return about(row.place) if row.place and row.inputs.keys() & inputs else nullcontext()
