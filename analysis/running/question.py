"""A question about the rules, in a form that can be answered, compared and printed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from analysis.catalogue.declaration import Study
from analysis.catalogue.register import STUDIES, studies, study_named
from analysis.catalogue.written import WrittenStudy
from analysis.inputs.cases import Scenario
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import scenarios_of
from analysis.running.crosstab import GRID, GRID_OPTIONS
from analysis.running.functions import OPTIONS, as_function
from sims import Rules
from sims.repeats import Memo

_SCENARIOS = Memo(4_096)
_OPTIONS_NOT_TAKEN = {"rules": ("trials", "seed", "workers"), "choices": ("trials", "seed")}


@dataclass(frozen=True)
class Question:
    """A study with the inputs and options that are `given` to it, under no rules in particular.

    `metrics` are the rows of its table that count; with none, they all do. `phrase` is its answer
    as a sentence, with {} for the figure. `declared` holds a study that was made in Python, whose
    name may not find it again. A question for another `command`, such as `check` or `compare`, has
    that command's `arguments` and may have no study.
    """

    study: str = ""
    given: Mapping[str, Any] = field(default_factory=dict, hash=False)
    metrics: tuple[str, ...] = ()
    phrase: str = ""
    declared: Study | None = field(default=None, compare=False)
    command: str = "ask"
    arguments: tuple[object, ...] = ()

    @classmethod
    def of(cls, study: Study, given: Mapping[str, Any]) -> Self:
        is_built_in = study.name in STUDIES and STUDIES[study.name].mechanic == study.mechanic
        is_found_by_name = is_built_in or isinstance(study, WrittenStudy)
        return cls(study.name, given, declared=None if is_found_by_name else study)

    @property
    def metric(self) -> str:
        (only,) = self.metrics
        return only

    @property
    def inputs(self) -> dict[str, Any]:
        is_grid = self.study in STUDIES and GRID in self.given  # A mechanic may have such an input.
        options = [*OPTIONS, *(GRID_OPTIONS if is_grid else ())]
        return {name: value for name, value in self.given.items() if name not in options}

    def with_(self, **more: object) -> Self:
        return replace(self, given={**self.given, **more})

    def with_defaults(self, **options: object) -> Self:
        """With each of these options that its command takes, unless it is given already."""
        left_out = [*self.given, *_OPTIONS_NOT_TAKEN.get(self.command, ())]
        if any(isinstance(each, Rules) for each in self.arguments):
            left_out.append("rules")
        return self.with_(**{name: it for name, it in options.items() if name not in left_out})

    def study_in(self, rules: Rules) -> Study:
        return study_named(self.declared or self.study, rules)

    def scenarios(self, rules: Rules) -> list[Scenario]:
        rules, vary = rules_with(rules, self.given.get("set")), self.given.get("vary")
        return scenarios_of(self.study_in(rules), self.inputs, rules, vary, strict=False)

    def split(self, rules: Rules, strict: bool = False) -> list[tuple[Self, Scenario]]:
        """Each of its scenarios, with the question that asks for that one alone."""
        study = self.study_in(rules)
        names = [study.input(name).name for name in self.given]
        return [
            (self.of(study, {n: each.inputs.get(n, each.asked.get(n)) for n in names}), each)
            for each in scenarios_of(study, self.given, rules, strict=strict)
        ]

    def measuring(self, metric: str, phrase: str = "") -> Self:
        return replace(self, metrics=(metric,), phrase=phrase)

    def scenario(self, rules: Rules) -> Scenario:
        # Rules do not hash. They are kept beside the scenario, so that no others can take their id.
        key = id(rules), self.study, self.declared, *self.given.items()
        return _SCENARIOS.once(key, lambda: (self.scenarios(rules)[0], rules))[0]

    def scenario_if_any(self, rules: Rules) -> Scenario | None:
        """None if it is about a mechanic that these rules do not have."""
        return self.scenario(rules) if self.declared or self.study in studies(rules) else None

    def run(self, rules: Rules) -> pd.DataFrame:
        """The study's table, cut down to the metrics that count."""
        rules = rules_with(rules, self.given.get("set"))
        table = as_function(self.study_in(rules))(**self.with_(rules=rules, set=None).given)
        if not self.metrics:
            return table
        return table[table["metric"].isin(self.metrics)].reset_index(drop=True)

    def answer(self, figure: str) -> str:
        start, _, end = self.phrase.rpartition("{}")
        return f"{start}{figure}{end}"


def ask(
    study: str, metrics: str | Iterable[str] = (), phrase: str = "", /, **given: object
) -> Question:
    return Question(study, given, (metrics,) if isinstance(metrics, str) else (*metrics,), phrase)


def call(command: str, /, *arguments: object, **given: object) -> Question:
    """A question for a command such as `compare`, as its Python function would be called."""
    return Question(given=given, command=command, arguments=arguments)
