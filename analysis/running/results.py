"""Running a study, and the tidy table that comes of it."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import Study
from analysis.inputs.scenarios import Scenario, scenarios_of
from analysis.running.estimates import estimate_all
from analysis.running.exact import rounded
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.values import about

FIGURES = ("estimate", "ci_low", "ci_high", "exact", "p05", "p50", "p95")
COLUMNS = ("metric", "unit", *FIGURES, "trials", "seed", "rules", "note")

Row = dict[str, object]


def run(
    study: Study,
    given: Mapping[str, object],
    *,
    rules: Rules | FilePath | None,
    set: Mapping[str, object] | None,
    vary: Mapping[str, object] | None,
    scenarios: FilePath | None,
    distribution: str | None,
    trials: object,
    precision: object,
    seed: object,
    workers: object,
    executor: Executor | None,
) -> pd.DataFrame:
    sampling, cores = Sampling.of(trials, precision, seed), Workers.of(workers, executor)
    asked = scenarios_of(study, given, load_rules(rules, set), vary, scenarios)
    if distribution is not None:
        with about("distribution"):
            asked[0].metric(distribution)
    answers = _answers(asked, sampling, distribution, cores)
    return _table(study, asked, answers, sampling.seed, has_values=distribution is not None)


def _answers(
    asked: Sequence[Scenario], sampling: Sampling, distribution: str | None, workers: Workers
) -> list[list[Row]]:
    """The estimates of each scenario. One that is asked again, as in a sheet, is not run again."""
    distinct: list[Scenario] = []
    first: dict[tuple[object, ...], int] = {}
    places = []
    for scenario in asked:
        # A designer's own mechanic may not hash, so the cells say which one to compare it with.
        place = first.setdefault(
            (scenario.rules, scenario.notes, *scenario.cells.values()), len(distinct)
        )
        if place == len(distinct) or not _is_same(distinct[place], scenario):
            place = len(distinct)
            distinct.append(scenario)
        places.append(place)
    work = partial(estimate_all, sampling, distribution)
    answers = [
        [{name: _number(cell) for name, cell in vars(each).items()} for each in estimates]
        for estimates in workers.share_out(work, distinct, "Scenarios", sampling.parts)
    ]
    return [answers[place] for place in places]


def _is_same(one: Scenario, other: Scenario) -> bool:
    return one.process is other.process or one.process == other.process


def _table(
    study: Study,
    asked: Sequence[Scenario],
    answers: Sequence[list[Row]],
    seed: int,
    has_values: bool,
) -> pd.DataFrame:
    inputs = list(dict.fromkeys(name for scenario in asked for name in scenario.cells))
    carried = _renamed(asked[0].carried, ["study", *inputs, "value", *COLUMNS])
    questions = (
        {"study": study.name, "seed": seed, "rules": scenario.rules}
        | {name: _number(scenario.cells.get(name)) for name in inputs}
        | {column: scenario.carried[name] for name, column in carried.items()}
        for scenario in asked
    )
    table = pd.DataFrame(
        [question | row for question, rows in zip(questions, answers, strict=True) for row in rows],
        columns=["study", *inputs, *carried.values(), *["value"] * has_values, *COLUMNS],
    )
    metrics = {metric.name: metric for scenario in asked for metric in scenario.metrics}
    table.attrs["carried"] = list(carried)
    table.attrs["labels"] = {name: metric.help for name, metric in metrics.items()}
    table.attrs["units"] = {name: metric.unit for name, metric in metrics.items()}
    return table


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A table with the very numbers that its CSV will hold."""
    cells = [[_number(row.get(column)) for column in columns] for row in rows]
    return pd.DataFrame(cells, columns=list(columns))


def input_columns(table: pd.DataFrame) -> list[str]:
    columns = list(table.columns)
    return [name for name in columns[1 : columns.index("metric")] if name != "value"]


def _number(cell: object) -> object:
    if cell is None:
        return float("nan")
    return rounded(cell) if isinstance(cell, float) else cell


def _renamed(theirs: Collection[str], ours: list[str]) -> dict[str, str]:
    """The name of each of a sheet's own columns in our table, where it must not collide."""
    renamed = {}
    for name in theirs:
        column = name
        while column.lower() in ours or (column != name and column in theirs):
            column = f"sheet_{column}"
        renamed[name] = column
    return renamed
