"""Sentences that state results, each with the questions that produced it.

A sentence is a function of `Facts`, which notes whatever it is asked. So a sentence cannot rest on
an answer that it does not cite.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.catalogue.wording import NO_FIGURE
from analysis.display.views import records
from analysis.running.exact import exact_in, solved
from analysis.running.question import Question, ask, call
from analysis.running.sampling import Sampling
from analysis.running.ties import BOTH_WAYS, IF_TAKEN, both_ways, exact_if_taken, solved_taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules


@dataclass(frozen=True)
class Claim:
    """A sentence without its full stop, and perhaps whole sentences that back it."""

    text: str
    questions: tuple[Question, ...]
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
        if math.isnan(self.value):
            return NO_FIGURE
        is_rough = not self.is_exact and math.isfinite(self.value)
        return f"{'about ' if is_rough else ''}{both_ways(self.value, self.if_taken, self.unit)}"


class Facts:
    def __init__(self, rules: Rules, sampling: Sampling, workers: Workers) -> None:
        self._rules = rules
        self._options = {"trials": sampling.trials, "seed": sampling.seed, "workers": workers.count}
        self.questions: list[Question] = []
        self.met_ties = False

    @property
    def rules(self) -> Rules:
        self._cite(call("rules"))
        return self._rules

    def answer(self, study: str, metric: str, /, **given: Any) -> Answer:
        (only,) = self.answers(study, metric, **given)
        return only

    def answers(self, study: str, metric: str, /, **given: Any) -> list[Answer]:
        """One for each scenario. They are sampled only if they cannot all be solved."""
        question, found = ask(study, metric, **given), []
        for scenario in question.scenarios(self._rules):
            measured = scenario.metric(metric)
            if scenario.early_endings and measured.unit != "chance":
                raise InputError("a finding's averages are of whole trials, and some end early.")
            if (exact := exact_in(solved(scenario.process), measured)) is None:
                found = answers_in(question.with_(**self._options).run(self._rules))
                break
            if_taken = exact_if_taken(solved_taking_ties(scenario.process), measured, exact)
            found.append(Answer(exact, measured.unit, True, scenario.cells, if_taken))
        if any(math.isnan(each.value) for each in found):
            raise InputError(f"{metric} has no value under these rules.")
        self._cite(question)
        self.met_ties |= any(each.is_tied for each in found)
        return found

    def _cite(self, question: Question) -> None:
        if question not in self.questions:
            self.questions.append(question)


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
    questions = sorted(facts.questions, key=lambda question: question.command == "rules")
    return Claim(text, tuple(questions), detail)


def answers_in(rows: pd.DataFrame) -> list[Answer]:
    return [Answer.of(row) for row in records(rows)]
