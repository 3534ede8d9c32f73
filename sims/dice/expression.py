"""Dice and arithmetic as a tree of immutable nodes, and the tree's tidy spelling."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from sims.dice.arithmetic import COMPARISONS, LOGIC, Operator
from sims.dice.pool import Modifier, Pool


@dataclass(frozen=True, kw_only=True)
class Node:
    """How a node was typed makes no difference to its value, but shows what was meant by it."""

    typed: str = field(default="", compare=False, repr=False)
    is_bracketed: bool = field(default=False, compare=False, repr=False)

    @property
    def inner(self) -> str:
        """As typed, without any brackets around the whole of it."""
        return self.typed[1:-1].strip() if self.is_bracketed else self.typed


@dataclass(frozen=True)
class Number(Node):
    value: int


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Dice(Node):
    """`modifiers` are those of the pool, in the order typed."""

    pool: "Pool[Expression]"
    modifiers: tuple["Modifier[Expression]", ...] = field(default=(), compare=False, kw_only=True)


@dataclass(frozen=True)
class Group(Node):
    """Unlike rolls of which some are kept, as in `{d6,d8,d12}kh2`."""

    entries: tuple["Expression", ...]
    keeping: tuple["Modifier[Expression]", ...]


@dataclass(frozen=True)
class Operation(Node):
    operator: Operator
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Chain(Node):
    """Comparisons in a row, as in `3 <= 1d6 <= 4`."""

    operators: tuple[Operator, ...]
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Compound(Node):
    """A form that only a rule has. `sims.language.tree` defines them."""

    operands: tuple["Expression", ...]


Expression = Number | Name | Dice | Group | Operation | Chain | Compound


def operation(operator: Operator, *operands: Expression) -> Operation:
    return Operation(operator, operands)


def negative(value: Expression) -> Expression:
    return operation(Operator.SUBTRACT, Number(0), value)


def literal(expression: Expression) -> int | None:
    """Its value if it is only a number, with or without a minus sign."""
    match expression:
        case Number(value):
            return value
        case Operation(Operator.SUBTRACT, (Number(0, typed=""), Number(value))):
            return -value
    return None


def operands_of(expression: Expression) -> tuple[Expression, ...]:
    if isinstance(expression, Dice):
        return tuple(expression.pool.amounts())
    if isinstance(expression, Group):
        return (*expression.entries, *(keep.amount for keep in expression.keeping))
    return expression.operands if isinstance(expression, Operation | Chain | Compound) else ()


def sides_of(joined: Operation) -> list[Expression]:
    """The a, b and c of `a + b + c` or `a or b or c`. What is in brackets is one side."""
    left, right = joined.operands
    if isinstance(left, Operation) and left.operator is joined.operator and not left.is_bracketed:
        return [*sides_of(left), right]
    return [left, right]


def with_operands(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with each of its own operands changed."""
    match expression:
        case Dice(pool):
            return replace(expression, pool=pool.map(change))
        case Group(entries, keeping):
            keeping = tuple(keep.map(change) for keep in keeping)
            return replace(expression, entries=tuple(map(change, entries)), keeping=keeping)
        case Operation() | Chain() | Compound():
            return replace(expression, operands=tuple(map(change, expression.operands)))
    return expression


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression and all that is within it, from left to right."""
    waiting = [expression]
    while waiting:
        yield (part := waiting.pop())
        waiting.extend(reversed(operands_of(part)))


def names_in(expression: Expression) -> list[str]:
    return [part.name for part in parts_of(expression) if isinstance(part, Name)]


def has_dice(expression: Expression) -> bool:
    return any(isinstance(part, Dice) for part in parts_of(expression))


def is_a_test(expression: Expression) -> bool:
    if isinstance(expression, Operation):
        return expression.operator in (*COMPARISONS, *LOGIC, Operator.IN)
    return isinstance(expression, Chain)


def spelled(expression: Expression) -> str:
    """Without labels, capitals or needless spaces. Its brackets stay where they were typed."""
    if expression.is_bracketed:
        return f"({spelled(replace(expression, typed=expression.inner, is_bracketed=False))})"
    match expression:
        case Number(value):
            return str(value)
        case Dice(pool):
            return str(pool.map(spelled))
        case Group(entries, keeping):
            keeps = "".join(str(keep.map(spelled)) for keep in keeping)
            return f"{{{', '.join(map(spelled, entries))}}}{keeps}"
        case Operation(Operator.MIN | Operator.MAX | Operator.ABS as function, operands):
            return f"{function}({', '.join(map(spelled, operands))})"
        case Operation(Operator.SUBTRACT, (Number(0, typed=""), value)):
            return f"-{spelled(value)}"
        case Operation(Operator.SUBTRACT, (Number(low), Number(high))) if low < high:
            return f"{low} - {high}"  # Without spaces it would look like a range.
        case Operation(sign, (left, right)) if sign in COMPARISONS:
            return f"{spelled(left)} {sign} {spelled(right)}"
        case Operation(sign, (left, right)) if not sign.isalpha():
            return spelled(left) + f"{sign}{spelled(right)}".replace("+-", "-", sign == "+")
    return expression.typed
