"""The Python functions that belong to no one game, and the one that makes a study of your own."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analysis.catalogue import register
from analysis.catalogue.declaration import TAKEN_NAMES, Input, Metric, Study
from analysis.running.functions import OPTIONS, StudyFunction, as_function
from sims.values import InputError, find, option

if TYPE_CHECKING:
    from pandas import DataFrame

    from sims import Mechanic, Rules

_TRIALS_TO_TELL_A_CHANCE = 256

roll = as_function(register.STUDIES["roll"])
voyage = as_function(register.STUDIES["voyage"])


def ask(name: str | None = None, /, **given: Any) -> DataFrame:
    """Answer a mechanic or a table of the variant in `rules`, or with no name list them all.

    It takes the mechanic's inputs as keywords, and the options that every study takes.
    """
    from analysis.inputs.rule_keys import rules_with

    rules = rules_with(given.pop("rules", None), given.pop("set", None))
    if name is not None:
        return as_function(register.study_named(name, rules))(rules=rules, **given)
    if stray := [key for key in given if not find(key, OPTIONS)]:
        raise InputError(f"{stray[0]}: name the mechanic that it belongs to.")
    return _mechanics(rules)


def _mechanics(rules: Rules) -> DataFrame:
    from analysis.running.results import frame

    def listed(values: Iterable[tuple[str, object]]) -> str:
        return ", ".join(f"{name}={value}" for name, value in values)

    known = register.studies(rules)
    rows = [
        {"name": name, "question": known[name].question}
        | {"inputs": listed(mechanic.inputs), "numbers": listed(mechanic.numbers)}
        | {"metrics": ", ".join(mechanic.units)}
        for name, mechanic in rules.mechanics.items()
    ]
    rows += [
        {"name": name, "question": known[name].question, "inputs": "", "numbers": ""}
        | {"metrics": ", ".join(metric.name for metric in known[name].metrics)}
        for name in rules.tables
        if name in known
    ]
    table = frame(rows, ["name", "question", "inputs", "numbers", "metrics"])
    if not rows:
        table.attrs["notes"] = [
            "These rules have no mechanics of their own. Write a [mechanics.NAME] table in a "
            f"variant, and give that with {option('rules')}."
        ]
    return table


def study(
    name: str,
    question: str,
    mechanic: Callable[..., Mechanic],
    *,
    inputs: Iterable[Input],
    metrics: Iterable[Metric],
) -> StudyFunction:
    """Turn a mechanic of your own into a study, and get a function like the built-in ones.

    `mechanic` is called with each scenario's inputs as keywords, and with `rules` if it has a
    parameter of that name. Each metric names one of its results or tallies. For the rest of the
    process, `name` works wherever a study is named. Using it again replaces the study.
    """
    declared = Study(name, question, mechanic, tuple(inputs), tuple(metrics))
    for each in declared.inputs:
        if each.name in TAKEN_NAMES or not each.name.isidentifier():
            raise InputError(f"an input cannot be called {each.name!r}. Give it another name.")
    declared = replace(declared, metrics=tuple(_with_true_units(declared)))
    register.add(declared)
    return as_function(declared)


def _with_true_units(declared: Study) -> Iterator[Metric]:
    """A metric with no unit given is a chance, unless a few trials show that it cannot be."""
    from analysis.inputs.scenarios import scenarios_of
    from sims import load_rules
    from sims.simulate.interpreter import play_each

    played = {}
    with suppress(Exception):  # It may not work on its defaults, which asking it will show.
        (usual,) = scenarios_of(declared, {}, load_rules())
        played = play_each(usual.process, 0, range(_TRIALS_TO_TELL_A_CHANCE))
    for metric in declared.metrics:
        values = played.get(metric.name, ())
        if metric.unit == "chance" and any(value < 0 or value > 1 for value in values):
            message = f"{metric.name} is not a chance, so its average is given. Declare its unit."
            warnings.warn(message, stacklevel=3)
            metric = replace(metric, unit="")
        yield metric
