"""From what was asked (inputs, a sheet, rules to vary) to the scenarios that answer it."""

import itertools
import warnings
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from analysis.catalogue import limits
from analysis.catalogue.declaration import FileInput, Input, Metric, Study, flag, read
from analysis.inputs import sweeps
from analysis.inputs.sheets import SheetRow, read_sheet
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.engine.mechanic import Process
from sims.engine.outcomes import metric_names
from sims.rules import as_text, key_of, values_of
from sims.values import InputError, about, choose

Cell = str | float | None


@dataclass(frozen=True)
class Scenario:
    """One question under one rule set.

    `cells` are its columns in the table of results: what was `asked`, and what follows from that.
    """

    process: Process
    metrics: tuple[Metric, ...]
    asked: dict[str, Cell]
    cells: dict[str, Cell]
    rules: str
    carried: dict[str, str] = field(default_factory=dict)

    def metric(self, name: object) -> Metric:
        known = {metric.name: metric for metric in (UNRESOLVED, *self.metrics)}
        return known[choose(name, known, "metric")]


UNRESOLVED = Metric("unresolved", "Chance of no ending")


def scenarios_of(
    study: Study,
    given: Mapping[str, object],
    rules: Rules,
    vary: Mapping[str, object] | None = None,
    sheet: FilePath | None = None,
) -> list[Scenario]:
    """Every combination, all checked before any is run."""
    asked = {}
    for typed, value in given.items():
        if (name := study.input(typed).name) in asked:
            raise InputError(f"{flag(name)} is given twice.")
        asked[name] = value
    swept = {each.name: _values(each, asked.get(each.name)) for each in study.inputs}
    varied = varied_values(rules, vary or {})
    rows = [SheetRow()] if sheet is None else read_sheet(sheet, study, rules)
    sweeps.check_size([rows, *swept.values(), *varied.values()], limits.MAX_SCENARIOS, "scenarios")
    for name in asked.keys() & {name for row in rows for name in row.inputs}:
        if asked[name] is not None:
            message = f"{flag(name)} is also a column of the sheet, so it only fills empty cells."
            warnings.warn(message, stacklevel=2)
    found = []
    for edits in combinations(varied):
        variant = load_rules(rules, edits)
        label = variant.label
        values = {name: _read_all(study.input(name), swept[name], variant) for name in swept}
        shown = {key: rule_cell(variant, key) for key in edits}
        for row in rows:
            with about(row.place) if row.place else nullcontext():
                for inputs in combinations(values | {n: [v] for n, v in row.inputs.items()}):
                    resolved = inputs | study.resolve(variant, inputs)
                    process, cells = study.build(variant, resolved), _cells(resolved) | shown
                    metrics = _metrics(study, process)
                    found.append(
                        Scenario(process, metrics, _cells(inputs), cells, label, row.carried)
                    )
    return found


def varied_values(rules: Rules, vary: Mapping[str, object]) -> dict[str, list[object]]:
    varied = {}
    for typed, values in vary.items():
        key = ".".join(key_of(rules, typed))
        if key in varied:
            raise InputError(f"{key} is varied twice.")
        with about(key):
            varied[key] = sweeps.expand(values)
    sweeps.check_size(varied.values(), limits.MAX_RULE_SETS, "rule sets")
    return varied


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, picks, strict=True)) for picks in itertools.product(*axes.values()))


def rule_cell(rules: Rules, key: str) -> Cell:
    value = values_of(rules)[key_of(rules, key)]
    return value if isinstance(value, int | float) else as_text(value)


def _values(declared: Input, given: object) -> list[object]:
    if isinstance(declared, FileInput) and not isinstance(given, list | tuple):
        return [given]
    with about(flag(declared.name)):
        return sweeps.expand(given)


def _read_all(declared: Input, values: list[object], rules: Rules) -> list[Any]:
    found = []
    for value in values:
        with about(value if isinstance(declared, FileInput) and value else flag(declared.name)):
            found.append(read(declared, value, rules))
    return found


def _cells(inputs: Mapping[str, object]) -> dict[str, Cell]:
    return {name: _cell(value) for name, value in inputs.items()}


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value if value is None or isinstance(value, int) else str(value)


def _metrics(study: Study, process: Process) -> tuple[Metric, ...]:
    """The declared metrics. One with {} in its name stands for a numbered series."""
    if isinstance(study.mechanic, str) and not any("{}" in each.name for each in study.metrics):
        return study.metrics
    given = metric_names(process)
    plain = [metric for metric in study.metrics if "{}" not in metric.name]
    for metric in plain:
        if metric.name not in given:
            raise InputError(f"{metric.name!r} is not among the results or tallies: {given}.")
    series = [
        replace(metric, name=name, help=metric.help.format(number))
        for name in given
        for metric in study.metrics
        if metric not in plain and metric.name.format(number := name.rpartition("_")[2]) == name
    ]
    return (*plain, *series)
