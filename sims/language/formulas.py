"""What an expression is compiled to: arithmetic on columns, for many trials at once.

A formula gives a value for any data. Whatever must be refused is asked about before it is used.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sims.dice.arithmetic import FUNCTIONS, LOGIC, Operator
from sims.program.state import State

# A test gives booleans, which become 0 and 1 only where they are counted with.
Values = NDArray[np.int64] | NDArray[np.bool_] | np.int64 | np.bool_
NO_DICE = State({})


@dataclass(frozen=True)
class Constant:
    value: int

    def of(self, state: State, roll: State) -> Values:
        return np.int64(self.value)


@dataclass(frozen=True)
class Column:
    name: str

    def of(self, state: State, roll: State) -> Values:
        return state[self.name]


@dataclass(frozen=True)
class Rolled:
    name: str

    def of(self, state: State, roll: State) -> Values:
        return roll[self.name]


@dataclass(frozen=True)
class Applied:
    operator: Operator
    operands: tuple["Formula", ...]

    def of(self, state: State, roll: State) -> Values:
        convert = truth if self.operator in LOGIC else _whole
        operands = [convert(operand.of(state, roll)) for operand in self.operands]
        result: Values = FUNCTIONS[self.operator](*operands)
        return result


@dataclass(frozen=True)
class Provided:
    test: "Formula"
    then: "Formula"
    otherwise: "Formula"

    def of(self, state: State, roll: State) -> Values:
        return np.where(*(part.of(state, roll) for part in self.operands))

    @property
    def operands(self) -> tuple["Formula", ...]:
        return self.test, self.then, self.otherwise


@dataclass(frozen=True)
class Stepped:
    """Gives `values[i]`, where i is how many of the `starts` the key has reached."""

    key: "Formula"
    starts: tuple[int, ...]
    values: tuple[int, ...]

    def of(self, state: State, roll: State) -> Values:
        starts, values = self._arrays
        found: Values = values[starts.searchsorted(_whole(self.key.of(state, roll)), "right")]
        return found

    @property
    def operands(self) -> tuple["Formula", ...]:
        return (self.key,)

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return np.array(self.starts, np.int64), np.array(self.values, np.int64)


Formula = Constant | Column | Rolled | Applied | Provided | Stepped
Plain = Constant | Column


def applied(operator: Operator, *operands: Formula) -> Formula:
    """The operation, worked out now if it depends on nothing."""
    formula = Applied(operator, operands)
    if all(isinstance(operand, Constant) for operand in operands):
        return Constant(int(formula.of(NO_DICE, NO_DICE)))
    if operator in (Operator.ADD, Operator.SUBTRACT) and operands[1] == Constant(0):
        return operands[0]
    return formula


def stepped(key: Formula, starts: Sequence[int], values: Sequence[int]) -> Formula:
    """With neighbouring steps of the same value joined."""
    rises = [at for at in range(len(starts)) if values[at] != values[at + 1]]
    levels = values[0], *(values[at + 1] for at in rises)
    return Stepped(key, tuple(starts[at] for at in rises), levels) if rises else Constant(values[0])


def columns_in(formula: Formula) -> set[str]:
    if isinstance(formula, Applied | Provided | Stepped):
        return {name for operand in formula.operands for name in columns_in(operand)}
    return {formula.name} if isinstance(formula, Column) else set()


def columns_among(amounts: Iterable[Plain]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in amounts if isinstance(each, Column)))


def state_of(columns: Iterable[str], values: Iterable[ArrayLike]) -> State:
    return State(dict(zip(columns, map(np.asarray, values), strict=True)))


def truth(values: Values) -> Any:
    return values if values.dtype == bool else values != 0


def _whole(values: Values) -> Any:
    return values.astype(np.int64, copy=False)
