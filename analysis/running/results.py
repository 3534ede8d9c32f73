"""Running a study, and the tidy table that comes of it."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from analysis.catalogue.declaration import Study
from analysis.inputs.cases import Case, Scenario
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import cases_of
from analysis.running.estimates import Estimate, estimate_all
from analysis.running.exact import rounded
from analysis.running.pace import pace_facts
from analysis.running.sampling import Sampling
from analysis.running.table import PlainTable, input_columns
from analysis.running.ties import IF_TAKEN
from analysis.running.workers import Workers
from sims.program.measured import GIVEN, Measured
from sims.repeats import without_repeats
from sims.solve.pacing import PACING_ROWS
from sims.values import about

if TYPE_CHECKING:
    from pandas import DataFrame

FIGURES = ("estimate", "ci_low", "ci_high", "exact", "p05", "p50", "p95")
COLUMNS = ("metric", "unit", *FIGURES, "trials", "seed", "rules", "note")


def run(study: Study, inputs: Mapping[str, object], options: Mapping[str, Any]) -> PlainTable:
    """`options` has a value for each of the options that every study takes."""
    sampling = Sampling.of(options["trials"], options["precision"], options["seed"])
    cores = Workers.of(options["workers"], options["executor"])
    rules, distribution = rules_with(options["rules"], options["set"]), options["distribution"]
    asked = cases_of(study, inputs, rules, options["vary"], options["scenarios"])
    distinct, places = _distinct(asked)
    if distribution is not None:
        for scenario in distinct:  # Their metrics differ with their games and house rules.
            with about("distribution"):
                scenario.metric(distribution)
    work = partial(estimate_all, sampling, distribution)
    with without_repeats():
        answers = list(cores.share_out(work, distinct, "Scenarios", sampling.parts))
    table = _table(study, distinct, answers, sampling.seed)
    if distribution is None:
        del table["value"]
    table.attrs |= _for_pictures(distinct, sampling.seed, distribution) | _endings(distinct)
    return _for_each_asked(table, asked, places, [len(estimates) for estimates in answers])


def _for_pictures(
    scenarios: Sequence[Scenario], seed: int, distribution: str | None
) -> dict[str, Any]:
    """Any `condition` on the trials, the metrics `added`, and a lone scenario's `pace`."""
    if not isinstance(process := scenarios[0].process, Measured):
        return {}
    facts: dict[str, Any] = {"added": [name for name, _ in process.measures[-1:]]}
    if process.given is not None:
        facts["condition"] = scenarios[0].cells[GIVEN]
    if process.pacing:
        facts["added"] = list(PACING_ROWS)
        if not scenarios[1:] and distribution is None:
            facts["pace"] = pace_facts(process, seed)
    return facts


def _endings(scenarios: Sequence[Scenario]) -> dict[str, dict[str, str]]:
    """If a designer has named any, the trials' `endings`, each with any other that it counts as."""
    endings: dict[str, str] = {}
    for process in (scenario.process for scenario in scenarios):
        whole = dict.fromkeys(process.ending_names, "")
        own = {name: of for name, of in process.own_endings.items() if (of or name) in whole}
        endings |= whole | own if own else {}
    return {"endings": endings} if endings else {}


def _distinct(asked: Sequence[Case]) -> tuple[list[Scenario], list[int]]:
    """The scenarios without the repeats that a sheet may have, and each case's place among them."""
    # Equal cases share their scenario, and a designer's own mechanic may not hash.
    distinct = {id(case.scenario): case.scenario for case in asked}
    places = {key: place for place, key in enumerate(distinct)}
    return list(distinct.values()), [places[id(case.scenario)] for case in asked]


def _table(
    study: Study, scenarios: Sequence[Scenario], answers: Sequence[list[Estimate]], seed: int
) -> PlainTable:
    rows = [
        {"study": study.name, **scenario.cells, **vars(each), "seed": seed, "rules": scenario.rules}
        for scenario, estimates in zip(scenarios, answers, strict=True)
        for each in estimates
    ]
    inputs = dict.fromkeys(name for scenario in scenarios for name in scenario.cells)
    metrics = {metric.name: metric for scenario in scenarios for metric in scenario.metrics}
    labels = {name: metric.help for name, metric in metrics.items()}
    units = {name: metric.unit for name, metric in metrics.items()}
    names = ["study", *inputs, "value", *COLUMNS]
    if any(not math.isnan(each.exact_if_taken) for estimates in answers for each in estimates):
        names.insert(names.index("exact") + 1, IF_TAKEN)
    return PlainTable(_columns(rows, names), {"labels": labels, "units": units})


def _for_each_asked(
    table: PlainTable, asked: Sequence[Case], places: list[int], lengths: list[int]
) -> PlainTable:
    """Each scenario's rows wherever it was asked, with the sheet's own cells after its inputs."""
    starts = [0, *accumulate(lengths)]
    table = table.take([row for at in places for row in range(starts[at], starts[at + 1])])
    owners = [case.row for case, at in zip(asked, places, strict=True) for _ in range(lengths[at])]
    carried = {
        column: [row.carried[name] for row in owners]
        for name, column in _renamed(asked[0].row.carried, ["value", *table]).items()
    }
    inputs = {name: table[name] for name in ["study", *input_columns(table)]}
    return PlainTable(
        inputs | carried | table, table.attrs | {"carried": list(asked[0].row.carried)}
    )


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> DataFrame:
    """A DataFrame with the very numbers that its CSV will hold."""
    table = PlainTable(_columns(rows, columns), {}).frame()
    return table if rows else table.astype(object)


def _columns(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> dict[str, list[Any]]:
    return {name: [_number(row.get(name)) for row in rows] for name in names}


def _number(cell: object) -> object:
    if not isinstance(cell, float | None):
        return cell
    # Always the one NaN, so that a set of cells holds it once.
    return math.nan if cell is None or math.isnan(cell) else rounded(cell)


def _renamed(theirs: Collection[str], ours: list[str]) -> dict[str, str]:
    """A name for each of a sheet's own columns, with `sheet_` in front if the name is taken."""
    renamed = {}
    for name in theirs:
        column = name
        while column.lower() in ours or (column != name and column in theirs):
            column = f"sheet_{column}"
        renamed[name] = column
    return renamed
