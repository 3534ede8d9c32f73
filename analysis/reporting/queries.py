"""What the report asks of helmsim, in a form that it can both run and print."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

import analysis
from analysis.catalogue.register import STUDIES
from analysis.running.functions import as_function
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import Rules


@dataclass(frozen=True)
class Query:
    """A call of the function, or the command, named `command`, under the report's rules.

    `metrics` are the rows of its table that count; with none, they all do.
    """

    command: str
    arguments: tuple[object, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    metrics: tuple[str, ...] = ()

    @property
    def study(self) -> str:
        return str(self.arguments[0]) if self.command == "ask" else self.command

    @property
    def takes_rules(self) -> bool:
        return not any(isinstance(each, Rules) for each in self.arguments)

    @property
    def takes_trials(self) -> bool:
        return self.command not in ("rules", "choices")

    def run(self, rules: Rules, sampling: Sampling, workers: Workers) -> pd.DataFrame:
        dice = {"trials": sampling.trials, "seed": sampling.seed} if self.takes_trials else {}
        options = {**dice, **self.options}
        options |= {"workers": workers.count} if self.command != "rules" else {}
        options |= {"rules": rules} if self.takes_rules else {}
        is_study = self.command in STUDIES
        function: Any = (
            as_function(STUDIES[self.command]) if is_study else getattr(analysis, self.command)
        )
        table: pd.DataFrame = function(*self.arguments, **options)
        if self.metrics:
            table = table[table["metric"].isin(self.metrics)]
        return table.reset_index(drop=True)


def ask(study: str, metrics: Iterable[str] = (), /, **options: Any) -> Query:
    """A study, with its inputs and any of `set`, `vary` and `distribution`."""
    if study in STUDIES:
        return Query(study, (), options, tuple(metrics))
    return Query("ask", (study,), options, tuple(metrics))
