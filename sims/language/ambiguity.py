"""Refusing a rule that has a line with two natural meanings.

Most such spellings are those of `sims.dice`. This module adds the one that depends on earlier
lines: an `and` or `or` with a side that can never be false, as in `a or b == 6`.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from sims.dice.ambiguous_dice import dice_doubts
from sims.dice.ambiguous_numbers import number_doubts
from sims.dice.arithmetic import COMPARISONS, Operator
from sims.dice.die import die_of
from sims.dice.doubt import Doubt, refuse_first
from sims.dice.expression import (
    Expression,
    Name,
    Number,
    Operation,
    has_dice,
    literal,
    parts_of,
    sides_of,
)
from sims.dice.grammar import plain_signs
from sims.dice.labels import refuse_false_labels
from sims.dice.reading import read_dice
from sims.language.source import Source
from sims.language.tree import (
    Add,
    Assign,
    Block,
    If,
    May,
    Repeat,
    Secretly,
    Statement,
    Stop,
    While,
    statements_in,
)
from sims.language.usage import usage_in
from sims.values import InputError, about

# The names whose value is known at some line, each with the dice or number that gave it.
Known = dict[str, Expression]
_JOINS = Operator.AND, Operator.OR


def refuse_ambiguous(source: Source) -> None:
    known: Known = {}
    for name, value in source.given.items():
        with about(name):
            known[name] = read_dice(value) if isinstance(value, str) else Number(value)
    changed = usage_in(source.block).changed
    fixed = {name: value for name, value in known.items() if name not in changed}
    _check_block(source.block, fixed, {*known, *changed, *source.offered.names})


def refuse_ambiguous_test(test: Expression, text: str, variables: Collection[str]) -> None:
    refuse_false_labels(text, variables)
    refuse_first(_doubts(test, {}), plain_signs(text))


def _check_block(block: Block, known: Known, variables: Collection[str]) -> None:
    known = dict(known)
    for statement in block:
        if isinstance(statement, While | Repeat):
            known = _unspoiled(known, statement)
        with about(statement.line):
            refuse_false_labels(statement.line.text, variables)
            if not isinstance(statement, Stop | May | Secretly):
                refuse_first(_doubts(statement.value, known), plain_signs(statement.line.text))
        if isinstance(statement, If | While | Repeat | May | Secretly):
            _check_block(statement.body, known, variables)
        if isinstance(statement, If):
            for other in statement.others:
                _check_block((other,), known, variables)
        if isinstance(statement, If | May):
            _check_block(statement.otherwise, known, variables)
        if isinstance(statement, Assign) and has_dice(value := _filled(statement.value, known)):
            known[statement.name] = value
        else:
            known = _unspoiled(known, statement)


def _unspoiled(known: Known, statement: Statement) -> Known:
    """Without the names that the statement may change, other than by rolling the same again."""
    changes = (each for each in statements_in((statement,)) if isinstance(each, Assign | Add))
    spoiled = {x.name for x in changes if isinstance(x, Add) or x.value != known.get(x.name)}
    return {name: value for name, value in known.items() if name not in spoiled}


def _filled(value: Expression, known: Known) -> Expression:
    """With each name that is known to be a number, or plain dice, replaced by it."""
    if isinstance(value, Operation):
        return replace(value, operands=tuple(_filled(each, known) for each in value.operands))
    found = known.get(value.name, value) if isinstance(value, Name) else value
    return value if isinstance(found, Operation) else found


def _doubts(expression: Expression, known: Known) -> Iterator[Doubt]:
    numbers = {name: value.value for name, value in known.items() if isinstance(value, Number)}
    yield from number_doubts(expression)
    yield from dice_doubts(expression, numbers)
    for part in parts_of(expression):
        if isinstance(part, Operation) and part.operator in _JOINS:
            yield from _idle_side(part, known)
        elif isinstance(part, Operation) and part.operator in (*COMPARISONS, Operator.IN):
            yield from _compared_join(part, known)


def _compared_join(test: Operation, known: Known) -> Iterator[Doubt]:
    """`die == (1 or 2)`, `die in (1 or 2)` and `(a or b) == 6`."""
    for at, joined in enumerate(test.operands):
        if not isinstance(joined, Operation) or joined.operator not in _JOINS:
            continue
        sides = sides_of(joined)
        if not any((literal(x) or 0) > 1 or _is_a_roll_but_never_0(x, known) for x in sides):
            continue
        listed = ", ".join(side.typed for side in sides)
        each = (_compared(side, test, is_first=not at) for side in sides)
        typed, offer = test.inner, f"({f' {joined.operator} '.join(each)})"
        if at and test.operator is Operator.IN:
            typed, offer = joined.typed, listed
        elif at and test.operator in (Operator.EQUAL, Operator.UNEQUAL):
            word = "in" if test.operator is Operator.EQUAL else "not in"
            offer = f"{test.operands[0].typed} {word} ({listed})"
        cause = f"{joined.inner} is itself a test, which gives only 1 or 0."
        yield Doubt(typed or joined.typed, cause, {offer: "to compare each"})


def _is_a_roll_but_never_0(side: Expression, known: Known) -> bool:
    value = known.get(side.name, side) if isinstance(side, Name) else _filled(side, known)
    try:
        die = die_of(value)
    except InputError:  # It reads a variable, so it may be anything.
        return False
    return has_dice(value) and 0 not in die.faces and die.faces.tolist() != [1]


def _is_bare(side: Expression, word: Operator, test: Operation, known: Known) -> bool:
    """Whether this side was meant to share the other's comparison."""
    if literal(side) is not None:
        return not side.typed.isalpha()  # `true` and `false` say what they mean.
    pair = side, test.operands[1]
    if all(isinstance(x, Name) and isinstance(known.get(x.name), Number) for x in pair):
        # `die == low or high`. An input of 0 or 1 is more likely a switch.
        is_equality = test.operator in (Operator.EQUAL, Operator.UNEQUAL)
        return word is Operator.OR and is_equality and literal(_filled(side, known)) not in (0, 1)
    return _is_a_roll_but_never_0(side, known)


def _idle_side(joined: Operation, known: Known) -> Iterator[Doubt]:
    sides, word = sides_of(joined), joined.operator
    tests = {
        at: side
        for at, side in enumerate(sides)
        if isinstance(side, Operation) and side.operator in (*COMPARISONS, Operator.IN)
    }
    if not tests:  # As in `not die == 1 or 2`.
        for number in (side for side in sides if (literal(side) or 0) > 1):
            yield Doubt(
                joined.inner,
                f"{number.typed} is not compared with anything, so it is never false.",
                {f" {word} ".join(x.typed for x in sides if x is not number): "to leave it out"},
                "To test for several values, list them, as in die not in (1, 2).",
            )
        return
    bare, meant = [], [side.typed for side in sides]
    for at, side in enumerate(sides):
        nearest = min(tests, key=lambda place: abs(place - at))
        if at not in tests and _is_bare(side, word, test := tests[nearest], known):
            bare.append(at)
            meant[at] = _compared(side, test, is_first=at < nearest)
    if not bare:
        return
    offers = {f" {word} ".join(meant): "to compare each"}
    first, *others = sides
    if first is tests.get(0) and len(bare) == len(others) and first.operator in ("==", "!="):
        value, option = first.operands
        listed = ", ".join(each.typed for each in (option, *others))
        offers = {
            f"{value.typed} in ({listed})": "for any of them",
            f"{value.typed} not in ({listed})": "for none of them",
        }
    if isinstance(known.get(sides[bare[0]].typed.casefold()), Number):
        as_read = (f"{x.typed} != 0" if at in bare else x.typed for at, x in enumerate(sides))
        offers[f" {word} ".join(as_read)] = "to test it by itself"
    yield Doubt(
        joined.inner,
        f"{sides[bare[0]].typed} is not compared with anything, so that side of the {word} always "
        "comes out the same.",
        offers,
    )


def _compared(side: Expression, test: Operation, *, is_first: bool) -> str:
    """The test again, with `side` in place of the operand that is next to it."""
    left, *options = test.operands
    if test.operator is Operator.IN:
        listed = ", ".join(option.typed or str(literal(option)) for option in options)
        return f"{side.typed} in ({listed})" if is_first else f"{left.typed} == {side.typed}"
    left, right = (side, options[0]) if is_first else (left, side)
    return f"{left.typed} {test.operator} {right.typed}"
