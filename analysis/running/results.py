"""Running a study, and the tidy table that comes of it."""

from collections.abc import Mapping, Sequence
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
    answers = cores.share_out(partial(estimate_all, sampling, distribution), asked)
    ours = ["study", *asked[0].cells, "value", *COLUMNS]
    rows = [
        {"study": study.name}
        | scenario.cells
        | carried
        | vars(estimate)
        | {"seed": sampling.seed, "rules": scenario.rules}
        for scenario, estimates in zip(asked, answers, strict=True)
        for carried in [_carried(scenario, ours)]
        for estimate in estimates
    ]
    value = [] if distribution is None else ["value"]
    inputs = [*asked[0].cells, *_carried(asked[0], ours)]
    table = frame(rows, ["study", *inputs, *value, *COLUMNS])
    table.attrs["carried"] = list(asked[0].carried)
    table.attrs["labels"] = {metric.name: metric.help for metric in asked[0].metrics}
    table.attrs["units"] = {metric.name: metric.unit for metric in asked[0].metrics}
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


def _carried(scenario: Scenario, ours: list[str]) -> dict[str, str]:
    """A sheet's own columns, renamed where they would collide with ours."""
    renamed = {}
    for name, cell in scenario.carried.items():
        column = name
        while column.lower() in ours or (column != name and column in scenario.carried):
            column = f"sheet_{column}"
        renamed[column] = cell
    return renamed
