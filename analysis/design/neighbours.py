"""What an edit does to the cases next to a target's own: a day more, or a hero fewer."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from analysis.catalogue.declaration import Input, Study, TextInput, is_switch, options_of
from analysis.design.checking import Judgement, judge
from analysis.running.question import Question
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules

_MOST_INPUTS, _MOST_VALUES = 2, 5


@dataclass(frozen=True)
class Neighbours:
    """One case at several `values` of the input `name`, before and after an edit."""

    study: Study
    name: str
    values: list[Any]
    before: list[Judgement]
    after: list[Judgement]

    @property
    def question(self) -> Question:
        return self.before[0].question.with_(**{self.name: self.values})

    def zigzags(self, cases: Sequence[Judgement]) -> bool:
        """Whether the answer changes direction more than once along the values."""
        moves = [round(b.found.estimate - a.found.estimate, 9) for a, b in pairwise(cases)]
        turns = sum(one * other < 0 for one, other in pairwise(filter(None, moves)))
        return all(map(_is_number, self.values)) and turns > 1


def neighbours(
    case: Judgement, before: Rules, after: Rules, sampling: Sampling, workers: Workers
) -> list[Neighbours]:
    """Along the inputs that the target sweeps, or else sets. A sampled case has none."""
    study, found = case.question.study_in(before), []
    for name, values in [] if case.found.trials else list(_lines(case, before))[:_MOST_INPUTS]:
        rows = []
        for value in values:
            near = replace(case.target, question=case.question.with_(**{name: value}), shares=())
            with suppress(InputError):  # It may be past the input's bounds.
                (old,), (new,) = (judge([near], it, sampling, workers) for it in (before, after))
                rows.append((value, old, new))
        if rows[1:] and any(old.shown != new.shown for _, old, new in rows):
            found.append(Neighbours(study, name, *map(list, zip(*rows, strict=True))))
    return found


def _lines(case: Judgement, rules: Rules) -> Iterator[tuple[str, list[Any]]]:
    """Each input with its values to show. Swept inputs come first, and numbers before names."""
    study, cases = case.question.study_in(rules), case.target.cases(rules)
    inputs = [each for each in study.inputs if not isinstance(each, TextInput)]
    own = {
        each: list(dict.fromkeys(it.question.given[each.name] for it in cases))
        for each in inputs
        if case.question.given.get(each.name) is not None
    }
    # A target that sets no input is about the defaults, so take the first that is a number.
    own = own or dict([(it, [it.default]) for it in inputs if _is_number(it.default)][:1])
    for each in sorted(own, key=lambda it: (not own[it][1:], not _is_number(own[it][0]))):
        worst = case.question.given.get(each.name, each.default)
        if all(map(_is_number, own[each])):
            yield each.name, _numbers_near(each, own[each], worst)
        elif own[each][1:] or not is_switch(each):
            names = dict.fromkeys([worst, *own[each], *(options_of(each, rules) or ())])
            yield each.name, list(names)[:_MOST_VALUES]


def _numbers_near(declared: Input, own: list[Any], worst: Any) -> list[Any]:
    """The target's own values, and then those a step or two from its worst case."""
    low, high = declared.usual or (0, 10)
    step = 10 ** max(0, math.floor(math.log10(max(high - low, 1) / 5)))
    ends = [min(own) - step, max(own) + step]
    near = [worst + steps * step for steps in (-1, 1, -2, 2)]
    values = dict.fromkeys([*sorted(own, key=lambda each: abs(each - worst)), *ends, *near])
    return sorted(list(values)[:_MOST_VALUES])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)
