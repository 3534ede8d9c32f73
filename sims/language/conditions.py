"""A test that a designer wrote on one line, such as `exhaustion >= 2`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.expression import Expression, has_dice, names_in
from sims.language.ambiguity import refuse_ambiguous_test
from sims.language.bounds import ANY
from sims.language.expressions import ExpressionCompiler, Value
from sims.language.formulas import Column
from sims.language.grammar import parse_expression
from sims.language.lines import MAX_LINE_LENGTH
from sims.language.names import did_you_mean
from sims.language.steps import Holds
from sims.program.nodes import Block, Branch, Halt
from sims.program.state import State
from sims.values import InputError, about, quoted


@dataclass(frozen=True)
class Condition:
    """An expression without dice over the given names. Call it with a column for each."""

    text: str
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        with about(quoted(self.text)):
            if len(self.text) > MAX_LINE_LENGTH:
                raise InputError(f"it is past the limit of {MAX_LINE_LENGTH:,} characters.")
            if has_dice(self._expression):
                raise InputError("it cannot roll dice.")
            if unknown := next((name for name in self.reads if name not in self.names), None):
                raise InputError(
                    f"unknown name '{unknown}'.{did_you_mean(unknown, self.names, {})} It may "
                    f"use: {', '.join(self.names)}."
                )

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names_in(self._expression)))

    def __call__(self, columns: Mapping[str, Ints]) -> Bools:
        """Which rows meet it. If it reads no column, one answer stands for them all."""
        state = State({name: np.asarray(columns[name]) for name in self.reads})
        test, refusals = self._compiled
        with about(quoted(self.text)):
            _refuse(refusals, state, np.True_)
        return test(state)

    @cached_property
    def _expression(self) -> Expression:
        return parse_expression(self.text)

    @cached_property
    def _compiled(self) -> tuple[Holds, Block]:
        with about(quoted(self.text)):
            refuse_ambiguous_test(self._expression, self.text, self.names)
        compiler = ExpressionCompiler({name: Value(Column(name), ANY) for name in self.reads}, "")
        formula = compiler.value(self._expression).formula
        # Without dice there is nothing to roll or hold, so every step is a refusal.
        return Holds(formula), tuple(compiler.steps)


def _refuse(block: Block, state: State, rows: Bools | np.bool_) -> None:
    """Raise the first fault that any of these rows comes to."""
    for node in block:
        if isinstance(node, Branch):
            _refuse(node.body, state, rows & node.condition(state))
        elif isinstance(node, Halt) and rows.any():
            raise InputError(node.fault)
