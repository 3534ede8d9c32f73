"""Precomputed exact answers, for the page's controls to pick from. The page knows no rule."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from analysis.catalogue.declaration import Metric
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import figure
from analysis.inputs.cases import Scenario
from analysis.inputs.scenarios import scenarios_of
from analysis.reporting.coverage import Axis, Coverage, Place, covered
from analysis.running.exact import exact_in, solved_alike
from analysis.running.ties import BOTH_WAYS, both_ways, exact_if_taken, solved_taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.explore.budget import MAX_WORK
from sims.rules import as_text, key_of, settings_of, values_of
from sims.solve.solution import Solution
from sims.values import Unplayable

# A value for each control, by name.
Picks = dict[str, Any]
# The rules to set and the inputs, each as pairs.
_Question = tuple[tuple[tuple[str, Any], ...], tuple[tuple[str, Any], ...]]
# Questions that one table answers.
_Alike = list[_Question]

# In the units of the engine's budget: what one calculator may take, and what any answer takes.
WORK = 1_200_000_000
_WORK_TO_ASK = 300_000
_WORK_OF_CHOICES = 3  # Finding best play costs about so many times its table.
_TABLES_IN_A_JOB = 40
_BEST_PLAY = "Wherever there is a choice to make, these answers are under best play."


@dataclass(frozen=True)
class Menu:
    """An input, or a setting if its name has a dot. `options` maps each label to a value.

    Labels that behave alike share a value, and so its answers. Only a ruling has a `hint`.
    """

    name: str
    label: str
    options: Mapping[str, object]
    start: object
    hint: str = ""

    @staticmethod
    def of_numbers(
        name: str, label: str, values: Iterable[float], start: float, form: str = ""
    ) -> "Menu":
        options = {format(value, form): value for value in sorted({*values, start})}
        return Menu(name, label, options, start)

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

    @property
    def axis(self) -> Axis:
        size, start = len(self.values), self.values.index(self.start)
        sides = ({start - far, start + far} for far in range(max(start + 1, size - start)))
        return Axis([sorted(each & {*range(size)}) for each in sides], bool(self.hint))


@dataclass(frozen=True)
class Calculator:
    """The table of bars has the first metric, along the first control.

    `same_as` turns picks into others with the same answers, so that fewer need to be solved. The
    controls that are `only_read` change how a trial's end is read, and nothing in the trial. The
    inputs that are `given` have no control. It stands in the chapter with the anchor `chapter`, or
    else with the games' own. `anchor` is its own, if that is not its study's name, and so are its
    `rules`, if they are not the report's.
    """

    study: str
    title: str
    controls: Sequence[Menu]
    metrics: Sequence[Metric]
    same_as: Callable[[Picks], Picks] = dict
    only_read: Collection[str] = ()
    given: Mapping[str, object] = field(default_factory=dict)
    notes: Sequence[str] = ()
    chapter: str = ""
    anchor: str = ""
    work: int = WORK
    rules: Rules | None = None


@dataclass(frozen=True)
class _Readout:
    value: float | None
    text: str
    is_tied: bool = False


@dataclass(frozen=True)
class _Answer:
    readouts: list[_Readout]
    work: int
    has_choices: bool = False


def worked_out(calculator: Calculator, rules: Rules, workers: Workers) -> dict[str, Any]:
    """What the page needs: the controls, the answers, and which answer each combination has."""
    controls, answers = calculator.controls, dict[_Question, _Answer]()
    names, values = [each.name for each in controls], [each.values for each in controls]
    rules = calculator.rules or rules
    work = partial(_answers, calculator.study, calculator.given, calculator.metrics, rules)

    def question_at(place: Place) -> _Question:
        picks = {name: each[n] for name, each, n in zip(names, values, place, strict=True)}
        return _question(calculator.same_as(picks))

    def solve(questions: list[_Question]) -> int:
        for found in workers.map(work, list(_jobs(questions, calculator.only_read))):
            answers.update(found)
        return sum(answers[each].work for each in questions)

    coverage = covered([each.axis for each in controls], question_at, solve, calculator.work)
    notes = [*calculator.notes, *_left_out(coverage, controls)]
    notes += [_BEST_PLAY] if any(each.has_choices for each in answers.values()) else []
    is_tied = any(it.is_tied for each in answers.values() for it in each.readouts)
    return {
        "anchor": calculator.anchor or calculator.study,
        "chapter": calculator.chapter,
        "title": calculator.title,
        "metrics": [{"name": m.name, "help": m.help, "unit": m.unit} for m in calculator.metrics],
        "controls": [
            _control(each, {place[n] for place in coverage.questions})
            for n, each in enumerate(controls)
        ],
        "notes": [*notes, BOTH_WAYS] if is_tied else notes,
        "places": _places(coverage, [len(each) for each in values], list(answers)),
        "answers": [[[it.value, it.text] for it in each.readouts] for each in answers.values()],
    }


def _control(menu: Menu, reached: set[int]) -> dict[str, Any]:
    """It offers only the values that have some answer."""
    options = {text: it for text, it in menu.options.items() if menu.values.index(it) in reached}
    return {
        "name": menu.name,
        "label": menu.label,
        "hint": menu.hint,
        "size": len(menu.values),
        "options": [(text, menu.values.index(value)) for text, value in options.items()],
        "start": list(options.values()).index(menu.start),
    }


def _places(
    coverage: Coverage[_Question], sizes: list[int], answered: list[_Question]
) -> list[int] | dict[int, int]:
    """The answer at each place, whose positions are read as the digits of one number."""
    numbers = {question: n for n, question in enumerate(answered)}
    weights = [math.prod(sizes[n + 1 :]) for n in range(len(sizes))]
    found = {
        sum(map(math.prod, zip(place, weights, strict=True))): numbers[question]
        for place, question in coverage.questions.items()
    }
    return [found[at] for at in range(len(found))] if len(found) == math.prod(sizes) else found


def _left_out(coverage: Coverage[_Question], controls: Sequence[Menu]) -> Iterator[str]:
    def moving(count: int) -> str:
        return (
            "one control at a time" if count < 2 else f"up to {figure(count, 'controls')} at once"
        )

    everything, opening = len(controls), "There are too many cases to solve for one page."
    if not controls:
        return
    if len(coverage.questions) == 1 and not coverage.moved:
        yield "Each case takes so long to solve that this page has only the one shown."
    elif not coverage.moved:
        yield (
            "Each case takes long to solve, so the menus have only the nearest values, and you can "
            f"move {moving(1)}."
        )
    elif coverage.moved_with_rulings < everything:
        limits = [f"You can move {moving(coverage.moved)}."]
        if coverage.moved == everything:
            limits = ["It has them all under the rulings in force."]
        if coverage.moved_with_rulings < coverage.moved:
            limits.append(f"Counting a ruling, you can move {moving(coverage.moved_with_rulings)}.")
        yield " ".join([opening, *limits])


def _question(picked: Picks) -> _Question:
    edits = tuple(pair for pair in picked.items() if "." in pair[0])
    return edits, tuple(pair for pair in picked.items() if "." not in pair[0])


def _jobs(questions: list[_Question], only_read: Collection[str]) -> Iterator[list[_Alike]]:
    """The tables of one job are made under the same rules."""
    by_rules: dict[object, dict[object, _Alike]] = {}
    for question in questions:
        edits, inputs = (tuple(it for it in pairs if it[0] not in only_read) for pairs in question)
        by_rules.setdefault(edits, {}).setdefault(inputs, []).append(question)
    for tables in (list(each.values()) for each in by_rules.values()):
        for first in range(0, len(tables), _TABLES_IN_A_JOB):
            yield tables[first : first + _TABLES_IN_A_JOB]


def _answers(
    study: str,
    given: Mapping[str, object],
    metrics: Sequence[Metric],
    rules: Rules,
    job: list[_Alike],
) -> dict[_Question, _Answer]:
    variant, answers = cache(lambda edits: load_rules(rules, dict(edits))), {}

    def scenario_of(question: _Question) -> Scenario:
        edited, inputs = variant(question[0]), {**given, **dict(question[1])}
        return scenarios_of(study_named(study, edited), inputs, edited)[0]

    for alike in job:
        try:
            scenarios = [*map(scenario_of, alike)]
            solutions = solved_alike([each.process for each in scenarios])
            for question, scenario, solution in zip(alike, scenarios, solutions, strict=True):
                answers[question] = _answer(scenario, solution, metrics)
        except InputError as refusal:
            work = MAX_WORK if isinstance(refusal, Unplayable) else _WORK_TO_ASK
            none = _Answer([_Readout(None, "no answer")] * len(metrics), work)
            answers |= dict.fromkeys(alike, none)
    return answers


def _answer(scenario: Scenario, solution: Solution, metrics: Sequence[Metric]) -> _Answer:
    taking = solved_taking_ties(scenario.process)
    measured = {each.name: each for each in scenario.metrics}
    readouts = [_readout(measured.get(each.name), solution, taking) for each in metrics]
    work = solution.work + (taking.work if taking else 0)
    work *= _WORK_OF_CHOICES if scenario.choices else 1
    return _Answer(readouts, work + _WORK_TO_ASK, bool(scenario.choices))


def _readout(metric: Metric | None, solution: Solution, taking: Solution | None) -> _Readout:
    if metric is None:
        return _Readout(None, "not in play")
    if (exact := exact_in(solution, metric)) is None:
        return _Readout(None, "too large to solve")
    value = float(f"{exact:.6g}") if math.isfinite(exact) else None
    if_taken = exact_if_taken(taking, metric, exact)
    return _Readout(value, both_ways(exact, if_taken, metric.unit), not math.isnan(if_taken))
