"""A goal: the weighted sum of metrics that a player wants as much of as possible."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Name, Number, Operation, is_a_test
from sims.language.grammar import parse_formula
from sims.values import MAX_VALUE, InputError, about, quoted

Goal = tuple[tuple[str, float], ...]
_CONSTANT = ""
_FORM = 'must be a weighted sum of metrics, such as "won" or "100 * won - turns"'
_LESS = "not|no|avoid|least|fewest|lowest|min|minimi[sz]e"
_MORE = "most|highest|max|maximi[sz]e"
_IN_WORDS = re.compile(rf"\s*(?:({_LESS})|{_MORE})\s+(\w+)\s*", re.IGNORECASE)


@lru_cache(maxsize=256)
def parse_goal(text: str) -> Goal:
    """Each metric with its weight, sorted by name. A constant term has the name ""."""
    if words := _IN_WORDS.fullmatch(text):
        amount, sign = ("little", "-") if words[1] else ("much", "")
        raise InputError(
            f'{_FORM}. For as {amount} of {words[2]} as possible, write "{sign}{words[2]}".'
        )
    with about(quoted(text)):
        formula = parse_formula(text)
    weights = _weights(formula)
    if weights.keys() == {_CONSTANT}:
        raise InputError(f"{_FORM}, but {quoted(text)} names no metric.")
    if any(abs(weight) > MAX_VALUE for weight in weights.values()):
        raise InputError(f"{quoted(text)} has a weight past the limit of ±{MAX_VALUE:,}.")
    return tuple((name, float(w)) for name, w in sorted(weights.items()) if name or w)


def are_opposed(one: str, other: str, endings: Iterable[Collection[str]]) -> bool:
    """Whether two goals pull against each other more than together.

    Each group of `endings` exclude one another, so wanting one is wanting less of the others.
    """
    ours, theirs = (defaultdict(float, parse_goal(text)) for text in (one, other))
    pull = sum(weight * theirs[name] for name, weight in ours.items() if name)
    for group in endings:
        for mine, yours in permutations(group, 2):
            # Among three or more, two endings that are both shunned leave one to agree on.
            if len(group) == 2 or min(ours[mine], theirs[yours]) > 0:
                pull -= ours[mine] * theirs[yours]
    return pull < 0


def _weights(formula: Expression) -> dict[str, Fraction]:
    match formula:
        case Number(value):
            return {_CONSTANT: Fraction(value)}
        case Name(name):
            return {name: Fraction(1)}
        case Operation(Operator.ADD | Operator.SUBTRACT as operator, operands):
            left, right = map(_weights, operands)
            sign = 1 if operator is Operator.ADD else -1
            return left | {name: left.get(name, 0) + sign * w for name, w in right.items()}
        case Operation(Operator.MULTIPLY | Operator.DIVIDE as operator, operands):
            terms, number = map(_weights, operands)
            if operator is Operator.MULTIPLY and terms.keys() == {_CONSTANT}:
                terms, number = number, terms
            if number.keys() == {_CONSTANT}:
                if operator is Operator.DIVIDE and not number[_CONSTANT]:
                    raise InputError(f"{quoted(formula.inner)} divides by zero.")
                factor = number[_CONSTANT] ** (1 if operator is Operator.MULTIPLY else -1)
                return {name: weight * factor for name, weight in terms.items()}
    way = " To aim for a test, have the rule set a metric to 1 when it holds, and name that metric."
    raise InputError(f"{_FORM}, not {quoted(formula.inner)}.{way if is_a_test(formula) else ''}")
