"""What a designer asks of a trial's metrics: `profit = 600 * arrived - crowns`, or a condition."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from sims.dice.arithmetic import Operator
from sims.dice.expression import (
    Chain,
    Expression,
    Name,
    Number,
    Operation,
    is_a_test,
    names_in,
    parts_of,
    with_operands,
)
from sims.language.ambiguity import refuse_ambiguous_test
from sims.language.grammar import parse_formula
from sims.language.names import did_you_mean
from sims.values import InputError, about, quoted

_NAMED = re.compile(r"\s*(\w+(?: +\w+)*)\s*=(?!=)(.*\S.*)", re.DOTALL)
_MAX_LISTED = 30


@lru_cache(maxsize=256)
def parse_measure(text: str, names: tuple[str, ...]) -> tuple[str, Expression]:
    """Its name, and its formula over the metrics of these names."""
    if not (parts := _NAMED.fullmatch(text)):
        raise InputError(
            f'must be a name, = and a formula, such as "loss = profit < 0", not {quoted(text)}.'
        )
    with about(quoted(text)):
        if not isinstance(name := parse_formula(parts[1]), Name):
            raise InputError(f"{parts[1]} cannot be the name of a metric.")
        if name.name in names:
            raise InputError(f"there is already a metric called {name.name}. Give another name.")
        return name.name, _formula(parts[2].strip(), names)


@lru_cache(maxsize=256)
def parse_given(text: str, names: tuple[str, ...], chances: tuple[str, ...]) -> Expression:
    with about(quoted(text)):
        if not is_test(formula := _formula(text, names), chances):
            raise InputError(f"that is a number, not a test. Compare it, as in `{text} > 0`.")
    return formula


def is_test(formula: Expression, chances: Collection[str]) -> bool:
    return formula.name in chances if isinstance(formula, Name) else is_a_test(formula)


def _formula(text: str, names: tuple[str, ...]) -> Expression:
    formula = parse_formula(text)
    if unknown := next((name for name in names_in(formula) if name not in names), None):
        listed = ", ".join(names[:_MAX_LISTED]) + (", ..." if names[_MAX_LISTED:] else "")
        raise InputError(
            f"unknown metric '{unknown}'.{did_you_mean(unknown, names, {})} It may use: {listed}."
        )
    for part in parts_of(formula):
        if not isinstance(part, Number | Name | Operation | Chain):
            raise InputError(f"`{part.typed}` is for dice, and this works on a trial's metrics.")
        match part:
            case Operation(Operator.DIVIDE | Operator.REMAINDER, (_, Number(0))):
                raise InputError("it divides by zero.")
    refuse_ambiguous_test(_without_division(formula), text, names)
    return formula


def _without_division(formula: Expression) -> Expression:
    """Here `/` does not round, so the doubts that a rule has about `1/2 * x` do not arise."""
    formula = with_operands(formula, _without_division)
    if isinstance(formula, Operation) and formula.operator is Operator.DIVIDE:
        return replace(formula, operator=Operator.MULTIPLY)
    return formula
