"""Precomputed exact answers, for the page's controls to pick from. The page knows no rule."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from analysis.catalogue.declaration import Metric
from analysis.catalogue.register import study_named
from analysis.inputs.scenarios import combinations, scenarios_of
from analysis.running.exact import exact_in, solved
from analysis.running.ties import BOTH_WAYS, both_ways, exact_if_taken, solved_taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.rules import as_text, key_of, settings_of, values_of
from sims.solve.solution import Solution

# A value for each control, by name.
Picks = dict[str, Any]
# The rules to set and the inputs, each as pairs.
_Question = tuple[tuple[tuple[str, Any], ...], tuple[tuple[str, Any], ...]]
_MAX_QUESTIONS = 1_200
_MAX_COMBINATIONS = 200_000


@dataclass(frozen=True)
class Menu:
    """An input, or a ruling if its name has a dot. `options` maps each label to a value.

    Labels that behave alike share a value, and so its answers.
    """

    name: str
    label: str
    options: Mapping[str, object]
    start: object
    hint: str = ""

    @staticmethod
    def of_numbers(
        name: str, label: str, values: Iterable[int], start: int, form: str = ""
    ) -> "Menu":
        return Menu(name, label, {format(value, form): value for value in values}, start)

    @staticmethod
    def of_ruling(rules: Rules, key: str, label: str, words: Mapping[str, str]) -> "Menu":
        """A menu of a ruling's readings. `words` has a short label for each."""
        path = key_of(rules, key)
        meanings = settings_of(rules)[path].readings
        hint = " ".join(f"“{words[name]}”: {meaning}" for name, meaning in meanings.items())
        options = {words[name]: name for name in meanings}
        return Menu(key, label, options, as_text(values_of(rules)[path]), hint)

    @property
    def values(self) -> list[object]:
        return list(dict.fromkeys(self.options.values()))

    def pinned(self) -> "Menu":
        options = {text: value for text, value in self.options.items() if value == self.start}
        return replace(self, options=options)


@dataclass(frozen=True)
class Calculator:
    """The first control is the one that the table of bars runs over.

    `same_as` turns picks into others with the same answers, so that fewer need to be solved. The
    controls in `spared` are held at their start, and so are the last if there are still too many.
    """

    study: str
    title: str
    controls: Sequence[Menu]
    metrics: Sequence[str]
    same_as: Callable[[Rules, Picks], Picks] = lambda rules, picks: picks
    spared: Collection[str] = ()


@dataclass(frozen=True)
class _Readout:
    value: float | None = None
    text: str = "not solved"
    is_tied: bool = False


def worked_out(calculator: Calculator, rules: Rules, workers: Workers) -> dict[str, Any]:
    """What the page needs: the controls, the answers, and which answer each pick has."""
    controls, questions = _within_limits(calculator, rules)
    places = {question: place for place, question in enumerate(dict.fromkeys(questions))}
    by_rules: dict[object, list[_Question]] = {}
    for question in places:
        by_rules.setdefault(question[0], []).append(question)
    work = partial(_answers, calculator.study, calculator.metrics, rules)
    answers = {
        k: v for found in workers.map(work, list(by_rules.values())) for k, v in found.items()
    }
    declared = {metric.name: metric for metric in study_named(calculator.study, rules).metrics}
    return {
        "study": calculator.study,
        "title": calculator.title,
        "metrics": [vars(declared[name]) for name in calculator.metrics],
        "controls": [
            {
                "name": each.name,
                "label": each.label,
                "hint": each.hint,
                "size": len(each.values),
                "options": [(text, each.values.index(v)) for text, v in each.options.items()],
                "start": list(each.options.values()).index(each.start),
            }
            for each in controls
        ],
        "held": [a.label for a, b in zip(calculator.controls, controls, strict=True) if a != b],
        "note": BOTH_WAYS if any(it.is_tied for row in answers.values() for it in row) else "",
        "places": [places[question] for question in questions],
        "answers": [[[it.value, it.text] for it in answers[question]] for question in places],
    }


def _within_limits(calculator: Calculator, rules: Rules) -> tuple[list[Menu], list[_Question]]:
    controls = [it.pinned() if it.name in calculator.spared else it for it in calculator.controls]
    for last in reversed(range(len(controls))):
        if math.prod(len(each.values) for each in controls) <= _MAX_COMBINATIONS:
            questions = _questions(calculator, controls, rules)
            if len(set(questions)) <= _MAX_QUESTIONS:
                return controls, questions
        controls[last] = controls[last].pinned()
    return controls, _questions(calculator, controls, rules)


def _questions(calculator: Calculator, controls: list[Menu], rules: Rules) -> list[_Question]:
    """One for each combination of the controls, in order."""
    variants: dict[object, Rules] = {}
    questions = []
    for picked in combinations({each.name: each.values for each in controls}):
        edits, _ = _question(picked)
        if edits not in variants:
            variants[edits] = load_rules(rules, dict(edits))
        questions.append(_question(calculator.same_as(variants[edits], picked)))
    return questions


def _question(picked: Picks) -> _Question:
    edits = tuple(pair for pair in picked.items() if "." in pair[0])
    return edits, tuple(pair for pair in picked.items() if "." not in pair[0])


def _answers(
    study: str, metrics: Sequence[str], rules: Rules, questions: list[_Question]
) -> dict[_Question, list[_Readout]]:
    """Each metric's answer, for questions that set the same rules."""
    variant = load_rules(rules, dict(questions[0][0]))
    declared, answers = study_named(study, variant), {}
    for question in questions:
        try:
            (scenario,) = scenarios_of(declared, dict(question[1]), variant)
            solution, taking = solved(scenario.process), solved_taking_ties(scenario.process)
        except InputError:
            answers[question] = [_Readout()] * len(metrics)
        else:
            measured = map(scenario.metric, metrics)
            answers[question] = [_answer(metric, solution, taking) for metric in measured]
    return answers


def _answer(metric: Metric, solution: Solution, taking: Solution | None) -> _Readout:
    if (exact := exact_in(solution, metric)) is None:
        return _Readout()
    value = float(f"{exact:.6g}") if math.isfinite(exact) else None
    if_taken = exact_if_taken(taking, metric, exact)
    return _Readout(value, both_ways(exact, if_taken, metric.unit), not math.isnan(if_taken))
