"""Reading one line, one expression or one formula with Lark."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Group, Name, Number, has_dice, negative, operation
from sims.dice.grammar import ExpressionBuilder, Span, parser, plain_signs, shallow
from sims.dice.labels import refuse_false_labels
from sims.language.choices import picking
from sims.language.lines import MAX_LINE_LENGTH
from sims.language.mistakes import KEYWORDS, syntax_advice, trap_advice
from sims.language.pool_checks import pool_call_advice
from sims.language.pool_questions import FUNCTIONS_OF_A_POOL
from sims.language.tree import (
    Add,
    Assign,
    Call,
    Cell,
    Drawing,
    End,
    If,
    Index,
    Line,
    May,
    Repeat,
    Rolling,
    Secretly,
    Shuffle,
    Statement,
    Stop,
    While,
)
from sims.program.nodes import Side
from sims.values import InputError

_LINES = Path(__file__).with_name("rules.lark")
_UNPLACED = Line(0, "")
# The functions that only a rule has.
_CALLS = "left", *FUNCTIONS_OF_A_POOL


@dataclass(frozen=True)
class Otherwise:
    """An `else`, or with a value an `elif`, before it is joined to its `if`."""

    value: Expression | None = None


@dataclass(frozen=True)
class Parsed:
    """A line's heading, its action, or both. Their `line`s are still to be filled in."""

    heading: If | While | Repeat | May | Secretly | Otherwise | None
    action: Statement | None


def _variable(name: Token) -> str:
    if name.casefold() in KEYWORDS:
        raise InputError(f"'{name}' is a word of the rule language, so it cannot be a name.")
    if re.match(parser().get_terminal("_LEADING_D").pattern.to_regexp(), name):
        raise InputError(f"`{name}` is a die, so it cannot be a name. Try `die` or `first`.")
    return name.casefold()


class _Builder(ExpressionBuilder):
    """Adds a method for each rule of rules.lark."""

    def line(self, heading: Any, action: Statement | None) -> Parsed:
        return Parsed(heading, action)

    def lone_action(self, action: Statement) -> Parsed:
        return Parsed(None, action)

    def if_(self, value: Expression) -> If:
        return If(_UNPLACED, shallow(value))

    def elif_(self, value: Expression) -> Otherwise:
        return Otherwise(shallow(value))

    def else_(self) -> Otherwise:
        return Otherwise()

    def while_(self, value: Expression) -> While:
        return While(_UNPLACED, shallow(value))

    def repeat(self, value: Expression) -> Repeat:
        return Repeat(_UNPLACED, shallow(value))

    def may(self, name: Token) -> May:
        return May(_UNPLACED, name.casefold())

    def opponent_may(self, name: Token) -> May:
        return May(_UNPLACED, name.casefold(), side=Side.OPPONENT)

    def secretly(self) -> Secretly:
        return Secretly(_UNPLACED)

    def choose(self, name: Token, offered: Span | tuple[Expression, ...]) -> Assign:
        return Assign(_UNPLACED, _variable(name), picking(Side.PLAYER, offered))

    def opponent_chooses(self, name: Token, offered: Span | tuple[Expression, ...]) -> Assign:
        return Assign(_UNPLACED, _variable(name), picking(Side.OPPONENT, offered))

    def assign(self, name: Token, value: Expression) -> Assign:
        return Assign(_UNPLACED, _variable(name), shallow(value))

    def add_to(self, name: Token, value: Expression) -> Add:
        return Add(_UNPLACED, _variable(name), shallow(value))

    def take_from(self, name: Token, value: Expression) -> Add:
        return self.add_to(name, negative(value))

    def shuffle(self, deck: Token) -> Shuffle:
        return Shuffle(_UNPLACED, Name(deck.casefold(), typed=str(deck)))

    def stop(self) -> Stop:
        return Stop(_UNPLACED)

    def end(self, name: Token, counts_as: Token | None) -> End:
        if name.casefold() in (*KEYWORDS, "for", "loop", "block"):
            raise InputError(f"there is no `end {name}`. A block ends where its indentation does.")
        return End(_UNPLACED, _variable(name), (counts_as or "").casefold())

    def name(self, name: Token) -> Expression:
        return Name(_variable(name))

    def rolling(self, subject: Expression) -> Expression:
        return Rolling((subject,))

    def rolling_all(self, entries: tuple[Expression, ...]) -> Expression:
        typed = f"{{{','.join(entry.typed for entry in entries)}}}"
        return Rolling((Group(entries, (), typed=typed),))

    def drawing(self, deck: Token) -> Expression:
        return Drawing((Name(deck.casefold(), typed=str(deck)),))

    def index(self, opening: Token, keys: tuple[Expression, ...]) -> Expression:
        name = opening.removesuffix("[")
        return Index((Name(name.casefold(), typed=name), *keys))

    def cell(self, row: Expression, column: Token) -> Expression:
        return Cell((row,), column.removeprefix(".").casefold())

    def call(self, name: Token, values: tuple[Expression, ...]) -> Expression:
        if name.casefold() in _CALLS:
            return Call(values, name.casefold())
        if name.casefold() == "draw":
            raise InputError(f"`{name}` takes no brackets. Write `{name} {values[0].typed}`.")
        if advice := pool_call_advice(name.casefold(), values):
            raise InputError(advice)
        return super().call(name, values)


class _FormulaBuilder(_Builder):
    def decimal(self, digits: Token) -> Expression:
        """0.25 becomes 1 / 4, which is exact since a formula's `/` does not round."""
        top, bottom = map(Number, Fraction(digits).as_integer_ratio())
        return top if bottom.value == 1 else operation(Operator.DIVIDE, top, bottom)

    whole = decimal
    call = ExpressionBuilder.call


def _parse(text: str, grammar: Lark, *, is_formula: bool = False) -> Any:
    text = plain_signs(text)
    try:
        parsed = (_FormulaBuilder if is_formula else _Builder)().build(text, grammar)
    except UnexpectedInput as error:
        has_ended = getattr(error, "token", None) == ""
        at = len(text) if has_ended else error.pos_in_stream or 0
        raise InputError(syntax_advice(text, at, is_formula=is_formula)) from None
    if advice := trap_advice(text):
        raise InputError(advice)
    return parsed


def parse_line(text: str) -> Parsed:
    parsed: Parsed = _parse(text, parser(_LINES, _LINES.with_name("choices.lark"), start="line"))
    return parsed


def parse_expression(text: str) -> Expression:
    return shallow(_parse(text, parser()))


def parse_formula(text: str) -> Expression:
    """An expression over a trial's metrics. It may have decimals, and rolls no dice.

    Whoever works out its value must divide without rounding.
    """
    if len(text) > MAX_LINE_LENGTH:
        raise InputError(f"it is past the limit of {MAX_LINE_LENGTH:,} characters.")
    formula = shallow(_parse(text, parser(), is_formula=True))
    if has_dice(formula):
        raise InputError("it cannot roll dice.")
    refuse_false_labels(text)
    return formula
