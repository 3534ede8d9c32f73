"""A rule as a tree of immutable statements. Their expressions are those of `sims.dice`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sims.dice.arithmetic import Operator
from sims.dice.expression import Compound, Expression, Name, Operation, negative, operation
from sims.language.moments import RULE
from sims.program.nodes import Side
from sims.tables.table import Table
from sims.values import InputError


@dataclass(frozen=True)
class Rolling(Compound):
    """`roll 5d10` or `roll weather`. It is only ever the whole value of an `Assign`."""


@dataclass(frozen=True)
class Drawing(Compound):
    """`draw wreckage`. It is only ever the whole value of an `Assign`.

    Once names are resolved, it is the key of a look-up that lists the rows of its `Deck`. A `roll`
    of a deck that the rule also draws from is then a draw that `puts_back` its card.
    """

    puts_back: bool = False


@dataclass(frozen=True)
class Deck(Compound):
    """A deck, once its name is resolved. As a number, it is how many cards are left."""

    table: Table


@dataclass(frozen=True)
class Index(Compound):
    """`hand[1]` or `edge[move, answer]`. The first operand is the `Name` before the brackets."""


@dataclass(frozen=True)
class Cell(Compound):
    """`today.miles`. Its one operand gives the row."""

    column: str


@dataclass(frozen=True)
class Call(Compound):
    """A function of a pool or a deck, such as `left(wreckage)`."""

    function: str


@dataclass(frozen=True)
class Among(Compound):
    """The name at a position among `names`, which its one operand gives, counting from 0.

    As the value of an `Assign`, it makes these the options that the variable may hold.
    """

    names: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """A line as the designer wrote it, numbered within its text.

    A house rule's `before` and `after` are texts of their own, which `part` names.
    """

    number: int
    text: str
    part: str = RULE

    @property
    def place(self) -> str:
        return f"line {self.number}" if self.part == RULE else f"{self.part} line {self.number}"

    def __str__(self) -> str:
        text = self.text if len(self.text) <= 120 else f"{self.text[:117]}..."
        return f"{self.place}, `{text}`"

    def mistake(self, cause: str) -> InputError:
        return InputError(f"{self}: {cause}")


@dataclass(frozen=True)
class Assign:
    line: Line
    name: str
    value: Expression


@dataclass(frozen=True)
class Add:
    line: Line
    name: str
    value: Expression


@dataclass(frozen=True)
class Shuffle:
    line: Line
    value: Expression


@dataclass(frozen=True)
class Stop:
    line: Line


@dataclass(frozen=True)
class End(Stop):
    """`end sunk`, or `end crippled as caught`."""

    name: str
    counts_as: str = ""


@dataclass(frozen=True)
class If:
    """An `if`. Its `elif`s are `others`, side by side, since a table may have a hundred."""

    line: Line
    value: Expression
    body: "Block" = ()
    others: tuple["If", ...] = ()
    otherwise: "Block" = ()


@dataclass(frozen=True)
class While:
    line: Line
    value: Expression
    body: "Block" = ()


@dataclass(frozen=True)
class Repeat:
    line: Line
    value: Expression
    body: "Block" = ()


@dataclass(frozen=True)
class May:
    line: Line
    name: str
    body: "Block" = ()
    otherwise: "Block" = ()
    side: Side = Side.PLAYER


@dataclass(frozen=True)
class Picking(Compound):
    """What follows `from`: the two ends of a range. `choose x from ...` is an `Assign` of one.

    With named `options` it counts them from 0, and is the position of an `Among`.
    """

    side: Side
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Secretly:
    line: Line
    body: "Block" = ()


Statement = Assign | Add | Shuffle | Stop | If | While | Repeat | May | Secretly
Block = tuple[Statement, ...]


def blocks_under(statement: Statement) -> dict[str, Block]:
    """Each by the name of its field, in the order written."""
    fields = "body", "others", "otherwise"
    return {name: block for name in fields if (block := getattr(statement, name, ()))}


def statements_in(block: Block) -> Iterator[Statement]:
    """Every statement at every level, in the order written."""
    for statement in block:
        yield statement
        for inner in blocks_under(statement).values():
            yield from statements_in(inner)


def expressions_in(block: Block) -> Iterator[Expression]:
    for statement in statements_in(block):
        yield from (part for part in vars(statement).values() if isinstance(part, Expression))


def with_expressions(block: Block, change: Callable[[Statement, Expression], Expression]) -> Block:
    """The same statements, with each one's own expression changed."""

    def changed(statement: Statement) -> Statement:
        parts: dict[str, Any] = {}
        for name, part in vars(statement).items():
            if isinstance(part, Expression):
                parts[name] = change(statement, part)
            elif name in ("body", "others", "otherwise"):
                parts[name] = with_expressions(part, change)
        return replace(statement, **parts)

    return tuple(map(changed, block))


def amount_added(statement: Assign | Add) -> Expression | None:
    """What the statement adds to its variable, whether written `x += 2` or `x = x + 2`."""
    if isinstance(statement, Add):
        return statement.value
    return _without(Name(statement.name), statement.value)


def _without(variable: Name, value: Expression) -> Expression | None:
    match value:
        case Operation(Operator.ADD, (left, right)) if variable in (left, right):
            return right if left == variable else left
        case Operation(Operator.SUBTRACT, (left, right)) if left == variable:
            return negative(right)
        case Operation(Operator.ADD | Operator.SUBTRACT as operator, (left, right)):
            rest = _without(variable, left)
            return None if rest is None else operation(operator, rest, right)
    return None
