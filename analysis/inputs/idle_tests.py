"""Tests in a house rule that can never hold, such as `band == 3` where the bands are 0 to 2.

These get a note and no refusal, since the same rule may be meant for other bands or dice too.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from sims import Rules
from sims.dice.arithmetic import COMPARISONS, FUNCTIONS, Operator
from sims.dice.die import Die
from sims.dice.expression import Expression, Name, Operation, literal, parts_of
from sims.language.house_rules import HouseRule
from sims.language.moments import AFTER, PARTS, Moment, is_a_die
from sims.language.tree import expressions_in
from sims.language.usage import usage_in
from sims.rules import dice_of, values_of

# A name of a moment, with its lowest and its highest value.
_Span = tuple[str, int, int]


def notes_on_idle_tests(rule: HouseRule, rules: Rules) -> Iterator[str]:
    for part in PARTS:
        spans = (span for moment in rule.moments for span in _spans(moment, part, rules))
        yield from _notes(rule, part, tuple(spans))


def _spans(moment: Moment, part: str, rules: Rules) -> Iterator[_Span]:
    """By `after`, a contest may have run off either end of its list, or ended before its dice."""
    is_after = part == AFTER
    for name, setting in moment.positions:
        yield name, -is_after, len(values_of(rules)[moment.name, setting]) - 1 + is_after
    for name in moment.reads if not is_after else ():
        if is_a_die(name) and (dice := dice_of(moment, rules)):
            faces = Die.parse(str(dice)).faces
            yield name, int(faces[0]), int(faces[-1])


@lru_cache(maxsize=256)
def _notes(rule: HouseRule, part: str, spans: tuple[_Span, ...]) -> list[str]:
    changed, notes = usage_in(rule.block).changed, []
    fixed = {n.casefold(): v for n, v in rule.numbers if isinstance(v, int)}
    fixed = {name: value for name, value in fixed.items() if name not in changed}
    tests = (it for value in expressions_in(rule.parts.text(part)) for it in parts_of(value))
    for test in dict.fromkeys(tests):
        if not isinstance(test, Operation) or test.operator not in (*COMPARISONS, Operator.IN):
            continue
        for name in {name for name, _, _ in spans if Name(name) in test.operands} - {*changed}:
            ends = [end for each, *both in spans if each == name for end in both]
            values = np.arange(min(ends), max(ends) + 1)
            sides = [values if it == Name(name) else _number(it, fixed) for it in test.operands]
            if all(it is not None for it in sides) and not FUNCTIONS[test.operator](*sides).any():
                notes.append(
                    f"In the house rule {rule.name}, “{test.inner}” never holds, since {name} "
                    f"runs from {values[0]} to {values[-1]}."
                )
    return notes


def _number(value: Expression, fixed: Mapping[str, int]) -> int | None:
    return fixed.get(value.name) if isinstance(value, Name) else literal(value)
