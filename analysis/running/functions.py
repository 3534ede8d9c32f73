"""The Python function of a study, made from its declaration."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Protocol, cast

from analysis.catalogue import limits
from analysis.catalogue.declaration import (
    GOAL,
    OUTCOME_OPTIONS,
    PLAY,
    FileInput,
    Input,
    Study,
    describe,
    is_switch,
)
from analysis.running.crosstab import GRID, GRID_OPTIONS, Grid, check_options, grid_of
from sims.values import find

if TYPE_CHECKING:
    from pandas import DataFrame

    from analysis.running.table import PlainTable
    from sims import Rules
    from sims.config.files import FilePath
    from sims.rules import Pairs

# The options of every study: default, type and meaning.
OPTIONS: dict[str, tuple[object, object, str]] = {
    "rules": (None, object, "A variant file, or rules from `sims.load_rules`."),
    "set": (None, Mapping[str, object] | str | None, 'Rules to change: `{"GROUP.KEY": 3}`.'),
    "vary": (None, Mapping[str, object] | str | None, 'Rules to sweep: `{"GROUP.KEY": "1..8"}`.'),
    "scenarios": (None, object, "A CSV or xlsx sheet, or a DataFrame: one scenario a row."),
    "distribution": (None, str | None, "A metric, to get the chance of each of its values."),
    "trials": (None, float | str | None, f"Trials for each scenario [{limits.TRIALS:,}]."),
    "precision": (None, float | str | None, "Instead of trials: the half-width to run down to."),
    "seed": (limits.SEED, int, "The same seed gives the same table."),
    "workers": (None, int | None, "Processor cores to use [all]."),
    "executor": (None, Executor | None, "A `concurrent.futures` executor to run on instead."),
}


class StudyFunction(Protocol):
    declaration: Study

    def __call__(
        self,
        file: FilePath | Iterable[FilePath] | None = None,
        *more_files: FilePath,
        rules: Rules | FilePath | None = None,
        set: Pairs = None,
        vary: Pairs = None,
        scenarios: FilePath | DataFrame | None = None,
        distribution: str | None = None,
        trials: float | str | None = None,
        precision: float | str | None = None,
        seed: int = limits.SEED,
        workers: int | None = None,
        executor: Executor | None = None,
        **inputs: object,
    ) -> DataFrame: ...


def grid_options(declared: Study) -> list[str]:
    """Those that the study has. An input of the same name wins."""
    return [name for name in GRID_OPTIONS if not find(name, (it.name for it in declared.inputs))]


def answer_or_grid(declared: Study, given: Mapping[str, Any]) -> PlainTable | Grid:
    """The results, laid out in rows and columns if `grid` names a metric."""
    from analysis.running.results import run

    asked = {name: given.get(name) for name in grid_options(declared)}
    given = {name: value for name, value in given.items() if name not in asked}
    check_options(metric := asked.get(GRID), nearest := asked.get("nearest"))
    options = {name: given.get(name, usual) for name, (usual, *_) in OPTIONS.items()}
    inputs = {name: value for name, value in given.items() if name not in OPTIONS}
    table = run(declared, inputs, options)
    if metric is None:
        return table
    from sims.rules import pairs

    varied = pairs(given.get("vary"), "vary")
    typed = (name for name, value in given.items() if value is not None)
    order = [each for name in typed for each in (varied if name == "vary" else [name])]
    return grid_of(table, metric, nearest, order)


def as_function(declared: Study) -> StudyFunction:
    def function(*paths: object, **given: Any) -> DataFrame:
        if paths and not declared.takes_voyage:
            raise TypeError(f"{declared.name}() takes its inputs as keywords")
        if paths:
            given = {"file": paths if paths[1:] else paths[0]} | given
        return answer_or_grid(declared, given).frame()

    parameters = [_parameter(each) for each in _inputs(declared)] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (default, kind, _) in _options(declared).items()
    ]
    function.__name__ = function.__qualname__ = declared.name
    function.__module__ = "analysis"
    function.__doc__ = _docstring(declared)
    function.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(function).update(
        declaration=declared,
        __signature__=inspect.Signature(parameters, return_annotation="pandas.DataFrame"),
    )
    return cast(StudyFunction, function)


def _options(declared: Study) -> dict[str, tuple[object, object, str]]:
    return OPTIONS | {name: GRID_OPTIONS[name] for name in grid_options(declared)}


def _inputs(declared: Study) -> list[Input]:
    """The study's inputs, with `play`, `goal` and so on, unless it has its own by those names."""
    ways = (each for each in (PLAY, GOAL) if declared.input(each.name) is each)
    return [*declared.inputs, *ways, *declared.outcome_options]


def _parameter(declared: Input) -> inspect.Parameter:
    if isinstance(declared, FileInput):
        either = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Parameter(declared.name, either, annotation=str | os.PathLike[str])
    one: Any = float if declared.fractional else int
    if is_switch(declared):
        one = bool
    elif declared.options or declared in (PLAY, GOAL, *OUTCOME_OPTIONS):
        one = str
    kind = one | str | Iterable[one] | None
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(declared.name, keyword, default=declared.default, annotation=kind)


def _docstring(declared: Study) -> str:
    helps = {each.name: describe(each) for each in _inputs(declared)}
    helps |= {name: meaning for name, (_, _, meaning) in _options(declared).items()}
    return "\n".join(
        [
            f"{declared.question}\n",
            "Give any input a list or a range, and the table covers every combination.\n",
            "Parameters\n----------",
            *(f"{name}\n    {words}" for name, words in helps.items()),
            "\nReturns\n-------\npandas.DataFrame\n    A row for each scenario and metric:\n",
            *(f"    - {each.name} ({each.unit}): {each.help}" for each in declared.metrics),
        ]
    )
