"""Running a study, and the tidy table that comes of it."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import accumulate
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import Study
from analysis.inputs.scenarios import Scenario, scenarios_of
from analysis.running.estimates import Estimate, estimate_all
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
    distinct, places = _distinct(asked)
    if distribution is not None:
        for scenario in distinct:  # Their metrics differ with their games and house rules.
            with about("distribution"):
                scenario.metric(distribution)
    work = partial(estimate_all, sampling, distribution)
    answers = list(cores.share_out(work, distinct, "Scenarios", sampling.parts))
    table = _table(study, distinct, answers, sampling.seed)
    if distribution is None:
        del table["value"]
    return _for_each_asked(table, asked, places, [len(estimates) for estimates in answers])


def _distinct(asked: Sequence[Scenario]) -> tuple[list[Scenario], list[int]]:
    """The scenarios without the repeats that a sheet may have, and the place of each among them."""
    distinct: list[Scenario] = []
    first: dict[tuple[object, ...], int] = {}
    places = []
    for scenario in asked:
        # A designer's own mechanic may not hash, so the cells say which one to compare it with.
        key = scenario.rules, scenario.notes, *scenario.cells.items()
        place = first.setdefault(key, len(distinct))
        if place == len(distinct) or not _is_same(distinct[place], scenario):
            place = len(distinct)
            distinct.append(scenario)
        places.append(place)
    return distinct, places


def _is_same(one: Scenario, other: Scenario) -> bool:
    return one.process is other.process or one.process == other.process


def _table(
    study: Study, scenarios: Sequence[Scenario], answers: Sequence[list[Estimate]], seed: int
) -> pd.DataFrame:
    rows = [
        {"study": study.name, **scenario.cells, **vars(each), "seed": seed, "rules": scenario.rules}
        for scenario, estimates in zip(scenarios, answers, strict=True)
        for each in estimates
    ]
    inputs = dict.fromkeys(name for scenario in scenarios for name in scenario.cells)
    table = frame(rows, ["study", *inputs, "value", *COLUMNS])
    metrics = {metric.name: metric for scenario in scenarios for metric in scenario.metrics}
    table.attrs["labels"] = {name: metric.help for name, metric in metrics.items()}
    table.attrs["units"] = {name: metric.unit for name, metric in metrics.items()}
    return table


def _for_each_asked(
    table: pd.DataFrame, asked: Sequence[Scenario], places: list[int], lengths: list[int]
) -> pd.DataFrame:
    """Each scenario's rows wherever it was asked, beside the sheet's own cells."""
    starts = [0, *accumulate(lengths)]
    rows = [row for place in places for row in range(starts[place], starts[place + 1])]
    table = table.take(rows).reset_index(drop=True)
    for name, column in _renamed(asked[0].carried, ["value", *table.columns]).items():
        cells = pd.Series([scenario.carried[name] for scenario in asked])
        repeated = cells.repeat([lengths[place] for place in places]).array
        table.insert(1 + len(input_columns(table)), column, repeated)
    table.attrs["carried"] = list(asked[0].carried)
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
