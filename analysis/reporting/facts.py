"""Sentences that state results, each with the queries that produced it.

A sentence is a function of `Facts`, which notes whatever it is asked. So a sentence cannot rest on
an answer that it does not cite.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.catalogue.register import study_named
from analysis.display.views import records
from analysis.inputs.scenarios import scenarios_of
from analysis.reporting.queries import Query, ask
from analysis.running.exact import exact_in, solved
from analysis.running.sampling import Sampling
from analysis.running.ties import BOTH_WAYS, IF_TAKEN, both_ways, exact_if_taken, solved_taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules


@dataclass(frozen=True)
class Claim:
    """A sentence without its full stop, and perhaps whole sentences that back it."""

    text: str
    queries: tuple[Query, ...]
    detail: str = ""


@dataclass(frozen=True)
class Answer:
    """One metric of one scenario. As text it is the figure with its unit."""

    value: float
    unit: str
    is_exact: bool
    cells: Mapping[str, Any]
    if_taken: float = math.nan

    @staticmethod
    def of(row: Mapping[str, Any]) -> "Answer":
        is_exact = not math.isnan(row["exact"])
        value = row["exact" if is_exact else "estimate"]
        return Answer(value, row["unit"], is_exact, row, row.get(IF_TAKEN, math.nan))

    @property
    def is_tied(self) -> bool:
        """Whether it depends on how choices are played that the goal cannot decide."""
        return not math.isnan(self.if_taken)

    def is_exactly(self, value: float) -> bool:
        return self.is_exact and not self.is_tied and math.isclose(self.value, value, rel_tol=1e-10)

    def __str__(self) -> str:
        is_rough = not self.is_exact and math.isfinite(self.value)
        return f"{'about ' * is_rough}{both_ways(self.value, self.if_taken, self.unit)}"


class Facts:
    def __init__(self, rules: Rules, sampling: Sampling, workers: Workers) -> None:
        self._rules, self._sampling, self._workers = rules, sampling, workers
        self.queries: list[Query] = []
        self.met_ties = False

    @property
    def rules(self) -> Rules:
        self._cite(Query("rules"))
        return self._rules

    def answer(self, study: str, metric: str, /, **given: Any) -> Answer:
        (only,) = self.answers(study, metric, **given)
        return only

    def answers(self, study: str, metric: str, /, **given: Any) -> list[Answer]:
        """One for each scenario. They are sampled only if they cannot all be solved."""
        query = ask(study, [metric], **given)
        rules = load_rules(self._rules, given.pop("set", None))
        vary, found = given.pop("vary", None), []
        for scenario in scenarios_of(study_named(study, rules), given, rules, vary):
            measured = scenario.metric(metric)
            if (exact := exact_in(solved(scenario.process), measured)) is None:
                found = answers_in(query.run(self._rules, self._sampling, self._workers))
                break
            if_taken = exact_if_taken(solved_taking_ties(scenario.process), measured, exact)
            found.append(Answer(exact, measured.unit, True, scenario.cells, if_taken))
        if any(math.isnan(each.value) for each in found):
            raise InputError(f"{metric} has no value under these rules.")
        self._cite(query)
        self.met_ties |= any(each.is_tied for each in found)
        return found

    def _cite(self, query: Query) -> None:
        if query not in self.queries:
            self.queries.append(query)


# It gives its text, or its text and its detail, or None if there is nothing to say.
Sentence = Callable[[Facts], str | tuple[str, str] | None]


def claim_of(sentence: Sentence, facts: Facts) -> Claim | None:
    try:
        words = sentence(facts)
    except InputError:  # The table that asks the same question says why it has no answer.
        return None
    if words is None:
        return None
    text, detail = (words, "") if isinstance(words, str) else words
    if facts.met_ties:
        detail = f"{detail} {BOTH_WAYS}".strip()
    queries = sorted(facts.queries, key=lambda query: query.command == "rules")
    return Claim(text, tuple(queries), detail)


def answers_in(rows: pd.DataFrame) -> list[Answer]:
    return [Answer.of(row) for row in records(rows)]
