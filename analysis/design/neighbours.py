"""What an edit does to the cases next to a target's own: a day more, or a hero fewer.

A voyage has no inputs, so its neighbours differ in one number of its file, such as the hull. Where
there is no exact answer or a costly one, the rules before and after are played with the same dice.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from analysis.catalogue.declaration import Input, Study, TextInput, is_switch, options_of
from analysis.catalogue.written import WrittenStudy
from analysis.design.checking import Judgement, exact_value_of, is_costly
from analysis.design.knobs import Tunable, voyage_numbers
from analysis.design.moves import moves_of_each
from analysis.design.paired import play_pairs
from analysis.design.questions import questions_of
from analysis.design.searching import EditSearch
from analysis.design.shifts import Shift
from analysis.inputs.cases import Scenario
from analysis.running.estimates import Estimate
from analysis.running.question import Question
from analysis.running.sampling import Sampling, sample
from sims import InputError, Rules, load_rules
from sims.rules import voyage_edits
from sims.simulate.interpreter import BLOCK

_MOST_INPUTS, _MOST_VALUES = 2, 5
# Voyages and samples are slow, so these keep them to a small share of the search's own work.
_MOST_SLOW_VALUES, _MOST_VOYAGE_NUMBERS, _TRIALS = 3, 4, 2**14


@dataclass(frozen=True)
class Neighbours:
    """One `case` at several `values` of an input or a voyage's key, before and after an edit."""

    study: Study
    case: Question
    name: str
    values: list[Any]
    before: list[Judgement]
    after: list[Judgement]

    @property
    def question(self) -> Question:
        if self.study.takes_voyage:
            return self.case.with_(vary={self.name: self.values})
        return self.case.with_(**{self.name: self.values})

    @property
    def trials(self) -> int:
        """0 if every answer is exact."""
        return max(each.found.trials for each in self.after)

    def zigzags(self, cases: Sequence[Judgement]) -> bool:
        """Whether an exact answer changes direction more than once along the values."""
        moves = [round(b.found.estimate - a.found.estimate, 9) for a, b in pairwise(cases)]
        turns = sum(one * other < 0 for one, other in pairwise(filter(None, moves)))
        return all(map(_is_number, self.values)) and turns > 1 and not self.trials


def neighbours(case: Judgement, search: EditSearch, after: Rules) -> list[Neighbours]:
    """Along the inputs that the target sweeps, or else sets, or along one number of its voyage."""
    before = search.base
    study, found = case.question.study_in(before), []
    is_played = bool(case.found.trials) or is_costly(case.question.scenario(before).process)
    if study.takes_voyage:
        edited = voyage_edits(after).items() - voyage_edits(before).items()
        lines = _line_of_a_voyage(case, before, [".".join(key) for key, _ in edited], is_played)
    else:
        lines = list(_lines(case, before, is_played))[:_MOST_INPUTS]
    for name, values in lines:
        rows = []
        for value in values:
            with suppress(InputError):  # It may be past the input's bounds.
                old, new = (_scenario(case, study, it, name, value) for it in (before, after))
                both = [] if is_played else _solved(case, old, new)
                if both := both or _played(case, old, new, search):
                    rows.append((value, *(replace(case, found=each) for each in both)))
        if rows[1:] and any(old.shown != new.shown for _, old, new in rows):
            columns = map(list, zip(*rows, strict=True))
            found.append(Neighbours(study, case.question, name, *columns))
    return found


def other_answers(case: Judgement, search: EditSearch, after: Rules) -> list[Shift]:
    """What else moves on the target's own voyage, which no headline asks about."""
    if not (study := case.question.study_in(search.base)).takes_voyage:
        return []
    every = questions_of(study, case.question.given, search.base, None)
    # The study declares the whole voyage's metrics, and not those of each leg.
    wanted = {each.name for each in study.metrics} - {case.metric.name}
    others = [each for each in every if each.metric in wanted]
    (found,) = moves_of_each(
        others, search.base, [after], _briefly(search.sampling), search.workers
    )
    return [each for each in found.shifts if each.is_clear]


def _briefly(sampling: Sampling) -> Sampling:
    return replace(sampling, trials=min(sampling.trials, _TRIALS))


def _scenario(case: Judgement, study: Study, rules: Rules, name: str, value: Any) -> Scenario:
    if study.takes_voyage:
        return case.question.scenario(load_rules(rules, {name: value}))
    return case.question.with_(**{name: value}).scenario(rules)


def _solved(case: Judgement, old: Scenario, new: Scenario) -> list[Estimate]:
    exact = [exact_value_of(each.process, each.metric(case.metric.name)) for each in (old, new)]
    return list(filter(None, exact)) if all(exact) else []


def _played(case: Judgement, old: Scenario, new: Scenario, search: EditSearch) -> list[Estimate]:
    """Before and after, or neither if the trials cannot tell whether the answer moved."""
    name, unit = case.metric.name, case.metric.unit
    run = partial(play_pairs, old.process, new.process, [name])
    pairs = sample(run, BLOCK, _briefly(search.sampling), search.workers)
    was, now = means = pairs.means(name)
    is_told = was == now or abs(now - was) > pairs.half_width(name)
    if not is_told or (pairs.cut and unit != "chance"):
        return []
    halves = pairs.half_width(name, (1, 0)), pairs.half_width(name, (0, 1))
    return [
        Estimate(name, unit, pairs.trials, mean, mean - half, mean + half)
        for mean, half in zip(means, halves, strict=True)
    ]


def _line_of_a_voyage(
    case: Judgement, rules: Rules, edited: Collection[str], is_played: bool
) -> list[tuple[str, list[Any]]]:
    """Of the first few numbers in its file, the one that moves the answer most."""
    study, voyage = case.question.study_in(rules), case.question.given["file"]
    numbers = [it for it in voyage_numbers(rules, voyage) if it.value and it.key not in edited]

    def line(number: Tunable) -> list[Any]:
        size = abs(Fraction(str(number.value))) / number.step
        stride = max(it for it in (1, 5, 10, 50, 100, 500) if it == 1 or it <= size / 4)
        return [number.moved(steps) for steps in (-stride, 0, stride)]

    def pull(number: Tunable) -> float:
        with suppress(InputError):
            scenario = _scenario(case, study, rules, number.key, line(number)[-1])
            if found := exact_value_of(scenario.process, case.metric):
                return round(abs(found.estimate - case.found.estimate), 9)
        return 0

    if not numbers:
        return []
    chosen = numbers[0] if is_played else max(numbers[:_MOST_VOYAGE_NUMBERS], key=pull)
    return [(chosen.key, line(chosen))]


def _lines(case: Judgement, rules: Rules, is_played: bool) -> Iterator[tuple[str, list[Any]]]:
    """Each input with its values to show. Swept inputs come first, and numbers before names."""
    study, cases = case.question.study_in(rules), case.target.cases(rules)
    inputs = [each for each in study.inputs if not isinstance(each, TextInput)]
    most = _MOST_SLOW_VALUES if is_played else _MOST_VALUES
    own = {
        each: list(dict.fromkeys(it.question.given[each.name] for it in cases))
        for each in inputs
        if case.question.given.get(each.name) is not None
    }
    has_a_line = False
    for each in sorted(own, key=lambda it: (not own[it][1:], not _is_number(own[it][0]))):
        worst = case.question.given[each.name]
        options = () if is_switch(each) else options_of(each, rules) or ()
        if all(map(_is_number, own[each])):
            values = sorted(_numbers_near(study, each, own[each], worst)[:most])
        else:
            values = list(dict.fromkeys([worst, *own[each], *options]))[:most]
        if values[1:]:
            has_a_line = True
            yield each.name, values
    # Then the target is about the defaults, so take the first that is a number.
    usual = case.question.scenario(rules).cells
    numbers = (each for each in inputs if _is_number(usual.get(each.name)) and not has_a_line)
    if first := next(numbers, None):
        value = usual[first.name]
        yield first.name, sorted(_numbers_near(study, first, [value], value)[:most])


def _numbers_near(study: Study, declared: Input, own: list[Any], worst: Any) -> list[Any]:
    """The target's own values, and then those a step or two from its worst case."""
    low, high = declared.usual or (0, 10)
    step = 10 ** max(0, math.floor(math.log10(max(high - low, 1) / 5)))
    ends = [min(own) - step, max(own) + step]
    near = [worst + steps * step for steps in (-1, 1, -2, 2, -3, 3, 4)]
    values = dict.fromkeys([*sorted(own, key=lambda each: abs(each - worst)), *ends, *near])
    # A designer's input has no bounds, and what starts above 0 may well be a count.
    is_a_count = isinstance(study, WrittenStudy) and low == 0 and min(own) > 0
    return [each for each in values if each > 0 or not is_a_count]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)
