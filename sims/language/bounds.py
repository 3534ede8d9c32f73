"""How low and how high a value can go, so that only those that might overflow are checked."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sims.dice.arithmetic import Operator
from sims.dice.expression import Dice, Expression, Group, Name, Number, Operation
from sims.dice.pool import MAX_DICE, MAX_ROLL, MAX_TOTAL, Pool
from sims.language.lookups import Lookup
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Call,
    Deck,
    Index,
    Picking,
    Rolling,
    amount_added,
    statements_in,
)
from sims.values import MAX_VALUE

# The engine gives up on a trial long before it has added to one variable this many times.
_MOST_ADDITIONS = 5_000_000
_PATIENCE = 6


class Bounds(NamedTuple):
    low: int
    high: int

    @property
    def fits(self) -> bool:
        return self.low >= -MAX_VALUE and self.high <= MAX_VALUE

    def clipped(self) -> "Bounds":
        """What is left once anything past the limit has been refused."""
        return Bounds(*(max(-MAX_VALUE, min(end, MAX_VALUE)) for end in self))


ANY = Bounds(-MAX_VALUE, MAX_VALUE)
YES_OR_NO = Bounds(0, 1)
ANY_ROLL = Bounds(-MAX_ROLL, MAX_ROLL)


def spanning(*values: int) -> Bounds:
    return Bounds(min(values), max(values))


def bounds_after(operator: Operator, operands: Sequence[Bounds]) -> Bounds:
    first, last = operands[0], operands[-1]
    size = max(map(abs, first))
    match operator:
        case Operator.ADD:
            return Bounds(first.low + last.low, first.high + last.high)
        case Operator.SUBTRACT:
            return Bounds(first.low - last.high, first.high - last.low)
        case Operator.MULTIPLY:
            return spanning(*(one * other for one in first for other in last))
        case Operator.DIVIDE if last.low > 0:
            return spanning(*(one // other for one in first for other in last))
        case Operator.DIVIDE:
            return Bounds(-size, size)
        case Operator.REMAINDER:
            return spanning(0, *last)
        case Operator.ABS:
            return Bounds(0, size)
        case Operator.KEPT:
            return some_of(operands[2:])
        case Operator.MIN | Operator.MAX:
            pick = min if operator is Operator.MIN else max
            return Bounds(pick(x.low for x in operands), pick(x.high for x in operands))
    return YES_OR_NO


def some_of(values: Sequence[Bounds]) -> Bounds:
    """Bounds on the total of any of these."""
    return Bounds(sum(min(x.low, 0) for x in values), sum(max(x.high, 0) for x in values))


def variable_bounds(block: Block, start: Mapping[str, Bounds]) -> dict[str, Bounds]:
    """For each name, bounds on every value that the rule might try to give it, in any line."""
    changes = [each for each in statements_in(block) if isinstance(each, Assign | Add)]
    amounts = [amount_added(change) for change in changes]
    found, values, steps = dict(start), dict(start), dict.fromkeys(start, Bounds(0, 0))
    for turn in range(2 * _PATIENCE):
        before = dict(found)
        for change, amount in zip(changes, amounts, strict=True):
            name, table = change.name, values if amount is None else steps
            grown = spanning(*table[name], *bounds_of(amount or change.value, found))
            table[name] = _widened(table[name], grown) if turn >= _PATIENCE else grown
            drift = Bounds(*(_MOST_ADDITIONS * end for end in steps[name]))
            found[name] = bounds_after(Operator.ADD, (values[name], drift))
        if found == before:
            return found
    return found | {change.name: Bounds(-2 * MAX_VALUE, 2 * MAX_VALUE) for change in changes}


def _widened(was: Bounds, now: Bounds) -> Bounds:
    """An end that keeps moving is taken to go all the way."""
    return Bounds(
        ANY.low if now.low < was.low else now.low, ANY.high if now.high > was.high else now.high
    )


def _any_roll(pool: Pool[Expression], names: Mapping[str, Bounds]) -> Bounds:
    if pool.each:
        return ANY_ROLL
    count, sides = (max(bounds_of(x, names).high, 0) for x in (pool.count, pool.sides))
    if pool.faces:
        ends = (min(count, MAX_DICE) * face for face in (1, pool.faces[0], pool.faces[-1]))
        return spanning(0, *ends).clipped()
    return Bounds(0, min(count * sides, MAX_TOTAL))


def bounds_of(
    expression: Expression,
    names: Mapping[str, Bounds],
    of_dice: Callable[[Pool[Expression], Mapping[str, Bounds]], Bounds] = _any_roll,
) -> Bounds:
    def of(part: Expression) -> Bounds:
        return bounds_of(part, names, of_dice)

    match expression:
        case Number(value):
            return Bounds(value, value)
        case Name(name):
            return names[name].clipped()
        case Operation(operator, operands):
            return bounds_after(operator, [of(each) for each in operands]).clipped()
        case Picking((low, high)):
            return spanning(of(low).low, of(high).high)
        case Dice(pool):
            return of_dice(pool, names)
        case Rolling((dice,)):  # A pool's bounds are those of the total of any of its dice.
            return some_of([of(dice)])
        case Call(_, "count" | "matches" | "straight"):
            return Bounds(0, MAX_DICE)
        case Call((pool, *_)) | Index((pool, *_)):
            return of(pool)
        case Deck(_, table):
            return Bounds(0, table.cards)
        case Lookup():
            return Bounds(*expression.ends)
        case Group(entries):
            return some_of([of(entry) for entry in entries]).clipped()
    return YES_OR_NO
