"""A scenario, and each place that it takes in a sweep or a sheet."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.catalogue.declaration import (
    Inputs,
    Metric,
)
from analysis.inputs.sheets import SheetRow
from sims.program.process import Process
from sims.values import about, choose

Cell = str | float | None
UNRESOLVED = Metric("unresolved", "Chance of no ending")


class Score(Metric):
    """A goal of chances. Unlike other averages, it has a value in a trial that never ends."""


def needs_an_end(metric: Metric) -> bool:
    return metric.unit != "chance" and not isinstance(metric, Score)


@dataclass(frozen=True)
class Scenario:
    """One question under one rule set.

    `cells` are its columns in the table of results: what was `asked`, and what follows from that.
    `inputs` would ask it again. `notes` say what was not used as it was given.
    """

    process: Process
    metrics: tuple[Metric, ...]
    asked: dict[str, Cell]
    cells: dict[str, Cell]
    rules: str
    inputs: Inputs = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()

    def metric(self, name: object) -> Metric:
        known = {metric.name: metric for metric in (UNRESOLVED, *self.metrics)}
        return known[choose(name, known, "metric")]


class Case(NamedTuple):
    """Equal cases share one scenario, so that it is built once. `how` is its play and goal."""

    scenario: Scenario
    how: Inputs
    row: SheetRow


def about_row(row: SheetRow) -> AbstractContextManager[None]:
    return about(row.place) if row.place else nullcontext()
