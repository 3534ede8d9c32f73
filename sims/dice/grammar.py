"""Reading dice and arithmetic with Lark."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken

from sims.dice.advice import call_advice, each_die
from sims.dice.arithmetic import Operator
from sims.dice.expression import (
    Chain,
    Dice,
    Expression,
    Group,
    Name,
    Node,
    Number,
    Operation,
    literal,
    negative,
    operands_of,
    operation,
    spelled,
)
from sims.dice.odds import check_pool
from sims.dice.pool import KEEPING, MAX_DICE, MAX_TOTAL, STATUS, Action, Match, Modifier, Pool
from sims.values import MAX_VALUE, InputError, quoted

MAX_DEPTH = 100
_MAX_MODIFIERS = 10
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014", "-")
    | dict.fromkeys("\u200b\u2060\ufeff", " ")
    | {"≤": "<=", "≥": ">=", "≠": " !=", "×": "*", "÷": "/"}
    | {chr(0xFF01 + offset): chr(0x21 + offset) for offset in range(94)}  # Full-width forms.
)


def plain_signs(text: str) -> str:
    """Text with a word processor's signs put back to a keyboard's."""
    return text.translate(_TYPOGRAPHY)


@cache
def parser(*further: Path, start: str = "expression") -> Lark:
    """The parser of notation.lark, with the rules of any further files."""
    files = Path(__file__).with_name("notation.lark"), *further
    grammar = "\n".join(file.read_text(encoding="utf-8") for file in files)
    # Building it takes a fifth of a quick command. Lark keeps it as a pickle, so that goes beside
    # Python's own compiled files, and not in the temporary folder, where anyone can write.
    kept = Path(__file__).with_name("__pycache__") / f"{start}.lark.pickle"
    return Lark(grammar, start=start, parser="lalr", propagate_positions=True, cache=str(kept))


def shallow(value: Expression) -> Expression:
    """The value, unless it is so deep that walking it would overflow Python's stack."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [operand for part in level for operand in operands_of(part)]):
            return value
    raise InputError(f"it has over {MAX_DEPTH} operations in a row. Split it into several lines.")


@dataclass(frozen=True)
class Span:
    """`7..9`, which includes both ends."""

    first: Expression
    last: Expression


class ExpressionBuilder:
    """Has a method for each rule of notation.lark, which makes that rule's node."""

    def build(self, text: str, grammar: Lark) -> Any:
        """The nodes are made from the leaves up, and each is given the text that it came from."""
        root, built = grammar.parse(text), dict[int, Any]()
        for tree in root.iter_subtrees():
            parts = [built[id(x)] if isinstance(x, Tree) else x for x in tree.children]
            made = getattr(self, tree.data)(*parts)
            typed = text[tree.meta.start_pos : tree.meta.end_pos]
            built[id(tree)] = replace(made, typed=typed) if isinstance(made, Node) else made
        return built[id(root)]

    def whole(self, digits: Token) -> Expression:
        if int(digits) > MAX_VALUE:
            raise InputError(
                f"{quoted(digits)} is past the limit on values, which is ±{MAX_VALUE:,}."
            )
        return Number(int(digits))

    def decimal(self, digits: Token) -> Expression:
        """Dice and rules have only whole numbers, so to them this is a syntax error."""
        raise UnexpectedToken(digits, {"WHOLE"})  # type: ignore[no-untyped-call]

    def true(self) -> Expression:
        return Number(1)

    def false(self) -> Expression:
        return Number(0)

    def name(self, name: Token) -> Expression:
        return Name(name.casefold())

    def bracketed(self, value: Expression) -> Expression:
        return replace(value, is_bracketed=True)

    or_ = staticmethod(partial(operation, Operator.OR))
    and_ = staticmethod(partial(operation, Operator.AND))
    not_ = staticmethod(partial(operation, Operator.NOT))
    negative = staticmethod(negative)

    def compare(self, *parts: Any) -> Expression:
        operators, operands = parts[1::2], parts[::2]
        return Chain(operators, operands) if operators[1:] else Operation(operators[0], operands)

    def comparator(self, sign: Token) -> Operator:
        return Operator(str(sign))

    def in_(self, value: Expression, options: tuple[Expression | Span, ...]) -> Expression:
        match options:
            case (Span(first, last),):
                return Chain((Operator.AT_MOST, Operator.AT_MOST), (first, value, last))
        return operation(Operator.IN, value, *_listed(options))

    def not_in(self, value: Expression, options: tuple[Expression | Span, ...]) -> Expression:
        return self.not_(self.in_(value, options))

    def span(self, first: Expression, last: Expression) -> Span:
        low, high = literal(first), literal(last)
        if low is not None and high is not None and low > high:
            meant = f"{low}..100" if last.typed == "00" else f"{high}..{low}"
            raise InputError(
                f"the range {first.typed}..{last.typed} runs backward. Write `{meant}`."
            )
        return Span(first, last)

    def values(self, *values: Any) -> tuple[Any, ...]:
        return values

    options = values

    def arithmetic(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return operation(Operator(str(sign)), left, right)

    def call(self, name: Token, values: tuple[Expression, ...]) -> Expression:
        function = name.casefold()
        if function not in (("min", "max") if values[1:] else ("abs",)):
            raise InputError(call_advice(function))
        return Operation(Operator(function), values)

    def percentile(self) -> Expression:
        return Number(100)

    def fate(self) -> tuple[int, ...]:
        return STATUS

    def faces(self, *listed: Expression | Span) -> tuple[int, ...]:
        faces = []
        for face in _listed(listed):
            if (number := literal(face)) is None or face.typed.startswith("00"):
                raise InputError(
                    "a die's faces are plain whole numbers or ranges, as in `d{0,0,1,2}` or "
                    f"`d{{2..12}}`, not {quoted(face.typed)}."
                )
            faces.append(number)
        return tuple(sorted(faces))

    def test(self, sign: Token | None, amount: Expression) -> tuple[Expression, Match]:
        return amount, Match(str(sign)) if sign in ("<=", ">=") else Match.EQUAL

    def tested(self, action: Token, test: tuple[Expression, Match]) -> Modifier[Expression]:
        return Modifier(Action(action.lower()), *test)

    def kept(self, action: Token, amount: Expression | None) -> Modifier[Expression]:
        return Modifier(Action(action.lower()), amount or Number(1))

    bounded = kept

    def exploding(self, marks: Token) -> Modifier[Expression]:
        return Modifier(Action.EXPLODE, Number(len(marks)))

    def lone_die(self, sides: Any, *modifiers: Modifier[Expression]) -> Expression:
        return self.pool(Number(1), sides, *modifiers)

    def pool(
        self,
        count: Expression,
        sides: Expression | tuple[int, ...],
        *modifiers: Modifier[Expression],
    ) -> Expression:
        if len(modifiers) > _MAX_MODIFIERS:
            raise InputError(f"dice can have at most {_MAX_MODIFIERS} modifiers.")
        sides, faces = (Number(len(sides)), sides) if isinstance(sides, tuple) else (sides, ())
        keeping = tuple(one for one in modifiers if one.action in KEEPING)
        counting = tuple(one for one in modifiers if one.action is Action.COUNT)
        each = tuple(one for one in modifiers if one.action not in (*KEEPING, Action.COUNT))
        pool = Pool(count, sides, faces, each, keeping, counting)
        _check_modifiers(pool.map(shallow))
        if sides.typed == "00" and count != Number(0):
            raise InputError("for percentile dice, write `d100` in place of d00.")
        if all(isinstance(amount, Number) for amount in pool.amounts()):
            check_pool(pool.map(lambda amount: literal(amount) or 0))
        return Dice(pool, modifiers=modifiers)

    def group(self, entries: tuple[Expression, ...], *keeping: Modifier[Expression]) -> Expression:
        actions = sorted(keep.action for keep in keeping)
        is_one_keep = len(actions) == 1 and actions[0] in KEEPING
        if not is_one_keep and actions != [Action.DROP_HIGHEST, Action.DROP_LOWEST]:
            raise InputError(
                "rolls in braces need one of kh, kl, dh and dl after them, as in `{d6,d8}kh1`, or "
                "both dl and dh. For a die with faces of your own, write `d{0,0,1,2}`. For a "
                "pool in a rule, write `hand = roll {d6,d8}`."
            )
        if len(entries) > MAX_DICE:
            raise InputError(f"it is past the limit of {MAX_DICE} rolls in braces.")
        if not entries[1:]:
            keep = "".join(str(keep.map(shallow).map(spelled)) for keep in keeping)
            dice = each_die(spelled(shallow(entries[0])).split("+"))
            example = f"{{{','.join(dice)}}}{keep}" if dice[1:] else "{d6,d8}kh1"
            raise InputError(
                "braces need at least two entries, each of which counts as one total. Put commas "
                f"between them, as in `{example}`."
            )
        return Group(entries, keeping)


def _listed(values: tuple[Expression | Span, ...]) -> list[Expression]:
    """With each range written out."""
    listed: list[Expression] = []
    for value in values:
        if not isinstance(value, Span):
            listed.append(value)
            continue
        first, last = literal(value.first), literal(value.last)
        if first is None or last is None:
            raise InputError("a range in a list needs a plain number at each end, as in 4..6.")
        if len(listed) + last - first >= MAX_TOTAL:
            raise InputError(f"it is past the limit of {MAX_TOTAL:,} faces or values in a list.")
        listed += map(Number, range(first, last + 1))
    return listed


def _check_modifiers(pool: Pool[Expression]) -> None:
    if len(pool.counting) > 1:
        raise InputError("dice can be counted with cs only once.")
    if pool.explodes and len(pool.each) > 1:
        raise InputError(
            "! cannot go with ro, rr, min, max or another !, because dice programs disagree "
            "on whether they act on the extra rolls. Write it as a rule, with a while loop."
        )
    if pool.each == (Modifier(Action.EXPLODE, Number(1)),) and (pool.keeping or pool.counting):
        raise InputError(
            "a single ! beside keep, drop or count adds a new die in some dice programs, and adds "
            f"to the same die in others. For the same die write !!, as in {pool.map(spelled)}. "
            "For a new die, write a rule with a while loop."
        )
