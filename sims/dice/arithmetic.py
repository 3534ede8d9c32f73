"""The operators of dice and rules, each of which works on many whole numbers at once."""

import operator
from collections.abc import Callable
from enum import StrEnum
from functools import partial, reduce
from typing import Any

import numpy as np


class Operator(StrEnum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    MIN = "min"
    MAX = "max"
    ABS = "abs"
    KEPT = "kept"
    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    IN = "in"
    AND = "and"
    OR = "or"
    NOT = "not"


LOGIC = Operator.AND, Operator.OR, Operator.NOT
COMPARISONS = tuple(map(Operator, ("==", "!=", "<", "<=", ">", ">=")))


def _divide(how: np.ufunc, top: Any, bottom: Any) -> Any:
    with np.errstate(divide="ignore", over="ignore"):
        return how(top, bottom)


def _is_among(value: Any, *options: Any) -> Any:
    return reduce(operator.or_, (value == option for option in options))


def _kept(start: Any, stop: Any, *values: Any) -> Any:
    """The total of the values from rank `start` to before `stop`, where the lowest has rank 0."""
    ranked = np.sort(np.broadcast_arrays(*values), axis=0)
    return sum(value * ((start <= rank) & (rank < stop)) for rank, value in enumerate(ranked))


FUNCTIONS: dict[Operator, Callable[..., Any]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: partial(_divide, np.floor_divide),
    Operator.REMAINDER: partial(_divide, np.remainder),
    Operator.MIN: lambda *values: reduce(np.minimum, values),
    Operator.MAX: lambda *values: reduce(np.maximum, values),
    Operator.ABS: operator.abs,
    Operator.KEPT: _kept,
    Operator.EQUAL: operator.eq,
    Operator.UNEQUAL: operator.ne,
    Operator.LESS: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.MORE: operator.gt,
    Operator.AT_LEAST: operator.ge,
    Operator.IN: _is_among,
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.NOT: operator.invert,
}
