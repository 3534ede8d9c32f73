"""A variant's own mechanic or table, declared as a study like any other."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import DiceInput, Input, Inputs, Metric, Study
from analysis.catalogue.wording import captioned, spaced
from sims.values import MAX_VALUE, InputError

if TYPE_CHECKING:
    from sims import Rules
    from sims.language.mechanics import WrittenMechanic
    from sims.program.process import Process
    from sims.tables.table import Table


@dataclass(frozen=True)
class WrittenStudy(Study):
    """A study that looks its mechanic up in each rule set, since a sweep may change its numbers."""

    def build(self, rules: Rules, inputs: Inputs) -> Process:
        if self.name not in rules.mechanics:
            raise InputError(f"these rules have no mechanic called '{self.name}'.")
        numbers = {n: int(v) if isinstance(v, bool) else v for n, v in inputs.items()}
        return rules.mechanics[self.name].process(**numbers)


@lru_cache(maxsize=256)
def study_of(mechanic: WrittenMechanic) -> WrittenStudy:
    return WrittenStudy(
        mechanic.name,
        mechanic.question or f"How does {mechanic.name} turn out?",
        "",
        tuple(_input(name, default) for name, default in mechanic.inputs),
        tuple(metric_called(name, unit) for name, unit in mechanic.units.items()),
    )


@dataclass(frozen=True)
class TableStudy(WrittenStudy):
    """One roll on a table of the variant, whose cells a sweep may change."""

    def build(self, rules: Rules, inputs: Inputs) -> Process:
        from sims.language.table_roll import TableRoll

        if not ((table := rules.tables.get(self.name)) and table.has_chances):
            raise InputError(f"these rules have no table called '{self.name}' to roll.")
        return TableRoll(table)


@lru_cache(maxsize=256)
def study_of_table(name: str, table: Table) -> TableStudy:
    from sims.language.table_roll import TableRoll

    roll, rows = TableRoll(table), table.rows
    chances = (
        Metric(metric, f"Chance of {rows[at].title or spaced(metric)}")
        for metric, (at, *_) in roll.rows.items()
    )
    averages = (Metric(metric, table.headings[at], "") for metric, at in roll.columns.items())
    what = f"a roll of {table.dice} on" if table.dice else "one card of"
    return TableStudy(name, f"What does {what} {spaced(name)} give?", "", (), (*chances, *averages))


def metric_called(name: str, unit: str) -> Metric:
    """A metric of which its author gave only the name and the unit."""
    return Metric(name, captioned(name), unit)


def _input(name: str, default: int | str) -> Input:
    """A written mechanic's input. With a default of 30, its slider runs from 0 to 60."""
    if isinstance(default, bool):
        return Input(name, f"{captioned(name)}.", default)
    middle = default if isinstance(default, int) else 0
    reach = max(10, abs(middle))
    usual = max(middle - reach, 0 if middle > 0 else -MAX_VALUE), min(middle + reach, MAX_VALUE)
    help = f"{captioned(name)}."
    return DiceInput(name, help, default, low=-MAX_VALUE, high=MAX_VALUE, usual=usual)
