"""Reading one line, or one expression, with Lark."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput, v_args

from sims.dice.grammar import GRAMMAR, PoolBuilder
from sims.dice.notation import plain_signs
from sims.dice.odds import check_pool
from sims.dice.pool import Modifier
from sims.language.mistakes import KEYWORDS, call_advice, syntax_advice, trap_advice
from sims.language.tree import (
    Add,
    Assign,
    Chain,
    Dice,
    Expression,
    If,
    Line,
    May,
    Name,
    Number,
    Operation,
    Operator,
    Repeat,
    Statement,
    Stop,
    While,
    negative,
    operands_of,
    operation,
)
from sims.values import MAX_VALUE, InputError

MAX_DEPTH = 100
_UNPLACED = Line(0, "")


@dataclass(frozen=True)
class Otherwise:
    """An `else`, or with a value an `elif`, before it is joined to its `if`."""

    value: Expression | None = None


@dataclass(frozen=True)
class Parsed:
    """A line's heading, its action, or both. Their `line`s are still to be filled in."""

    heading: If | While | Repeat | May | Otherwise | None
    action: Statement | None


def _number(value: int) -> Expression:
    if value > MAX_VALUE:
        raise InputError(f"{value:,} is past the limit on values, which is ±{MAX_VALUE:,}.")
    return Number(value)


def _variable(name: Token) -> str:
    if name.casefold() in KEYWORDS:
        raise InputError(f"'{name}' is a word of the rule language, so it cannot be a name.")
    if re.match(_parser().get_terminal("_LEADING_D").pattern.to_regexp(), name):
        raise InputError(f"`{name}` is a die, so it cannot be a name. Try `die` or `first`.")
    return name.casefold()


@v_args(inline=True)
class _Builder(PoolBuilder[Expression]):
    def _spelled(self, amount: Expression) -> str:
        return str(amount.value) if isinstance(amount, Number) else "(...)"

    def line(self, heading: Any, action: Statement | None) -> Parsed:
        return Parsed(heading, action)

    def lone_action(self, action: Statement) -> Parsed:
        return Parsed(None, action)

    def if_(self, value: Expression) -> If:
        return If(_UNPLACED, _shallow(value))

    def elif_(self, value: Expression) -> Otherwise:
        return Otherwise(_shallow(value))

    def else_(self) -> Otherwise:
        return Otherwise()

    def while_(self, value: Expression) -> While:
        return While(_UNPLACED, _shallow(value))

    def repeat(self, value: Expression) -> Repeat:
        return Repeat(_UNPLACED, _shallow(value))

    def may(self, name: Token) -> May:
        return May(_UNPLACED, name.casefold())

    def assign(self, name: Token, value: Expression) -> Assign:
        return Assign(_UNPLACED, _variable(name), _shallow(value))

    def add_to(self, name: Token, value: Expression) -> Add:
        return Add(_UNPLACED, _variable(name), _shallow(value))

    def take_from(self, name: Token, value: Expression) -> Add:
        return self.add_to(name, negative(value))

    def stop(self) -> Stop:
        return Stop(_UNPLACED)

    def or_(self, left: Expression, right: Expression) -> Expression:
        return operation(Operator.OR, left, right)

    def and_(self, left: Expression, right: Expression) -> Expression:
        return operation(Operator.AND, left, right)

    def not_(self, value: Expression) -> Expression:
        return operation(Operator.NOT, value)

    def compare(self, *parts: Any) -> Expression:
        operators, operands = parts[1::2], parts[::2]
        return Chain(operators, operands) if operators[1:] else Operation(operators[0], operands)

    def comparator(self, sign: Token) -> Operator:
        return Operator(str(sign))

    def in_(self, value: Expression, options: tuple[Expression, ...]) -> Expression:
        return operation(Operator.IN, value, *options)

    def not_in(self, value: Expression, options: tuple[Expression, ...]) -> Expression:
        return self.not_(self.in_(value, options))

    def arithmetic(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return operation(Operator(str(sign)), left, right)

    def negative(self, value: Expression) -> Expression:
        return negative(value)

    def call(self, name: Token, values: tuple[Expression, ...]) -> Expression:
        function = name.casefold()
        if function not in (("min", "max") if values[1:] else ("abs",)):
            raise InputError(call_advice(function))
        return Operation(Operator(function), values)

    def true(self) -> Expression:
        return Number(1)

    def false(self) -> Expression:
        return Number(0)

    def values(self, *values: Expression) -> tuple[Expression, ...]:
        return values

    def name(self, name: Token) -> Expression:
        return Name(_variable(name))

    def pool(
        self, count: Expression, sides: Expression | None, *modifiers: Modifier[Expression]
    ) -> Expression:
        pool = super().pool(count, sides, *modifiers)
        if all(isinstance(amount, Number) for amount in pool.amounts()):
            check_pool(pool.map(lambda number: number.value))
        return Dice(pool)


def _shallow(value: Expression) -> Expression:
    """The value, unless it is so deep that walking it would overflow Python's stack."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [operand for part in level for operand in operands_of(part)]):
            return value
    raise InputError(f"it has over {MAX_DEPTH} operations in a row. Split it into several lines.")


@cache
def _parser() -> Lark:
    files = GRAMMAR, Path(__file__).with_name("rules.lark")
    grammar = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return Lark(grammar, start=["line", "expression"], parser="lalr", transformer=_Builder(_number))


def _parse(text: str, start: str) -> Any:
    text = plain_signs(text)
    try:
        parsed = _parser().parse(text, start)
    except UnexpectedInput as error:
        has_ended = getattr(error, "token", None) == ""
        at = len(text) if has_ended else error.pos_in_stream or 0
        raise InputError(syntax_advice(text, at)) from None
    if advice := trap_advice(text):
        raise InputError(advice)
    return parsed


def parse_line(text: str) -> Parsed:
    parsed: Parsed = _parse(text, "line")
    return parsed


def parse_expression(text: str) -> Expression:
    return _shallow(_parse(text, "expression"))
