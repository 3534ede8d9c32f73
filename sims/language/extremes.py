"""How far a rule's variables could end from their start, however unlikely the dice.

This is interval arithmetic, line by line, that takes either way at each fork. It gives true bounds
for a rule with no loop and no exploding dice. A loop is followed for one turn and a die for one
roll, which still shows any large prize or loss that a single line can give.
"""

from collections.abc import Mapping

from sims.dice.arithmetic import Operator
from sims.dice.expression import Dice, Expression, Group, Name, Number, Operation
from sims.dice.pool import MAX_DICE
from sims.language.bounds import YES_OR_NO, Bounds, bounds_after, some_of, spanning
from sims.language.lookups import Lookup
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Call,
    Deck,
    If,
    Index,
    May,
    Picking,
    Repeat,
    Rolling,
    Secretly,
    While,
)

_Names = Mapping[str, Bounds]


def extremes_after(block: Block, start: _Names) -> dict[str, Bounds]:
    """Of every value that each name holds on the way, since a `stop` may end the rule anywhere."""
    held = [start]

    def follow(block: Block, names: _Names) -> _Names:
        for statement in block:
            match statement:
                case Assign() | Add():
                    value = _extremes_of(statement.value, names)
                    if isinstance(statement, Add):
                        value = bounds_after(Operator.ADD, (names[statement.name], value))
                    names = {**names, statement.name: value.clipped()}
                    held.append(names)
                case If():
                    ways = [arm.body for arm in (statement, *statement.others)]
                    names = _either([follow(way, names) for way in (*ways, statement.otherwise)])
                case May():
                    ways = [statement.body, statement.otherwise]
                    names = _either([follow(way, names) for way in ways])
                case Secretly():
                    names = follow(statement.body, names)
                case While() | Repeat():
                    names = _either([names, follow(statement.body, names)])
        return names

    follow(block, start)
    return _either(held)


def _either(ways: list[_Names]) -> dict[str, Bounds]:
    return {name: spanning(*(end for way in ways for end in way[name])) for name in ways[0]}


def _extremes_of(expression: Expression, names: _Names) -> Bounds:
    match expression:
        case Number(value):
            return Bounds(value, value)
        case Name(name):
            return names[name]
        case Operation(operator, operands):
            return bounds_after(operator, [_extremes_of(x, names) for x in operands]).clipped()
        case Picking((low, high)):
            return spanning(_extremes_of(low, names).low, _extremes_of(high, names).high)
        case Dice(pool):
            count, sides = (max(_extremes_of(x, names).high, 0) for x in (pool.count, pool.sides))
            lowest, highest = (pool.faces[0], pool.faces[-1]) if pool.faces else (0, sides)
            return spanning(0, count * lowest, count * highest)
        case Rolling((dice,)):
            return some_of([_extremes_of(dice, names)])
        case Call(_, "count" | "matches" | "straight"):
            return Bounds(0, MAX_DICE)
        case Call((pool, *_)) | Index((pool, *_)):
            return _extremes_of(pool, names)
        case Deck(_, table):
            return Bounds(0, table.cards)
        case Lookup():
            return Bounds(*expression.ends)
        case Group(entries):
            return some_of([_extremes_of(entry, names) for entry in entries]).clipped()
    return YES_OR_NO
